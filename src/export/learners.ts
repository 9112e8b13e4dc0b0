// The table of the learners that can be exported. Each entry is the counterpart of that learner's `restore`.
import type { LearnerName } from '../api/learners.js';
import type { Ensemble } from '../engine/trees/ensemble.js';
import { MAX_LOG, type MixtureState, TREES } from '../learners/auto/restore.js';
import { arraysUnder, type SavedParts } from '../learners/contract.js';
import type { Outcome } from '../tasks/outcome.js';
import { horizonClasses } from '../tasks/survival/horizon-view.js';
import type { Column } from './columns.js';
import { withDerived } from './derived.js';
import type { Graph, Tensor } from './graph.js';
import { coxScores, logisticScores } from './linear.js';
import { kernelScores, networkScores } from './network.js';
import { treeScores } from './trees.js';

/** Adds a model's raw scores to the graph. The parts were checked when the model was loaded. */
type ScoreGraph = (g: Graph, parts: SavedParts, columns: readonly Column[], outcome: Outcome) => Tensor;

const mixtureScores: ScoreGraph = (g, parts, given) => {
  const { network, logarithmic } = parts.state as MixtureState;
  const columns = withDerived(g, parts, given);
  const ensemble = arraysUnder(TREES, parts.arrays);
  const sum = g.add(
    ...(network ? [networkScores(g, { state: network, arrays: parts.arrays }, columns)] : []),
    ...(ensemble.leaves ? [treeScores(g, ensemble as Ensemble, columns)] : []),
  );
  return logarithmic ? g.op('Exp', [g.op('Min', [sum, MAX_LOG])]) : sum;
};

/** For a classifier that fits follow-up with a separate model for each horizon. */
const byHorizon =
  (scores: ScoreGraph): ScoreGraph =>
  (g, parts, columns, outcome) => {
    if (outcome.kind !== 'survival') return scores(g, parts, columns, outcome);
    const classes = horizonClasses(outcome.event);
    return g.concat(
      (parts.state as unknown[]).map((state, k) =>
        scores(g, { state, arrays: arraysUnder(`${k}/`, parts.arrays) }, columns, classes),
      ),
    );
  };

export const SCORE_GRAPHS: Readonly<Partial<Record<LearnerName, ScoreGraph>>> = {
  auto: mixtureScores,
  trees: mixtureScores,
  'ls-elr': networkScores,
  'irls-elr': networkScores,
  elm: networkScores,
  'ls-klr': byHorizon(kernelScores),
  'irls-klr': byHorizon(kernelScores),
  logistic: byHorizon(logisticScores),
  cox: coxScores,
};
