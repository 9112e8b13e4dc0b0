// Small trial fits that learn which inputs matter and which thresholds help, before the real layer is drawn.
//
// They fit on one part of the sample and are tested on another. What they learn is used only if it clearly
// helps there, and then the first part's rows are kept out of tuning and calibration.

import { mix } from '../../core/random.js';
import { concatenate, pickFrom, type Rows } from '../../data/rows.js';
import type { Matrix } from '../../engine/dense.js';
import { encodeMatrix, scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Readout } from '../../engine/network.js';
import { runWithPauses, type Steps } from '../../engine/steps.js';
import { layerSample } from '../../features/sample.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { meanTargets } from '../../tasks/dataset.js';
import { taskOf, trainingOf } from '../../tasks/index.js';
import { standardised, type Targets, targetMatrix } from '../../tasks/targets.js';
import type { Run } from '../contract.js';
import { accumulateRows, type FoldGrams } from './accumulate.js';
import { drawMixed, evenRelevance, type LayerContext, type Relevance } from './mixed-layer.js';
import { updateRelevance } from './relevance.js';
import { solveRidge } from './ridge.js';
import { designMatrix, type LayerSpec, variantSpec } from './spec.js';

const PART_ROWS = { least: 100, most: 6000 };
const UNITS = 300;
const ROUNDS = 4;
/** Sigmoids tried in a round. */
const CANDIDATES = 2000;
/** The smallest pilot has this share of the units and candidates. */
const LEAST_SHARE = 1 / 3;
/** The ridges tried, for a mean weight of 1; and the one for the inputs alone. */
const RIDGES = [0.004, 0.04, 0.4, 4];
const LINEAR_RIDGE = 1;

export interface PilotResult {
  readonly relevance: Relevance;
  /** The groups (see `Rows`) whose labels shaped the relevance. Tuning must leave them out. */
  readonly pilotGroups?: ReadonlySet<number>;
}

/** The order in which the pilot takes groups: all those that it takes rank below the others. */
export const pilotRank = (seed: number, group: number): number => mix(seed, group);

/** Two parts of the sample that share no group. */
function split({ sample, outcome }: Dataset, seed: number): [Rows, Rows] | undefined {
  const { count, groups } = sample;
  const { classes } = taskOf(outcome);
  const size = Math.min(count >> 1, PART_ROWS.most);
  // Sorting by a hash of the group shuffles the rows and keeps each group together.
  const order = Array.from(
    groups.map((group, row) => pilotRank(seed, group) * count + row).sort(),
    (key) => key % count,
  );
  let end = size;
  while (end < count && groups[order[end]] === groups[order[end - 1]]) end++;
  const parts: [Rows, Rows] = [
    pickFrom(sample, order.slice(0, size)),
    pickFrom(sample, order.slice(end, end + size)),
  ];
  const varied = ({ targets }: Rows): boolean =>
    !classes || classes.filter((_, k) => targets.filter((label) => label === k).length >= 10).length > 1;
  return parts.every((part) => part.count >= PART_ROWS.least && varied(part)) ? parts : undefined;
}

interface Trial {
  readonly readout: Readout;
  /** Each test row's weighted squared error, and their sum. */
  readonly errors: Float64Array;
  readonly error: number;
}

/** The best of some ridges on the test rows. They are all scored in one pass, as more outputs. */
function* bestTrial(
  spec: LayerSpec,
  sums: FoldGrams,
  targets: Targets,
  variant: number,
  ridges: number[],
  [testRows, testDesign]: readonly [Rows, Matrix],
): Steps<Trial> {
  const system = { layer: spec.layer, sums, targets, variant: spec.variants[variant] };
  const readouts: Readout[] = [];
  for (const ridge of ridges) readouts.push(yield* solveRidge({ ...system, ridge }, true));
  const together = {
    coefficients: concatenate(readouts.map(({ coefficients }) => coefficients)),
    intercepts: concatenate(readouts.map(({ intercepts }) => intercepts)),
  };
  const scores = scoreMatrix(variantSpec(spec, variant), together, testDesign);
  const { data: wanted, cols: outputs } = targetMatrix(targets, testRows);
  const trials = readouts.map((readout, r) => {
    const errors = testRows.weights.map((weight, row) => {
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

/** `units` is the width of the real layer. */
export async function runPilot(
  data: Dataset,
  whole: LayerContext,
  units: number,
  run: Run,
): Promise<PilotResult> {
  // A full pilot would cost more than the fit of a narrow layer. It gets a smaller one, which goes on only while it helps.
  const share = Math.min(1, Math.max(LEAST_SHARE, units / UNITS));
  let relevance = evenRelevance(whole.sample.x.cols);
  let result: PilotResult = { relevance };
  const parts = split(data, run.seed);
  if (!parts) return result;
  const [rows, testRows] = parts;
  const [design, testDesign] = parts.map((part) => designMatrix(whole, part));
  const test = [testRows, testDesign] as const;
  const context = {
    ...whole,
    sample: layerSample(encodeMatrix(whole.encoding.scaling, design), whole.sample.random),
  };
  const scale = { size: 1, ranges: data.targetRanges, offsets: meanTargets(data) };
  const given = trainingOf(data.outcome).leastSquaresTargets(scale);
  // Numbers come in units of their own, and their errors can be added only once they are alike.
  const targets = data.targetRanges.length > 0 ? standardised(given, rows) : given;
  const meanWeight = sum(rows.weights) / rows.count;
  let baseline: Trial | undefined;
  let least = Infinity;
  for (let round = 0; round <= ROUNDS; round++) {
    const pause = (): Promise<void> => run.report('drawing', round, ROUNDS + 1);
    await pause();
    // Always the fast path, so that both precisions get the same layer.
    const spec = drawMixed(context, relevance, Math.round(share * UNITS), 'fast');
    await pause();
    const sums = await accumulateRows(spec, targets, rows, run.workers(0));
    const ridges = RIDGES.map((ridge) => ridge * meanWeight);
    const trial = await runWithPauses(bestTrial(spec, sums, targets, 0, ridges, test));
    if (!baseline) {
      const linear = await runWithPauses(
        bestTrial(spec, sums, targets, 1, [LINEAR_RIDGE * meanWeight], test),
      );
      baseline = linear.error < trial.error ? linear : trial;
    } else if (trial.error < least && clearlyBetter(trial, baseline)) {
      [result, least] = [{ relevance, pilotGroups: new Set(rows.groups) }, trial.error];
    }
    if (share < 1 && round > 0 && trial.error >= baseline.error) break;
    await pause();
    const fit = { spec, readout: trial.readout, rows, design, targets };
    if (round < ROUNDS)
      relevance = await runWithPauses(
        updateRelevance(context.sample, fit, relevance, Math.round(share * CANDIDATES)),
      );
  }
  return result;
}
