// The table of learners. A line here gives a learner `fit`, `load`, the command line and the shared tests.

import { ElrError, quote } from '../core/errors.js';
import { unwrapRows } from '../data/arrow-rows.js';
import type { Row } from '../data/row-reader.js';
import { type Container, writeContainer } from '../io/container.js';
import { auto, trees } from '../learners/auto/auto.js';
import { bayesNet } from '../learners/bayes-net/bayes-net.js';
import type { Learner, Restore } from '../learners/contract.js';
import { checkSaved } from '../learners/contract.js';
import { cox } from '../learners/cox.js';
import { withDerivedColumns } from '../learners/derived/fit.js';
import { irlsElr } from '../learners/extreme/irls.js';
import { elm, lsElr } from '../learners/extreme/least-squares.js';
import { ONE_LAYER } from '../learners/extreme/shared-layer.js';
import { withHorizonsOrHazards } from '../learners/hazards/choice.js';
import { withHazards } from '../learners/hazards/fit.js';
import { withHeldOut } from '../learners/held-out.js';
import { withHorizons } from '../learners/horizons/fit.js';
import { reorderMixture, reorderNetwork, withSortedInputs } from '../learners/input-order.js';
import { irlsKlr, lsKlr } from '../learners/kernel/klr.js';
import { logistic } from '../learners/logistic/logistic.js';
import { mlp } from '../learners/mlp.js';
import { naiveBayes } from '../learners/naive-bayes.js';
import { part } from '../learners/part/part.js';
import { taskTypeOf } from '../tasks/index.js';
import { intervalMethods } from './intervals/scoring.js';
import { buildModel, coreOf, type Meta, restoreModel, type SavedModel } from './model.js';
import type { Profile, ProfileMaker } from './profile.js';
import type { Model } from './types.js';

/** What `auto` and `trees` share. Columns are derived first, so that they too are sorted and reach every step of a fit. */
const mixture = <Given extends object>(learner: Learner<Given>): Learner<Given> => ({
  ...withDerivedColumns(withSortedInputs(withHazards(learner), reorderMixture)),
  relativeWeights: true,
});

export const LEARNERS = {
  auto: mixture(auto),
  trees: mixture(trees),
  'ls-elr': withSortedInputs(withHorizons(lsElr, ONE_LAYER), reorderNetwork),
  'irls-elr': withSortedInputs(withHorizonsOrHazards(irlsElr, ONE_LAYER), reorderNetwork),
  elm: withSortedInputs(withHorizons(elm, ONE_LAYER), reorderNetwork),
  'ls-klr': withHorizons(lsKlr),
  'irls-klr': withHorizons(irlsKlr),
  logistic: withHorizons(withHeldOut(logistic)),
  'naive-bayes': withHorizons(withHeldOut(naiveBayes)),
  'bayes-net': withHorizons(withHeldOut(bayesNet)),
  mlp: withHorizons(withHeldOut(mlp)),
  part: withHorizons(withHeldOut(part)),
  cox,
};

type AnyOptions = Parameters<(typeof LEARNERS)[keyof typeof LEARNERS]['fit']>[1];
type NamesIn<Union> = Union extends unknown ? keyof Union : never;
type ValuesOf<Union, Name> = Union extends unknown ? (Name extends keyof Union ? Union[Name] : never) : never;

/** Every option that some learner takes, with every value that some learner allows. */
export type LearnerOptions = { readonly [Name in NamesIn<AnyOptions>]?: ValuesOf<AnyOptions, Name> };

/** A learner, for options that were checked against its own. */
export const learnerNamed = (name: LearnerName): Learner<LearnerOptions> =>
  LEARNERS[name] as Learner<LearnerOptions>;

export const learnersWhere = (test: (learner: Learner) => unknown): LearnerName[] =>
  (Object.keys(LEARNERS) as LearnerName[]).filter((name) => test(LEARNERS[name]));

export type LearnerName = keyof typeof LEARNERS;

function restorer(name: string): Restore {
  if (!Object.hasOwn(LEARNERS, name))
    throw new ElrError(
      'UNSUPPORTED_MODEL',
      `This release has no learner ${quote(name)}. Update extreme-logistic.`,
    );
  const { restore, tasks } = LEARNERS[name as LearnerName];
  return (parts, inputs, outcome) => {
    checkSaved(tasks.includes(taskTypeOf(outcome).name));
    return restore(parts, inputs, outcome);
  };
}

const EXTRAS = { unwrap: unwrapRows, intervals: intervalMethods };

/** A model from `model.toBytes()`, or from the parsed JSON of one. */
export function load<In extends Row = Row>(saved: SavedModel): Model<In> {
  return restoreModel(saved, restorer, EXTRAS);
}

/**
 * The model that saving and loading these would give. Its file is written, and its profile made, only if someone asks
 * for them. So a copy of its `meta` lacks the profile, which must be passed on as `makeProfile`.
 */
export function createModel(meta: Meta, arrays: Container['arrays'], makeProfile?: ProfileMaker): Model {
  const container = {
    meta: JSON.parse(JSON.stringify({ ...meta, profile: undefined })),
    arrays: Object.fromEntries(Object.entries(arrays).map(([name, values]) => [name, values.slice()])),
  };
  let profile: Profile | undefined;
  function getProfile(): Profile | undefined {
    profile ??= makeProfile?.(coreOf(model).scorer);
    // This lets go of the rows that the profile was made from.
    makeProfile = undefined;
    return profile;
  }
  Object.defineProperty(container.meta, 'profile', { get: getProfile });
  let bytes: Uint8Array | undefined;
  const write = (): Uint8Array => {
    bytes ??= writeContainer({ ...container, meta: { ...container.meta, profile: getProfile() } });
    return bytes;
  };
  const model = buildModel(container, write, restorer, EXTRAS);
  return model;
}
