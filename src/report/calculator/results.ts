// One row's result, and what drives it.
import type { Model } from '../../api/types.js';
import { valueText } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { sigmoid } from '../../tasks/link.js';
import { explain } from '../../validation/explain.js';
import { horizonText, riskText, short } from '../format.js';
import { element } from './dom.js';

const DRIVERS = 6;
/** Explaining takes time in proportion to the inputs and the orders. */
const ORDER_BUDGET = 3000;

export interface Result {
  readonly name: string;
  readonly value: number;
  readonly text: string;
}

/** Of several classes, the likeliest comes first. */
export function resultsOf(model: Model, row: readonly Cell[], timeUnit?: string): Result[] {
  const risk = (name: string, value: number): Result => ({ name, value, text: riskText(value) });
  if (model.kind === 'survival')
    return model.horizons.map((horizon) =>
      risk(`Risk by ${horizonText(model, horizon, timeUnit)}`, model.risk(row, horizon)),
    );
  if (model.kind === 'regressor')
    return [model.predict(row)]
      .flat()
      .map((value, k) => ({ name: `Predicted ${model.targets[k]}`, value, text: short(value) }));
  const all = model
    .probabilities(row)
    .map((p, k) => risk(`Chance that ${model.target} is ${model.classes[k]}`, p));
  return model.positive === undefined
    ? all.sort((a, b) => b.value - a.value)
    : [all[model.classes.indexOf(model.positive)]];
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
): HTMLElement[] {
  const shown = results.map(({ name, value, text }) => {
    const figure = Object.assign(element('data', '', text), { value });
    const meter = model.kind === 'regressor' ? [] : [bar('meter', value)];
    return element(
      'div',
      results.length > 1 ? 'result' : 'result alone',
      element('span', '', name),
      figure,
      ...meter,
    );
  });
  if (model.kind !== 'classifier' || model.threshold === undefined) return shown;
  const verdict = `At the model's threshold of ${riskText(model.threshold)}, the label is ${model.predict(row)}.`;
  return [...shown, element('p', 'quiet', verdict)];
}

export function driverElements(model: Model, row: readonly Cell[], timeUnit?: string): HTMLElement[] {
  const orders = Math.max(4, Math.min(100, Math.floor(ORDER_BUDGET / row.length)));
  const { output, units, baseline, byInput, exact } = explain(model, row, { orders });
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
  const subject = model.kind === 'survival' ? `the event by ${horizonText(model, output, timeUnit)}` : output;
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
