// Fitting the trees that tell how far a row's answer may be off, and saving them with their quantiles.

import type { Rows } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import { scaleEnsemble } from '../../learners/auto/ensemble.js';
import { type Run, type SavedParts, withPrefix } from '../../learners/contract.js';
import { fitTrees } from '../../learners/trees/fit.js';
import { type TreeSettings, treeSettings } from '../../learners/trees/settings.js';
import { columnOf, pickRows, sum } from '../../linalg/matrix.js';
import { squaredLoss, targetMeans } from '../../tasks/regression/loss.js';
import { LEVELS, SPREAD, withAnswers } from './scoring.js';

/** This share of the mean size is added to each size, since the logarithm of one near 0 says nothing. */
const SIZE_FLOOR = 0.05;
const STRETCHES = [1, 0, 0.5, 1.2, 1.4, 1.7];

/** Rows whose `targets` are sizes, such as those of errors, one for each answer. They are in at least two groups. */
export interface SpreadRows extends Rows {
  readonly answers: Float64Array;
}

export interface Spread {
  readonly ensemble: Ensemble;
  /** The rows that the trees held out, and the spreads of those rows' answers from trees that did not see them. */
  readonly heldOut: Int32Array;
  readonly spreads: Float64Array;
}

/** Deals the groups to two folds in turn. */
function twoFolds(groups: Float64Array): Uint8Array {
  const folds = new Map<number, number>();
  return Uint8Array.from(groups, (group) => {
    if (!folds.has(group)) folds.set(group, folds.size % 2);
    return folds.get(group) as number;
  });
}

function sumOverSpreads(sizes: Float64Array, scores: Float64Array, stretch: number): number {
  let total = 0;
  for (let row = 0; row < scores.length; row++) total += sizes[row] * Math.exp(-stretch * scores[row]);
  return total;
}

/**
 * Trees that were fitted to noisy logarithms understate how much the spread varies. This gives the factor for their
 * scores under which the sizes are most likely, if each is exponential with a mean in proportion to its spread.
 */
function bestStretch(scores: Float64Array, sizes: Float64Array): number {
  const losses = STRETCHES.map(
    (stretch) => Math.log(sumOverSpreads(sizes, scores, stretch)) + (stretch * sum(scores)) / scores.length,
  );
  return STRETCHES[losses.indexOf(Math.min(...losses))] ?? 1;
}

export async function fitSpread(
  inputs: readonly Input[],
  rows: SpreadRows,
  size: Partial<TreeSettings>,
  run: Run,
): Promise<Spread> {
  const outputs = rows.answers.length / rows.count;
  const levels = [
    ...inputs.map((input) => (input.type === 'category' ? input.levels.length : 0)),
    ...new Array<number>(outputs).fill(0),
  ];
  const loss = squaredLoss(outputs);
  const units = targetMeans(rows).map((mean) => mean || 1);
  const sizes = rows.targets.map((size, at) => size / units[at % outputs]);
  const { ensemble, heldOut, scores } = await fitTrees({
    rows: {
      ...rows,
      targets: sizes.map((size) => Math.log(size + SIZE_FLOOR)),
      values: withAnswers(rows.values, inputs.length, rows.answers, outputs),
    },
    levels,
    loss,
    settings: { ...treeSettings('quick', rows.count, levels.length, loss), models: 2, ...size },
    seed: run.seed,
    folds: twoFolds(rows.groups),
    pause: () => run.report('tuning', 0),
  });
  const heldOutSizes = pickRows(sizes, outputs, heldOut);
  const stretches = units.map((_, k) =>
    bestStretch(columnOf(scores, k, outputs), columnOf(heldOutSizes, k, outputs)),
  );
  return {
    ensemble: scaleEnsemble(ensemble, stretches, units.map(Math.log)),
    heldOut,
    spreads: scores.map((score, at) => units[at % outputs] * Math.exp(stretches[at % outputs] * score)),
  };
}

/** `reach` gives the low and the high end of answer `k`'s interval at a level, in spreads from the answer. */
export function saveSpread(
  { ensemble }: Spread,
  reach: (level: number, k: number) => readonly [number, number],
): SavedParts['arrays'] {
  const answers = [...ensemble.intercepts.keys()];
  const quantiles = Array.from({ length: LEVELS }, (_, at) => answers.map((k) => reach(at / LEVELS, k)));
  return withPrefix(SPREAD, { ...ensemble, quantiles: Float64Array.from(quantiles.flat(2), Math.fround) });
}

export const withoutSpread = (arrays: SavedParts['arrays']): SavedParts['arrays'] =>
  Object.fromEntries(Object.entries(arrays).filter(([name]) => !name.startsWith(SPREAD)));
