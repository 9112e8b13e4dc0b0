// What `validate` and `train` found. Both show how a fit does on rows that it never saw.
import { defaultLearner, type FitOptions } from '../../api/fit.js';
import type { Model } from '../../api/types.js';
import { ElrError } from '../../core/errors.js';
import { pickRows } from '../../linalg/matrix.js';
import { taskOf } from '../../tasks/index.js';
import {
  type CrossValidateOptions,
  crossValidate,
  type Validation,
} from '../../validation/cross-validate.js';
import { type LabelledTable, placeAsPredicted } from '../../validation/labelled-table.js';
import { rowsWhere } from '../../validation/splits.js';
import { observationsOf } from '../../validation/subset.js';
import {
  ANY_COUNT,
  type Block,
  type Fact,
  once,
  onPage,
  revealing,
  rowLevel,
  withoutCounts,
} from '../blocks.js';
import { type FigureName, figureTable, figureText, namesIn, titleOf } from '../figures.js';
import { count, present, rounded } from '../format.js';
import type { PredictedRows } from '../predicted-rows.js';
import { FEWEST_ROWS } from '../small-counts.js';
import { presenterOf } from '../tasks/index.js';
import type { FoldFigures, Part } from '../tasks/presenter.js';
import {
  cohortSection,
  outcomeCounts,
  predictingText,
  readCohort,
  reportHeader,
  type Source,
  TOO_FEW,
} from './cohort.js';
import { effectsBlock } from './effects.js';
import { gammaBlock, importanceBlock, modelSummary } from './model.js';
import { decisionCounts, performanceSection } from './performance.js';

const TRAINING_FOLDS = 5;
const OVER_FOLDS =
  'The mean and the standard deviation (sd) are over the folds. A pooled figure is of all the tested rows together, as the charts are.';
const POOLING_GAP = 0.02;
const FOLD_FIGURES: FigureName[] = [
  'concordance',
  'auc',
  'logLoss',
  'brier',
  'accuracy',
  'rmse',
  'mae',
  'r2',
];

type Options = Omit<CrossValidateOptions, 'onProgress'>;
type Repeat = Validation['predictions'][number];

/** One repeat's answers for every row of the table, row by row. */
export const answersIn = (repeat: Repeat): Float64Array =>
  'values' in repeat ? repeat.values : 'risks' in repeat ? repeat.risks : repeat.probabilities;

/** One repeat's predictions of the rows that it tested, and what is known of the rows that it did not. */
async function outOfFold(repeat: Repeat, cohort: LabelledTable, { threshold: rule = 0.5 }: Options) {
  const { positions } = await placeAsPredicted(cohort);
  const [tested, untested] = [true, false].map((wanted) =>
    rowsWhere(cohort.rows, (row) => repeat.fold[positions[row]] > 0 === wanted),
  );
  const places = tested.map((row) => positions[row]);
  const { answers, classes = [] } = taskOf(cohort.outcome);
  const labelling = 'labels' in repeat && {
    decisions: places.map((place) => classes.indexOf(repeat.labels[place] ?? '')),
    // Under any other rule each fold has a threshold of its own.
    threshold: typeof rule === 'number' ? rule : undefined,
  };
  const rows: PredictedRows = {
    observations: observationsOf(cohort, tested),
    model: { values: pickRows(answersIn(repeat), answers, places), ...labelling },
  };
  return { rows, untested: observationsOf(cohort, untested) };
}

function foldTables({ title = '', values }: Part<FoldFigures>, repeated: boolean): Block[] {
  const { mean, sd, pooled, byFold } = values;
  const overall = namesIn(pooled).map((name) => [
    titleOf(name),
    ...[mean, sd, pooled].map((figures) => figureText(name, figures[name])),
  ]);
  const names = FOLD_FIGURES.filter((name) => name in mean);
  const folds = byFold.map((fold) => [
    repeated ? `${fold.repeat}.${fold.fold}` : String(fold.fold),
    count(fold.trainRows),
    count(fold.testRows),
    ...names.map((name) => figureText(name, fold[name])),
  ]);
  const foldTable = {
    caption:
      'Each line is one fold, with the number of rows that it trained on and the number that it tested.',
    table: [[repeated ? 'repeat.fold' : 'fold', 'train', 'test', ...names.map(titleOf)], ...folds],
  };
  const isTiny = byFold.some(({ testRows }) => testRows < FEWEST_ROWS);
  return [
    { table: [[title, 'mean', 'sd', 'pooled'], ...overall], caption: OVER_FOLDS },
    isTiny
      ? rowLevel(
          [foldTable],
          [`The figures of each fold are left out, since some have fewer than ${FEWEST_ROWS} rows.`],
        )
      : foldTable,
  ];
}

