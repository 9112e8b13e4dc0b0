// Follow-up as rows that a learner of a `Loss` can fit without knowing of censoring.

import type { Rows } from '../../data/rows.js';
import type { Dataset } from '../dataset.js';
import type { Hazards, SurvivalOutcome } from '../outcome.js';
import type { GridRows } from './grid.js';
import { hazardTargets } from './loss.js';

/** Folds are stratified if at least this many rows have an event, and as many do not. */
const LEAST_STRATUM = 10;

/** The data with the targets of the hazard loss. Rows with and without an event are two strata, as classes are. */
export function hazardView(data: Dataset, hazards: Hazards, placed: GridRows): Dataset {
  const targetsOf = hazardTargets(hazards, placed);
  const encode = (rows: Rows): Rows => ({ ...rows, targets: targetsOf(rows.targets) });
  const strata = { classRows: [0, 0], classWeights: [0, 0] };
  placed.cause.forEach((cause, row) => {
    strata.classRows[Math.sign(cause)]++;
    strata.classWeights[Math.sign(cause)] += placed.weights[row];
  });
  const sample = encode(data.sample);
  return {
    ...data,
    ...(Math.min(...strata.classRows) >= LEAST_STRATUM && strata),
    outcome: { ...(data.outcome as SurvivalOutcome), hazards },
    followUp: undefined,
    sample,
    async *blocks() {
      if (sample.count === data.rows) return yield sample;
      for await (const block of data.blocks()) yield encode(block);
    },
  };
}
