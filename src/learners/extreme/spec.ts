// What the first step of a fit fixes: the encoding, the hidden layer and the penalties.
import { designRows } from '../../data/design.js';
import type { Rows } from '../../data/rows.js';
import type { Encoding } from '../../data/scaling.js';
import type { Matrix } from '../../engine/dense.js';
import { type FeatureSpec, featureCount, type Layer, type Precision } from '../../engine/network.js';
import { withoutHiddenUnits } from '../../features/layer.js';

/** A model within the features: those from `first` on, each with its factor on the ridge. */
export interface Variant {
  readonly first: number;
  readonly penalties: Float64Array;
}

export interface LayerSpec extends FeatureSpec {
  readonly encoding: Pick<Encoding, 'design' | 'flagged'>;
  /** The first has all the features. */
  readonly variants: readonly Variant[];
}

/** A spec whose features all have the same penalty. */
export function createSpec(encoding: Encoding, layer: Layer, precision: Precision): LayerSpec {
  const variants = [{ first: 0, penalties: new Float64Array(featureCount(layer)).fill(1) }];
  return { encoding, scaling: encoding.scaling, layer, precision, variants };
}

/** The spec of one variant alone, without the hidden units if it uses none. */
export function variantSpec(spec: LayerSpec, variant: number): LayerSpec {
  const { first, penalties } = spec.variants[variant];
  const layer = first === 0 ? spec.layer : withoutHiddenUnits(spec.layer);
  return { ...spec, layer, variants: [{ first: 0, penalties: penalties.subarray(first) }] };
}

/** The part of a spec that the engine needs, and that can be sent to a worker. */
export const forEngine = ({ scaling, layer, precision }: LayerSpec): FeatureSpec => ({
  scaling,
  layer,
  precision,
});

export function designMatrix({ encoding: { design } }: Pick<LayerSpec, 'encoding'>, rows: Rows): Matrix {
  return { data: designRows(design, rows.values, rows.count), rows: rows.count, cols: design.columns };
}
