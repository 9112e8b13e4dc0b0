// The saved form of `auto` and `trees`: a network, an ensemble of trees, or the sum of both.
import type { Ensemble } from '../../engine/trees/ensemble.js';
import { createTreeScorer } from '../../engine/trees/scorer.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Restore } from '../contract.js';
import { arraysUnder, checkSaved } from '../contract.js';
import type { NetworkState } from '../extreme/restore.js';
import { restoreNetwork } from '../extreme/restore.js';

export interface MixtureState {
  /** Absent if the model has no network. */
  readonly network?: NetworkState;
  /** Whether the sum is the logarithm of the raw score. */
  readonly logarithmic: boolean;
}

/** What the names of the trees' arrays start with. */
export const TREES = 'trees/';
/** A logarithm stops here, so that its exponential is finite. */
export const MAX_LOG = 700;

export const restoreMixture: Restore = ({ state, arrays }, inputs, outcome) => {
  const { network, logarithmic } = state as MixtureState;
  const outputs = outputCount(outcome);
  const ensemble = arraysUnder(TREES, arrays);
  const [first, second] = [
    ...(network ? [restoreNetwork({ state: network, arrays }, inputs, outcome)] : []),
    ...(ensemble.leaves ? [createTreeScorer(ensemble as Ensemble, inputs.length, outputs)] : []),
  ];
  checkSaved(first !== undefined);
  let more = new Float64Array(0);
  return {
    engine: first.engine,
    score(values, rows, out) {
      const count = rows * outputs;
      if (!first.score(values, rows, out)) return false;
      if (second) {
        if (more.length < count) more = new Float64Array(count);
        second.score(values, rows, more);
        for (let i = 0; i < count; i++) out[i] += more[i];
      }
      if (logarithmic) for (let i = 0; i < count; i++) out[i] = Math.exp(Math.min(out[i], MAX_LOG));
      return true;
    },
  };
};
