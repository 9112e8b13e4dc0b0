// What `explain` explains of a survival model.

import { ElrError, quote } from '../../core/errors.js';
import type { Link } from '../link.js';
import { logitOf } from '../link.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { Explained } from '../task.js';
import { risksAt } from './scoring.js';

/** The log-odds of the event by horizon `k`, from a score for each horizon. A row's logits are sorted, as its risks are. */
function sortedLogits(link: Link, scores: Float64Array, k: number): Float64Array {
  const { length } = link;
  const logits = scores.map((score, at) => logitOf(link[at % length], score));
  return new Float64Array(scores.length / length).map(
    (_, row) => logits.subarray(row * length, (row + 1) * length).sort()[k],
  );
}

/** Before the first event every risk is 0, and its log-odds must still be finite. */
const logOdds = (risk: number): number => Math.log(Math.max(risk, 1e-300) / (1 - risk));

export function survivalExplained(outcome: SurvivalOutcome): Explained {
  const { horizons, hazards } = outcome;
  return {
    units: 'log-odds',
    outputs: horizons,
    find(output = horizons.at(-1)) {
      const index = horizons.indexOf(Number(output));
      if (index >= 0) return index;
      throw new ElrError(
        'BAD_OPTION',
        `The horizon must be ${horizons.join(' or ')}, not ${quote(Number(output))}.`,
      );
    },
    values: hazards
      ? (link, scores, k) => risksAt({ outcome, link }, scores, [horizons[k]]).map(logOdds)
      : sortedLogits,
  };
}
