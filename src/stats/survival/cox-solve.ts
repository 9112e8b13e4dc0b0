// Newton's method on the partial likelihood, and the columns that it cannot estimate.

import { ElrError } from '../../core/errors.js';
import { type Matrix, zeros } from '../../engine/dense.js';
import { findCollinear, solveWith, submatrix, tryFactor } from '../../linalg/definite.js';
import { dot, sum } from '../../linalg/matrix.js';
import type { CoxDesign } from './cox-design.js';
import { type CoxPoint, coxGradient, coxInformation, coxPoint, scoresOf } from './cox-likelihood.js';

const MAX_ITERATIONS = 100;
/**
 * Limits on the Newton decrement divided by the mean weight. The first means that the estimate is within 1e-9
 * standard errors of the maximum. The second is accepted once steps gain only slowly.
 */
const [EXACT, CLOSE] = [1e-18, 1e-8];
/** The share of the log-likelihood that may be rounding. */
const NOISE = 1e-12;
/** From this many columns, the information costs so much more than a gradient that it is reused. */
const WIDE = 48;
/** A standardised column with less information than this for each event does not vary among the rows at risk. */
const FLAT = 1e-11;
/** One step moves no row's log hazard by more than this plus its present size. */
const REACH = 5;

export interface CoxSolution {
  /** For the standardised columns. */
  readonly beta: Float64Array;
  readonly point: CoxPoint;
  readonly nullLogLikelihood: number;
  readonly iterations: number;
  readonly converged: boolean;
  /** The columns that were estimated, and the Cholesky factor of their penalised information. */
  readonly free: readonly number[];
  readonly factor: Matrix;
  readonly constant: readonly number[];
  /** Each redundant column, with the earlier ones that determine it. */
  readonly collinear: ReadonlyMap<number, readonly number[]>;
  /** The columns whose coefficients run off to infinity, fastest first. */
  readonly separating: readonly number[];
}

/** `findCollinear` takes column 0 for an intercept, which a Cox model lacks. */
export function redundant({ data, cols }: Matrix, columns: readonly number[]): Map<number, number[]> {
  const bordered = zeros(cols + 1, cols + 1);
  for (let i = 0; i < cols; i++) {
    bordered.data.set(data.subarray(i * cols, (i + 1) * cols), (i + 1) * (cols + 1) + 1);
  }
  const shifted = columns.map((j) => j + 1);
  const found = [...findCollinear(bordered, shifted)];
  return new Map(found.map(([j, others]) => [j - 1, others.map((other) => other - 1)]));
}

/** At a maximum the next step is zero. Under separation it still moves some rows' log hazard by about 1. */
function findSeparating(x: Matrix, step: Float64Array): number[] {
  const moving = [...step.keys()].filter((j) => Math.abs(step[j]) > 1e-3);
  if (moving.length === 0 || !scoresOf(x, step).some((move) => Math.abs(move) > 0.1)) return [];
  return moving.sort((a, b) => Math.abs(step[b]) - Math.abs(step[a]));
}

/** The information is a difference, so rounding can leave it indefinite where separation has flattened it. */
function dampedFactor(information: Matrix, events: number): Matrix {
  const { data, rows } = information;
  for (let damping = Number.EPSILON; damping < 1; damping *= 10) {
    const factor = tryFactor(information);
    if (factor) return factor;
    for (let at = 0; at < data.length; at += rows + 1) data[at] += damping * events;
  }
  throw new ElrError('SINGULAR', 'The Cox model cannot be fitted: its weights or values are too extreme.');
}

/** A step that was taken, and how far the slope fell over it. */
interface Secant {
  readonly move: Float64Array;
  readonly fall: Float64Array;
}

/** Newton's step from old information, which the steps since then bring up to date by the BFGS formula. */
function direction(factor: Matrix, secants: readonly Secant[], slope: Float64Array): Float64Array {
  if (secants.length === 0) return solveWith(factor, slope);
  const { move, fall } = secants[secants.length - 1];
  const curvature = dot(move, fall);
  const along = dot(move, slope) / curvature;
  const rest = direction(
    factor,
    secants.slice(0, -1),
    slope.map((value, at) => value - along * fall[at]),
  );
  const back = dot(fall, rest) / curvature;
  return rest.map((value, at) => value + (along - back) * move[at]);
}

