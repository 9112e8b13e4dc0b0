// The default layer: half sparse sigmoids, half Gaussians, and the inputs themselves. docs/explanations/methods.md has the reasons.
import { concatenate } from '../../data/rows.js';
import type { Encoding } from '../../data/scaling.js';
import type { Block, Precision } from '../../engine/network.js';
import { EMPTY } from '../../features/block.js';
import { drawGaussians, FALLOFF } from '../../features/gaussian.js';
import { scaledInputs } from '../../features/linear.js';
import type { LayerSample } from '../../features/sample.js';
import {
  joinSigmoids,
  pickSigmoids,
  STEEPNESS,
  sigmoidBlock,
  sparseSigmoids,
} from '../../features/sigmoid.js';
import type { Whitening } from '../../features/whitening.js';
import { dot, sum } from '../../linalg/matrix.js';
import { createSpec, type LayerSpec } from './spec.js';

/** A unit's penalty grows as its steepness or falloff to this power, from these for the smoothest. */
const ROUGHNESS = 1.5;
const PENALTY = { gaussian: 1, sigmoid: 25, input: 10 };

/** What trial fits have learned about which inputs matter. */
export interface Relevance {
  /** Each input's weight in the Gaussians' metric, and its chance to be in a sigmoid. */
  readonly metricWeights: Float64Array;
  readonly chances: Float64Array;
  /** Sigmoids that have proved useful. */
  readonly kept: Block;
}

export function evenRelevance(inputs: number): Relevance {
  const even = new Float64Array(inputs).fill(1);
  return { metricWeights: even, chances: even, kept: sigmoidBlock(EMPTY, EMPTY) };
}

/** Weights with a mean of 1 that follow the values part of the way, and never reach 0. */
export function tempered(values: Float64Array, exponent = 0.75): Float64Array {
  const powers = values.map((value) => value ** exponent);
  const mean = sum(powers) / powers.length;
  return powers.map((power) => (mean > 0 ? (0.9 * power) / mean + 0.1 : 1));
}

/** All that units are drawn from, apart from the outcome. */
export interface LayerContext {
  readonly encoding: Encoding;
  readonly sample: LayerSample;
  readonly whitening: Whitening;
}

export function drawMixed(
  { encoding, sample, whitening }: LayerContext,
  relevance: Relevance,
  units: number,
  precision: Precision,
): LayerSpec {
  const { cols } = sample.x;
  const gaussians = drawGaussians(sample, units >> 1, whitening, relevance.metricWeights);
  const count = units - (units >> 1);
  const kept = pickSigmoids(relevance.kept, [...relevance.kept.biases.keys()].slice(0, count));
  const sigmoids = joinSigmoids(kept, sparseSigmoids(sample, count - kept.biases.length, relevance.chances));
  // A linear unit's penalty is made that of the unscaled input.
  const inputs = scaledInputs(encoding.extents);
  const inputPenalties = inputs.factors.map((gain) => PENALTY.input * gain * gain);
  const unitPenalties = concatenate([
    sigmoids.biases.map((_, unit) => {
      const weights = sigmoids.weights.subarray(unit * cols, (unit + 1) * cols);
      return PENALTY.sigmoid * (Math.sqrt(dot(weights, weights)) / STEEPNESS[0]) ** ROUGHNESS;
    }),
    gaussians.factors.map((falloff) => PENALTY.gaussian * (falloff / FALLOFF[0]) ** ROUGHNESS),
  ]);
  return {
    ...createSpec(encoding, { inputs: cols, blocks: [sigmoids, gaussians, inputs] }, precision),
    variants: [
      {
        first: 0,
        penalties: concatenate([unitPenalties, inputPenalties.map((penalty) => penalty * sample.spread)]),
      },
      { first: units, penalties: concatenate([unitPenalties, inputPenalties]) },
    ],
  };
}
