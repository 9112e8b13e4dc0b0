import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import { ElrError } from '../../core/errors.js';
import { type Input, isEmpty, valueText } from '../../data/schema.js';
import { type ImportanceOptions, importance } from '../../validation/importance.js';
import { learnedFromBlanks } from '../blanks.js';
import { ANY_COUNT, type Block, type Fact, onPage, revealing, rowLevel, withoutCounts } from '../blocks.js';
import type { Chart, Series } from '../chart.js';
import { titleOf } from '../figures.js';
import { brief, count, firstFew, fixed, present, short } from '../format.js';
import { blankHandling, hasDetail } from '../learner-details.js';
import { FEWEST_ROWS, SMALLEST_COUNT } from '../small-counts.js';
import { presenterOf } from '../tasks/index.js';
import { type Source, withRowCount } from './cohort.js';
import { inputTable, inputType } from './columns.js';

const MOST_BARS = 10;
/** Shuffling takes time in proportion to the inputs. */
const SHUFFLE_BUDGET = 150;

const INPUT_TYPES = {
  number: 'numeric',
  date: 'of dates',
  category: 'categorical',
  empty: 'always blank, with no effect',
};

export function modelJson(model: Model): object {
  const { kind, learner, inputs, summary } = model;
  return { kind, learner, ...presenterOf(model).modelJson(model), ...summary, inputs };
}

/** Why the values of training rows can be read from a model's summary, if they can. */
function summaryExposure({ learner, summary }: Model): string | undefined {
  const { rows, classRows = [], byHorizon = [] } = summary;
  if (rows < SMALLEST_COUNT) return `with only ${rows} training rows, its ranges and medians give them away`;
  const sizes = [...classRows, ...byHorizon.flatMap(({ events, survivors }) => [events, survivors])];
  const byClass = hasDetail(summary, 'distributions') || hasDetail(summary, 'network');
  if (byClass && sizes.some((size) => size > 0 && size < FEWEST_ROWS))
    return `a ${learner} model keeps each class's values, and one class has fewer than ${FEWEST_ROWS} rows`;
  return undefined;
}

/** Why training rows can be read out of a model, if they can. */
export const exposure = (model: Model): string | undefined =>
  model.summary.holdsRows ? `a ${model.learner} model holds its training rows` : summaryExposure(model);

function blanksText(model: Model): string {
  const { inputs: all, summary } = model;
  const inputs = all.filter((input) => !isEmpty(input));
  const blanks = inputs.reduce((sum, { missing }) => sum + missing, 0);
  if (blanks === 0) return 'none';
  const handling = blankHandling(summary);
  if (handling) return `${count(blanks)} of ${count(summary.rows * inputs.length)} cells, ${handling.ofAll}`;
  const fillOf = (input: Input): string => {
    if (learnedFromBlanks(coreOf(model).meta, all.indexOf(input))) return 'given their own effect';
    return input.type === 'number'
      ? `filled with the median ${valueText(input, input.fill, brief)}`
      : 'shared among the levels';
  };
  return firstFew(
    inputs
      .filter(({ missing }) => missing > 0)
      .map((input) => `${count(input.missing)} in ${input.name} (${fillOf(input)})`),
  );
}

function contentsOf({ hidden, parts, trees }: Model['summary']): (string | false | 0 | undefined)[] {
  const units = hidden && `${count(hidden)} hidden units`;
  if (!parts) return [hidden === 0 ? 'the inputs alone (hidden units did no better)' : units];
  const linear = parts.some(({ name, weight }) => name === 'linear' && weight > 0);
  return [trees && `${count(trees)} trees`, units, linear && 'a linear part'];
}

const learnerFact = ({ learner, summary }: Model): Fact => [
  'Model',
  present(learner, ...contentsOf(summary), summary.solver === 'eq14' && 'Eq 14').join(', '),
];

function inputsFact({ inputs }: Model): Fact {
  const lines = Object.entries(INPUT_TYPES).flatMap(([type, words]) => {
    const names = inputs.filter((input) => inputType(input) === type).map(({ name }) => name);
    return names.length > 0 ? `${names.length} ${words} (${firstFew(names)})` : [];
  });
  return ['Inputs', ...lines];
}

const gammaFacts = ({ summary: { gamma, gammaPath } }: Model): Fact[] =>
  gamma === undefined
    ? []
    : [['Gamma', `${brief(gamma)} (${gammaPath ? 'chosen by cross-validation' : 'given'})`]];

function fullFacts(model: Model, details: boolean): Fact[] {
  const { rows, leftOut, convergence, tuning, holdsRows, recalibratedRows, intervals } = model.summary;
  const used = present(
    `${count(rows)} used`,
    leftOut.missingTarget && `${count(leftOut.missingTarget)} left out with no target`,
    leftOut.zeroWeight && `${count(leftOut.zeroWeight)} left out with weight 0`,
  );
  const tuned = tuning?.rmse
    ? `RMSE ${tuning.rmse.map(brief).join(', ')}`
    : `AUC ${fixed(tuning?.auc)}, log loss ${fixed(tuning?.logLoss)}`;
  const facts: (Fact | undefined)[] = [
    learnerFact(model),
    ['Rows', used.join('; ')],
    details ? inputsFact(model) : ['Inputs', count(model.inputs.length)],
    ['Blanks', blanksText(model)],
    ...presenterOf(model).modelFacts(model),
    ...gammaFacts(model),
    convergence && [
      'Convergence',
      `${convergence.converged ? 'reached' : 'NOT reached'} after ${convergence.iterations} iterations`,
    ],
    tuning && [
      'Cross-validated',
      `${tuned} (the ${tuning.folds} folds used for tuning, so a little optimistic)`,
    ],
    intervals && [
      'Intervals',
      intervals.refits
        ? `confidence intervals, from ${intervals.refits} fits to halves of the rows`
        : `prediction intervals, from the out-of-fold errors of ${count(intervals.rows)} rows`,
    ],
    recalibratedRows === undefined ? undefined : ['Recalibrated', `on ${count(recalibratedRows)} rows`],
    [
      'Training rows',
      holdsRows ? 'can be read out of this model: guard it as you do the data' : 'not stored in the model',
    ],
    ...(details ? presenterOf(model).learnerFacts(model) : []),
  ];
  return facts.filter((fact) => fact !== undefined);
}

