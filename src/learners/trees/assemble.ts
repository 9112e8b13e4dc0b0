// Joins the folds' models into one ensemble, which gives their mean.
import { concatenate } from '../../data/rows.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import type { TreeSplit } from '../../engine/trees/splitter.js';
import type { BinnedColumn, Feature } from './bins.js';
import type { FoldModel } from './booster.js';

const LARGEST_LEAF = 2 ** 15 - 1;

/** Replaces one output's leaves with 16-bit integers, and returns what a count of 1 is worth. */
function roundLeaves(leaves: Float64Array, output: number, outputs: number): number {
  let largest = 0;
  for (let i = output; i < leaves.length; i += outputs) largest = Math.max(largest, Math.abs(leaves[i]));
  const step = largest / LARGEST_LEAF;
  for (let i = output; i < leaves.length; i += outputs) leaves[i] = Math.round(leaves[i] / step) | 0;
  return step;
}

/** `units` has what a score of 1 in training is worth for each output. Features that no split uses are left out. */
export function assemble(
  columns: readonly BinnedColumn[],
  models: readonly FoldModel[],
  intercepts: Float64Array,
  units: Float64Array,
): Ensemble {
  const outputs = intercepts.length;
  const used = new Map<Feature, number>();
  const splitFeatures: number[] = [];
  const splitRanges: number[] = [];
  for (const { ownFeatures, trees } of models) {
    const addSplit = (split: TreeSplit): void => {
      const feature = columns[split.feature]?.feature ?? ownFeatures[split.feature - columns.length];
      const index = used.get(feature) ?? used.size;
      used.set(feature, index);
      splitFeatures.push(index);
      splitRanges.push(split.range);
    };
    for (const { splits } of trees) splits.forEach(addSplit);
  }
  const trees = models.flatMap((model) => model.trees);
  const leaves = new Float64Array(trees.reduce((sum, { values }) => sum + values.length, 0));
  let at = 0;
  for (const { values } of trees) {
    leaves.set(values, at);
    at += values.length;
  }
  const scales = units.map((unit, k) => (unit * roundLeaves(leaves, k, outputs)) / models.length);
  const features = [...used.keys()];
  return {
    columns: Float64Array.from(features, ({ column }) => column),
    categorical: Float64Array.from(features, ({ categorical }) => +categorical),
    tableLengths: Float64Array.from(features, ({ table }) => table.length),
    tables: concatenate(features.map(({ table }) => table)),
    depths: Float64Array.from(trees, ({ splits }) => splits.length),
    splitFeatures: new Float64Array(splitFeatures),
    splitRanges: new Float64Array(splitRanges),
    leaves,
    intercepts,
    scales,
  };
}
