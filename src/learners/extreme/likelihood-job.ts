// The task's loss and its gradient for several models at once, which share the cost of the features.

import { createGradient } from '../../engine/gradient.js';
import { type FeatureSpec, featureCount, type Readout } from '../../engine/network.js';
import type { Job } from '../../engine/worker-pool.js';
import { trainingOf } from '../../tasks/index.js';
import type { Outcome } from '../../tasks/outcome.js';

export interface LikelihoodSetup {
  readonly spec: FeatureSpec;
  /** For each model, the fold that it leaves out, or -1. */
  readonly without: readonly number[];
  readonly outcome: Outcome;
}

export interface LikelihoodBlock {
  readonly x: Float64Array;
  readonly labels: Float64Array;
  readonly weights: Float64Array;
  readonly folds: Uint8Array;
}

/** A readout moves the models. A block gives the gradient in coefficients and intercepts, and last the loss. */
export const likelihoodJob: Job<LikelihoodSetup, Readout | LikelihoodBlock, Float64Array> = {
  name: 'likelihood',
  start({ spec, without, outcome }) {
    const { loss } = trainingOf(outcome);
    const { outputs } = loss;
    const gradient = createGradient(spec, without.length * outputs);
    let readout: Readout;
    return (task) => {
      if ('intercepts' in task) {
        readout = task;
        return new Float64Array(0);
      }
      const result = new Float64Array(without.length * outputs * (featureCount(spec.layer) + 1) + 1);
      const differentiate = (scores: Float64Array, at: number, row: number): void => {
        for (let model = 0; model < without.length; model++, at += outputs) {
          const weight = task.folds[row] === without[model] ? 0 : task.weights[row];
          result[result.length - 1] += weight * loss.differentiate(task.labels, row, scores, at);
          for (let k = 0; k < outputs; k++) scores[at + k] *= weight;
        }
      };
      gradient(readout, task.x, differentiate, result);
      return result;
    };
  },
};