/** How the rows were split: a line for the terminal, and sentences for a page, whose header has the counts. */
function introduction(result: Validation, { group, orderBy, stratify }: Options) {
  const { rows, folds, repeats, leftOut } = result;
  const left = leftOut.missingTarget + leftOut.zeroWeight;
  const stratified = presenterOf(result).stratifies && orderBy === undefined && stratify !== false;
  const method = present(
    `${folds} ${stratified ? 'stratified ' : ''}fold${folds > 1 ? 's' : ''}`,
    orderBy !== undefined && `going forward by ${orderBy}`,
    group !== undefined && `grouped by ${group}`,
    repeats > 1 && `repeated ${repeats} times`,
  ).join(', ');
  const positive = 'positive' in result ? result.positive : undefined;
  const line = present(
    `${count(rows)} rows in ${method}`,
    positive !== undefined && `, positive class ${positive}`,
    left > 0 && `; ${count(left)} more had no target or weight 0`,
  );
  const sentences = present(
    `The rows were split into ${method}, and each tested row was scored by a model that was trained without it.`,
    repeats > 1 && 'The charts show the first repeat.',
    positive !== undefined && `The positive class is ${positive}.`,
    'This is internal validation, so the model may do worse on patients from another place or time.',
  );
  return { line: line.join(''), note: sentences.join(' ') };
}

/** Where the folds' risks differ in level, as with few rows of one outcome, pooling them understates the AUC. */
function poolingNotices(result: Validation): Block[] {
  const presenter = presenterOf(result);
  const headings = presenter.headings(presenter.validationOutcome(result));
  return presenter.validationParts(result).flatMap(({ values: { mean, pooled } }, k) => {
    if (!(Number(mean.auc) - Number(pooled.auc) > POOLING_GAP)) return [];
    const found = `The AUC${headings[k] && `${headings[k]},`} is ${rounded(mean.auc)} as a mean over the folds, and ${rounded(pooled.auc)} pooled`;
    return {
      notice: `${found}. The folds' models give risks at different levels, so the pooled figure and its curve understate how well each model ranks its rows.`,
    };
  });
}

function foldSection(result: Validation, cohort: () => Promise<LabelledTable>, options: Options): Block {
  const presenter = presenterOf(result);
  const parts = presenter.validationParts(result);
  const repeated = result.repeats > 1;
  const first = once(async () => outOfFold(result.predictions[0], await cohort(), options));
  const rows = async (): Promise<PredictedRows> => (await first()).rows;
  const { line, note } = introduction(result, options);
  const matrix = onPage(async () => {
    const predicted = await rows();
    const charts = presenter.matrix?.(predicted.observations.outcome, predicted) ?? [];
    return [revealing(() => decisionCounts(predicted), [{ charts }])];
  });
  const performance = performanceSection({
    heading: 'Cross-validated performance',
    parts: parts.map(({ values }) => values.pooled),
    rows,
    notes: [note, ...poolingNotices(result)],
    // The figures of single folds rest on few rows, so only the pooled ones are safe.
    tables: (k, shows) =>
      shows ? [figureTable(parts[k].values.pooled, { shows })] : foldTables(parts[k], repeated),
    details: [matrix],
    averaged: repeated,
  });
  // Going forward in time, the first rows are never tested, and they are the cohort less the others.
  return revealing(
    async () => outcomeCounts((await first()).untested),
    [onPage([], [{ lines: [line] }]), performance],
    [TOO_FEW],
  );
}

export function validationDocument(result: Validation, { table, options }: Source<Options>): Block[] {
  const cohort = once(() => readCohort(table, options));
  const title = predictingText(presenterOf(result).validationOutcome(result));
  const learner = options.model ?? defaultLearner(options);
  return [
    reportHeader(
      'Validation report',
      title,
      result.rows,
      (rows) => `The learner ${learner} was cross-validated on ${rows}.`,
    ),
    foldSection(result, cohort, options),
    onPage(async () => cohortSection({ ...(await cohort()), roles: options })),
    { warnings: result.warnings },
  ];
}

/** A model's fit to its own rows says little, so the way of training is cross-validated afresh. */
async function validationOfTraining(
  model: Model,
  cohort: LabelledTable,
  source: Source<FitOptions>,
): Promise<Block[]> {
  const { table, options, progressOf } = source;
  try {
    const result = await crossValidate(table, {
      ...options,
      folds: TRAINING_FOLDS,
      onWarning: undefined,
      onProgress: ({ fit, fits }) => fit && progressOf('validating')({ done: fit - 1, total: fits }),
    });
    // Each fold tends to repeat what the whole fit was warned of.
    const warnings = result.warnings.filter(
      ({ code }) => !model.summary.warnings.some((own) => own.code === code),
    );
    return [foldSection(result, async () => cohort, options), { warnings }];
  } catch (error) {
    if (!(error instanceof ElrError)) throw error;
    const notice = 'No performance is shown, because these rows could not be cross-validated.';
    return [revealing(ANY_COUNT, [{ notice: `${notice} ${error.message}` }], [{ notice }])];
  }
}

/** `run` has the facts of this run, such as where the model was saved. */
export function trainingDocument(model: Model, source: Source<FitOptions>, run: readonly Fact[]): Block[] {
  const cohort = once(() => readCohort(source.table, source.options));
  return [
    { warnings: model.summary.warnings },
    onPage(async () => {
      const { outcome, rows } = await cohort();
      return [
        reportHeader(
          'Training report',
          predictingText(outcome),
          rows,
          (text) => `The learner ${model.learner} was trained on ${text}.`,
        ),
        ...(await validationOfTraining(model, await cohort(), source)),
        { heading: 'The saved model' },
      ];
    }),
    ...modelSummary(model),
    withoutCounts([{ facts: run }]),
    importanceBlock(model, source, 'its own training rows'),
    onPage(async () => [
      gammaBlock(model),
      effectsBlock(model, source),
      ...cohortSection({ ...(await cohort()), roles: source.options }),
    ]),
  ];
}
