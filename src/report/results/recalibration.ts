// What `recalibrate` changed.
import type { Model } from '../../api/types.js';
import type { Evaluation } from '../../validation/evaluate.js';
import { scalarsOf } from '../../validation/figures.js';
import type { Block } from '../blocks.js';
import { type Figures, namesIn, titleOf } from '../figures.js';
import { count, fixed } from '../format.js';
import { presenterOf } from '../tasks/index.js';
import type { Part } from '../tasks/presenter.js';
import { modelJson } from './model.js';

const SHOWN = /^(logLoss|brier|sensitivity|specificity|calibration|integrated|observed)/;

/** A model, and how it did on the rows that it was recalibrated with. */
export type Measured = readonly [Model, Evaluation];

const partsOf = ([model, evaluation]: Measured): Part<Figures>[] =>
  presenterOf(model)
    .evaluationParts(evaluation)
    .map(({ title, values }) => ({
      title,
      values: { ...scalarsOf(values), threshold: 'threshold' in model ? model.threshold : values.threshold },
    }));

export function recalibrationJson(before: Measured, after: Measured): object {
  // A result whose only part has no title is given as an object, and the others as lists.
  const figures = (parts: Part<Figures>[]) =>
    parts[0].title === undefined ? parts[0].values : parts.map(({ values }) => values);
  return { ...modelJson(after[0]), before: figures(partsOf(before)), after: figures(partsOf(after)) };
}

export function recalibrationDocument(before: Measured, after: Measured, path: string): Block[] {
  const earlier = partsOf(before);
  const tables = partsOf(after).map(({ title = '', values: now }, k) => {
    const then = earlier[k].values;
    const rows = namesIn(now)
      .filter((name) => SHOWN.test(name))
      .map((name) => [titleOf(name), fixed(then[name]), fixed(now[name])]);
    if (now.threshold !== undefined) rows.push(['Threshold', fixed(then.threshold), fixed(now.threshold)]);
    return { table: [[title, 'before', 'after'], ...rows] };
  });
  return [
    { lines: [`Recalibrated on ${count(after[0].summary.recalibratedRows ?? 0)} rows and saved as ${path}`] },
    ...tables,
    'The figures after are from the rows that were fitted, so they flatter: evaluate on others.',
  ];
}
