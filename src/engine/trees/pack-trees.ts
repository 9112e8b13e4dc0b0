// Lays an ensemble out for the kernels of assembly/tree-score.ts, which describes each record.
import type { BaseArena } from '../base-arena.js';
import type { Floats } from '../feature-map.js';
import type { ScoreKernels } from '../kernels.js';
import type { Ensemble } from './ensemble.js';

export const BLOCK_ROWS = 16;
const GROUP_TREES = 16;
/** A group of trees names a feature by one byte. */
const GROUP_FEATURES = 256;
/** A byte times this fills a word. */
const EVERY_BYTE = 0x1010101;

/** The kernels that only this file calls. */
interface TreeScoreKernels {
  binRows(
    feature: number,
    end: number,
    x: number,
    rowBytes: number,
    rows: number,
    bins: number,
    binStride: number,
  ): void;
  scoreTreeGroups(
    group: number,
    end: number,
    depth: number,
    outputs: number,
    bins: number,
    features: number,
    sums: number,
  ): void;
}

/** Sums the leaves for up to BLOCK_ROWS rows of x. The result lasts until the next call. */
export type SumLeaves = (x: Floats, first: number, rows: number) => Int32Array;

export function packTrees(
  arena: BaseArena,
  { columns, categorical, tableLengths, tables, depths, splitFeatures, splitRanges, scales }: Ensemble,
  leafValues: Int16Array,
  inputs: number,
  stride: number,
): SumLeaves {
  const outputs = scales.length;
  const count = columns.length;
  const deepest = depths.reduce((most, depth) => Math.max(most, depth), 0);
  const groupBytes = 64 + deepest * 48;
  const treeBytes = depths.length * 4 + splitFeatures.length * 12;
  const allGroupBytes = Math.ceil(depths.length / GROUP_TREES) * groupBytes;
  const [features, cuts, trees, groups, leaves, window, bins, sums] = [
    count * 16,
    tables.byteLength,
    treeBytes,
    allGroupBytes,
    leafValues.byteLength + outputs * 2 + 8,
    BLOCK_ROWS * inputs * 8,
    BLOCK_ROWS * count,
    BLOCK_ROWS * stride * 4,
  ].map((bytes) => arena.allocate(bytes));
  const { u8, i32 } = arena;
  const kernels = arena.kernels as ScoreKernels & TreeScoreKernels;
  arena.f64.set(tables, cuts / 8);
  u8.set(new Uint8Array(leafValues.buffer), leaves);
  for (let feature = 0, table = cuts; feature < count; table += tableLengths[feature++] * 8)
    i32.set(
      [columns[feature] * 8, table, tableLengths[feature], categorical[feature]],
      features / 4 + feature * 4,
    );

  // The last group is filled with trees that have no splits, and whose one leaf is the zeros after the others.
  for (
    let tree = 0, to = trees / 4, split = 0, leaf = leaves;
    tree < depths.length || tree % GROUP_TREES;
    tree++
  ) {
    const group = groups + Math.floor(tree / GROUP_TREES) * groupBytes;
    const lane = tree % GROUP_TREES;
    i32[group / 4 + lane] = leaf;
    if (tree < depths.length) {
      i32[to++] = depths[tree];
      leaf += (outputs * 2) << depths[tree];
    }
    for (let level = 0, at = group + 64 + lane; level < deepest; level++, at += 48) {
      // Below a tree's last level, a width of 0 sets no bit.
      u8[at + 32] = 128;
      if (level < depths[tree]) {
        u8[at] = splitFeatures[split];
        u8[at + 16] = splitRanges[split] + 128;
        u8[at + 32] += (splitRanges[split] >> 8) + 1;
        i32[to++] = splitFeatures[split++] * BLOCK_ROWS;
        i32[to++] = u8[at + 16] * EVERY_BYTE;
        i32[to++] = u8[at + 32] * EVERY_BYTE;
      }
    }
  }

  const result = new Int32Array(BLOCK_ROWS * stride);
  return (x, first, rows) => {
    const { f64, i32 } = arena;
    for (let at = first * inputs, end = at + rows * inputs, to = window >> 3; at < end; ) f64[to++] = x[at++];
    const byGroups = rows === 1 && count <= GROUP_FEATURES;
    kernels.binRows(
      features,
      features + count * 16,
      window,
      inputs * 8,
      rows,
      bins,
      byGroups ? 1 : BLOCK_ROWS,
    );
    i32.fill(0, sums / 4, sums / 4 + rows * stride);
    if (byGroups)
      kernels.scoreTreeGroups(groups, groups + allGroupBytes, deepest, outputs, bins, count, sums);
    else kernels.scoreTrees(trees, trees + treeBytes, leaves, outputs, bins, rows, sums);
    for (let at = 0; at < rows * stride; at++) result[at] = i32[(sums >> 2) + at];
    return result;
  };
}
