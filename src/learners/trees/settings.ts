// The recipe. docs/explanations/trees.md gives the reasons for these values.
import type { SplitSettings } from '../../engine/trees/splitter.js';
import type { Loss } from '../../tasks/loss.js';

export interface TreeSettings extends SplitSettings {
  /** The most folds that get a model. */
  readonly models: number;
  /** The most trees in each model. */
  readonly maxTrees: number;
  /** The learning rate starts at `firstRate`, and rises by `rateStep` with each tree until it reaches `maxRate`. */
  readonly firstRate: number;
  readonly rateStep: number;
  readonly maxRate: number;
  /** The held-out loss is measured after every so many trees. */
  readonly checkEvery: number;
  /** Boosting stops when this many trees, plus a tenth of those before them, have not lowered that loss. */
  readonly patience: number;
  /** The most bins of a number, up to 255. */
  readonly bins: number;
  /** The Hessian weight with which a leaf's value is shrunk toward its parent's. */
  readonly smoothing: number;
}

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** The values that do not depend on the table. */
const EFFORTS = {
  normal: { firstRate: 0.04, rateStep: 0.0006, maxRate: 0.22, checkEvery: 16, patience: 32 },
  quick: { firstRate: 0.12, rateStep: 0.004, maxRate: 0.35, checkEvery: 8, patience: 12 },
};

/** A leaf has a value for each output, so many outputs get fewer trees, to keep the saved model small. */
function affordableTrees(rows: number, valuesPerRound: number): number {
  const values = clamp(64 * rows, 2 ** 19, 2 ** 22);
  return clamp(Math.floor(values / valuesPerRound), 200, rows > 50_000 ? 1000 : 600);
}

export function treeSettings(
  effort: keyof typeof EFFORTS,
  rows: number,
  columns: number,
  { name, outputs }: Loss,
): TreeSettings {
  const quick = effort === 'quick';
  // Averaging gains less as the rows grow, and costs more.
  const models = quick
    ? clamp(Math.ceil(20_000 / rows), 1, rows > 1000 ? 3 : 5)
    : clamp(Math.ceil(200_000 / rows), 1, 5);
  const depth = (rows > 50_000 ? 7 : rows > (outputs > 3 ? 10_000 : 1000) ? 6 : 5) - +(outputs > 16);
  const { firstRate, rateStep, maxRate, checkEvery, patience } = EFFORTS[effort];
  return {
    firstRate,
    maxRate,
    checkEvery,
    patience,
    models,
    depth,
    maxTrees: quick ? 150 : affordableTrees(rows, models * 2 ** depth * outputs),
    // A tree's splits serve only some of the outputs.
    rateStep: rateStep * Math.sqrt(outputs),
    bins: rows > 3000 ? (quick ? 128 : 200) : quick ? 48 : 64,
    featureShare: (quick ? 0.6 : 0.85) * (columns > 40 ? 0.6 : 1),
    rowShare: rows > 1000 ? 0.6 : 0.9,
    noise: clamp(250 / rows, 0.2, 1),
    penalty: 0.5,
    // The more classes there are, the smaller is a row's Hessian weight for each.
    smoothing: name === 'softmax' ? 4 / outputs : 4,
  };
}
