// What `explain` explains of a survival model.

import type { Link } from '../link.js';
import { logitOf } from '../link.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { Explained } from '../task.js';
import { horizonIndex } from './scoring.js';

/** The log-odds of the event by horizon `k`. A row's logits are sorted, as its risks are. */
function logOdds(link: Link, scores: Float64Array, k: number): Float64Array {
  const { length } = link;
  const logits = scores.map((score, at) => logitOf(link[at % length], score));
  return new Float64Array(scores.length / length).map(
    (_, row) => logits.subarray(row * length, (row + 1) * length).sort()[k],
  );
}

export const survivalExplained = ({ horizons }: SurvivalOutcome): Explained => ({
  units: 'log-odds',
  outputs: horizons,
  find: (output = horizons.at(-1)) => horizonIndex(horizons, Number(output)),
  values: logOdds,
});
