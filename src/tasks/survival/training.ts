// Follow-up as a task that any learner of a `Loss` can fit, once a baseline hazard is known.

import type { Rows } from '../../data/rows.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../dataset.js';
import { plainLink } from '../link.js';
import type { Hazards, SurvivalOutcome } from '../outcome.js';
import { plainScale } from '../scale.js';
import type { Targets } from '../targets.js';
import { BIAS } from '../targets.js';
import type { Training } from '../task.js';
import type { GridRows } from './grid.js';
import { BAND_TRENDS, FIELDS, hazardLoss, hazardTargets } from './loss.js';

/** Folds are stratified if at least this many rows have an event, and as many do not. */
const LEAST_STRATUM = 10;
/** Residuals are cut to this size. */
const MAX_RESIDUAL = 2;

/** The martingale residual of the event: whether it came, less its exposure. It shows which inputs matter. */
function residualTargets(bands: number): Targets {
  function value({ targets, count }: Rows, row: number): number {
    const at = (row * targets.length) / count;
    let residual = Number(targets[at + FIELDS.cause] === 1);
    for (let band = 0; band < bands; band++) residual -= targets[at + FIELDS.exposures + band];
    return Math.max(residual, -MAX_RESIDUAL);
  }
  return {
    columns: 2,
    mixes: [[0, MAX_RESIDUAL / BIAS]],
    offsets: [0],
    value,
    write(rows, row, _scale, out, at) {
      out[at] = BIAS;
      out[at + 1] = (value(rows, row) * BIAS) / MAX_RESIDUAL;
    },
  };
}

export function hazardTraining({ baselines, trend }: Hazards): Training {
  const causes = baselines.length;
  const loss = hazardLoss({ causes, outputs: trend ? 2 * causes : causes });
  return {
    loss,
    fittingScale: () => plainScale(loss),
    leastSquaresTargets: () => residualTargets(trend ? BAND_TRENDS.length : 1),
    rawLink: (slope) => plainLink(loss.outputs, slope),
    tuningLoss(_link, scores, { targets, weights }) {
      const gradients = scores.slice();
      const losses = weights.map(
        (weight, row) => weight * loss.differentiate(targets, row, gradients, row * loss.outputs),
      );
      return sum(losses) / sum(weights);
    },
    tuningFigures: () => ({}),
    summarise: () => ({ summary: {} }),
  };
}

/** The data with the targets of the hazard loss. Rows with and without an event are two strata, as classes are. */
export function hazardView(data: Dataset, hazards: Hazards, placed: GridRows): Dataset {
  const targetsOf = hazardTargets(hazards, placed);
  const encode = (rows: Rows): Rows => ({ ...rows, targets: targetsOf(rows.targets) });
  const strata = { classRows: [0, 0], classWeights: [0, 0] };
  placed.cause.forEach((cause, row) => {
    strata.classRows[Math.sign(cause)]++;
    strata.classWeights[Math.sign(cause)] += placed.weights[row];
  });
  const sample = encode(data.sample);
  return {
    ...data,
    ...(Math.min(...strata.classRows) >= LEAST_STRATUM && strata),
    outcome: { ...(data.outcome as SurvivalOutcome), hazards },
    followUp: undefined,
    sample,
    async *blocks() {
      if (sample.count === data.rows) return yield sample;
      for await (const block of data.blocks()) yield encode(block);
    },
  };
}
