// What the calculator and the summary say of a typed or a blank value.
import { expect, test } from 'vitest';
import { coreOf } from '../../src/api/model.ts';
import { fit } from '../../src/index.ts';
import { blankText, readTyped } from '../../src/report/calculator/fields.ts';
import { patients } from '../support/data.js';

const input = { name: 'x', type: 'number', reading: { decimal: ',', missing: ['-999'] } };

test.each([
  ['3.125', 3.125],
  [' 1,5 ', 1.5],
  ['1,234.5', 1234.5],
  ['', null],
  ['NA', null],
  ['-999', null],
  ['1,234', { error: expect.stringContaining('1.234 or 1234') }],
  ['5%', { error: expect.stringContaining('Leave out the %') }],
  ['2024-01-01', { error: expect.stringContaining('not a number') }],
])('the field "%s"', (typed, expected) => expect(readTyped(input, typed)).toEqual(expected));

test.each([
  ['auto', { effort: 'quick' }],
  ['ls-elr', { hidden: 10 }],
  ['ls-klr', { gamma: 1, width: 2 }],
])('%s does not call a blank the median if it has an effect of its own', async (model, options) => {
  const rows = patients(150).map(({ age, marker, died }, i) => ({
    marker: i % 5 ? marker : null,
    age,
    died,
  }));
  const { meta } = coreOf(await fit(rows, { target: 'died', model, ...options }));
  expect(blankText(meta, 0)).toMatch(/as the blanks in training/);
  expect(blankText(meta, 1)).toMatch(/median/);
});
