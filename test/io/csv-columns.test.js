import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { csvLine } from '../../src/io/csv-cell.ts';
import { csvLines } from '../../src/io/csv-columns.ts';
import { range } from '../support/plain.js';

test('numbers are written exactly as JSON writes them', () => {
  const random = createRandom(1);
  const neighbours = (value) => range(9).map((k) => value * (1 + (k - 4) * 2 ** -53));
  const values = [
    ...range(50_000).map(() => Math.exp(-5 * Math.abs(random.normal()))),
    ...range(20_000).map((k) => Number(Math.exp(-3 * Math.abs(random.normal())).toPrecision(1 + (k % 17)))),
    ...range(5000).map((k) => random.integer(2 ** 20) / 2 ** (20 + (k % 12))),
    ...range(25).flatMap((k) => [2 ** -k, Number(`1e-${k}`)].flatMap(neighbours)),
    ...fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), { seed: 1, numRuns: 2000 }),
    -0.0000012345678901234567,
  ];
  const lines = csvLines([Float64Array.from(values)]).split('\n');
  expect(values.filter((value, row) => lines[row] !== JSON.stringify(value))).toEqual([]);
});

test('columns give the same lines as their rows do', () => {
  const cell = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'a=",\n é€😀\ufeff') }),
    fc.integer(),
    fc.constant(null),
  );
  const rows = fc.array(fc.tuple(cell, fc.double({ min: -2, max: 2, noNaN: true }), cell));
  const property = fc.property(rows, (table) => {
    const [first, numbers, last] = range(3).map((j) => table.map((row) => row[j]));
    expect(csvLines([first, Float64Array.from(numbers), last])).toBe(table.map(csvLine).join(''));
  });
  fc.assert(property, { seed: 1 });
});
