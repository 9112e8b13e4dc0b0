// Joins the folds' models into one ensemble, which gives their mean.
import { concatenate } from '../../data/rows.js';
import type { Ensemble } from '../../engine/trees/ensemble.js';
import type { BinnedColumn, Feature } from './bins.js';
import type { FoldModel } from './booster.js';

const LARGEST_LEAF = 2 ** 15 - 1;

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
    for (const split of trees.flatMap((tree) => tree.splits)) {
      const feature = columns[split.feature]?.feature ?? ownFeatures[split.feature - columns.length];
      const index = used.get(feature) ?? used.size;
      used.set(feature, index);
      splitFeatures.push(index);
      splitRanges.push(split.range);
    }
  }
  const trees = models.flatMap((model) => model.trees);
  const leaves = new Float64Array(trees.reduce((sum, { values }) => sum + values.length, 0));
  let at = 0;
  for (const { values } of trees) {
    leaves.set(values, at);
    at += values.length;
  }
  const scales = units.map((unit, k) => {
    let largest = 0;
    for (let i = k; i < leaves.length; i += outputs) largest = Math.max(largest, Math.abs(leaves[i]));
    const step = largest / LARGEST_LEAF;
    for (let i = k; i < leaves.length; i += outputs) leaves[i] = Math.round(leaves[i] / step) | 0;
    return (unit * step) / models.length;
  });
  const features = [...used.keys()];
  return {
    columns: Float64Array.from(features, ({ column }) => column),
    categorical: Float64Array.from(features, ({ categorical }) => +categorical),
    tableLengths: Float64Array.from(features, ({ table }) => table.length),
    tables: concatenate(features.map(({ table }) => table)),
    depths: Float64Array.from(trees, ({ splits }) => splits.length),
    splitFeatures: Float64Array.from(splitFeatures),
    splitRanges: Float64Array.from(splitRanges),
    leaves,
    intercepts,
    scales,
  };
}
