// A model's profile: histograms of its training inputs and of its predictions for them, which `drift` compares new data with.
import { createRandom } from '../core/random.js';
import { type Histogram, histogramOf, LEAST_COUNT } from '../data/histogram.js';
import type { Rows } from '../data/rows.js';
import type { Input } from '../data/schema.js';
import type { Scorer } from '../engine/scorer.js';
import { scoreValues } from '../learners/score-job.js';
import { classOf } from '../learners/tuning/folds.js';
import { columnOf, pickRows, sum } from '../linalg/matrix.js';
import { answerNames } from '../tasks/index.js';
import type { Link } from '../tasks/link.js';
import type { Outcome } from '../tasks/outcome.js';
import { answersOf, outputCount } from '../tasks/scoring.js';

/** What turns raw scores into probabilities, predictions or risks. */
export interface Calibration {
  readonly link: Link;
  readonly outcome: Outcome;
}

export interface Profile {
  /** One for each input. */
  readonly inputs: readonly Histogram[];
  /** One for each of `profiledOutputs`: the model's predictions for its own training rows. */
  readonly outputs: readonly Histogram[];
  /** The same from out-of-fold scores, if the fit had any. They are free of the model's overconfidence on its own rows. */
  readonly heldOut?: readonly Histogram[];
  /** For sums of follow-up, the share of the rows that the profile lacks because they were censored early. */
  readonly censored?: number;
  /** In a recalibrated model, the calibration under which those predictions were made. */
  readonly calibration?: Calibration;
}

/** Rows to describe. If they hold too many of a rare class, `classSizes` has the classes' true proportions. */
export interface ProfileSample {
  readonly rows: Rows;
  readonly classSizes?: readonly number[];
  readonly censored?: Profile['censored'];
}

/** Fewer rows than this could only be described by revealing them. */
export const LEAST_PROFILE_ROWS = 2 * LEAST_COUNT;

/** With 2,000 rows, chance adds about 0.005 to a shift. Wide tables use fewer rows, to keep the cost down. */
const SIZE = { most: 2000, least: 500, values: 100_000 };

/** The answers that a profile describes, with their names. Of two classes, the negative one says nothing new. */
export function profiledOutputs(outcome: Outcome): { readonly name: string; readonly index: number }[] {
  const all = answerNames(outcome).map((name, index) => ({ name, index }));
  return 'positive' in outcome && all.length === 2 ? [all[outcome.positive]] : all;
}

/** The places of at most `most` rows, drawn at random with each class in its true proportion. */
function drawRows({ rows, classSizes = [1] }: ProfileSample, most: number, seed: number): number[] {
  const classes = { classRows: classSizes };
  const classAt = (row: number): number => classOf(classes, rows, row);
  const held = classSizes.map(() => 0);
  for (let row = 0; row < rows.count; row++) held[classAt(row)]++;
  const total = sum(classSizes);
  // A class of a few rows may be short of its share by chance, and should not shrink the whole sample.
  const limits = held.map((count, k) => (count < LEAST_COUNT ? Infinity : (count * total) / classSizes[k]));
  const size = Math.min(most, rows.count, ...limits);
  const room = classSizes.map((part) => Math.round((size * part) / total));
  const drawn: number[] = [];
  const { uniform } = createRandom(seed);
  // Each row is drawn with the chance that fills its class's room from the rows that are left.
  for (let row = 0; row < rows.count; row++) {
    const label = classAt(row);
    if (uniform() * held[label]-- >= room[label]) continue;
    room[label]--;
    drawn.push(row);
  }
  return drawn;
}

function outputHistograms(calibration: Calibration, scores: Float64Array): Histogram[] {
  const answers = answersOf(calibration, scores);
  const width = answerNames(calibration.outcome).length;
  return profiledOutputs(calibration.outcome).map(({ index }) =>
    histogramOf(columnOf(answers, index, width)),
  );
}

/** A function that makes a model's profile with that model's scorer. */
export type ProfileMaker = (scorer: Scorer) => Profile | undefined;

/** What a profile is made from: some rows' values, and perhaps some out-of-fold scores. */
interface Drawn {
  readonly values: Float64Array;
  readonly heldOutScores?: Float64Array;
  readonly censored?: number;
}

type Described = Calibration & { readonly inputs: readonly Input[] };

function makeProfile(model: Described, { values, heldOutScores, censored }: Drawn, scorer: Scorer): Profile {
  const { inputs } = model;
  return {
    inputs: inputs.map((input, j) => histogramOf(columnOf(values, j, inputs.length), input)),
    outputs: outputHistograms(model, scoreValues(scorer, model, values) as Float64Array),
    heldOut: heldOutScores && outputHistograms(model, heldOutScores),
    censored,
  };
}

/**
 * Copies a bounded sample, and leaves the work on it for later: most fits, such as those of a cross-validation, are
 * never saved. Very few rows get no profile.
 */
export function planProfile(
  model: Described,
  sample: ProfileSample,
  heldOut: (ProfileSample & { readonly scores: Float64Array }) | undefined,
  seed: number,
): ProfileMaker | undefined {
  const [width, outputs] = [model.inputs.length, outputCount(model.outcome)];
  const most = Math.max(SIZE.least, Math.min(SIZE.most, Math.ceil(SIZE.values / Math.max(width, outputs))));
  const rows = drawRows(sample, most, seed);
  if (rows.length < LEAST_PROFILE_ROWS) return undefined;
  const scored = heldOut ? drawRows(heldOut, most, seed) : [];
  // A closure here would keep the whole sample in memory for as long as the model.
  return makeProfile.bind(undefined, model, {
    values: pickRows(sample.rows.values, width, rows),
    heldOutScores:
      heldOut && scored.length >= LEAST_PROFILE_ROWS ? pickRows(heldOut.scores, outputs, scored) : undefined,
    censored: sample.censored,
  });
}
