// The first step of a fit: the encoding and the hidden layer, fixed from a sample.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { either, objectOf, oneOf, option, wholeNumber } from '../../core/options.js';
import { createRandom } from '../../core/random.js';
import {
  affineParts,
  type EncodingOptions,
  inRawUnits,
  learnEncoding,
  SCALING_OPTIONS,
} from '../../data/scaling.js';
import type { Block, Layer } from '../../engine/network.js';
import { hiddenCount } from '../../engine/network.js';
import { runWithPauses } from '../../engine/steps.js';
import { drawGaussians } from '../../features/gaussian.js';
import { changeUnits, type HiddenLayer, toLayer } from '../../features/given-layer.js';
import { drawSample, type LayerSample } from '../../features/sample.js';
import { denseSigmoids, uniformSigmoids } from '../../features/sigmoid.js';
import { NO_WHITENING, whiten } from '../../features/whitening.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';
import { drawMixed, evenRelevance } from './mixed-layer.js';
import { runPilot } from './pilot.js';
import { createSpec, type LayerSpec } from './spec.js';

export const MAX_HIDDEN = 5000;
/** Rows that units are placed among. */
const LAYER_SAMPLE_ROWS = 4000;

export const LAYER_OPTIONS = {
  hidden: option(
    either(oneOf('auto'), wholeNumber(1, MAX_HIDDEN)),
    'The number of hidden units. auto tries wider layers, up to 4,000 units, while the cross-validated loss improves.',
    1000,
  ),
  layer: option(
    either(oneOf('mixed', 'sigmoid', 'gaussian', 'uniform'), objectOf<HiddenLayer>()),
    'The kind of hidden layer. mixed has sigmoid units, Gaussian units and the inputs themselves; uniform has sigmoid units with uniform random weights.',
    'mixed',
  ),
  ...SCALING_OPTIONS,
};
export type LayerOptions = OptionValues<typeof LAYER_OPTIONS>;

export interface Specifier {
  /** A spec with this many units, unless the user gave the layer. */
  draw(units: number): LayerSpec;
  /** The groups (see `Rows`) whose labels shaped the units, and which tuning must therefore leave out. */
  readonly pilotGroups?: ReadonlySet<number>;
}

/** The layers that have one block. */
const SINGLE_BLOCKS = {
  sigmoid: denseSigmoids,
  uniform: uniformSigmoids,
  gaussian: (sample: LayerSample, units: number): Block =>
    drawGaussians(sample, units, NO_WHITENING, evenRelevance(sample.x.cols).metricWeights),
};

/** Drawn weights lose nothing by being f32, and then take half the room in the model file. */
export function shortened(spec: LayerSpec): LayerSpec {
  for (const { weights, biases } of spec.layer.blocks)
    for (const values of [weights, biases]) values.set(new Float32Array(values));
  return spec;
}

export async function prepareLayer(
  data: Dataset,
  options: LayerOptions & EncodingOptions,
  run: Run,
): Promise<Specifier> {
  const { hidden } = options;
  const kind: NonNullable<LayerOptions['layer']> = options.layer ?? LAYER_OPTIONS.layer.default;
  const encoding = await runWithPauses(learnEncoding(data, options, typeof kind === 'string'));
  // The mixed layer sets its own scales, so it never works in the inputs' raw units.
  const raw = options.scale === false && kind !== 'mixed';
  const toSpec = (layer: Layer): LayerSpec => {
    const { spread, centre } = affineParts(encoding.scaling);
    return createSpec(encoding, raw ? changeUnits(layer, spread, centre) : layer, run.precision);
  };

  if (typeof kind !== 'string') {
    const layer = toLayer(kind, encoding.design.columns);
    const count = hiddenCount(layer);
    if (count > MAX_HIDDEN)
      throw new ElrError('LIMIT', `The layer has ${count} units; the limit is ${MAX_HIDDEN}.`);
    if ((hidden ?? count) !== count)
      throw new ElrError(
        'BAD_OPTION',
        `${optionName('hidden')} is ${hidden}, but the layer has ${count} units.`,
      );
    return { draw: () => toSpec(layer) };
  }

  await run.report('drawing', 0);
  const random = createRandom(run.seed + 1);
  const sample = drawSample(data, raw ? inRawUnits(encoding) : encoding, LAYER_SAMPLE_ROWS, random);
  if (kind !== 'mixed')
    return {
      draw: (units) =>
        shortened(toSpec({ inputs: sample.x.cols, blocks: [SINGLE_BLOCKS[kind](sample, units)] })),
    };
  await run.report('drawing', 0);
  const context = { encoding, sample, whitening: whiten(sample.x, encoding.continuous) };
  await run.report('drawing', 0);
  const { relevance, pilotGroups } = await runPilot(
    data,
    context,
    typeof hidden === 'number' ? hidden : Infinity,
    run,
  );
  return { draw: (units) => shortened(drawMixed(context, relevance, units, run.precision)), pilotGroups };
}
