// The options that make a fit one of censored follow-up.

import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { oneOf, POSITIVE, rule } from '../core/options.js';
import type { OutcomeOptions } from '../data/outcome-survey.js';
import type { RoleOptions } from '../data/roles.js';

const MAX_HORIZONS = 50;

export interface CensoringOptions {
  /** `'conditional'` lets the chance of being censored depend on the inputs. The default is `'marginal'`. */
  readonly censoring?: 'marginal' | 'conditional';
  /** Standard inverse probability of censoring weights (the default), or the ELR paper's, which understate risk. */
  readonly weighting?: 'ipcw' | 'paper';
  /** The largest censoring weight: 20 by default. Larger ones are cut to it, with a warning. */
  readonly truncate?: number;
}

export const HORIZON = rule(`a positive number, or an array of up to ${MAX_HORIZONS} of them`, (value) => {
  const all = Array.isArray(value) ? [...value] : [value];
  return all.length > 0 && all.length <= MAX_HORIZONS && all.every(POSITIVE.test);
});

export const CENSORING_RULES = {
  censoring: oneOf('marginal', 'conditional'),
  weighting: oneOf('ipcw', 'paper'),
  truncate: rule('a number of at least 1', (value) => typeof value === 'number' && value >= 1),
};

/** Refuses survival's options without a horizon, and a classifier's or a regression's with one. */
export function checkSurvivalOptions(options: OutcomeOptions & RoleOptions): void {
  const given = (names: readonly string[]): string | undefined =>
    names.find((name) => (options as Record<string, unknown>)[name] !== undefined);
  if (options.horizon === undefined) {
    const name = given(['time', 'event', ...Object.keys(CENSORING_RULES)]);
    const horizon = `${optionName('horizon')}: the time by which the risk is wanted`;
    if (name)
      throw new ElrError('BAD_OPTION', `${quote(name)} is for censored follow-up, which needs ${horizon}.`);
    return;
  }
  const name = given(['target', 'task', 'classWeights', 'threshold']);
  if (!name) return;
  const way =
    name === 'target' ? ` Name the columns with ${optionName('time')} and ${optionName('event')}.` : '';
  throw new ElrError(
    'BAD_OPTION',
    `With a "horizon" the result is a risk, so there is no ${quote(name)}.${way}`,
  );
}
