import { PROBABILITY, readClasses, readValues, readWeights, type Weighted, weightsOf } from './check.js';
import { LEAST_PROBABILITY } from './probabilities.js';
import { type Prepared, reweighable, weightedMean } from './weights.js';

/** How closely predicted risks agree with the observed frequencies. */
export interface CalibrationMetrics {
  /** The slope of the outcome's logistic regression on logit(p): ideally 1, and less if risks are too extreme. */
  readonly slope: number;
  /** Calibration-in-the-large, with the slope fixed at 1: ideally 0, and less if risks are too high. */
  readonly intercept: number;
  /** Observed events over the sum of the risks: ideally 1. */
  readonly observedOverExpected: number;
}

interface Sample {
  readonly y: Int32Array;
  readonly x: Float64Array;
  readonly weights: Float64Array;
}

/** The mean log loss of the line a + b·x, its gradient and its Hessian. */
type Expansion = Record<'loss' | 'ga' | 'gb' | 'haa' | 'hab' | 'hbb', number>;

const MAX_STEPS = 200;
const TOLERANCE = 1e-10;

/** Scores each row's probability of a 1 against outcomes 0 and 1. A figure that does not exist is NaN. */
export function calibrationMetrics(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  options: Weighted = {},
): CalibrationMetrics {
  return prepareCalibration(actual, probabilities, weightsOf(options, 'calibrationMetrics'))();
}

/** `calibrationMetrics`, with the checks and logits done once for many resamples. */
export function prepareCalibration(
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  weights?: ArrayLike<number>,
): Prepared<CalibrationMetrics> {
  const y = readClasses(actual);
  const risks = readValues('probabilities', probabilities, PROBABILITY, y.length);
  const x = risks.map(logit);
  return reweighable(readWeights(weights, y.length), (w) => {
    const observed = weightedMean(y, w);
    const expected = weightedMean(risks, w);
    const observedOverExpected = expected > 0 ? observed / expected : NaN;
    if (!(observed > 0 && observed < 1)) return { slope: NaN, intercept: NaN, observedOverExpected };

    const sample = { y, x, weights: w };
    const { low, high } = rangeByClass(sample);
    const base = logit(observed);
    // The likelihood has a maximum in the slope only if the two classes' logits overlap.
    const overlap = low[0] < high[1] && low[1] < high[0];
    return {
      slope: overlap ? fitSlope(sample, base) : NaN,
      intercept: fitIntercept(
        sample,
        base - logit(expected),
        base - Math.max(...high),
        base - Math.min(...low),
      ),
      observedOverExpected,
    };
  });
}

export function logit(p: number): number {
  return Math.log(Math.max(p, LEAST_PROBABILITY) / Math.max(1 - p, LEAST_PROBABILITY));
}

function rangeByClass({ y, x, weights }: Sample): { low: number[]; high: number[] } {
  const low = [Infinity, Infinity];
  const high = [-Infinity, -Infinity];
  for (let i = 0; i < y.length; i++) {
    if (weights[i] === 0) continue;
    low[y[i]] = Math.min(low[y[i]], x[i]);
    high[y[i]] = Math.max(high[y[i]], x[i]);
  }
  return { low, high };
}

function expand({ y, x, weights }: Sample, a: number, b: number): Expansion {
  let [total, loss, ga, gb, haa, hab, hbb] = [0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < y.length; i++) {
    const w = weights[i];
    if (w === 0) continue;
    const sign = 1 - 2 * y[i];
    const against = sign * (a + b * x[i]);
    const odds = Math.exp(-Math.abs(against));
    const larger = 1 / (1 + odds);
    const residual = w * sign * (against > 0 ? larger : odds * larger);
    const curvature = w * odds * larger * larger;
    total += w;
    loss += w * (Math.max(against, 0) + Math.log1p(odds));
    ga += residual;
    gb += residual * x[i];
    haa += curvature;
    hab += curvature * x[i];
    hbb += curvature * x[i] * x[i];
  }
  return {
    loss: loss / total,
    ga: ga / total,
    gb: gb / total,
    haa: haa / total,
    hab: hab / total,
    hbb: hbb / total,
  };
}

/** Newton's method, which bisects when a step would leave the bracket or fails to shrink. */
function fitIntercept(sample: Sample, start: number, low: number, high: number): number {
  let a = Math.max(low, Math.min(high, start));
  let last = high - low;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { ga, haa } = expand(sample, a, 1);
    if (ga > 0) high = a;
    else low = a;
    let step = -ga / haa;
    if (!(a + step >= low && a + step <= high && Math.abs(step) <= last / 2)) step = (low + high) / 2 - a;
    a += step;
    last = Math.abs(step);
    if (last < TOLERANCE) return a;
  }
  return NaN;
}

/** Newton's method with step halving, from the flat line at `base`. */
function fitSlope(raw: Sample, base: number): number {
  // Centring keeps the Hessian well conditioned when the risks are nearly equal.
  const mean = weightedMean(raw.x, raw.weights);
  const sample = { ...raw, x: raw.x.map((x) => x - mean) };
  let a = base;
  let b = 0;
  let here = expand(sample, a, b);
  let length = 1;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { loss, ga, gb, haa, hab, hbb } = here;
    const determinant = haa * hbb - hab * hab;
    if (!(determinant > 0)) break;
    const da = (hab * gb - hbb * ga) / determinant;
    const db = (hab * ga - haa * gb) / determinant;
    // If the step's expected gain is below this, rounding in the loss would hide it.
    if (-(ga * da + gb * db) < 1e-13 * loss) return b + db;
    const there = expand(sample, a + length * da, b + length * db);
    // A row that is fitted exactly adds no curvature. A step after which no curvature is left is also too long.
    if (there.loss <= loss * (1 + TOLERANCE) && there.haa * there.hbb - there.hab ** 2 > 1e-6 * determinant) {
      a += length * da;
      b += length * db;
      here = there;
      length = 1;
    } else {
      length /= 2;
    }
  }
  return NaN;
}

/** Calibration under the names that results give it. Ideally 1, 0 and 1; NaN for more than two classes. */
export interface CalibrationFigures {
  readonly calibrationSlope: number;
  readonly calibrationIntercept: number;
  readonly observedOverExpected: number;
}

export const calibrationFigures = ({
  slope = NaN,
  intercept = NaN,
  observedOverExpected = NaN,
} = {}): CalibrationFigures => ({
  calibrationSlope: slope,
  calibrationIntercept: intercept,
  observedOverExpected,
});
