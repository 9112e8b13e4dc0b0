// The losses of a regression, with a score for each target. The mean minimises both.

import { columnOf, dot, sum } from '../../linalg/matrix.js';
import type { Labelled, Loss } from '../loss.js';

/** Each target's weighted mean. */
export function targetMeans({ count, targets, weights }: Labelled): Float64Array {
  const outputs = targets.length / count;
  const weight = sum(weights);
  return new Float64Array(outputs).map((_, k) => dot(weights, columnOf(targets, k, outputs)) / weight);
}

/** Half the squared error. */
export const squaredLoss = (outputs: number): Loss => ({
  name: 'squared',
  outputs,
  typicalHessian: 1,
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

/** Half the Poisson deviance, for targets that are never negative. A score is the logarithm of the prediction. */
export const poissonLoss = (outputs: number): Loss => ({
  name: 'poisson',
  outputs,
  typicalHessian: 1,
  constantScores: (rows) => targetMeans(rows).map(Math.log),
  differentiate(targets, row, scores, at, hessians) {
    let loss = 0;
    for (let k = 0; k < outputs; k++) {
      const target = targets[row * outputs + k];
      const mean = Math.exp(scores[at + k]);
      loss += mean - target + (target > 0 ? target * (Math.log(target) - scores[at + k]) : 0);
      scores[at + k] = mean - target;
      if (hessians) hessians[at + k] = mean;
    }
    return loss;
  },
});
