// The scores of a hidden layer or of a kernel model. They follow engine/plain-scorer.ts, in double precision.
import { createDesign } from '../data/design.js';
import type { BlockKind } from '../engine/activations.js';
import type { Block, FeatureSpec, Layer, Readout, Scaling } from '../engine/network.js';
import { metricOf, SCALING_FIELDS, unitCount } from '../engine/network.js';
import type { SavedParts } from '../learners/contract.js';
import { type NetworkState, restoreFeatures } from '../learners/extreme/restore.js';
import type { Kernel, KernelState } from '../learners/kernel/kernels.js';
import { columnOf } from '../linalg/matrix.js';
import { type Column, expandColumn, isBlank } from './columns.js';
import { type Graph, inGroups, type Tensor } from './graph.js';

const GROUP_UNITS = 128;
/** The square of a larger number would overflow. */
const MAX_ROOT = 1e150;

/** onnxruntime has `Asinh` only for floats. */
function asinh(g: Graph, x: Tensor): Tensor {
  const size = g.op('Abs', [x]);
  const capped = g.op('Min', [size, MAX_ROOT]);
  const root = g.op('Max', [g.op('Sqrt', [g.add(g.mul(capped, capped), 1)]), size]);
  return g.mul(g.op('Sign', [x]), g.op('Log', [g.add(size, root)]));
}

/** The columns of data/design.ts, filled, clipped and scaled. */
function encode(g: Graph, columns: readonly Column[], flagged: readonly number[], scaling: Scaling): Tensor {
  const design = g.concat([
    ...columns.flatMap((column) => expandColumn(g, column, (levels) => (levels.length === 2 ? [1] : levels))),
    ...flagged.map((j) => g.cast(isBlank(g, columns[j]))),
  ]);
  const [fill, low, high, centre, gain, squash, stretch, shift] = Array.from(
    { length: SCALING_FIELDS },
    (_, field) => columnOf(scaling, field, SCALING_FIELDS),
  );
  const filled = g.where(g.op('IsNaN', [design]), g.vector(fill), design);
  const u = g.mul(g.sub(g.clamp(filled, g.vector(low), g.vector(high)), g.vector(centre)), g.vector(gain));
  const squashed = squash.some(Boolean) ? g.where(g.op('Equal', [g.vector(squash), 0]), u, asinh(g, u)) : u;
  return g.add(g.mul(squashed, g.vector(stretch)), g.vector(shift));
}

/** Some of the features. `build` adds those from `first` up to `end` to the graph, as [features, rows]. */
interface Features {
  readonly count: number;
  build(first: number, end: number): Tensor;
}

function readOut(g: Graph, { coefficients, intercepts }: Readout, blocks: readonly Features[]): Tensor {
  const width = coefficients.length / intercepts.length;
  const terms: Tensor[] = [];
  let start = 0;
  for (const { count, build } of blocks) {
    const groups = inGroups(count, GROUP_UNITS, (first, end) => {
      const own = [...intercepts.keys()].flatMap((k) => [
        ...coefficients.subarray(k * width + start + first, k * width + start + end),
      ]);
      return g.matMul(g.matrix(own, end - first), build(first, end));
    });
    terms.push(...groups);
    start += count;
  }
  return g.add(...terms, g.vector(intercepts));
}

/** The counterparts of ACTIVATIONS. `length` is |x|² in the layer's metric. */
const ACTIVATION_GRAPHS: Readonly<
  Record<BlockKind, (g: Graph, z: Tensor, factors: Float64Array, length: () => Tensor) => Tensor>
> = {
  sigmoid: (g, z) => g.sub(g.op('Sigmoid', [z]), 0.5),
  gaussian: (g, z, falloffs, length) =>
    g.sub(g.op('Exp', [g.sub(z, g.mul(g.vector(falloffs), length()))]), 0.5),
  // onnxruntime has `Cos` only for floats.
  cosine: (g, z) => g.mul(g.op('Sin', [g.add(z, Math.PI / 2)]), 0.5),
  linear: (g, x, gains) => g.mul(x, g.vector(gains)),
};

const squares = (g: Graph, x: Tensor): Tensor => g.mul(x, x);

function squaredLength(g: Graph, layer: Layer, x: Tensor): Tensor {
  const { diagonal, axes } = metricOf(layer);
  const plain = g.matMul(g.matrix(diagonal, layer.inputs), squares(g, x));
  if (axes.length === 0) return plain;
  return g.add(plain, g.total(squares(g, g.matMul(g.matrix(axes, layer.inputs), x))));
}

export function networkScores(g: Graph, { state, arrays }: SavedParts, columns: readonly Column[]): Tensor {
  const { flagged, precision } = state as NetworkState;
  const inputs = columns.map(({ input }) => input);
  const { scaling, layer } = restoreFeatures(arrays, createDesign(inputs, flagged), precision) as FeatureSpec;
  const x = encode(g, columns, flagged, scaling);
  let shared: Tensor | undefined;
  const length = (): Tensor => {
    shared ??= squaredLength(g, layer, x);
    return shared;
  };

  function project({ weights, biases }: Block, first: number, end: number): Tensor {
    if (weights.length === 0) return g.op('Slice', [x, g.integers(first), g.integers(end)]);
    const own = g.matrix(weights.subarray(first * layer.inputs, end * layer.inputs), layer.inputs);
    return g.op('Gemm', [own, x, g.vector(biases.subarray(first, end))]);
  }

  const blocks = layer.blocks.map(
    (block): Features => ({
      count: unitCount(block),
      build: (first, end) =>
        ACTIVATION_GRAPHS[block.kind](
          g,
          project(block, first, end),
          block.factors.subarray(first, end),
          length,
        ),
    }),
  );
  return readOut(g, arrays as unknown as Readout, blocks);
}

/** The counterpart of `kernelValue`, between the training rows `kept` and the rows x. */
function kernelValues(g: Graph, { name, width, degree }: Kernel, kept: Tensor, x: Tensor): Tensor {
  const products = g.matMul(kept, x);
  if (name === 'linear') return products;
  if (name === 'polynomial')
    return g.op('Pow', [g.add(g.div(products, g.vector([width * width])), 1), degree]);
  const lengths = g.add(g.op('ReduceSum', [squares(g, kept), g.integers(1)]), g.total(squares(g, x)));
  return g.op('Exp', [g.div(g.sub(g.add(products, products), lengths), 2 * width * width)]);
}

export function kernelScores(g: Graph, { state, arrays }: SavedParts, columns: readonly Column[]): Tensor {
  const kernel = state as KernelState;
  const { scaling, rows } = arrays;
  const x = encode(g, columns, kernel.flagged, scaling);
  const cols = scaling.length / SCALING_FIELDS;
  const build: Features['build'] = (first, end) =>
    kernelValues(g, kernel, g.matrix(rows.subarray(first * cols, end * cols), cols), x);
  return readOut(g, arrays as unknown as Readout, [{ count: rows.length / cols, build }]);
}
