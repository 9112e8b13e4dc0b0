import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortRows } from '../../src/learners/sort-rows.ts';

test('rows are ordered as a stable comparison sort orders them', () => {
  const key = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -3, max: 3 }),
    fc.nat(60).map((power) => 7 ** -power),
  );
  const sorted = (values) => {
    const order = Int32Array.from(values.keys());
    sortRows(Float64Array.from(values), order, values.length, new Int32Array(2 * values.length));
    expect([...order]).toEqual([...values.keys()].sort((a, b) => values[a] - values[b]));
  };
  fc.assert(fc.property(fc.array(key, { maxLength: 400, size: 'max' }), sorted), { seed: 1, numRuns: 100 });
  sorted(Array.from({ length: 300 }, (_, i) => 9 ** -((i * 7) % 300)));
});
