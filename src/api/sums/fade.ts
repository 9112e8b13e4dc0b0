// Makes the rows that are already in some sums count for less, so that a model follows the recent ones.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { numberThat, type OptionValues, option, POSITIVE, withDefaults } from '../../core/options.js';
import { pickFrom, type Rows } from '../../data/rows.js';
import { lowestBandFor } from '../../learners/extreme/panels.js';
import { classOf } from '../../learners/tuning/folds.js';
import { LEVELS } from './ranks.js';
import { effectiveRowsOf } from './setup.js';
import { inSteps, nominalWeight, weightStep } from './shard.js';
import type { ProblemSums, SpecHeader, SumsParts } from './types.js';

export const FADE_OPTIONS = {
  halfLife: option(
    POSITIVE,
    'Fades the rows that are already in the sums: their weight halves after this many updates. Give it with every update.',
  ),
  elapsed: option(
    numberThat('a number from 0 up', (value) => value >= 0 && value < Infinity),
    'The time since the last update, if the half-life is in a unit such as days and not in updates.',
    1,
  ),
};

/** Beyond this many half-lives, old rows are lost in rounding. The limit keeps their weights above 0. */
const MOST_HALVINGS = 60;
/** A class keeps at least this many of its rows, since calibration needs every class. */
const LEAST_KEPT = 5;
/** Faded counts of rows are rounded to this, so that they add up exactly in any order. */
const ROW_STEP = 2 ** -10;

/** What the options multiply the old rows' weights by. */
export function fadeFactor(options: OptionValues<typeof FADE_OPTIONS>): number {
  const { halfLife, elapsed } = withDefaults(options, FADE_OPTIONS);
  if (halfLife !== undefined) return 2 ** -Math.min(elapsed / halfLife, MOST_HALVINGS);
  if (options.elapsed === undefined) return 1;
  throw new ElrError(
    'BAD_OPTION',
    `${optionName('elapsed')} has no effect without ${optionName('halfLife')}.`,
  );
}

/**
 * Lowering the kept rows' weights would fill the sample with old rows that count for nothing. Their ranks are raised
 * instead, which gives each row `factor` times its old chance of being kept. Only the last few rows of a class stay with
 * lower weights.
 */
function fadeSample(header: SpecHeader, problem: ProblemSums, factor: number): Rows {
  const { sample } = problem;
  const { folds } = header;
  const levelOf = (row: number): number => Math.floor(sample.groups[row] / folds);
  const seen = problem.classRows.map(() => 0);
  /** For each class, the part of the fading that is done by dropping rows. The sample is in order of rank. */
  const chances = problem.classRows.map(() => 1);
  for (let row = 0; row < sample.count; row++) {
    const label = classOf(problem, sample, row);
    if (++seen[label] === LEAST_KEPT) chances[label] = Math.max(factor, (levelOf(row) + 1) / LEVELS);
  }
  const chanceOf = (row: number): number => chances[classOf(problem, sample, row)];
  const groups = sample.groups.map(
    (rank, row) => Math.floor(levelOf(row) / chanceOf(row)) * folds + (rank % folds),
  );
  const weights = sample.weights.map((weight, row) =>
    Math.max(weight * (factor / chanceOf(row)), Math.min(weight, weightStep(header))),
  );
  const kept = [...groups.keys()].filter((row) => groups[row] < LEVELS * folds);
  return pickFrom({ ...sample, weights, groups }, kept);
}

/** The sums as if every row's weight had been multiplied by `factor`. Counts of rows, ranges and shards stay. */
export function fade(sums: SumsParts, factor: number): SumsParts {
  if (factor === 1 || sums.rows === 0) return sums;
  const { header } = sums;
  // Sums of the default precision are whole multiples of this. Keeping them so keeps later merges exact.
  const unit = 4 ** lowestBandFor(nominalWeight(header));
  const fadeSum = (value: number): number =>
    header.precision === 'fast' ? Math.round((value * factor) / unit) * unit : value * factor;
  const fadeWeight = (weight: number): number => inSteps(weight * factor, weightStep(header));
  const fadeCount = (rows: number): number => inSteps(rows * factor, ROW_STEP);
  return {
    ...sums,
    effectiveRows: fadeCount(effectiveRowsOf(sums)),
    weight: fadeWeight(sums.weight),
    outside: sums.outside?.map(fadeCount),
    problems: sums.problems.map((problem) => ({
      ...problem,
      classWeights: problem.classWeights.map(fadeWeight),
      triangles: problem.triangles.map((triangle) => triangle.map(fadeSum)),
      sample: fadeSample(header, problem, factor),
    })),
  };
}
