import type { Input, Outcome } from '../../data/schema.js';
import { outputCount } from '../../data/schema.js';
import type { Floats } from '../../engine/feature-map.js';
import type { Scorer } from '../../engine/scorer.js';
import type { Job } from '../../engine/worker-pool.js';
import type { Parts } from '../contract.js';
import { restoreNetwork } from './restore.js';

export interface ScoreSetup {
  readonly parts: Parts;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
}

/** The raw scores of some rows' values, or nothing if one of them is infinite. */
export function scoreValues(
  scorer: Scorer,
  { inputs, outcome }: Omit<ScoreSetup, 'parts'>,
  values: Floats,
): Float64Array | undefined {
  const rows = values.length / inputs.length;
  const scores = new Float64Array(rows * outputCount(outcome));
  return scorer.score(values, rows, scores) ? scores : undefined;
}

export const scoreJob: Job<ScoreSetup, Floats, Float64Array | undefined> = {
  name: 'score',
  start(setup) {
    const scorer = restoreNetwork(setup.parts, setup.inputs, setup.outcome);
    return (values) => scoreValues(scorer, setup, values);
  },
};
