// Calibration at a horizon: logistic regressions of the outcome on the logit of the risk, under censoring weights.
// Rows with the same outcome and nearly the same logit are merged at their mean. The regressions then have a few
// hundred points however many rows there are, which makes a bootstrap cheap and moves the slope by about 1e-5.

import { sum } from '../../linalg/matrix.js';
import { calibrationMetrics, logit } from '../calibration.js';
import { weightedMean } from '../weights.js';
import type { Runs } from './check.js';
import { KNOT_QUANTILES, splineBasis } from './splines.js';

/** How closely risks at a horizon agree with what happened. */
export type HorizonCalibration = {
  /** The slope of the outcome's logistic regression on logit(risk): ideally 1, and less if risks are too extreme. */
  readonly calibrationSlope: number;
  /** The intercept with the slope fixed at 1: ideally 0, and less if risks are too high. */
  readonly calibrationIntercept: number;
  /** The mean distance between a risk and the smoothed observed risk: ideally 0. */
  readonly integratedCalibrationIndex: number;
};

/** The logits that are merged span no more than this, and no more than this share of all the logits' range. */
const [WIDEST_BIN, WIDEST_SHARE] = [0.02, 1 / 200];
const MAX_STEPS = 50;

const logistic = (x: number): number => 1 / (1 + Math.exp(-x));

/** Merged rows, in order of their logits. */
interface Points {
  readonly logits: Float64Array;
  readonly outcomes: Float64Array;
  readonly weights: Float64Array;
}

/** Three knots at weighted quantiles of the logits, or none if two of them would nearly coincide. */
function knotsOf({ logits, weights }: Points, width: number): number[] {
  const total = sum(weights);
  let [at, below] = [0, weights[0]];
  const knots = KNOT_QUANTILES[3].map((share) => {
    while (below < (share - 1e-9) * total) below += weights[++at];
    return logits[at];
  });
  return knots[1] - knots[0] > width && knots[2] - knots[1] > width ? knots : [];
}

/** The fitted risks of the logistic regression on 1, u and v, by Newton's method. A v of zeros is left out. */
function fitCurve({ outcomes, weights }: Points, u: Float64Array, v: Float64Array): Float64Array {
  const scores = new Float64Array(u.length).fill(logit(weightedMean(outcomes, weights)));
  const total = sum(weights);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    let [g1, gu, gv, h11, h1u, h1v, huu, huv, hvv] = [0, 0, 0, 0, 0, 0, 0, 0, 0];
    for (let i = 0; i < u.length; i++) {
      const p = logistic(scores[i]);
      const residual = (weights[i] / total) * (outcomes[i] - p);
      const curvature = (weights[i] / total) * p * (1 - p);
      g1 += residual;
      gu += residual * u[i];
      gv += residual * v[i];
      h11 += curvature;
      h1u += curvature * u[i];
      h1v += curvature * v[i];
      huu += curvature * u[i] * u[i];
      huv += curvature * u[i] * v[i];
      hvv += curvature * v[i] * v[i];
    }
    // Eliminate the intercept, then u. A column that the earlier ones determine takes no step.
    const [uu, uv, ru] = [huu - (h1u * h1u) / h11, huv - (h1u * h1v) / h11, gu - (h1u * g1) / h11];
    if (!(uu > 0)) break;
    const vv = hvv - (h1v * h1v) / h11 - (uv * uv) / uu;
    const dv = vv > 1e-10 * hvv ? (gv - (h1v * g1) / h11 - (uv * ru) / uu) / vv : 0;
    const du = (ru - uv * dv) / uu;
    const d1 = (g1 - h1u * du - h1v * dv) / h11;
    // No step moves a score by more than 3 plus its present size, so that none lands where the likelihood is flat.
    let length = 1;
    for (let i = 0; i < u.length; i++) {
      length = Math.min(length, (3 + Math.abs(scores[i])) / Math.abs(d1 + du * u[i] + dv * v[i]));
    }
    for (let i = 0; i < u.length; i++) scores[i] += length * (d1 + du * u[i] + dv * v[i]);
    if (g1 * d1 + gu * du + gv * dv < 1e-14) break;
  }
  return scores.map(logistic);
}

function integratedIndex(points: Points, risks: Float64Array, width: number): number {
  const { logits, weights } = points;
  const knots = knotsOf(points, width);
  const mean = weightedMean(logits, weights);
  const bends = logits.map((x) => splineBasis(x, knots)[1] ?? 0);
  const smooth = fitCurve(
    points,
    logits.map((x) => x - mean),
    bends,
  );
  return weightedMean(
    smooth.map((observed, i) => Math.abs(observed - risks[i])),
    weights,
  );
}

/** Prepares the labels and sorted risks once. The result takes the row weights times the censoring weights. */
export function prepareHorizonCalibration(
  labels: Int32Array,
  { values, runOf }: Runs,
): (weights: Float64Array) => HorizonCalibration {
  const distinct = values.map(logit);
  const width = Math.min(WIDEST_BIN, WIDEST_SHARE * (distinct[distinct.length - 1] - distinct[0]));
  const firsts: number[] = [];
  const binOf = new Int32Array(distinct.length);
  for (let run = 0; run < distinct.length; run++) {
    if (run === 0 || distinct[run] - firsts[firsts.length - 1] > width) firsts.push(distinct[run]);
    binOf[run] = firsts.length - 1;
  }
  const [cellOf, offsets] = [new Int32Array(runOf.length), new Float64Array(runOf.length)];
  for (let i = 0; i < runOf.length; i++) {
    cellOf[i] = 2 * binOf[runOf[i]] + labels[i];
    offsets[i] = distinct[runOf[i]] - firsts[binOf[runOf[i]]];
  }

  return (rowWeights) => {
    const [totals, moments] = [0, 1].map(() => new Float64Array(2 * firsts.length));
    for (let i = 0; i < cellOf.length; i++) {
      totals[cellOf[i]] += rowWeights[i];
      moments[cellOf[i]] += rowWeights[i] * offsets[i];
    }
    const cells = totals.map((_, cell) => cell).filter((cell) => totals[cell] > 0);
    if (cells.length === 0)
      return { calibrationSlope: NaN, calibrationIntercept: NaN, integratedCalibrationIndex: NaN };
    const logits = cells.map((cell) => firsts[cell >> 1] + moments[cell] / totals[cell]);
    const [outcomes, weights] = [cells.map((cell) => cell & 1), cells.map((cell) => totals[cell])];
    const risks = logits.map(logistic);
    const { slope, intercept } = calibrationMetrics(outcomes, risks, { weights });
    return {
      calibrationSlope: slope,
      calibrationIntercept: intercept,
      integratedCalibrationIndex: Number.isNaN(slope)
        ? NaN
        : integratedIndex({ logits, outcomes, weights }, risks, width),
    };
  };
}
