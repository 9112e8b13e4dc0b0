// One row's result, and what drives it.
import { coreOf } from '../../api/model.js';
import type { Model, ModelJson } from '../../api/types.js';
import { valueText } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { taskOf } from '../../tasks/index.js';
import { sigmoid } from '../../tasks/link.js';
import { explain } from '../../validation/explain.js';
import { riskText, short } from '../format.js';
import type { CalculatorWording } from '../tasks/presenter.js';
import { element } from './dom.js';

const DRIVERS = 6;
const LEVEL = 0.95;

/** What the page holds for its script. The wording is made with the page, so the script need not know the tasks. */
export interface CalculatorData extends CalculatorWording {
  readonly model: ModelJson;
  /** What the model does with a blank, if it does not fill it in the usual way. */
  readonly blankHandling?: string;
}

type BatchMethods = Readonly<Record<string, (rows: readonly (readonly Cell[])[]) => Float64Array>>;

export interface Result {
  readonly name: string;
  readonly value: number;
  readonly text: string;
  /** Its interval in words, if the model has one. */
  readonly interval?: string;
}

export function resultsOf(
  model: Model,
  row: readonly Cell[],
  { answers, risks, main }: CalculatorWording,
): Result[] {
  const { method } = taskOf(coreOf(model).meta.outcome);
  const values = (model as unknown as BatchMethods)[`${method}Batch`]([row]);
  const write = risks ? riskText : short;
  const [kind, intervalsOf] =
    'predictionIntervalBatch' in model
      ? ['prediction', model.predictionIntervalBatch]
      : ['confidence', model.confidenceIntervalBatch];
  const ends = model.summary.intervals && intervalsOf([row], LEVEL);
  const results = answers.map(({ name, index }) => ({
    name,
    value: values[index],
    text: write(values[index]),
    interval:
      ends && `${100 * LEVEL}% ${kind} interval: ${write(ends[2 * index])} to ${write(ends[2 * index + 1])}`,
  }));
  return main === 'largest' ? results.sort((a, b) => b.value - a.value) : results;
}

function bar(className: string, share: number): HTMLElement {
  const fill = element('span', '');
  fill.style.width = `${100 * share}%`;
  return element('div', className, fill);
}

export function resultElements(
  model: Model,
  row: readonly Cell[],
  results: readonly Result[],
  { risks, note }: CalculatorWording,
): HTMLElement[] {
  const shown = results.map(({ name, value, text, interval }) => {
    const figure = Object.assign(element('data', '', text), { value });
    const meter = risks ? [bar('meter', value)] : [];
    return element(
      'div',
      results.length > 1 ? 'result' : 'result alone',
      element('span', '', name),
      figure,
      ...meter,
      ...(interval ? [element('small', 'interval quiet', interval)] : []),
    );
  });
  if (note) shown.push(element('p', 'quiet', note));
  if (!('threshold' in model) || model.threshold === undefined) return shown;
  const verdict = `At the model's threshold of ${riskText(model.threshold)}, the label is ${model.predict(row)}.`;
  return [...shown, element('p', 'quiet', verdict)];
}

export function driverElements(
  model: Model,
  row: readonly Cell[],
  { outputs }: CalculatorWording,
): HTMLElement[] {
  const { output, units, baseline, byInput, exact } = explain(model, row);
  const odds = units === 'log-odds';
  const drivers = byInput.filter(({ contribution }) => Math.abs(contribution) > (odds ? 0.005 : 0));
  const items = drivers.slice(0, DRIVERS).map(({ name, value, typical, contribution }) => {
    const j = model.inputs.findIndex((input) => input.name === name);
    const text = (cell: Cell): string =>
      typeof cell === 'number' && model.inputs[j].type === 'number'
        ? valueText(model.inputs[j], cell, short)
        : String(cell ?? 'blank');
    const size = Math.abs(contribution);
    const factor = Math.exp(size) >= 1000 ? 'over 1000' : Number(Math.exp(size).toPrecision(3));
    const [word, sign] = contribution > 0 ? ['raises', odds ? '×' : '+'] : ['lowers', odds ? '÷' : '−'];
    return element(
      'li',
      word,
      element(
        'span',
        '',
        element('b', '', name),
        ` ${text(value)} `,
        element('small', '', `(typical ${text(typical)})`),
      ),
      element('span', 'effect', odds ? `odds ${sign} ${factor}` : `${sign} ${short(size)}`),
      bar('push', size / Math.abs(drivers[0].contribution)),
    );
  });
  const subject = outputs?.[String(output)] ?? output;
  const note = [
    odds
      ? `How each value changes the odds of ${subject}, from the ${riskText(sigmoid(baseline))} of a typical training row.`
      : `How each value changes ${subject}, from the ${short(baseline)} of a typical training row.`,
    drivers.length === 0 && 'Here none does.',
    drivers.length > DRIVERS &&
      `These are the ${DRIVERS} largest of ${drivers.length}${exact ? '' : ', estimated'}.`,
    'They describe the model, not causes.',
  ];
  return [
    element('h3', '', 'What drives it'),
    element('ul', 'drivers', ...items),
    element('p', 'quiet', note.filter(Boolean).join(' ')),
  ];
}
