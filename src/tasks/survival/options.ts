// The options of censored follow-up.

import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { LABEL, NAME, numberThat, oneOf, option, POSITIVE, rule } from '../../core/options.js';
import type { Label } from '../../data/values.js';
import { DEFAULT_TRUNCATE } from '../../stats/survival/weights.js';

const MAX_HORIZONS = 50;

export const FOLLOW_UP_OPTIONS = {
  time: option(
    NAME,
    'The column of follow-up times: how long each row was followed, until its event or until it was last seen.',
  ),
  event: option(
    NAME,
    `The column that says whether the event happened. It holds 0/1 or false/true, or labels of which ${optionName('positive')} names the event's.`,
  ),
  competing: option(
    rule<readonly Label[]>(
      'an array of labels',
      (value) => Array.isArray(value) && value.every(LABEL.test),
      'words',
    ),
    'The labels in the event column that mean a competing cause, which prevents the event, such as death from something else.',
  ),
  entry: option(
    NAME,
    'For late entry, the column of times at which each row came under observation, on the same scale as the follow-up time.',
  ),
  origin: option(
    NAME,
    'The column of starting dates, if follow-up is given as dates. The horizon is then in days.',
  ),
  horizon: option(
    rule<number | readonly number[]>(
      `a positive number, or an array of up to ${MAX_HORIZONS} of them`,
      (value) => {
        const all = Array.isArray(value) ? [...value] : [value];
        return all.length > 0 && all.length <= MAX_HORIZONS && all.every(POSITIVE.test);
      },
      'numbers',
    ),
    'The model predicts the risk of the event by this time, or by each of these times. Use the units of the time column.',
  ),
};

/** For learners that fit follow-up as two weighted classes at each horizon. */
export const CENSORING_OPTIONS = {
  censoring: option(
    oneOf('marginal', 'conditional'),
    'How censoring weights are estimated: marginal assumes that all rows are equally likely to be censored, and conditional lets that depend on the inputs.',
    'marginal',
  ),
  weighting: option(
    oneOf('ipcw', 'paper'),
    "The formula for censoring weights: ipcw is the standard inverse probability of censoring, and paper is the ELR paper's, which understates risk.",
    'ipcw',
  ),
  truncate: option(
    numberThat('a number of at least 1', (value) => value >= 1),
    'The largest censoring weight allowed. Larger ones are reduced to it, with a warning.',
    DEFAULT_TRUNCATE,
  ),
};

/** In place of the first of those, for a learner that can also fit the hazard likelihood. */
export const HAZARD_CHOICE = {
  censoring: option(
    oneOf('marginal', 'conditional', 'hazard'),
    'How censoring is handled: marginal and conditional use censoring weights, and hazard fits a hazard model, which needs none.',
    'marginal',
  ),
};

export type HorizonWeighting = OptionValues<typeof CENSORING_OPTIONS>;
