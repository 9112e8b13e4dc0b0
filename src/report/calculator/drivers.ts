// How much each value raises or lowers one of a row's results.
import type { Model } from '../../api/types.js';
import type { Input } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { explainRow } from '../../validation/explain.js';
import { present, short } from '../format.js';
import { columnLabel } from '../labels.js';
import { element } from './dom.js';
import { cellText, typicalText } from './fields.js';
import { bar, type CalculatorData, type Result } from './results.js';

const DRIVERS = 6;
/** A smaller change in a risk would be shown as 0.0 points. */
const LEAST_CHANGE = 0.0005;

/** A risk is explained in percentage points, which add up to the result and need no knowledge of odds. */
export function driverElements(
  model: Model,
  row: readonly Cell[],
  result: Result,
  { risks, labels }: CalculatorData,
): HTMLElement[] {
  const { baseline, byInput, exact } = explainRow(model, row, {}, result.index);
  const drivers = byInput
    .map(({ name, value, typical, contribution }) => {
      const input = model.inputs.find((other) => other.name === name) as Input;
      const text = (cell: Cell): string => (cell === null ? 'unknown' : cellText(input, cell, labels, short));
      const isTypical =
        input.type === 'number' &&
        value !== null &&
        cellText(input, value, undefined, String) === typicalText(input);
      return { name, value: text(value), typical: text(typical), contribution, isTypical };
    })
    // A typical value in the form is the median after rounding, and the rounding is no effect to report.
    .filter(
      ({ contribution, isTypical }) => !isTypical && Math.abs(contribution) > (risks ? LEAST_CHANGE : 0),
    );
  const items = drivers.slice(0, DRIVERS).map(({ name, value, typical, contribution }) => {
    const size = Math.abs(contribution);
    const direction = contribution > 0 ? 'raises' : 'lowers';
    const subject = element('b', '', columnLabel(labels, name) ?? name);
    return element(
      'li',
      direction,
      element('span', '', subject, ` ${value} `, element('small', '', `(typical ${typical})`)),
      element(
        'span',
        'effect',
        `${direction} it by ${risks ? `${(100 * size).toFixed(1)} points` : result.write(size)}`,
      ),
      bar('push', size / Math.abs(drivers[0].contribution)),
    );
  });
  const note = present(
    drivers.length === 0 && 'None of the values makes a noticeable difference.',
    drivers.length > DRIVERS &&
      `These are the ${DRIVERS} largest of ${drivers.length} effects${exact ? '' : ', estimated'}.`,
    drivers.length > 0 && risks && 'A point is one percentage point.',
    'This describes the model, and does not show what changing a value would do to a patient.',
  );
  const typical = result.write(baseline);
  return [
    element('h3', '', 'What drives it'),
    element('p', 'quiet', `${result.name}: ${result.text}, against ${typical} if every value were typical.`),
    element('ul', 'drivers', ...items),
    element('p', 'quiet', note.join(' ')),
  ];
}
