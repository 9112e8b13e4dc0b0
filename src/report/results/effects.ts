// What `effects` found, as tables and as charts.
import type { Model } from '../../api/types.js';
import { valueText } from '../../data/schema.js';
import { type Effects, type EffectsOptions, effects } from '../../validation/effects.js';
import { type Block, once, revealing, twoForms } from '../blocks.js';
import { type Axis, type Chart, COLOURS } from '../chart.js';
import { brief, count, counted, fixed, present } from '../format.js';
import { inputNamed } from '../learner-details.js';
import { FEWEST_ROWS, SMALLEST_COUNT } from '../small-counts.js';
import { presenterOf } from '../tasks/index.js';
import type { CalculatorWording } from '../tasks/presenter.js';
import type { Source } from './cohort.js';

const MOST_CHARTS = 8;
const DAYS_IN_YEAR = 365.2425;

type Curve = Effects['byInput'][number];

export function effectsDocument({ outputs, rows, sampled, byInput }: Effects, model: Model): Block[] {
  const { answers, risks } = presenterOf(model).calculator(model);
  const used = `${sampled < rows ? `a sample of ${count(sampled)} of ` : ''}${counted(rows, 'row')}`;
  const lines = byInput.flatMap(({ name, points }) => {
    const input = inputNamed(model, name);
    return points.map(({ value, means }, at) => [
      at === 0 ? name : '',
      input.type === 'number' ? valueText(input, Number(value), brief) : String(value),
      ...answers.map(({ index }) => (risks ? fixed : brief)(means[index])),
    ]);
  });
  return [
    `Effects on ${used}. For each column, they are the mean over the rows when that input is set to each value, and the others are left as they are. They describe the model, not causes.`,
    { table: [['column', 'value', ...answers.map(({ index }) => outputs[index])], ...lines] },
  ];
}

/** Risks share a chart, of which a category's shows the main one. Targets may differ in their units, so only the first is drawn. */
function drawnAnswers({ answers, risks, main }: CalculatorWording) {
  const lines = answers.slice(0, risks ? COLOURS : 1);
  return main === 'last'
    ? { lines: answers.slice(-COLOURS), single: answers[answers.length - 1] }
    : { lines, single: lines[0] };
}

/** All the charts have one scale, so that a weak effect looks weak. */
function effectCharts(model: Model, curves: readonly Curve[]): Chart[] {
  const wording = presenterOf(model).calculator(model);
  const { lines, single } = drawnAnswers(wording);
  const all = curves.flatMap(({ points }) =>
    points.flatMap(({ means }) => lines.map(({ index }) => means[index])),
  );
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const room = (high - low) / 20;
  const axis = (label: string): Axis => ({
    label,
    percent: wording.risks,
    domain: wording.risks ? [0, Math.min(1, high + room)] : [low - room, high + room],
  });
  return curves.map(({ name, points }): Chart => {
    const input = inputNamed(model, name);
    const title = `Effect of ${name}`;
    if (input.type === 'category') {
      const estimates = points.map(({ value, means }) => ({
        name: String(value),
        value: means[single.index],
        marked: true,
      }));
      return {
        title,
        caption: `${single.name}, averaged over the rows.`,
        x: axis(wording.risks ? 'Mean risk' : 'Mean prediction'),
        estimates,
      };
    }
    const xOf = (value: number): number => (input.date ? 1970 + value / DAYS_IN_YEAR : value);
    return {
      title,
      caption: `${lines.length > 1 ? 'Each risk' : single.name}, averaged over the rows.`,
      x: { label: input.date ? `${name} (year)` : name },
      y: axis(wording.risks ? 'Mean risk' : 'Mean prediction'),
      series: lines.map(({ name, index }) => ({
        name: lines.length > 1 ? name : '',
        style: 'dots',
        points: points.map(({ value, means }) => [xOf(Number(value)), means[index]] as const),
      })),
    };
  });
}

/** A page's section on effects. It leaves out any value that only a few rows have or lie near. */
export function effectsBlock(
  model: Model,
  { table, options, progressOf }: Source<Pick<EffectsOptions, 'weights' | 'seed'>>,
): Block {
  const { weights, seed } = options;
  const found = once(() =>
    effects(model, table, { weights, seed, onProgress: progressOf('tracing effects') }),
  );
  const section = twoForms(async (coarse) => {
    const least = coarse ? SMALLEST_COUNT : FEWEST_ROWS;
    const curves = (await found()).byInput
      .map((curve) => ({ ...curve, points: curve.points.filter(({ rows }) => rows >= least) }))
      .filter(({ points, range }) => points.length > 1 && range > 0);
    if (curves.length === 0) return [];
    const note = present(
      'Each chart sets one input to the same value in every row, leaves the other inputs as they are, and shows the mean prediction.',
      curves.length > MOST_CHARTS &&
        `These are the ${MOST_CHARTS} largest effects of ${count(curves.length)}.`,
      'Rare values are left out.',
      'The charts describe the model. They do not show what a treatment or any other change would cause.',
    );
    return [
      { heading: 'Effects of the inputs' },
      note.join(' '),
      { charts: effectCharts(model, curves.slice(0, MOST_CHARTS)) },
    ];
  });
  // A mean risk times the number of rows comes close to the count of that outcome in training.
  return revealing(presenterOf(model).trainingCounts(model), [section]);
}
