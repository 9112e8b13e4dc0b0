// The recipe. docs/trees.md gives the reasons for these values.
import type { SplitSettings } from '../../engine/trees/splitter.js';
import type { Loss } from '../../tasks/loss.js';

export interface TreeSettings extends Omit<SplitSettings, 'depth' | 'featuresPerTree'> {
  /** The most folds that get a model. */
  readonly models: number;
  /** The models take these depths in turn. */
  readonly depths: readonly number[];
  readonly learningRate: number;
  /** The most trees in each model. */
  readonly maxTrees: number;
  /** The held-out loss is measured after this many trees, and boosting stops when `patience` trees have not lowered it. */
  readonly checkEvery: number;
  readonly patience: number;
  /** The most bins of a number, up to 255. */
  readonly bins: number;
  /** The share of the features that each tree draws. */
  readonly featureShare: number;
  /** The Hessian weight with which a leaf is shrunk toward 0, and that with which it is shrunk toward its parent. */
  readonly leafPenalty: number;
  readonly smoothing: number;
  readonly minFeatures: number;
  readonly maxFeatures: number;
  readonly minLeaf: number;
  readonly priorRows: number;
  readonly plainAbove: number;
  readonly levelBins: number;
  readonly levelOutputs: number;
  readonly oneHot: number;
  readonly extra: number;
  readonly minBin: number;
  readonly tol: number;
}

export function treeSettings(
  effort: 'normal' | 'quick',
  rows: number,
  _columns: number,
  loss: Loss,
): TreeSettings {
  const quick = effort === 'quick';
  return {
    models: quick && rows > 5000 ? 2 : 5,
    depths: [loss.outputs > 8 ? 4 : 6],
    learningRate: quick ? 0.25 : 0.1,
    maxTrees: quick ? 200 : 1000,
    checkEvery: quick ? 8 : 16,
    patience: quick ? 16 : 40,
    bins: 128,
    rowShare: 0.6,
    featureShare: 0.6,
    minFeatures: 4,
    maxFeatures: 256,
    outputGroups: 4,
    penalty: 1,
    leafPenalty: 0.5,
    smoothing: 5,
    minLeaf: 3,
    noise: 0.5,
    featureNoise: 0,
    offset: 0,
    priorRows: 2,
    plainAbove: 50,
    levelBins: 32,
    levelOutputs: 4,
    oneHot: 2,
    extra: 1,
    minBin: 3,
    tol: 0,
  };
}
