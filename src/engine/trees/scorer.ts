// Scores rows with an ensemble, 16 at a time. Leaves are summed as integers, so the kernel and the plain loop agree exactly.
import { ElrError } from '../../core/errors.js';
import { roundUp } from '../base-arena.js';
import { arenaScorer, type Scorer } from '../scorer.js';
import { type Ensemble, inRange, levelSlot, MAX_DEPTH, numberBin } from './ensemble.js';

const BLOCK_ROWS = 16;

const allBelow = (values: Float64Array, limit: number): boolean =>
  values.every((value) => value >>> 0 === value && value < limit);

const sumOf = (values: Float64Array, term = (value: number) => value): number =>
  values.reduce((sum, value) => sum + term(value), 0);

/** A scorer for rows of `inputs` values. The arrays may come from a file: they are checked here, and must not change later. */
export function createTreeScorer(ensemble: Ensemble, inputs: number, outputs: number): Scorer {
  const {
    columns,
    categorical,
    tableLengths,
    tables,
    depths,
    splitFeatures,
    splitRanges,
    intercepts,
    scales,
  } = ensemble;
  const features = columns?.length;
  const valid =
    [columns, categorical, tableLengths, tables, depths, splitFeatures, splitRanges, ensemble.leaves].every(
      Boolean,
    ) &&
    [intercepts, scales].every((values) => values?.length === outputs && values.every(Number.isFinite)) &&
    allBelow(columns, inputs) &&
    allBelow(tableLengths, 2 ** 31) &&
    allBelow(depths, MAX_DEPTH + 1) &&
    allBelow(splitFeatures, features) &&
    allBelow(splitRanges, 255 * 256) &&
    categorical.length === features &&
    tableLengths.length === features &&
    tables.length === sumOf(tableLengths) &&
    splitFeatures.length === sumOf(depths) &&
    splitRanges.length === splitFeatures.length &&
    ensemble.leaves.length === sumOf(depths, (depth) => outputs << depth);
  if (!valid)
    throw new ElrError(
      'BAD_MODEL',
      'The model file is corrupt: the arrays of its trees do not fit together.',
    );

  const leaves = new Int16Array(ensemble.leaves);
  const stride = outputs > 1 ? roundUp(outputs, 4) : 1;
  const sumCount = BLOCK_ROWS * stride;

  /** Scores with `addTrees`, which adds the leaves for a block's bins to its sums. Both start at the given offsets. */
  const scoreWith =
    (
      memory: { u8: Uint8Array; i32: Int32Array },
      bins: number,
      sums: number,
      addTrees: (rows: number) => void,
    ): Scorer['score'] =>
    (x, rows, out) => {
      const { u8, i32 } = memory;
      for (let at = 0; at < rows * inputs; at++) if (Math.abs(x[at]) === Infinity) return false;
      for (let first = 0, to = 0; first < rows; first += BLOCK_ROWS) {
        const count = Math.min(BLOCK_ROWS, rows - first);
        for (let feature = 0, table = 0; feature < features; feature++) {
          const length = tableLengths[feature] | 0;
          for (let row = 0, at = (first * inputs + columns[feature]) | 0; row < count; row++, at += inputs) {
            u8[bins + feature * BLOCK_ROWS + row] = categorical[feature]
              ? tables[table + levelSlot(x[at])]
              : numberBin(x[at], tables, table, length);
          }
          table += length;
        }
        i32.fill(0, sums, sums + sumCount);
        addTrees(count);
        for (let row = 0; row < count; row++)
          for (let k = 0; k < outputs; k++)
            out[to++] = intercepts[k] + scales[k] * i32[sums + row * stride + k];
      }
      return true;
    };

  const plain = { u8: new Uint8Array(features * BLOCK_ROWS), i32: new Int32Array(sumCount) };
  return arenaScorer(
    (arena) => {
      const treeBytes = depths.length * 4 + splitFeatures.length * 8;
      const [trees, values, bins, sums] = [
        treeBytes,
        leaves.byteLength + 8,
        features * BLOCK_ROWS,
        sumCount * 4,
      ].map((bytes) => arena.allocate(bytes));
      let [to, split] = [trees / 4, 0];
      for (const depth of depths) {
        arena.i32[to++] = depth;
        for (let level = 0; level < depth; level++) {
          arena.i32[to++] = splitFeatures[split] * BLOCK_ROWS;
          arena.i32[to++] = (splitRanges[split++] + 256) ^ 0x8080;
        }
      }
      arena.u8.set(new Uint8Array(leaves.buffer), values);
      return scoreWith(arena, bins, sums / 4, (rows) =>
        arena.kernels.scoreTrees(trees, trees + treeBytes, values, outputs, bins, rows, sums),
      );
    },
    scoreWith(plain, 0, 0, (rows) => {
      for (let row = 0; row < rows; row++) {
        for (let tree = 0, split = 0, first = 0; tree < depths.length; first += outputs << depths[tree++]) {
          let leaf = 0;
          for (let level = 0; level < depths[tree]; level++, split++)
            leaf |= +inRange(plain.u8[splitFeatures[split] * BLOCK_ROWS + row], splitRanges[split]) << level;
          for (let k = 0; k < outputs; k++) plain.i32[row * stride + k] += leaves[first + leaf * outputs + k];
        }
      }
    }),
  );
}
