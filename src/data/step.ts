// Whether a column of numbers has only a few possible values, such as 0 and 1, or the grades 1 to 4.
import { FEW_VALUES } from './text-mix.js';

/** With fewer rows for each possible value, a measurement could look like a code by chance. */
const ROWS_PER_VALUE = 5;

const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

/**
 * The `step` of an input, given its distinct values and the number of rows that have one. The values themselves are
 * not kept, since one of them may belong to a single row.
 */
export function stepOf(distinct: readonly number[], rows: number): { step: number } | undefined {
  if (distinct.length < 2 || distinct.length > FEW_VALUES) return undefined;
  if (distinct.length > 2 && !distinct.every(Number.isSafeInteger)) return undefined;
  const low = Math.min(...distinct);
  const step = distinct.map((value) => value - low).reduce(commonDivisor);
  const possible = 1 + (Math.max(...distinct) - low) / step;
  return possible <= FEW_VALUES && rows >= ROWS_PER_VALUE * possible ? { step } : undefined;
}
