// The linear and the hidden-layer parts of `auto`: output weights under the task's own loss, with the ridge chosen by
// cross-validation.

import { concatenate, pickFrom } from '../../data/rows.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Readout } from '../../engine/network.js';
import { EMPTY } from '../../features/block.js';
import { evenlySpaced, sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';
import { LikelihoodSolver } from '../extreme/likelihood.js';
import type { FoldedRows } from '../extreme/panels.js';
import type { LayerSpec } from '../extreme/spec.js';
import { designMatrix } from '../extreme/spec.js';
import { addScaled } from '../quasi-newton.js';
import type { FoldedSample } from './sample.js';

/** The ridge is chosen on at most this many rows. */
const TUNING_ROWS = 40_000;
/** The ridge starts here, for a Hessian weight of ¼, and is divided by `step` for as long as the held-out loss falls. */
const PATHS = {
  linear: { start: 30, step: 5 },
  hidden: { start: 1, step: 8 },
};
/** Rows that are scored between two pauses. */
const SCORED_ROWS = 4096;
const LEAST_RIDGE = 1e-5;
const WORTHWHILE = 0.002;
/** The parts are averaged over folds and mixed, so none of them needs to be close to its optimum. */
const STOPPING = { tolerance: 1e-3, maxIterations: 10 };

export interface NetworkPart {
  readonly spec: LayerSpec;
  readonly ridge: number;
  /** Each γ that was tried, with the mean held-out loss. */
  readonly path: { gamma: number; loss: number }[];
  /** For each of the first folds, the model that was fitted without it. */
  readonly readouts: readonly Readout[];
}

/** Each of the first `models` folds gets a model. */
export async function fitNetworkPart(
  spec: LayerSpec,
  kind: keyof typeof PATHS,
  sample: FoldedSample,
  run: Run,
  models = sample.foldCount,
): Promise<NetworkPart> {
  const { loss } = sample.scale;
  const chosen = evenlySpaced(sample.rows.count, TUNING_ROWS);
  const rows = chosen.length < sample.rows.count ? pickFrom(sample.rows, chosen) : sample.rows;
  const folds = rows === sample.rows ? sample.folds : Uint8Array.from(chosen, (row) => sample.folds[row]);
  const without = Array.from({ length: models }, (_, fold) => fold);
  const heldOutWeight = sum(rows.weights.map((weight, row) => (folds[row] < models ? weight : 0)));
  const solver = new LikelihoodSolver(
    { spec, loss, rows: rows.count, blocks: () => [[rows, folds]], without },
    run,
  );

  const constant = { coefficients: EMPTY, intercepts: loss.constantScores(rows) };
  const { start, step } = PATHS[kind];
  const path: NetworkPart['path'] = [];
  let best = { ridge: start, readouts: without.map((): Readout => constant), loss: Infinity };
  for (let ridge = start * 4 * loss.typicalHessian; ridge > LEAST_RIDGE; ridge /= step) {
    const { readouts, heldOutLoss } = await solver.fit(
      without.map(() => ridge),
      best.readouts,
      { ...STOPPING, heldOutLimit: best.loss },
    );
    const gain = 1 - heldOutLoss / best.loss;
    path.unshift({ gamma: Number((1 / ridge).toPrecision(3)), loss: heldOutLoss / heldOutWeight });
    if (gain > 0) best = { ridge, readouts, loss: heldOutLoss };
    if (!(gain >= WORTHWHILE)) break;
  }
  await solver.release();
  return { spec, ridge: best.ridge, path: path.reverse(), readouts: best.readouts };
}

/** The scores of the sample's rows at `places`, which are in ascending order, each from the model that did not see it. */
export function heldOutScores(
  { spec, readouts }: NetworkPart,
  { rows, folds }: FoldedSample,
  places: Int32Array,
): Float64Array {
  return concatenate(
    readouts.map((readout, fold) => {
      const own = pickFrom(
        rows,
        places.filter((row) => folds[row] === fold),
      );
      return own.count > 0 ? scoreMatrix(spec, readout, designMatrix(spec, own)).data : EMPTY;
    }),
  );
}

/** The same, a few rows at a time, so that the fit stays responsive. */
export async function heldOutScoresInTurns(
  part: NetworkPart,
  sample: FoldedSample,
  places: Int32Array,
  run: Run,
): Promise<Float64Array> {
  const scores: Float64Array[] = [];
  for (let first = 0; first < places.length; first += SCORED_ROWS) {
    await run.report('tuning', 0);
    scores.push(heldOutScores(part, sample, places.subarray(first, first + SCORED_ROWS)));
  }
  return concatenate(scores);
}

/** The mean of the folds' models. If they did not see all the data between them, it is then fitted to all of it. */
export async function finalReadout(
  { spec, ridge, readouts }: NetworkPart,
  data: Dataset,
  { rows, scale }: FoldedSample,
  run: Run,
): Promise<Readout> {
  function mean(field: keyof Readout): Float64Array {
    const totals = new Float64Array(readouts[0][field].length);
    for (const readout of readouts) addScaled(totals, 1, readout[field]);
    return totals.map((total) => total / readouts.length);
  }
  const start = { coefficients: mean('coefficients'), intercepts: mean('intercepts') };
  if (data.rows === Math.min(rows.count, TUNING_ROWS)) return start;

  async function* blocks(): AsyncGenerator<FoldedRows> {
    for await (const block of data.blocks()) yield [scale.encode(block), new Uint8Array(block.count)];
  }
  const solver = new LikelihoodSolver(
    { spec, loss: scale.loss, rows: data.rows, blocks, without: [-1] },
    run,
  );
  const meanWeight = sum(data.classWeights) / data.rows;
  return (await solver.fit([ridge * meanWeight], [start], { tolerance: 2e-4, maxIterations: 4 })).readouts[0];
}
