// What the calculator and the summary say of a typed or a blank value.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coreOf } from '../../src/api/model.ts';
import { fit } from '../../src/index.ts';
import { blankText, choicesOf, readTyped, shownEnds } from '../../src/report/calculator/fields.ts';
import { parseLabels } from '../../src/report/labels.ts';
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

test('the printed range holds the training range, and is hardly wider', () => {
  const end = fc.integer({ min: -1e9, max: 1e9 }).map((units) => Math.fround(units / 7919));
  fc.assert(
    fc.property(end, end, (a, b) => {
      const [low, high] = [Math.min(a, b), Math.max(a, b)];
      const [from, to] = shownEnds({ range: [low, high] });
      const slack = 1e-13 * Math.max(-low, high);
      return from <= low + slack && to >= high - slack && to - from <= 1.0021 * (high - low);
    }),
    { seed: 1 },
  );
  expect(shownEnds({ range: [5.89941406, 21.1992188] })).toEqual([5.899, 21.2]);
  expect(shownEnds({ range: [0.3, 0.7] })).toEqual([0.3, 0.7]);
});

test.each([
  [[0, 1], { values: [0, 1] }],
  [[0.25, 0.7], { values: [0.25, 0.7] }],
  // The model does not tell which of the values in between were seen.
  [[10, 20, 50], { values: [10, 20, 30, 40, 50], other: 'whole' }],
  [[0, 0.5, 1], undefined],
  [[1, 2, 99], undefined],
  [[7], undefined],
])('a column of %j has the choices %j', async (values, choices) => {
  const rows = patients(60).map(({ age, died }, i) => ({ x: values[i % values.length], age, died }));
  const { inputs } = await fit(rows, { target: 'died', model: 'naive-bayes' });
  expect(choicesOf(inputs[0], 2)).toEqual(choices);
});

test.each([
  ['{ "age": ', /is not JSON/],
  ['["age"]', /must hold an object/],
  ['{ "agee": "Age" }', /"agee", which is not a column/],
  ['{ "age": { "name": "Age" } }', /must give "age" a text/],
])('the labels %s are refused', (text, message) => {
  expect(() => parseLabels(text, 'labels.json', ['age'])).toThrow(message);
});
