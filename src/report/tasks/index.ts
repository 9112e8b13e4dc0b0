// The table of presenters. It is the only place in `report` and `cli` that tells the tasks apart.
import { classification } from './classification.js';
import type { Kind, Presenter } from './presenter.js';
import { regression } from './regression.js';
import { survival } from './survival.js';

const PRESENTERS: { readonly [K in Kind]: Presenter<K> } & { readonly ranking: Presenter<'classifier'> } = {
  classifier: classification,
  regressor: regression,
  survival,
  // The evaluation of a score that only ranks rows of two classes has a kind of its own.
  ranking: classification,
};

/** The presenter of an outcome, a model or a result. It must be given only things of the same task. */
export const presenterOf = ({ kind }: { readonly kind: keyof typeof PRESENTERS }): Presenter =>
  PRESENTERS[kind] as unknown as Presenter;