/** The facts that show no value of a row, and no count but the total. */
function safeFacts(model: Model): Block[] {
  const { rows, recalibratedRows } = model.summary;
  const { outcome } = coreOf(model).meta;
  return [
    { facts: [learnerFact(model)] },
    withRowCount(rows, (text) => ({ facts: [['Trained on', text]] })),
    { facts: [inputsFact(model), ['Predicts', presenterOf(outcome).subject(outcome)], ...gammaFacts(model)] },
    ...(recalibratedRows
      ? [withRowCount(recalibratedRows, (text) => ({ facts: [['Recalibrated on', text]] }))]
      : []),
  ];
}

const TUNING_CAVEAT: Fact = [
  'Tuning figures',
  "These come from the folds that chose the model's settings, so they flatter it. They are not a validation.",
];

/** A list of facts. With `details` it also names the inputs, and has what the learner found, such as its rules. */
export function modelSummary(model: Model, { details = true } = {}): Block[] {
  const full: Block[] = [
    { facts: fullFacts(model, details) },
    onPage(hasDetail(model.summary, 'tuning') ? [{ facts: [TUNING_CAVEAT] }] : []),
  ];
  const safe = safeFacts(model);
  const hasFewValues = (input: Input): boolean =>
    !isEmpty(input) && model.summary.rows - input.missing < FEWEST_ROWS;
  const showsRows = summaryExposure(model) !== undefined || model.inputs.some(hasFewValues);
  return [
    revealing(ANY_COUNT, showsRows ? [rowLevel(full, safe)] : full, safe),
    withoutCounts([onPage([{ facts: [['Seed', String(model.summary.seed)]] }])]),
  ];
}

/** What `inspect` shows of a model. */
export const modelDocument = (model: Model): Block[] => [
  ...modelSummary(model),
  { facts: model.summary.warnings.map(({ message }) => ['Warning', { notice: message }]) },
  inputTable(model.inputs),
];

export function gammaBlock(model: Model): Block {
  const { label, relative } = presenterOf(model).tuningLoss;
  // A hazard model has one path, which its horizons repeat.
  const parts = model.summary.gammaPath ? [model.summary] : (model.summary.byHorizon ?? []);
  const series = parts.flatMap((part): Series[] => {
    const path = (part.gammaPath ?? []).filter(({ loss }) => Number.isFinite(loss));
    const least = relative ? Math.min(...path.map(({ loss }) => loss)) : 0;
    const points = path.map(({ gamma, loss }) => [gamma, loss - least] as const).sort((a, b) => a[0] - b[0]);
    const name = `${'horizon' in part ? `Horizon ${part.horizon}: ` : ''}γ = ${short(part.gamma ?? NaN)} chosen`;
    return points.length > 1 ? [{ name, style: 'dots', points }] : [];
  });
  const caption =
    'γ sets how closely the model follows its training data, and a larger γ follows it more closely. Each dot is the loss in the tuning folds at one γ that was tried.';
  const chart: Chart = { title: 'The γ path', caption, x: { label: 'γ', log: true }, y: { label }, series };
  return withoutCounts([{ charts: series.length > 0 ? [chart] : [] }]);
}

/** There is no chart where the rows are too few to shuffle. `rows` says in words which rows they are. */
export function importanceBlock(
  model: Model,
  { table, options, progressOf }: Source<Omit<ImportanceOptions, 'onProgress'>>,
  rows: string,
): Block {
  const { target, time, event, weights, seed } = options;
  const repeats = Math.max(1, Math.min(5, Math.floor(SHUFFLE_BUDGET / model.inputs.length)));
  return onPage(async () => {
    try {
      const settings = { target, time, event, weights, seed, repeats, onProgress: progressOf('shuffling') };
      const { metric, byInput } = await importance(model, table, settings);
      const some =
        byInput.length > MOST_BARS
          ? ` These are the ${MOST_BARS} that matter most, of ${count(byInput.length)} inputs.`
          : '';
      const chart = {
        title: 'Importance',
        caption: `Each bar shows how much worse the model does on ${rows} when the values of one input are shuffled.${some} Two inputs that carry the same information can both look unimportant.`,
        x: { label: `${titleOf(metric)} gets worse by` },
        estimates: byInput.slice(0, MOST_BARS).map(({ name, mean }) => ({ name, value: mean })),
        bars: true,
      };
      return [withoutCounts([{ charts: [chart] }])];
    } catch (error) {
      if (error instanceof ElrError && error.code === 'BAD_DATA') return [];
      throw error;
    }
  });
}
