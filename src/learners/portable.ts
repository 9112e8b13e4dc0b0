// The learners whose models `/score` loads and worker threads score, with their `restore`. It is a table of its own,
// and not a field of `Learner`, so that those bundles hold no training code.

import { restoreMixture } from './auto/restore.js';
import type { Restore } from './contract.js';
import { restoreDerived } from './derived/restore.js';
import { restoreNetwork } from './extreme/restore.js';

export const PORTABLE: Readonly<Record<string, Restore>> = {
  auto: restoreDerived(restoreMixture),
  trees: restoreDerived(restoreMixture),
  'ls-elr': restoreNetwork,
  'irls-elr': restoreNetwork,
  elm: restoreNetwork,
};

export const isPortable = (learner: string): boolean => Object.hasOwn(PORTABLE, learner);
