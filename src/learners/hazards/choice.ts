// For a learner that can fit follow-up both by weights and by the hazard likelihood.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import type { HorizonWeighting } from '../../tasks/survival/options.js';
import { HAZARD_CHOICE } from '../../tasks/survival/options.js';
import type { Learner } from '../contract.js';
import { withHorizons } from '../horizons/fit.js';
import type { HorizonStorage } from '../horizons/join.js';
import { withHazards } from './fit.js';

type Choice = Omit<HorizonWeighting, 'censoring'> & OptionValues<typeof HAZARD_CHOICE>;

/** `storage` must keep the learner's own `restore`, which then reads both kinds of model. */
export function withHorizonsOrHazards<Given extends object>(
  learner: Learner<Given>,
  storage: HorizonStorage,
): Learner<Given & Choice> {
  const weighted = withHorizons(learner, storage);
  return {
    ...weighted,
    options: { ...weighted.options, ...HAZARD_CHOICE },
    async fit(data, options, run) {
      const { censoring } = options;
      if (censoring !== 'hazard') return weighted.fit(data, { ...options, censoring }, run);
      const unused = (['weighting', 'truncate'] as const).find((name) => options[name] !== undefined);
      if (!unused) return withHazards(learner).fit(data, options, run);
      const message = `${optionName(unused)} is for censoring weights, which ${optionName('censoring', 'hazard')} does not use.`;
      throw new ElrError('BAD_OPTION', message);
    },
  };
}
