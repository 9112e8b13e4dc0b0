// The table of learners. A line here gives a learner `fit`, `load`, the command line and the shared tests.
import { ElrError, quote } from '../core/errors.js';
import { type Container, writeContainer } from '../io/container.js';
import { type BayesNetOptions, bayesNet } from '../learners/bayes-net/bayes-net.js';
import type { Learner, Restore } from '../learners/contract.js';
import { type CoxLearnerOptions, cox } from '../learners/cox.js';
import { irlsElr } from '../learners/extreme/irls.js';
import { elm, type LeastSquaresOptions, lsElr } from '../learners/extreme/least-squares.js';
import { restoreNetwork } from '../learners/extreme/restore.js';
import { withHeldOut } from '../learners/held-out.js';
import { irlsKlr, type KernelOptions, lsKlr } from '../learners/kernel/klr.js';
import { type LogisticOptions, logistic } from '../learners/logistic/logistic.js';
import { mlp, type PerceptronOptions } from '../learners/mlp.js';
import { type NaiveBayesOptions, naiveBayes } from '../learners/naive-bayes.js';
import { type PartOptions, part } from '../learners/part/part.js';
import { restoreSideBySide } from '../learners/side-by-side.js';
import { buildModel, type Meta, restoreModel, type SavedModel } from './model.js';
import type { Model } from './types.js';

export type LearnerOptions = LeastSquaresOptions &
  KernelOptions &
  LogisticOptions &
  NaiveBayesOptions &
  BayesNetOptions &
  PerceptronOptions &
  PartOptions &
  CoxLearnerOptions;

export const LEARNERS = {
  'ls-elr': lsElr,
  'irls-elr': irlsElr,
  elm,
  'ls-klr': lsKlr,
  'irls-klr': irlsKlr,
  logistic: withHeldOut(logistic),
  'naive-bayes': withHeldOut(naiveBayes),
  'bayes-net': withHeldOut(bayesNet),
  mlp: withHeldOut(mlp),
  part: withHeldOut(part),
  cox,
} satisfies Record<string, Learner<LearnerOptions>>;

export type LearnerName = keyof typeof LEARNERS;

function restorer(name: string): Restore {
  if (!Object.hasOwn(LEARNERS, name))
    throw new ElrError(
      'UNSUPPORTED_MODEL',
      `This release has no learner ${quote(name)}. Update extreme-logistic.`,
    );
  const { restore } = LEARNERS[name as LearnerName];
  // These two have an output for each horizon themselves.
  return restore === restoreNetwork || restore === cox.restore ? restore : restoreSideBySide(restore);
}

/** A model from `model.toBytes()`, or from the parsed JSON of one. */
export function load(saved: SavedModel): Model {
  return restoreModel(saved, restorer);
}

/** The model that saving and loading these would give. Its file is written only if someone asks for it. */
export function createModel(meta: Meta, arrays: Container['arrays']): Model {
  const container = {
    meta: JSON.parse(JSON.stringify(meta)),
    arrays: Object.fromEntries(Object.entries(arrays).map(([name, values]) => [name, values.slice()])),
  };
  let bytes: Uint8Array | undefined;
  const write = (): Uint8Array => {
    bytes ??= writeContainer(container);
    return bytes;
  };
  return buildModel(container, write, restorer);
}
