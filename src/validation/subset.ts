// Fitting a model on some rows of a labelled table, and scoring it on others.
import { type FitOptions, fit } from '../api/fit.js';
import type { Core } from '../api/model.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { concatenate } from '../data/rows.js';
import type { Table } from '../data/table.js';
import { tableValues } from '../data/table-values.js';
import { pickRows } from '../linalg/matrix.js';
import type { Observations, Predictions, Warn } from '../tasks/evaluation.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import { outputCount } from '../tasks/scoring.js';
import { type LabelledTable, subTable } from './labelled-table.js';
import { rowsWhere } from './splits.js';

/** The observed outcomes of some of the usable rows, or by default of them all. */
export function observationsOf(
  { outcome, targets, weights, rows: all }: LabelledTable,
  rows = rowsWhere(all, () => true),
): Observations {
  return {
    outcome,
    targets: pickRows(targets, targets.length / all, rows),
    weights: weights ? pickRows(weights, 1, rows) : new Float64Array(rows.length).fill(1),
  };
}

/** `fit` on those rows alone. The roles and kinds of the columns have been settled from the whole table. */
export async function fitSubset(
  labelled: LabelledTable,
  rows: Int32Array,
  options: FitOptions,
): Promise<Model> {
  const { inputs, outcome, weights, groups } = labelled;
  const { outcomeOptions, trainingOptions } = evaluatorOf(outcome);
  return fit(subTable(labelled, rows), {
    ...options,
    ...outcomeOptions,
    ...trainingOptions?.(observationsOf(labelled, rows).targets, options),
    features: inputs.map(({ name }) => name),
    categorical: inputs.filter(({ type }) => type === 'category').map(({ name }) => name),
    ignore: undefined,
    confidenceIntervals: undefined,
    weights: weights && pickRows(weights, 1, rows),
    group: groups && pickRows(groups, 1, rows),
  });
}

/** A model's raw scores for a table of `rows` rows. */
export async function scoreTable(
  { meta, scorer }: Core,
  table: Table,
  rows: number,
  warn: Warn,
): Promise<Float64Array> {
  const reader = tableValues(meta.inputs, table);
  const outputs = outputCount(meta.outcome);
  const scores = new Float64Array(rows * outputs);
  let first = 0;
  for await (const batch of table.batches()) {
    scorer.score(reader.read(batch), batch.rows, scores.subarray(first * outputs));
    first += batch.rows;
  }
  for (const warning of reader.warnings()) warn(warning);
  return scores;
}

/** The predictions for those rows of a model that was fitted to others. */
export async function predictSubset(
  model: Model,
  labelled: LabelledTable,
  rows: Int32Array,
  warn: Warn,
): Promise<Predictions> {
  const core = coreOf(model);
  const scores = await scoreTable(core, subTable(labelled, rows), rows.length, warn);
  const { predictions, foldPredictions } = evaluatorOf(labelled.outcome);
  return foldPredictions?.(core.meta, scores, warn) ?? predictions(core.meta, scores);
}

const joinIntegers = (parts: readonly Int32Array[]): Int32Array =>
  new Int32Array(concatenate(parts.map((part) => new Float64Array(part))));

/** The predictions of several splits as one. Their prevalences are averaged. */
export function poolSplits(splits: readonly { rows: Int32Array; predicted: Predictions }[]): {
  rows: Int32Array;
  predicted: Predictions;
} {
  const all = splits.map(({ predicted }) => predicted);
  const { decisions, prevalence, prevalences } = all[0];
  const mean = (of: (predicted: Predictions) => number | undefined): number =>
    all.reduce((total, predicted) => total + Number(of(predicted)), 0) / all.length;
  return {
    rows: joinIntegers(splits.map(({ rows }) => rows)),
    predicted: {
      values: concatenate(all.map(({ values }) => values)),
      decisions: decisions && joinIntegers(all.map((predicted) => predicted.decisions as Int32Array)),
      prevalence: prevalence && mean((predicted) => predicted.prevalence),
      prevalences: prevalences?.map((_, k) => mean((predicted) => predicted.prevalences?.[k])),
    },
  };
}
