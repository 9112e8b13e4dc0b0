// A model in words, for `train` and `inspect`.
import type { Model } from '../api/types.js';
import { type Input, isEmpty, rangeText, valueText } from '../data/schema.js';
import { withLearnerDetails } from './learner-details.js';
import { followUpLines, horizonLines, withSurvivalDetails } from './survival-text.js';
import { brief, columns, count, fixed } from './terminal.js';

const LISTED = 6;

const some = (items: readonly string[]): string =>
  items.slice(0, LISTED).join(', ') + (items.length > LISTED ? ` and ${items.length - LISTED} more` : '');

/** The model's public facts, as JSON. */
export function modelFacts(model: Model): object {
  const { kind, learner, inputs, summary } = model;
  if (model.kind === 'survival') {
    const { time, event, positive, horizons } = model;
    return { kind, learner, time, event, positive, horizons, ...summary, inputs };
  }
  const outcome =
    model.kind === 'regressor'
      ? { targets: model.targets }
      : {
          target: model.target,
          classes: model.classes,
          positive: model.positive,
          threshold: model.threshold,
        };
  return { kind, learner, ...outcome, ...summary, inputs };
}

const kindOf = (input: Input): string => (isEmpty(input) ? 'empty' : 'date' in input ? 'date' : input.type);

const KINDS = {
  number: 'numeric',
  date: 'of dates',
  category: 'categorical',
  empty: 'always blank, with no effect',
};

export const clipped = (value: unknown): string => String(value).replace(/^(.{40}).+/su, '$1…');

export function valuesText(input: Input): string {
  if (input.type === 'category') return some(input.levels.map(clipped));
  return input.empty ? '' : `${rangeText(input, brief)}, median ${valueText(input, input.fill, brief)}`;
}

export function inputTable(inputs: readonly Input[]): string {
  const rows = inputs.map((input) => [input.name, kindOf(input), count(input.missing), valuesText(input)]);
  return columns([['column', 'kind', 'blanks', 'values'], ...rows]);
}

function inputLines(inputs: readonly Input[]): string[][] {
  const kinds = Object.entries(KINDS).flatMap(([kind, words]) => {
    const names = inputs.filter((input) => kindOf(input) === kind).map(({ name }) => name);
    return names.length > 0 ? `${names.length} ${words} (${some(names)})` : [];
  });
  const fills = inputs
    .filter((input) => input.missing > 0 && !isEmpty(input))
    .map(
      (input) =>
        `${input.name}: ${count(input.missing)} → ${input.type === 'number' ? `median ${valueText(input, input.fill, brief)}` : "the levels' shares"}`,
    );
  return [...kinds.map((kind, i) => [i === 0 ? 'Inputs' : '', kind]), ['Blanks', some(fills) || 'none']];
}

function outcomeLines(model: Model): string[][] {
  if (model.kind === 'regressor') return [['Target', model.targets.join(', ')]];
  if (model.kind === 'survival') return followUpLines(model);
  const classes = model.classes.map((label, k) => `${label} (${count(model.summary.classRows?.[k] ?? 0)})`);
  const target = ['Target', `${model.target}: ${some(classes)}`];
  if (model.threshold === undefined) return [target];
  return [target, ['Positive', `${model.positive}, from a probability of ${brief(model.threshold)}`]];
}

export function modelLines(model: Model): string[][] {
  const {
    rows,
    leftOut,
    hidden,
    gamma,
    gammaPath,
    solver,
    convergence,
    tuning,
    holdsRows,
    recalibratedRows,
  } = model.summary;
  const units =
    hidden === 0
      ? 'the inputs alone (hidden units did no better)'
      : hidden && `${count(hidden)} hidden units`;
  const figures = tuning?.rmse
    ? `RMSE ${tuning.rmse.map(brief).join(', ')}`
    : `AUC ${fixed(tuning?.auc)}, log loss ${fixed(tuning?.logLoss)}`;
  const used = [
    `${count(rows)} used`,
    leftOut.missingTarget && `${count(leftOut.missingTarget)} left out with no target`,
    leftOut.zeroWeight && `${count(leftOut.zeroWeight)} left out with weight 0`,
  ];
  const lines = [
    ['Model', [model.learner, units, solver === 'eq14' && 'Eq 14'].filter(Boolean).join(', ')],
    ['Rows', used.filter(Boolean).join('; ')],
    ...inputLines(model.inputs),
    ...outcomeLines(model),
    ...(model.kind === 'survival' ? horizonLines(model) : []),
    gamma !== undefined && [
      'Gamma',
      `${brief(gamma)} (${gammaPath ? 'chosen by cross-validation' : 'given'})`,
    ],
    convergence && [
      'Convergence',
      `${convergence.converged ? 'reached' : 'NOT reached'} after ${convergence.iterations} iterations`,
    ],
    tuning && [
      'Cross-validated',
      `${figures} (the ${tuning.folds} folds used for tuning, so a little optimistic)`,
    ],
    recalibratedRows !== undefined && ['Recalibrated', `on ${count(recalibratedRows)} rows`],
    [
      'Training rows',
      holdsRows ? 'can be read out of this model: guard it as you do the data' : 'not stored in the model',
    ],
  ];
  const present = lines.filter((line) => Array.isArray(line));
  return model.kind === 'survival' ? withSurvivalDetails(model, present) : withLearnerDetails(model, present);
}
