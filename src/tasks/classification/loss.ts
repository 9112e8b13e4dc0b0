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
    typicalHessian: 0.25,
    constantScores(rows, totals = weightsByClass(rows, Math.max(2, outputs))) {
      const least = ABSENT_SHARE * Math.max(...totals);
      const logs = Float64Array.from(totals, (total) => Math.log(total || least));
      return outputs === 1
        ? Float64Array.of(logs[positive] - logs[1 - positive])
        : logs.map((log) => log - logs[0]);
    },
    differentiate(targets, row, scores, at, hessians) {
      if (outputs === 1) {
        const sign = targets[row] === positive ? 1 : -1;
        const margin = sign * scores[at];
        // Only exp(−|margin|) is formed, so nothing overflows.
        const odds = Math.exp(-Math.abs(margin));
        const likelier = 1 / (1 + odds);
        scores[at] = -sign * (margin > 0 ? odds * likelier : likelier);
        if (hessians) hessians[at] = odds * likelier * likelier;
        return Math.log1p(odds) - Math.min(margin, 0);
      }
      const own = scores[at + targets[row]];
      const loss = softmax(scores, at, outputs) - own;
      if (hessians) for (let i = at; i < at + outputs; i++) hessians[i] = scores[i] * (1 - scores[i]);
      scores[at + targets[row]] -= 1;
      return loss;
    },
  };
}
