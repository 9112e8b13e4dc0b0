// The first step of a fit: the encoding and the hidden layer, fixed from a sample.
import type { Dataset } from '../../data/dataset.js';
import { createRandom } from '../../data/random.js';
import { concatenate } from '../../data/rows.js';
import {
  affineParts,
  type Encoding,
  encodeRows,
  inRawUnits,
  learnEncoding,
  SCALING_RULES,
  type ScalingOptions,
} from '../../data/scaling.js';
import { type FeatureSpec, featureCount, type Layer } from '../../engine/network.js';
import { ElrError } from '../../errors.js';
import { changeUnits, type HiddenLayer, sigmoidLayer, toLayer } from '../../linalg/hidden-layer.js';
import { either, OBJECT, oneOf, wholeNumber } from '../../options.js';
import type { Run } from '../contract.js';
import { denseSigmoids, type Ground, sparseSigmoids, surveyGround, uniformSigmoids } from './draw.js';

export const DEFAULT_HIDDEN = 1000;
export const MAX_HIDDEN = 5000;

export interface LayerOptions extends ScalingOptions {
  /** How many hidden units: 1,000 by default. */
  readonly hidden?: number;
  /** How the units are drawn, or the units themselves. */
  readonly layer?: 'mixed' | 'sigmoid' | 'uniform' | HiddenLayer;
}

export const LAYER_RULES = {
  ...SCALING_RULES,
  hidden: wholeNumber(1, MAX_HIDDEN),
  layer: either(oneOf('mixed', 'sigmoid', 'uniform'), OBJECT),
};

/** A model within the features: those from `first` on, each with its factor on the ridge. */
export interface Variant {
  readonly first: number;
  readonly penalties: Float64Array;
}

export interface Spec extends FeatureSpec {
  readonly encoding: Encoding;
  /** The first has all the features. */
  readonly variants: readonly Variant[];
}

/** A layer without its linear units, with a penalty for each unit, and one for linear units if it wants them. */
interface Drawn {
  readonly layer: Layer;
  readonly penalties?: Float64Array;
  readonly linearPenalty?: number;
}

function draw(ground: Ground, kind: string, hidden: number): Drawn {
  if (kind === 'sigmoid') return { layer: denseSigmoids(ground, hidden) };
  if (kind === 'uniform') return { layer: uniformSigmoids(ground, hidden) };
  const parts = [denseSigmoids(ground, hidden >> 1), sparseSigmoids(ground, hidden - (hidden >> 1))];
  const [weights, biases] = (['weights', 'biases'] as const).map((name) =>
    concatenate(parts.map((part) => part[name])),
  );
  return {
    layer: sigmoidLayer(weights, biases, ground.x.cols),
    penalties: biases.map(() => 100),
    linearPenalty: 10 * ground.spread,
  };
}

export async function specify(data: Dataset, options: LayerOptions, run: Run): Promise<Spec> {
  const { layer: kind = 'mixed', hidden = DEFAULT_HIDDEN } = options;
  const encoding = learnEncoding(data, options, typeof kind === 'string');
  const units = options.scale === false ? affineParts(encoding.scaling) : undefined;
  let drawn: Drawn;
  if (typeof kind === 'string') {
    const x = encodeRows(units ? inRawUnits(encoding) : encoding, data.sample.values, data.sample.count);
    drawn = draw(surveyGround(x, createRandom(run.seed + 1)), kind, hidden);
    for (const values of Object.values(drawn.layer)) values.set(new Float32Array(values));
  } else {
    drawn = { layer: toLayer(kind, encoding.design.columns) };
    const count = drawn.layer.biases.length;
    if (count > MAX_HIDDEN)
      throw new ElrError('LIMIT', `The layer has ${count} units; the limit is ${MAX_HIDDEN}.`);
    if ((options.hidden ?? count) !== count)
      throw new ElrError('BAD_OPTION', `hidden is ${hidden}, but the layer has ${count} units.`);
  }

  // A linear unit is scaled to lie within ±½, and its penalty is made that of the unscaled input.
  const { linearPenalty } = drawn;
  const linearGains = linearPenalty
    ? encoding.extents.map((extent) => 0.5 / (extent || 1))
    : new Float64Array(0);
  const layer = {
    ...(units ? changeUnits(drawn.layer, units.spread, units.centre) : drawn.layer),
    linearGains,
  };
  const penalties = new Float64Array(featureCount(layer)).fill(1);
  penalties.set(drawn.penalties ?? []);
  penalties.set(
    linearGains.map((gain, k) => (linearPenalty ?? 0) * (gain / (units?.spread[k] ?? 1)) ** 2),
    layer.biases.length,
  );
  const variants = [
    { first: 0, penalties },
    ...(linearPenalty ? [{ first: layer.biases.length, penalties }] : []),
  ];
  return { encoding, scaling: encoding.scaling, layer, precision: run.precision, variants };
}

/** The spec of one variant alone, without the hidden units if it uses none. */
export function narrow(spec: Spec, variant: number): Spec {
  const { first, penalties } = spec.variants[variant];
  const none = new Float64Array(0);
  const layer =
    first === 0 ? spec.layer : { ...spec.layer, weights: none, biases: none, falloffs: none, axes: none };
  return { ...spec, layer, variants: [{ first: 0, penalties: penalties.subarray(first) }] };
}
