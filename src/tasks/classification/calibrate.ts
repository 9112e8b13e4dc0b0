// Fits a link to out-of-fold scores by maximum likelihood.
//
// Two classes get Platt's method with a second slope, which changes midway between the classes' mean scores:
// one slope alone overstates both ends when events are rare. More classes get a softmax with a slope and a
// level for each. Slopes are shrunk towards their mean, and none may be negative.

import { choleskyFactor, choleskySubstitute, zeros } from '../../engine/dense.js';
import { dot, sum } from '../../linalg/matrix.js';
import { softmax } from '../../stats/softmax.js';
import type { Curve, Link } from '../link.js';
import type { Labelled } from '../loss.js';
import type { ClassOutcome } from '../outcome.js';

/** Ridges on the slopes' differences, in units of one row's loss: the usual one, and one that makes them equal. */
const SLOPE_RIDGE = 1;
const SHARED_SLOPE_RIDGE = 1e7;

/** Past this many classes, the Hessian leaves out their effects on each other: more steps, but far cheaper ones. */
const COUPLED_CLASSES = 12;

interface Problem {
  readonly rows: number;
  readonly outputs: number;
  /** Each output has `terms` parameters: its level, then one or two slopes. */
  readonly terms: number;
  readonly design: Float64Array;
  /** The wanted probability of each output. */
  readonly wanted: Float64Array;
  /** With a mean of 1. */
  readonly weights: Float64Array;
}

/** The loss at θ, and its gradient and the lower triangle of its Hessian. */
function assess(
  { rows, outputs, terms, design, wanted, weights }: Problem,
  theta: Float64Array,
  ridge: number,
) {
  const size = theta.length;
  const gradient = new Float64Array(size);
  const hessian = zeros(size, size);
  const shares = new Float64Array(outputs);
  const coupled = outputs <= COUPLED_CLASSES;
  let loss = 0;
  for (let row = 0, at = 0; row < rows; row++, at += size) {
    const weight = weights[row];
    for (let k = 0, i = 0; k < outputs; k++) {
      let logit = 0;
      for (let t = 0; t < terms; t++, i++) logit += theta[i] * design[at + i];
      shares[k] = logit;
      loss -= weight * wanted[row * outputs + k] * logit;
    }
    loss += weight * softmax(shares, 0, outputs);
    for (let k = 0, i = 0; k < outputs; k++) {
      for (let t = 0; t < terms; t++, i++) {
        const term = weight * design[at + i];
        gradient[i] += term * (shares[k] - wanted[row * outputs + k]);
        for (let l = coupled ? 0 : k, j = l * terms; l <= k; l++) {
          const curvature = term * shares[k] * ((l === k ? 1 : 0) - shares[l]);
          for (let u = 0; u < terms; u++, j++) hessian.data[i * size + j] += curvature * design[at + j];
        }
      }
    }
  }
  const slopes = outputs * (terms - 1);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      const own = i === j ? 1 : 0;
      const level = outputs > 1 ? own : 0;
      const penalty = 1e-6 * own + (i % terms && j % terms ? ridge * (own - 1 / slopes) : level);
      loss += 0.5 * penalty * theta[i] * theta[j];
      gradient[i] += penalty * theta[j];
      hessian.data[i * size + j] += penalty;
    }
  }
  return { loss, gradient, hessian };
}

/** Newton's method with step halving. */
function minimise(problem: Problem, start: Float64Array, ridge: number): Float64Array {
  let theta = start;
  let here = assess(problem, theta, ridge);
  for (let iteration = 0; iteration < 50; iteration++) {
    const { data: step } = choleskySubstitute(choleskyFactor(here.hessian), {
      data: here.gradient,
      rows: theta.length,
      cols: 1,
    });
    const last = dot(step, here.gradient) < 1e-3;
    for (let length = 1; length > 1e-9; length /= 2) {
      const next = theta.map((value, i) => value - length * step[i]);
      if (last) return next;
      const there = assess(problem, next, ridge);
      if (there.loss < here.loss) {
        [theta, here] = [next, there];
        break;
      }
    }
  }
  return theta;
}

export function fitLink(
  scores: Float64Array,
  { count, targets, weights }: Labelled,
  outcome: ClassOutcome,
): Link {
  const classes = outcome.classes.length;
  const binary = classes === 2;
  const [outputs, terms] = binary ? [1, 3] : [classes, 2];
  const [counts, totals, moments] = [0, 1, 2].map(() => new Float64Array(classes));
  for (let row = 0; row < count; row++) {
    counts[targets[row]]++;
    totals[targets[row]] += weights[row];
    moments[targets[row]] += weights[row] * scores[row * outputs];
  }
  const mean = sum(scores) / scores.length;
  const midway = (moments[0] / totals[0] + moments[1] / totals[1]) / 2;
  const knot = binary && Number.isFinite(midway) ? midway : mean;
  const spread = Math.sqrt(sum(scores.map((score) => (score - mean) ** 2)) / scores.length);
  const gain = spread > 1e-9 ? 1 / spread : 0;

  const design = new Float64Array(scores.length * terms);
  const wanted = new Float64Array(scores.length);
  for (let at = 0; at < scores.length; at++) {
    const past = (scores[at] - knot) * gain;
    design[at * terms] = 1;
    design[at * terms + (binary && past > 0 ? 2 : 1)] = past;
    // Platt's targets: in a class of n rows, 1 becomes 1 − 1/(n + 2), so separated scores still give a finite slope.
    const actual = targets[Math.floor(at / outputs)];
    const doubt = 1 / (counts[actual] + 2);
    wanted[at] = actual === (binary ? outcome.positive : at % outputs) ? 1 - doubt : doubt / (classes - 1);
  }
  const meanWeight = sum(totals) / count;
  const problem = {
    rows: count,
    outputs,
    terms,
    design,
    wanted,
    weights: weights.map((w) => w / meanWeight),
  };

  const logShares = totals.map((total) => Math.log(total / meanWeight + 0.5));
  const flat = new Float64Array(outputs * terms);
  for (let k = 0; k < outputs; k++) {
    flat[k * terms] = binary ? logShares[outcome.positive] - logShares[1 - outcome.positive] : logShares[k];
  }
  const rises = (theta: Float64Array): boolean => theta.every((value, i) => i % terms === 0 || value >= 0);
  let theta = minimise(
    problem,
    flat.map((value, i) => (i % terms ? 1 : value)),
    SLOPE_RIDGE,
  );
  if (!rises(theta)) theta = minimise(problem, flat, SHARED_SLOPE_RIDGE);
  if (!rises(theta)) theta = flat;
  return Array.from({ length: outputs }, (_, k): Curve => {
    return [knot, theta[k * terms], gain * theta[k * terms + 1], gain * theta[(k + 1) * terms - 1]];
  });
}
