// Fitting a model on some of a cohort's rows, and scoring it on others.
import { type FitOptions, fit } from '../api/fit.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { ElrError, quote, type Warning } from '../core/errors.js';
import { tableValues } from '../data/table-values.js';
import { levelFinder } from '../data/values.js';
import { pickRows } from '../linalg/matrix.js';
import { decide, probabilitiesOf } from '../tasks/classification/scoring.js';
import type { Observations, Predictions } from '../tasks/evaluation.js';
import type { Outcome } from '../tasks/outcome.js';
import { outputCount, scoringOf } from '../tasks/scoring.js';
import { type LabelledTable, subTable } from './labelled-table.js';
import { predictionsOf } from './scored.js';

/** What happened to some of a cohort's rows. */
export function observationsOf(
  { outcome, targets, weights, rows: all }: LabelledTable,
  rows: Int32Array,
): Observations {
  return {
    outcome,
    targets: pickRows(targets, targets.length / all, rows),
    weights: weights ? pickRows(weights, 1, rows) : new Float64Array(rows.length).fill(1),
  };
}

/** The options of `fit` that name an outcome's columns and its positive label. */
export function outcomeOptions(outcome: Outcome): FitOptions {
  if (outcome.kind === 'regressor') return { target: outcome.targets };
  if (outcome.kind === 'survival')
    return { time: outcome.time, event: outcome.event, positive: outcome.labels?.[0] };
  const { target, classes, positive } = outcome;
  return { target, positive: classes.length === 2 ? classes[positive] : undefined };
}

/** The whole cohort reaches the horizons, so here their units are not in doubt. */
function checkReach({ outcome, targets }: LabelledTable, rows: Int32Array): void {
  if (outcome.kind !== 'survival') return;
  const longest = rows.reduce((most, row) => Math.max(most, targets[2 * row]), 0);
  const beyond = outcome.horizons.find((horizon) => horizon > longest);
  if (beyond === undefined) return;
  const found = `None of the rows that train is followed up to the horizon ${beyond}: their longest is ${longest}`;
  throw new ElrError(
    'BAD_DATA',
    `${found}. Too few rows reach it to validate on, so choose an earlier horizon.`,
  );
}

/** `fit` on those rows alone. The cohort has already settled the columns' roles and kinds. */
export async function fitSubset(
  labelled: LabelledTable,
  rows: Int32Array,
  options: FitOptions,
): Promise<Model> {
  const { inputs, outcome, weights, groups } = labelled;
  checkReach(labelled, rows);
  let { classWeights } = options;
  if (outcome.kind === 'classifier' && typeof classWeights === 'object') {
    const present = new Set(pickRows(labelled.targets, 1, rows));
    const find = levelFinder(outcome.classes);
    classWeights = Object.fromEntries(
      Object.entries(classWeights).filter(([label]) => present.has(find(label))),
    );
  }
  return fit(subTable(labelled, rows), {
    ...options,
    ...outcomeOptions(outcome),
    features: inputs.map(({ name }) => name),
    categorical: inputs.filter(({ type }) => type === 'category').map(({ name }) => name),
    ignore: undefined,
    weights: weights && pickRows(weights, 1, rows),
    group: groups && pickRows(groups, 1, rows),
    classWeights,
  });
}

/** A model's predictions for those rows, in the cohort's classes: one that the model never saw has probability 0. */
export async function predictSubset(
  model: Model,
  labelled: LabelledTable,
  rows: Int32Array,
  warn: (warning: Warning) => void,
): Promise<Predictions> {
  const { meta, scorer } = coreOf(model);
  const { outcome, link, threshold } = meta;
  const table = subTable(labelled, rows);
  const reader = tableValues(meta.inputs, table);
  const outputs = outputCount(outcome);
  const scores = new Float64Array(rows.length * outputs);
  let first = 0;
  for await (const batch of table.batches()) {
    scorer.score(reader.read(batch), batch.rows, scores.subarray(first * outputs));
    first += batch.rows;
  }
  for (const warning of reader.warnings()) warn(warning);
  if (outcome.kind !== 'classifier' || labelled.outcome.kind !== 'classifier')
    return predictionsOf(meta, scores);

  const places = outcome.classes.map(levelFinder(labelled.outcome.classes));
  const own = probabilitiesOf(link, outcome.positive, scores);
  const width = scoringOf(labelled.outcome).answers;
  const values = new Float64Array(rows.length * width);
  const decisions = new Int32Array(rows.length);
  for (let row = 0; row < rows.length; row++) {
    for (const [k, place] of places.entries()) values[row * width + place] += own[row * places.length + k];
    decisions[row] = places[decide(outcome, threshold, own, row * places.length)];
  }
  const unseen = labelled.outcome.classes.find((_, k) => !places.includes(k));
  if (unseen !== undefined) {
    const message = `No training row has the class ${quote(unseen)}, so its probability is 0.`;
    warn({ code: 'unseen-class', value: String(unseen), message });
  }
  return { values, decisions };
}

/** The positive class's share of the weight that those rows train with, class weights and all. */
export function trainingPrevalence(
  labelled: LabelledTable,
  rows: Int32Array,
  { classWeights = {} }: FitOptions,
): number | undefined {
  const { outcome, targets, weights } = labelled;
  if (outcome.kind !== 'classifier' || outcome.classes.length !== 2) return undefined;
  if (classWeights === 'balanced') return 0.5;
  const totals = [0, 0];
  for (const row of rows) totals[targets[row]] += weights?.[row] ?? 1;
  const find = levelFinder(outcome.classes);
  for (const [label, factor] of Object.entries(classWeights)) totals[find(label)] *= factor;
  return totals[outcome.positive] / (totals[0] + totals[1]);
}
