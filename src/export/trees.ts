// The scores of an ensemble of symmetric trees.
//
// ONNX's own tree operators list every node, and a symmetric tree of depth 7 would repeat its last split 64 times.
// So the graph does as our scorer does: it bins the values, tests each split once, and looks the leaves up.
// Values meet the cut points as doubles. All that follows is whole numbers, which are small enough to be exact as floats.
import type { Ensemble } from '../engine/trees/ensemble.js';
import type { Column } from './columns.js';
import { type Graph, inGroups, type Tensor } from './graph.js';

/** The 16-bit leaves of this many trees add up to less than 2²⁴. */
const GROUP_TREES = 64;
const BINS = 256;

/** [features, rows], as floats. */
function binValues(g: Graph, ensemble: Ensemble, columns: readonly Column[]): Tensor {
  let start = 0;
  const bins = Array.from(ensemble.tableLengths, (length, feature) => {
    const { values } = columns[ensemble.columns[feature]];
    const table = ensemble.tables.subarray(start, start + length);
    start += length;
    if (ensemble.categorical[feature]) return g.op('Gather', [g.constant(table, [length], 'float'), values]);
    // Every number is above −∞ and a blank is above nothing, so counting gives `numberBin`.
    return g.total(g.cast(g.op('Greater', [values, g.vector([-Infinity, ...table])]), 'float'));
  });
  return g.concat(bins);
}

/** A row whose bin of `feature` is from `low` to `high` has `step` added to the number of its leaf. */
interface Test {
  readonly feature: number;
  readonly low: number;
  readonly high: number;
  readonly step: number;
}

/** It pads the tests of a tree that is shallower than the others. */
const NO_TEST: Test = { feature: 0, low: 0, high: 0, step: 0 };

/** A range that wraps from the last bin to the first is turned into a test of the other bins, with a negative step. */
function testOf(feature: number, range: number, level: number): Test {
  const start = range % BINS;
  const end = start + Math.floor(range / BINS);
  return end < BINS
    ? { feature, low: start, high: end, step: 2 ** level }
    : { feature, low: end - BINS + 1, high: start - 1, step: -(2 ** level) };
}

interface Tree {
  readonly tests: readonly Test[];
  /** The place of its first leaf among the leaves of all the trees. */
  readonly firstLeaf: number;
}

function listTrees({ depths, splitFeatures, splitRanges }: Ensemble): Tree[] {
  let [split, leaf] = [0, 0];
  return Array.from(depths, (depth) => {
    const tests = Array.from({ length: depth }, (_, level) =>
      testOf(splitFeatures[split + level], splitRanges[split + level], level),
    );
    const tree = { tests, firstLeaf: leaf };
    split += depth;
    leaf += 2 ** depth;
    return tree;
  });
}

/** [trees, 1, rows]: the leaf that each row reaches in each tree, counted from the first leaf of the first of them. */
function findLeaves(g: Graph, trees: readonly Tree[], bins: Tensor): Tensor {
  const count = trees.length;
  const depth = Math.max(1, ...trees.map(({ tests }) => tests.length));
  const padded = trees.flatMap(({ tests }) => Array.from({ length: depth }, (_, at) => tests[at] ?? NO_TEST));
  const field = (name: keyof Test): number[] => padded.map((test) => test[name]);
  const tested = g.op('Gather', [bins, g.constant(field('feature'), [count, depth], 'int64')]);
  const passes = g.op('And', [
    g.op('GreaterOrEqual', [tested, g.constant(field('low'), [count, depth, 1], 'float')]),
    g.op('LessOrEqual', [tested, g.constant(field('high'), [count, depth, 1], 'float')]),
  ]);
  const steps = g.matMul(g.constant(field('step'), [count, 1, depth], 'float'), g.cast(passes, 'float'));
  const starts = trees.map(({ tests, firstLeaf }) =>
    tests.reduce((start, { step }) => start + Math.max(0, -step), firstLeaf - trees[0].firstLeaf),
  );
  return g.cast(g.add(steps, g.constant(starts, [count, 1, 1], 'float')), 'int64');
}

export function treeScores(g: Graph, ensemble: Ensemble, columns: readonly Column[]): Tensor {
  const { leaves, intercepts, scales } = ensemble;
  const outputs = intercepts.length;
  // Trees with no splits test nothing, but the scores must still have a column for each row.
  const bins =
    ensemble.columns.length > 0
      ? binValues(g, ensemble, columns)
      : g.cast(g.op('IsNaN', [g.cast(columns[0].values)]), 'float');
  const trees = listTrees(ensemble);
  // Where no tree helped, one leaf of zeros stands in for them, for the same reason.
  if (trees.length === 0) trees.push({ tests: [], firstLeaf: 0 });
  const values = leaves.length > 0 ? leaves : new Float64Array(outputs);
  const sums = inGroups(trees.length, GROUP_TREES, (first, end) => {
    const own = values.subarray(
      trees[first].firstLeaf * outputs,
      (trees[end]?.firstLeaf ?? Infinity) * outputs,
    );
    const table = g.cast(g.constant(own, [own.length / outputs, outputs], 'int16'), 'float');
    const reached = g.op('Gather', [table, findLeaves(g, trees.slice(first, end), bins)]);
    return g.cast(g.op('ReduceSum', [reached, g.integers(0, 1)], { keepdims: 0 }));
  });
  const total = g.op('Transpose', [g.add(...sums)]);
  return g.add(g.mul(total, g.vector(scales)), g.vector(intercepts));
}
