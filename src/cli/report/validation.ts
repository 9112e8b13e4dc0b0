// The reports of `validate` and `train`. Both judge predictions of rows that their fit never saw.
import type { FitOptions } from '../../api/fit.js';
import type { Model } from '../../api/types.js';
import { ElrError } from '../../core/errors.js';
import type { Table } from '../../data/table.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Block } from '../../report/blocks.js';
import { horizonText } from '../../report/format.js';
import { type Drawn, isTooFew } from '../../report/performance.js';
import { scoringOf } from '../../tasks/scoring.js';
import {
  type CrossValidateOptions,
  crossValidate,
  type Validation,
} from '../../validation/cross-validate.js';
import { type LabelledTable, placeAsPredicted } from '../../validation/labelled-table.js';
import { rowsWhere } from '../../validation/splits.js';
import { observationsOf } from '../../validation/subset.js';
import { type Figures, showSteps } from '../figures.js';
import { cohortBlocks, cohortOf, outcomeText, rowsText, TOO_FEW } from './cohort.js';
import { partsOf, performanceBlocks } from './figures.js';
import { gammaCharts, importanceCharts, modelFactsBlock } from './model.js';
import type { Report } from './write.js';

const TRAIN_FOLDS = 5;
const POOLING_GAP = 0.02;

type Options = Omit<CrossValidateOptions, 'onProgress'>;

/** The first repeat's out-of-fold predictions. */
function outOfFold(
  { predictions: [first] }: Validation,
  cohort: LabelledTable,
  positions: Float64Array,
  rule: FitOptions['threshold'],
): Drawn {
  const { outcome } = cohort;
  const rows = rowsWhere(cohort.rows, (row) => first.fold[positions[row]] > 0);
  const places = rows.map((row) => positions[row]);
  const all = 'values' in first ? first.values : 'risks' in first ? first.risks : first.probabilities;
  const values = pickRows(all, scoringOf(outcome).answers, places);
  const observations = observationsOf(cohort, rows);
  if (!('labels' in first) || outcome.kind !== 'classifier') return { observations, model: { values } };
  const decisions = places.map((place) => outcome.classes.indexOf(first.labels[place] ?? ''));
  // Under any other rule each fold has a threshold of its own.
  const threshold = typeof rule === 'number' ? rule : rule === undefined ? 0.5 : undefined;
  return { observations, model: { values, decisions, threshold } };
}

/** Where folds' risks sit at different levels, as with few rows of one outcome, pooling them understates the AUC. */
function poolingNotices(result: Validation): Block[] {
  const parts = result.kind === 'survival' ? result.byHorizon : result.kind === 'classifier' ? [result] : [];
  return parts
    .filter(({ mean, pooled }) => mean.auc - pooled.auc > POOLING_GAP)
    .map((part) => {
      const subject =
        result.kind === 'survival' && 'horizon' in part
          ? `By ${horizonText(result, part.horizon)}, the`
          : 'The';
      const found = `${subject} AUC is ${part.mean.auc.toFixed(3)} as a mean over the folds, and ${part.pooled.auc.toFixed(3)} pooled`;
      return {
        notice: `${found}. The folds' risks sit at different levels, so the pooled figure and its curve run low.`,
      };
    });
}

async function foldBlocks(
  result: Validation,
  cohort: LabelledTable,
  options: Options,
  hide: boolean,
): Promise<Block[]> {
  const { folds, repeats } = result;
  const { group, orderBy } = options;
  const how = [
    `${folds} fold${folds > 1 ? 's' : ''}`,
    orderBy && `going forward by ${orderBy}`,
    group && `grouped by ${group}`,
    repeats > 1 && `repeated ${repeats} times (the plots show the first)`,
  ];
  const positive =
    result.kind === 'classifier' && result.positive !== undefined
      ? ` The positive class is ${result.positive}.`
      : '';
  const note = `Each tested row was scored by a fit that never saw it: ${how.filter(Boolean).join(', ')}, with the predictions pooled. This is internal validation, and other patients may differ.${positive}`;
  const parts = partsOf(result).map((part) => (part as { pooled: Figures }).pooled);
  const { positions } = await placeAsPredicted(cohort);
  const drawn = outOfFold(result, cohort, positions, options.threshold);
  // Going forward in time, the first rows are never tested: they are the cohort less the others.
  const untested = rowsWhere(cohort.rows, (row) => result.predictions[0].fold[positions[row]] === 0);
  if (hide && isTooFew({ observations: observationsOf(cohort, untested) })) return [TOO_FEW];
  const section = { heading: 'Cross-validated performance', note, parts, drawn, averaged: repeats > 1 };
  const notices = hide && isTooFew(drawn) ? [] : poolingNotices(result);
  return performanceBlocks(section, hide).toSpliced(2, 0, ...notices);
}

export async function validationReport(
  table: Table,
  options: Options,
  result: Validation,
  hide: boolean,
): Promise<Report> {
  const cohort = await cohortOf(table, options);
  return {
    kind: 'Validation report',
    title: `Predicting ${outcomeText(cohort.outcome)}`,
    summary: `${options.model ?? 'ls-elr'}, cross-validated on ${rowsText(result.rows, hide)}.`,
    blocks: [
      ...(await foldBlocks(result, cohort, options, hide)),
      ...(await cohortBlocks({ ...cohort, roles: options }, hide)),
    ],
    warnings: result.warnings,
  };
}

/** A model's fit to its own rows says little, so the way of training is cross-validated afresh. */
async function validationOfTraining(
  table: Table,
  cohort: LabelledTable,
  options: FitOptions,
  hide: boolean,
): Promise<Block[]> {
  try {
    const result = await crossValidate(table, {
      ...options,
      folds: TRAIN_FOLDS,
      onWarning: undefined,
      onProgress: ({ fit, fits }) => fit && showSteps('validating')({ done: fit - 1, total: fits }),
    });
    return await foldBlocks(result, cohort, options, hide);
  } catch (error) {
    if (!(error instanceof ElrError)) throw error;
    return [
      {
        notice: `No performance is shown, because these rows could not be cross-validated.${hide ? '' : ` ${error.message}`}`,
      },
    ];
  }
}

export async function trainingReport(
  model: Model,
  table: Table,
  options: FitOptions,
  hide: boolean,
): Promise<Report> {
  const cohort = await cohortOf(table, options);
  const blocks = [
    ...(await validationOfTraining(table, cohort, options, hide)),
    { heading: 'The saved model' },
    modelFactsBlock(model, hide),
    {
      charts: [
        ...(await importanceCharts(model, table, options, 'its own training rows')),
        ...gammaCharts(model),
      ],
    },
    ...(await cohortBlocks({ ...cohort, roles: options }, hide)),
  ];
  return {
    kind: 'Training report',
    title: `Predicting ${outcomeText(cohort.outcome)}`,
    summary: `${model.learner}, trained on ${rowsText(cohort.rows, hide)}.`,
    blocks,
    warnings: model.summary.warnings,
  };
}
