// Follow-up as a task that any learner of a `Loss` can fit, once a baseline hazard is known.

import type { Rows } from '../../data/rows.js';
import { sum } from '../../linalg/matrix.js';
import { plainLink } from '../link.js';
import type { Hazards } from '../outcome.js';
import { plainScale } from '../scale.js';
import type { Targets } from '../targets.js';
import { BIAS } from '../targets.js';
import type { Training } from '../task.js';
import { BAND_TRENDS, FIELDS, hazardLoss } from './loss.js';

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
