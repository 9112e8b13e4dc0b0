import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quantiles } from '../../src/data/quantiles.ts';

test('quantiles are the values that sorting puts there, however many repeat', () => {
  const value = fc.oneof(fc.double({ noNaN: true }).filter(Boolean), fc.integer({ min: 1, max: 3 }));
  const shares = [0, 0.001, 0.25, 0.5, 0.5, 0.75, 1];
  const agrees = (values) => {
    const sorted = Float64Array.from(values).sort();
    const expected = shares.map((share) => sorted[Math.round(share * (values.length - 1))]);
    expect(quantiles(Float64Array.from(values), shares)).toEqual(expected);
  };
  fc.assert(fc.property(fc.array(value, { minLength: 1, maxLength: 300, size: 'max' }), agrees), { seed: 1 });
});
