// The first step of a fit: the encoding and the hidden layer, fixed from a sample.

import { ElrError } from '../../core/errors.js';
import { either, OBJECT, oneOf, wholeNumber } from '../../core/options.js';
import { createRandom, permutation } from '../../core/random.js';
import type { Dataset } from '../../data/dataset.js';
import {
  affineParts,
  type EncodingOptions,
  encodeRows,
  inRawUnits,
  learnEncoding,
  SCALING_RULES,
  type ScalingOptions,
} from '../../data/scaling.js';
import type { Layer } from '../../engine/network.js';
import { drawGaussians, NO_WHITENING, whiten } from '../../features/gaussians.js';
import { type Ground, surveyGround } from '../../features/ground.js';
import { drawMixed, noFocus } from '../../features/mixed.js';
import { runPilot } from '../../features/pilot.js';
import { denseSigmoids, uniformSigmoids } from '../../features/sigmoids.js';
import { changeUnits, type HiddenLayer, sigmoidLayer, toLayer } from '../../linalg/hidden-layer.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Run } from '../contract.js';
import { createSpec, type Spec } from './spec.js';

export const DEFAULT_HIDDEN = 1000;
export const MAX_HIDDEN = 5000;
/** Rows that units are placed among. */
const GROUND_ROWS = 4000;

export interface LayerOptions extends ScalingOptions {
  /** How many hidden units: 1,000 by default. `'auto'` widens the layer, up to 4,000, for as long as that pays. */
  readonly hidden?: 'auto' | number;
  /**
   * `'mixed'` (the default) is sparse sigmoids, Gaussians and the inputs, fitted to the data; `'sigmoid'` is dense
   * sigmoids alone and `'gaussian'` Gaussians alone; `'uniform'` is the paper's. Or give the units themselves.
   */
  readonly layer?: 'mixed' | 'sigmoid' | 'gaussian' | 'uniform' | HiddenLayer;
}

export const LAYER_RULES = {
  ...SCALING_RULES,
  hidden: either(oneOf('auto'), wholeNumber(1, MAX_HIDDEN)),
  layer: either(oneOf('mixed', 'sigmoid', 'gaussian', 'uniform'), OBJECT),
};

export interface Specifier {
  /** A spec with this many units, unless the user gave the layer. */
  draw(units: number): Spec;
  /** The groups (see `Rows`) whose labels shaped the units, and which therefore cannot judge them. */
  readonly lent?: ReadonlySet<number>;
}

function drawPlain(ground: Ground, kind: 'sigmoid' | 'gaussian' | 'uniform', units: number): Layer {
  const { cols } = ground.x;
  if (kind === 'gaussian') {
    return {
      ...drawGaussians(ground, units, NO_WHITENING, noFocus(cols).relevance),
      linearGains: new Float64Array(0),
    };
  }
  const { weights, biases } = (kind === 'sigmoid' ? denseSigmoids : uniformSigmoids)(ground, units);
  return sigmoidLayer(weights, biases, cols);
}

/** Drawn weights lose nothing by being f32, and then take half the room in the model file. */
function shortened(spec: Spec): Spec {
  for (const values of [spec.layer.weights, spec.layer.biases]) values.set(new Float32Array(values));
  return spec;
}

export async function prepareLayer(
  data: Dataset,
  options: LayerOptions & EncodingOptions,
  run: Run,
): Promise<Specifier> {
  const { layer: kind = 'mixed', hidden } = options;
  const encoding = learnEncoding(data, options, typeof kind === 'string');
  // The mixed layer sets its own scales, so it never works in the inputs' raw units.
  const raw = options.scale === false && kind !== 'mixed';
  const toSpec = (layer: Layer): Spec => {
    const { spread, centre } = affineParts(encoding.scaling);
    return createSpec(encoding, raw ? changeUnits(layer, spread, centre) : layer, run.precision);
  };

  if (typeof kind !== 'string') {
    const layer = toLayer(kind, encoding.design.columns);
    const count = layer.biases.length;
    if (count > MAX_HIDDEN)
      throw new ElrError('LIMIT', `The layer has ${count} units; the limit is ${MAX_HIDDEN}.`);
    if ((hidden ?? count) !== count)
      throw new ElrError('BAD_OPTION', `hidden is ${hidden}, but the layer has ${count} units.`);
    return { draw: () => toSpec(layer) };
  }

  await run.report('drawing', 0);
  const random = createRandom(run.seed + 1);
  const chosen = permutation(data.sample.count, random).subarray(0, GROUND_ROWS);
  const values = pickRows(data.sample.values, data.inputs.length, chosen);
  const ground = surveyGround(
    encodeRows(raw ? inRawUnits(encoding) : encoding, values, chosen.length),
    random,
  );
  if (kind !== 'mixed') return { draw: (units) => shortened(toSpec(drawPlain(ground, kind, units))) };
  const site = { encoding, ground, whitening: whiten(ground.x, encoding.continuous) };
  const { focus, lent } = await runPilot(data, site, run);
  return { draw: (units) => shortened(drawMixed(site, focus, units, run.precision)), lent };
}
