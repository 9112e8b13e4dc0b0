// Half the squared error, with a score for each target.

import { sum } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../loss.js';

/** Each target's weighted mean. */
export function targetMeans({ count, targets, weights }: Labelled): Float64Array {
  const outputs = targets.length / count;
  const totals = new Float64Array(outputs);
  for (let row = 0; row < count; row++)
    for (let k = 0; k < outputs; k++) totals[k] += weights[row] * targets[row * outputs + k];
  const weight = sum(weights);
  return totals.map((total) => total / weight);
}

export const squaredLoss = (outputs: number): Loss => ({
  name: 'squared',
  outputs,
  constantScores: targetMeans,
  differentiate(targets, row, scores, at, hessians) {
    let loss = 0;
    for (let k = 0; k < outputs; k++) {
      scores[at + k] -= targets[row * outputs + k];
      loss += scores[at + k] ** 2 / 2;
      if (hessians) hessians[at + k] = 1;
    }
    return loss;
  },
});
