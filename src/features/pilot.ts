// Small trial fits that learn which inputs matter and which thresholds help, before the real layer is drawn.
//
// They fit on one part of the sample and are judged on another. What they learn is used only if it clearly
// helps there, and then the first part's rows are kept out of tuning and calibration.

import { mix } from '../core/random.js';
import type { Dataset } from '../data/dataset.js';
import { concatenate, pickFrom, type Rows } from '../data/rows.js';
import { encodeRows } from '../data/scaling.js';
import { scoreMatrix } from '../engine/matrix-kernels.js';
import type { Readout } from '../engine/network.js';
import type { Run } from '../learners/contract.js';
import { accumulateRows, type Sums } from '../learners/extreme/accumulate.js';
import { solveRidge } from '../learners/extreme/solve.js';
import { designMatrix, narrow, type Spec } from '../learners/extreme/spec.js';
import {
  classTargets,
  numberTargets,
  standardised,
  type Targets,
  targetMatrix,
  targetMeans,
} from '../learners/extreme/targets.js';
import { sum } from '../linalg/matrix.js';
import { surveyGround } from './ground.js';
import { drawMixed, type Focus, noFocus, type Site } from './mixed.js';
import { refocus } from './refocus.js';

const PART_ROWS = { least: 100, most: 6000 };
const UNITS = 300;
const ROUNDS = 4;
/** The ridges tried, for a mean weight of 1; and the one for the inputs alone. */
const RIDGES = [0.004, 0.04, 0.4, 4];
const LINEAR_RIDGE = 1;

export interface Guidance {
  readonly focus: Focus;
  /** The groups (see `Rows`) whose labels shaped the focus. */
  readonly lent?: ReadonlySet<number>;
}

/** The order in which groups are lent: those that were all rank below those that were not. */
export const lendingRank = (seed: number, group: number): number => mix(seed, group);

/** Two parts of the sample that share no group. */
function split({ sample, outcome }: Dataset, seed: number): [Rows, Rows] | undefined {
  const { count, groups } = sample;
  const size = Math.min(count >> 1, PART_ROWS.most);
  // Sorting by a hash of the group shuffles the rows and keeps each group together.
  const order = Array.from(
    groups.map((group, row) => lendingRank(seed, group) * count + row).sort(),
    (key) => key % count,
  );
  let end = size;
  while (end < count && groups[order[end]] === groups[order[end - 1]]) end++;
  const parts: [Rows, Rows] = [
    pickFrom(sample, order.slice(0, size)),
    pickFrom(sample, order.slice(end, end + size)),
  ];
  const varied = ({ targets }: Rows): boolean =>
    outcome.kind !== 'classifier' ||
    outcome.classes.filter((_, k) => targets.filter((label) => label === k).length >= 10).length > 1;
  return parts.every((part) => part.count >= PART_ROWS.least && varied(part)) ? parts : undefined;
}

interface Trial {
  readonly readout: Readout;
  /** Each judging row's weighted squared error, and their sum. */
  readonly errors: Float64Array;
  readonly error: number;
}

/** The best of some ridges on the judging rows. They are all scored in one pass, as more outputs. */
function bestTrial(
  spec: Spec,
  sums: Sums,
  targets: Targets,
  variant: number,
  ridges: number[],
  judges: Rows,
): Trial {
  const readouts = ridges.map((ridge) =>
    solveRidge({ layer: spec.layer, sums, targets, variant: spec.variants[variant], ridge }, true),
  );
  const together = {
    coefficients: concatenate(readouts.map(({ coefficients }) => coefficients)),
    intercepts: concatenate(readouts.map(({ intercepts }) => intercepts)),
  };
  const scores = scoreMatrix(narrow(spec, variant), together, designMatrix(spec, judges));
  const { data: wanted, cols: outputs } = targetMatrix(targets, judges);
  const trials = readouts.map((readout, r) => {
    const errors = judges.weights.map((weight, row) => {
      let squares = 0;
      for (let k = 0; k < outputs; k++) {
        squares += (scores.data[row * scores.cols + r * outputs + k] - wanted[row * outputs + k]) ** 2;
      }
      return weight * squares;
    });
    return { readout, errors, error: sum(errors) };
  });
  return trials.reduce((best, trial) => (trial.error < best.error ? trial : best));
}

/** Whether a trial beats the baseline by more than chance. Small samples must show more, since they have no rows to spare. */
function clearlyBetter(trial: Trial, baseline: Trial): boolean {
  const gains = baseline.errors.map((error, row) => error - trial.errors[row]);
  const mean = sum(gains) / gains.length;
  const standardError = Math.sqrt(sum(gains.map((gain) => (gain - mean) ** 2))) / gains.length;
  return mean > (gains.length < 1000 ? 4 : 2) * standardError;
}

export async function runPilot(data: Dataset, whole: Site, run: Run): Promise<Guidance> {
  let focus = noFocus(whole.ground.x.cols);
  let guidance: Guidance = { focus };
  const parts = split(data, run.seed);
  if (!parts) return guidance;
  const [rows, judges] = parts;
  const site = {
    ...whole,
    ground: surveyGround(encodeRows(whole.encoding, rows.values, rows.count), whole.ground.random),
  };
  const targets =
    data.outcome.kind === 'classifier'
      ? classTargets(data.outcome, 1)
      : standardised(numberTargets(data.targetRanges, targetMeans(data)), rows);
  const meanWeight = sum(rows.weights) / rows.count;
  let baseline: Trial | undefined;
  let least = Infinity;
  for (let round = 0; round <= ROUNDS; round++) {
    await run.report('drawing', round, ROUNDS + 1);
    // Always the fast path, so that both precisions get the same layer.
    const spec = drawMixed(site, focus, UNITS, 'fast');
    const sums = await accumulateRows(spec, targets, rows, run.workers(0));
    const trial = bestTrial(
      spec,
      sums,
      targets,
      0,
      RIDGES.map((ridge) => ridge * meanWeight),
      judges,
    );
    if (!baseline) {
      const linear = bestTrial(spec, sums, targets, 1, [LINEAR_RIDGE * meanWeight], judges);
      baseline = linear.error < trial.error ? linear : trial;
    } else if (trial.error < least && clearlyBetter(trial, baseline)) {
      [guidance, least] = [{ focus, lent: new Set(rows.groups) }, trial.error];
    }
    await run.report('drawing', round, ROUNDS + 1);
    if (round < ROUNDS) focus = refocus(site.ground, { spec, readout: trial.readout, rows, targets }, focus);
  }
  return guidance;
}
