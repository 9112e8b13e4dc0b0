import fc from 'fast-check';
import { expect } from 'vitest';
import { createRandom } from '../../src/core/random.js';

/** The same structure, matching any whose numbers agree to `digits` decimals. NaN matches NaN. */
export function near(expected: object, digits = 12): object {
  const loosen = (value: number | object): unknown => {
    if (typeof value === 'object') return near(value, digits);
    return Number.isNaN(value) ? value : expect.closeTo(value, digits);
  };
  if (Array.isArray(expected)) return expected.map(loosen);
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, loosen(value)]));
}

/** Matches the package's error, by its code and a part of its message. */
export function refusal(code: string, words: string): Error {
  return expect.objectContaining({ name: 'ElrError', code, message: expect.stringContaining(words) });
}

/** Outcomes, risks and weights, by column. */
export type Columns = Record<'y' | 'p' | 'w', number[]>;

/** Small two-class samples with many ties, risks of 0 and 1, and whole weights that may be 0. */
export const samples: fc.Arbitrary<Columns> = fc
  .array(fc.tuple(fc.nat(1), fc.nat(16), fc.nat(3)), { minLength: 1, maxLength: 40, size: 'max' })
  .map((rows) => ({ y: rows.map(([y]) => y), p: rows.map(([, p]) => p / 16), w: rows.map(([, , w]) => w) }))
  .filter(({ w }) => w.some((weight) => weight > 0));

/** Checks a property on the same cases in every run. */
export function forAll<T>(cases: fc.Arbitrary<T>, check: (value: T) => void): void {
  fc.assert(fc.property(cases, check), { seed: 1, numRuns: 300 });
}

/** Rows whose outcomes are drawn from their risks, so that the risks are calibrated. */
export function simulate(rows: number, seed: number): { y: number[]; p: number[] } {
  const random = createRandom(seed);
  const p = Array.from({ length: rows }, () => random.uniform());
  return { p, y: p.map((risk) => Number(random.uniform() < risk)) };
}
