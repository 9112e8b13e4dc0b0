import { readFileSync } from 'node:fs';
import { createRandom } from '../../src/core/random.js';
import { openData } from '../../src/data/memory-table.js';
import { fit } from '../../src/index.js';
import { readRows } from './part-support.js';

export { readRows };

export const WEKA_SETS =
  'weather.numeric iris labor vote diabetes ionosphere credit-g segment-challenge'.split(' ');

export const fixture = (name) => JSON.parse(readFileSync(`test/fixtures/${name}.json`, 'utf8'));
export const gap = (a, b) =>
  a.length === b.length ? Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i]))) : NaN;
export const warned = (model, code) => model.summary.warnings.find((warning) => warning.code === code);

/** Fits some of a file's rows, keeping what the file declares. */
export async function fitRows({ rows, declared, target }, indices, options) {
  const { table } = await openData(indices ? indices.map((i) => rows[i]) : rows);
  return fit({ ...table, declared }, { target, ...options });
}

/** Simulated rows with two numbers, a category and a noisy label. */
export function simulate(count, { classes = 2, blanks = 0 } = {}) {
  const random = createRandom(7);
  const orBlank = (value) => (random.uniform() < blanks ? null : value);
  return Array.from({ length: count }, () => {
    const [a, b, site] = [random.normal(), 50 + 10 * random.normal(), random.integer(3)];
    const score = a + (b - 50) / 20 + site - 1 + random.normal();
    const y = classes === 2 ? +(score > 0) : +(score > -0.7) + +(score > 0.7);
    return { a: orBlank(a), b: orBlank(b), site: orBlank(['arm', 'leg', 'neck'][site]), y };
  });
}

/** The same data twice: with whole weights, and with each row repeated that often. */
export function weightedAndRepeated(rows, options) {
  const weights = rows.map((_, i) => 1 + (i % 3));
  const repeated = rows.flatMap((row, i) => Array(weights[i]).fill(row));
  return Promise.all([fit(rows, { ...options, weights }), fit(repeated, options)]);
}
