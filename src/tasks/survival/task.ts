// Survival: censored follow-up, and the risk of the event by each horizon.

import { optionName } from '../../core/option-names.js';
import { CLASS_OPTIONS } from '../classification/read.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { TaskType } from '../task.js';
import { survivalExplained } from './explained.js';
import { CENSORING_OPTIONS, FOLLOW_UP_OPTIONS } from './options.js';
import type { SurvivalReadOptions } from './read.js';
import { followUpColumns, followUpReader, surveyFollowUp } from './read.js';
import { survivalScoring } from './scoring.js';
import { hazardTraining } from './training.js';

export const riskNames = (horizons: readonly number[]): string[] =>
  horizons.length === 1 ? ['risk'] : horizons.map((horizon) => `risk_${horizon}`);

export const survival: TaskType<SurvivalReadOptions, SurvivalOutcome> = {
  name: 'survival',
  title: 'censored follow-up',
  usage: `A survival model needs ${optionName('time')}, ${optionName('event')} and ${optionName('horizon')}, the time by which to predict the risk.`,
  options: { ...FOLLOW_UP_OPTIONS, ...CENSORING_OPTIONS, positive: CLASS_OPTIONS.positive },
  columns: followUpColumns,
  survey: surveyFollowUp,
  bind: (outcome) => ({
    ...survivalScoring(outcome),
    name: 'survival',
    columnOptions: {
      time: outcome.time,
      event: outcome.event,
      ...(outcome.entry && { entry: outcome.entry }),
      ...(outcome.origin && { origin: outcome.origin }),
    },
    reader: (roles) => followUpReader(roles, outcome),
    method: 'risk',
    resultNames: riskNames(outcome.horizons),
    explained: survivalExplained(outcome),
    training: outcome.hazards && hazardTraining(outcome.hazards),
  }),
};
