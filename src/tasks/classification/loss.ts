// Log loss: logistic for two classes, which have one score, and softmax for more.
import { softmax } from '../../stats/softmax.js';
import type { Labelled, Loss, LossSpec } from '../loss.js';
import type { ClassOutcome } from '../outcome.js';

/** A class that some rows lack is given this share of their weight, so that its score is finite. */
const ABSENT_SHARE = 1e-6;

function weightsByClass({ count, targets, weights }: Labelled, classes: number): number[] {
  const totals = new Array<number>(classes).fill(0);
  for (let row = 0; row < count; row++) totals[targets[row]] += weights[row];
  return totals;
}

export const classLoss = ({ classes, positive }: ClassOutcome): Loss =>
  logLossOf({ outputs: classes.length === 2 ? 1 : classes.length, positive });

export function logLossOf({ outputs, positive = 1 }: Omit<LossSpec, 'name'>): Loss {
  return {
    name: outputs === 1 ? 'logistic' : 'softmax',
    outputs,
    positive,
    constantScores(rows, totals = weightsByClass(rows, Math.max(2, outputs))) {
      const least = ABSENT_SHARE * Math.max(...totals);
      const logs = Float64Array.from(totals, (total) => Math.log(total || least));
      return outputs === 1
        ? Float64Array.of(logs[positive] - logs[1 - positive])
        : logs.map((log) => log - logs[0]);
    },
    differentiate(targets, row, scores, at, hessians) {
      // The output of the row's class. The negative class of two has none, and its score is 0.
      const actual = outputs > 1 ? targets[row] : targets[row] === positive ? 0 : -1;
      const own = actual < 0 ? 0 : scores[at + actual];
      const loss = softmax(scores, at, outputs) - own;
      if (hessians) for (let i = at; i < at + outputs; i++) hessians[i] = scores[i] * (1 - scores[i]);
      if (actual >= 0) scores[at + actual] -= 1;
      return loss;
    },
  };
}
