import type { Input } from '../data/schema.js';
import type { Floats } from '../engine/feature-map.js';
import type { Scorer } from '../engine/scorer.js';
import type { Job } from '../engine/worker-pool.js';
import type { Outcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import type { SavedParts } from './contract.js';
import { PORTABLE } from './portable.js';

export interface ScoreSetup {
  readonly learner: string;
  readonly parts: SavedParts;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
}

/** The raw scores of some rows' values, or nothing if one of them is infinite. */
export function scoreValues(
  scorer: Scorer,
  { inputs, outcome }: Pick<ScoreSetup, 'inputs' | 'outcome'>,
  values: Floats,
): Float64Array | undefined {
  const rows = values.length / inputs.length;
  const scores = new Float64Array(rows * outputCount(outcome));
  return scorer.score(values, rows, scores) ? scores : undefined;
}

export const scoreJob: Job<ScoreSetup, Floats, Float64Array | undefined> = {
  name: 'score',
  start(setup) {
    const scorer = PORTABLE[setup.learner](setup.parts, setup.inputs, setup.outcome);
    return (values) => scoreValues(scorer, setup, values);
  },
};
