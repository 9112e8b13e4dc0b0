// The options of censored follow-up.

import type { OptionValues } from '../../core/options.js';
import { LABEL, NAME, numberThat, oneOf, option, POSITIVE, rule } from '../../core/options.js';
import type { Label } from '../../data/values.js';
import { DEFAULT_TRUNCATE } from '../../stats/survival/weights.js';

const MAX_HORIZONS = 50;

export const FOLLOW_UP_OPTIONS = {
  time: option(NAME, 'The column of how long each row was followed, in place of a target.'),
  event: option(
    NAME,
    'The column that says whether the event ended follow-up: 0/1, false/true, or the positive label.',
  ),
  competing: option(
    rule<readonly Label[]>(
      'an array of labels',
      (value) => Array.isArray(value) && value.every(LABEL.test),
      'words',
    ),
    'The labels of causes that rule out the event, such as death from something else.',
  ),
  entry: option(NAME, 'The column of when each row came under observation, on the same scale as its time.'),
  origin: option(
    NAME,
    'The column of the dates from which time is counted, where the time and the entry are dates; the horizon is then in days.',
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
    "The time, or the times, by which the event's risk is wanted.",
  ),
};

/** For learners that fit follow-up as two weighted classes at each horizon. */
export const CENSORING_OPTIONS = {
  censoring: option(
    oneOf('marginal', 'conditional'),
    'Whether the chance of being censored is the same for all rows, or depends on the inputs.',
    'marginal',
  ),
  weighting: option(
    oneOf('ipcw', 'paper'),
    "Standard inverse probability of censoring weights, or the ELR paper's, which understate risk.",
    'ipcw',
  ),
  truncate: option(
    numberThat('a number of at least 1', (value) => value >= 1),
    'The largest censoring weight; larger ones are cut to it, with a warning.',
    DEFAULT_TRUNCATE,
  ),
};

/** In place of the first of those, for a learner that can also fit the hazard likelihood. */
export const HAZARD_CHOICE = {
  censoring: option(
    oneOf('marginal', 'conditional', 'hazard'),
    'Whether censoring weights are the same for all rows or depend on the inputs, or a hazard model is fitted without any.',
    'marginal',
  ),
};

export type HorizonWeighting = OptionValues<typeof CENSORING_OPTIONS>;
