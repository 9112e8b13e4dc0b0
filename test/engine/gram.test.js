import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { gramJob } from '../../src/engine/gram-job.ts';
import { BLOCK_ROWS, FAST_SCALE, Panel, triangleLength, triangleRow } from '../../src/engine/panel.ts';
import { createTrainArena } from '../../src/engine/train-arena.ts';
import { flat, largestGap, normals, range, tabulate, weightedGram } from '../support/plain.js';
import { network } from './support.js';

const lower = (a) => a.flatMap((row, i) => row.slice(0, i + 1));
const unpack = (triangle, size) =>
  range(size).flatMap((i) => range(i + 1).map((j) => triangle[triangleRow(i) + j]));

/** The lower triangle that the kernels sum for rows given in counts of the fast path. */
function summed(counts, fast) {
  const cols = counts[0].length;
  const arena = createTrainArena();
  const panel = new Panel(arena, cols, fast);
  const [stride, size, unit] = fast
    ? [Math.ceil(cols / 16) * 64, 4, FAST_SCALE]
    : [Math.ceil(cols / 16) * 128, 8, 1];
  const phi = arena.allocate((counts.length + 1) * stride);
  const triangle = arena.allocate(triangleLength(cols) * 8);
  for (const [i, row] of counts.entries())
    (fast ? arena.f32 : arena.f64).set(
      row.map((count) => count / unit),
      (phi + i * stride) / size,
    );
  panel.aim(triangle, 1);
  panel.add(phi, stride, counts.length, new Float64Array(counts.length).fill(1), 0);
  panel.flush();
  return unpack(arena.f64.subarray(triangle / 8), cols);
}

describe.each([
  ['12-bit', true],
  ['f64', false],
])('the %s Gram kernel is exact on whole numbers', (_, fast) => {
  const random = createRandom(1);
  function check(rows, cols) {
    const counts = tabulate(rows, cols, () => random.integer(4095) - 2047);
    expect(largestGap(summed(counts, fast), lower(weightedGram(counts))), `${rows} × ${cols}`).toBe(0);
  }

  test('around every tile and band of columns', () => {
    for (let cols = 1; cols <= 34; cols++) for (const rows of [1, 2, 3]) check(rows, cols);
  });

  test('around a full panel of rows', () => {
    for (const rows of [255, 256, 257, 510, 511, 512, 513, 514, 1023, 1024, 1025]) check(rows, 9);
  });

  test("around the pairs of bands and the depths that Strassen's scheme takes", () => {
    for (const cols of [48, 49, 64, 65, 81, 130])
      for (const rows of [126, 127, 128, 130, 510, 642]) check(rows, cols);
  });

  test('when the products of its sums and differences wrap around', () => {
    const signs = [
      () => 1,
      (i) => (i < 256 ? 1 : -1),
      (i, j) => ((i < 256) ^ (j % 32 < 16) ? 1 : -1),
      () => random.integer(2) * 2 - 1,
    ];
    for (const sign of signs) {
      const counts = range(512).map((i) => range(96).map((j) => 2047 * sign(i, j)));
      expect(largestGap(summed(counts, fast), lower(weightedGram(counts)))).toBe(0);
    }
  });

  test('when every value is the largest, so that a panel just fits an i32', () => {
    expect(BLOCK_ROWS * 2047 ** 2).toBeLessThan(2 ** 31);
    for (const rows of [512, 513, 514, 2049]) {
      const full = rows * 2047 ** 2;
      expect(
        summed(
          range(rows).map(() => [2047, -2047]),
          fast,
        ),
      ).toEqual([full, -full, full]);
    }
  });
});

test('the 12-bit kernel rounds to the nearest count, and clamps what lies outside ±½', () => {
  expect(summed([[1, 2.4, -2.6, 9000, -1e9]], true)).toEqual(lower(weightedGram([[1, 2, -3, 2047, -2047]])));
});

describe('the Gram job', () => {
  const shape = { inputs: 5, sigmoids: 7, gaussians: 5, axes: 2, linear: true };
  const size = 7 + 5 + 5 + 2;
  const rows = normals(600, 5).map((x, i) => ({
    x,
    extras: [0.5, i % 3 ? 0.5 : -0.5],
    scale: 1 - (i % 5) / 10,
  }));
  const block = (some, fold = 0, factor = 1) => ({
    fold,
    factor,
    rows: some.length,
    x: flat(some.map(({ x }) => x)).data,
    extras: flat(some.map(({ extras }) => extras)).data,
    scales: Float64Array.from(some, ({ scale }) => scale),
  });

  test.each([
    ['f64', 1, 1e-14],
    ['fast', FAST_SCALE ** 2, 6e-4],
  ])('sums weighted features and extras fold by fold in %s', (precision, unit, tolerance) => {
    const { spec, featuresOf } = network(shape, precision);
    const handle = gramJob.start({ spec, extras: 2 });
    const counts = [1, 2, 3, 4, 5, 255, 256, 257, 511, 512];
    for (const [fold, count] of counts.entries()) handle(block(rows.slice(0, count), fold, 4));
    for (const [fold, count] of counts.entries()) {
      const some = rows.slice(0, count);
      const expected = weightedGram(
        some.map(({ x, extras }) => [...featuresOf(x), ...extras]),
        some.map(({ scale }) => 4 * scale ** 2),
      );
      const found = unpack(handle(fold), size).map((value) => value / unit);
      expect(largestGap(found, lower(expected)) / count, `${count} rows`).toBeLessThan(4 * tolerance);
    }
    expect(handle(counts.length)).toBeUndefined();
  });

  test('gives the same bits on the fast path whatever the order and blocking of rows', () => {
    function total(ordered, step) {
      const handle = gramJob.start({ spec: network(shape, 'fast').spec, extras: 2 });
      for (let first = 0; first < ordered.length; first += step)
        handle(block(ordered.slice(first, first + step)));
      return unpack(handle(0), size);
    }
    const expected = total(rows, 512);
    expect(expected.every(Number.isInteger)).toBe(true);
    for (const step of [1, 7, 300]) expect(total(rows.toReversed(), step)).toEqual(expected);
  });
});
