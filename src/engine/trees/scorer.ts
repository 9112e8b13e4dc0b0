// Scores rows with an ensemble, 16 at a time. Leaves are summed as integers, so the kernel and the plain loop agree exactly.
import { ElrError } from '../../core/errors.js';
import { roundUp } from '../base-arena.js';
import { arenaScorer, type Scorer } from '../scorer.js';
import { type Ensemble, inRange, levelSlot, MAX_DEPTH, numberBin } from './ensemble.js';
import { BLOCK_ROWS, packTrees, type SumLeaves } from './pack-trees.js';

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

  /** Scores with `sumLeaves`, which returns the sums of a block's rows, `stride` apart. */
  const scoreWith =
    (sumLeaves: SumLeaves): Scorer['score'] =>
    (x, rows, out) => {
      for (let at = 0; at < rows * inputs; at++) if (Math.abs(x[at]) === Infinity) return false;
      for (let first = 0, to = 0; first < rows; first += BLOCK_ROWS) {
        const count = Math.min(BLOCK_ROWS, rows - first);
        const sums = sumLeaves(x, first, count);
        for (let row = 0; row < count; row++)
          for (let k = 0; k < outputs; k++) out[to++] = intercepts[k] + scales[k] * sums[row * stride + k];
      }
      return true;
    };

  const bins = new Uint8Array(features);
  return arenaScorer(
    (arena) => scoreWith(packTrees(arena, ensemble, leaves, inputs, stride)),
    scoreWith((x, firstRow, rows) => {
      const sums = new Int32Array(rows * stride);
      for (let row = 0; row < rows; row++) {
        for (let feature = 0, table = 0; feature < features; table += tableLengths[feature++]) {
          const value = x[(firstRow + row) * inputs + columns[feature]];
          bins[feature] = categorical[feature]
            ? tables[table + levelSlot(value)]
            : numberBin(value, tables, table, tableLengths[feature]);
        }
        for (let tree = 0, split = 0, first = 0; tree < depths.length; first += outputs << depths[tree++]) {
          let leaf = 0;
          for (let level = 0; level < depths[tree]; level++, split++)
            leaf |= +inRange(bins[splitFeatures[split]], splitRanges[split]) << level;
          for (let k = 0; k < outputs; k++) sums[row * stride + k] += leaves[first + leaf * outputs + k];
        }
      }
      return sums;
    }),
  );
}
