// The default layer: half sparse sigmoids, half Gaussians, and the inputs themselves. docs/methods.md has the reasons.
import { concatenate } from '../data/rows.js';
import type { Encoding } from '../data/scaling.js';
import type { Precision } from '../engine/network.js';
import { createSpec, type Spec } from '../learners/extreme/spec.js';
import { dot } from '../linalg/matrix.js';
import { drawGaussians, FALLOFF, type Whitening } from './gaussians.js';
import type { Ground } from './ground.js';
import {
  joinSigmoids,
  NO_SIGMOIDS,
  pickSigmoids,
  type Sigmoids,
  STEEPNESS,
  sparseSigmoids,
} from './sigmoids.js';

/** A unit's penalty grows as its steepness or falloff to this power, from these for the smoothest. */
const ROUGHNESS = 1.5;
const PENALTY = { gaussian: 1, sigmoid: 25, input: 10 };

/** Where the units should look. */
export interface Focus {
  /** Each input's weight in the Gaussians' metric, and its chance to be in a sigmoid. */
  readonly relevance: Float64Array;
  readonly chances: Float64Array;
  /** Sigmoids that have proved useful. */
  readonly proven: Sigmoids;
}

export function noFocus(inputs: number): Focus {
  const even = new Float64Array(inputs).fill(1);
  return { relevance: even, chances: even, proven: NO_SIGMOIDS };
}

export interface Site {
  readonly encoding: Encoding;
  readonly ground: Ground;
  readonly whitening: Whitening;
}

export function drawMixed(
  { encoding, ground, whitening }: Site,
  focus: Focus,
  units: number,
  precision: Precision,
): Spec {
  const { cols } = ground.x;
  const gaussians = drawGaussians(ground, units >> 1, whitening, focus.relevance);
  const count = units - (units >> 1);
  const proven = pickSigmoids(focus.proven, [...focus.proven.biases.keys()].slice(0, count));
  const sigmoids = joinSigmoids(proven, sparseSigmoids(ground, count - proven.biases.length, focus.chances));
  // A linear unit is scaled to lie within ±½, and its penalty is made that of the unscaled input.
  const linearGains = encoding.extents.map((extent) => 0.5 / (extent || 1));
  const inputPenalties = linearGains.map((gain) => PENALTY.input * gain * gain);
  const unitPenalties = concatenate([
    sigmoids.biases.map((_, unit) => {
      const weights = sigmoids.weights.subarray(unit * cols, (unit + 1) * cols);
      return PENALTY.sigmoid * (Math.sqrt(dot(weights, weights)) / STEEPNESS[0]) ** ROUGHNESS;
    }),
    gaussians.falloffs.map((falloff) => PENALTY.gaussian * (falloff / FALLOFF[0]) ** ROUGHNESS),
  ]);
  return {
    ...createSpec(encoding, { ...gaussians, ...joinSigmoids(sigmoids, gaussians), linearGains }, precision),
    variants: [
      {
        first: 0,
        penalties: concatenate([unitPenalties, inputPenalties.map((penalty) => penalty * ground.spread)]),
      },
      { first: units, penalties: concatenate([unitPenalties, inputPenalties]) },
    ],
  };
}