/** Maximises the log-likelihood less ridge·|β|²/2. */
export function solveCox(design: CoxDesign, efron: boolean, ridge: number): CoxSolution {
  const { x } = design;
  const meanWeight = sum(design.weights) / x.rows;
  let beta = new Float64Array(x.cols);
  let scores = new Float64Array(x.rows);
  let point = coxPoint(design, scores, efron);
  const nullLogLikelihood = point.logLikelihood;

  const first = coxInformation(design, point);
  const events = sum(point.expected);
  const varies = (j: number): boolean => first.data[j * (x.cols + 1)] > FLAT * events;
  const varying = [...beta.keys()].filter(varies);
  const constant = [...beta.keys()].filter((j) => !varies(j));
  const collinear = ridge > 0 ? new Map<number, number[]>() : redundant(first, varying);
  const free = varying.filter((j) => !collinear.has(j));
  const penalties = new Float64Array(x.cols).fill(ridge);
  const factorise = (information: Matrix): Matrix =>
    dampedFactor(submatrix(information, free, penalties), events);
  let factor = factorise(first);

  /** Halves the step until the likelihood rises. For a rare indicator, a whole step can jump to where the likelihood is flat. */
  function advance(step: Float64Array, decrement: number): boolean {
    const objective = point.logLikelihood - (ridge * dot(beta, beta)) / 2;
    const floor = objective - NOISE * (Math.abs(objective) + meanWeight);
    const moves = scoresOf(x, step);
    const longest = moves.reduce(
      (most, move, i) => Math.min(most, (REACH + Math.abs(scores[i])) / Math.abs(move)),
      1,
    );
    for (let length = longest; length > 1e-12 * longest; length /= 2) {
      const trial = beta.map((value, j) => value + length * step[j]);
      const moved = scores.map((score, i) => score + length * moves[i]);
      const there = coxPoint(design, moved, efron);
      if (there.logLikelihood - (ridge * dot(trial, trial)) / 2 >= floor + 1e-4 * length * decrement) {
        [beta, scores, point] = [trial, moved, there];
        return true;
      }
    }
    return false;
  }

  const step = new Float64Array(x.cols);
  let secants: Secant[] = [];
  let before: { beta: Float64Array; slope: Float64Array } | undefined;
  function aim(slope: Float64Array): number {
    const moves = direction(factor, secants, slope);
    for (const [at, j] of free.entries()) step[j] = moves[at];
    return dot(slope, moves);
  }

  for (let iterations = 0, previous = Infinity, wasFresh = false; ; iterations++) {
    const gradient = coxGradient(design, point);
    const slope = Float64Array.from(free, (j) => gradient[j] - ridge * beta[j]);
    if (before) {
      const from = before.beta;
      const move = Float64Array.from(free, (j) => beta[j] - from[j]);
      const fall = before.slope.map((value, at) => value - slope[at]);
      if (dot(move, fall) > 0) secants.push({ move, fall });
    }
    before = { beta, slope };
    let decrement = aim(slope);
    // An old information matrix is reused while steps gain quickly. The last must be new, for the standard errors.
    const last = iterations === MAX_ITERATIONS;
    const stale = x.cols < WIDE || decrement * 30 > previous || decrement < EXACT * meanWeight || last;
    const fresh = iterations === 0 || stale;
    if (fresh && iterations > 0) {
      [factor, secants] = [factorise(coxInformation(design, point)), []];
      decrement = aim(slope);
    }
    const converged = decrement < CLOSE * meanWeight;
    const slow = fresh && wasFresh && decrement * 30 > previous;
    if (decrement < EXACT * meanWeight || (converged && slow) || last || !advance(step, decrement)) {
      if (!fresh) factor = factorise(coxInformation(design, point));
      const separating = ridge > 0 ? [] : findSeparating(x, step);
      const columns = { free, constant, collinear, separating };
      return { beta, point, nullLogLikelihood, iterations, converged, factor, ...columns };
    }
    [previous, wasFresh] = [decrement, fresh];
  }
}
