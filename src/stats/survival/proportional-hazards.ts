// Grambsch and Therneau's test of proportional hazards. It is the score test of θ = 0 in a model whose coefficients
// are β + θ·g(t), where g is one minus the Kaplan-Meier curve just before t.

import { choleskySubstitute, type Matrix, multiply } from '../../engine/dense.js';
import { REDUNDANT, solveWith, submatrix, tryFactor } from '../../linalg/definite.js';
import { dot, type MatrixLike, toMatrix } from '../../linalg/matrix.js';
import { readWeights } from '../check.js';
import { type Events, readFollowUp } from './check.js';
import type { CoxFit, CoxOptions } from './cox.js';
import { type CoxDesign, coxDesign } from './cox-design.js';
import { coxGradient, coxInformation, coxPoint, scoresOf } from './cox-likelihood.js';
import { redundant } from './cox-solve.js';
import { riskTable, survivalBefore } from './curves.js';
import { timesBefore } from './times.js';

/** A small p says that a hazard ratio changes with time. Both figures are NaN where nothing can be tested. */
export interface HazardsTest {
  readonly chiSquared: number;
  readonly degreesOfFreedom: number;
  readonly p: number;
}

/** The options of the fit, and the columns of x that make up each term. By default each column is a term. */
export interface HazardsTestOptions extends Pick<CoxOptions, 'ties' | 'weights' | 'entry'> {
  readonly terms?: readonly (readonly number[])[];
}

/** The score for θ and its variance, both allowing for the estimation of β, over the columns that can be tested. */
interface Score {
  readonly columns: readonly number[];
  readonly score: Float64Array;
  readonly variance: Matrix;
  /** The information about θ if β were known. A variance far below it is rounding. */
  readonly scale: Matrix;
}

function scoreOf(
  design: CoxDesign,
  fit: Pick<CoxFit, 'coefficients' | 'notes'>,
  g: Float64Array,
  efron: boolean,
): Score | undefined {
  const scores = scoresOf(
    design.x,
    design.deviations.map((deviation, j) => deviation * fit.coefficients[j]),
  );
  const [plain, once, twice] = [0, 1, 2].map((power) => {
    const emphasis = g.map((value) => value ** power);
    const point = coxPoint(design, scores, efron, emphasis);
    return { gradient: coxGradient(design, point, emphasis), information: coxInformation(design, point) };
  });
  const estimated = [...fit.notes.keys()].filter((j) => !fit.notes[j]);
  if (estimated.length === 0) return undefined;
  // A ridge gives collinear columns estimates, but they add nothing to the test.
  const collinear = redundant(plain.information, estimated);
  const columns = estimated.filter((j) => !collinear.has(j));
  const factor = tryFactor(submatrix(plain.information, columns));
  if (!factor) return undefined;
  const [cross, scale] = [once, twice].map(({ information }) => submatrix(information, columns));
  const explained = multiply(cross, choleskySubstitute(factor, cross));
  // The gradient by β is 0 unless the fit had a ridge.
  const shift = scoresOf(
    cross,
    solveWith(
      factor,
      Float64Array.from(columns, (j) => plain.gradient[j]),
    ),
  );
  return {
    columns,
    score: shift.map((value, at) => once.gradient[columns[at]] - value),
    variance: { ...scale, data: scale.data.map((value, at) => value - explained.data[at]) },
    scale,
  };
}

async function testOf(found: Score | undefined, term: readonly number[]): Promise<HazardsTest> {
  const places = term.map((j) => found?.columns.indexOf(j) ?? -1).filter((at) => at >= 0);
  const degreesOfFreedom = places.length;
  const untestable = { chiSquared: NaN, degreesOfFreedom, p: NaN };
  if (!found || degreesOfFreedom === 0) return untestable;
  const factor = tryFactor(submatrix(found.variance, places));
  const diagonal = ({ data, cols }: Matrix, at: number): number => data[at * (cols + 1)];
  if (!factor || places.some((at, i) => diagonal(factor, i) ** 2 < REDUNDANT * diagonal(found.scale, at)))
    return untestable;
  const score = Float64Array.from(places, (at) => found.score[at]);
  const chiSquared = dot(score, solveWith(factor, score));
  // The incomplete gamma function is slow to load, so it is loaded only here.
  const { default: gammainc } = await import('@stdlib/math-base-special-gammainc');
  return { chiSquared, degreesOfFreedom, p: gammainc(chiSquared / 2, degreesOfFreedom / 2, true, true) };
}

/** Tests each term, and all columns together, on the rows that `fit` was fitted to. Columns with a note are left out. */
export async function testProportionalHazards(
  fit: Pick<CoxFit, 'coefficients' | 'notes'>,
  x: MatrixLike,
  time: ArrayLike<number>,
  event: Events,
  options: HazardsTestOptions = {},
): Promise<{ terms: HazardsTest[]; global: HazardsTest }> {
  const followUp = readFollowUp(time, event, { entry: options.entry });
  const weights = readWeights(options.weights, followUp.rows);
  const design = coxDesign(toMatrix(x, 'x'), followUp, weights);
  // As in R, the curve counts each row once, whatever its weight. Adding a constant to g does not change the test,
  // and the Gram matrices need it above 0.
  const survival = survivalBefore(riskTable(followUp, weights.map(Math.sign)));
  const lowest = survival[timesBefore(followUp.values, design.times[0])];
  const g = design.times.map(
    (at) => 1 + (1 - survival[timesBefore(followUp.values, at)]) / (1 - lowest || 1),
  );
  const found = scoreOf(design, fit, g, options.ties !== 'breslow');
  const all = [...fit.coefficients.keys()];
  const terms = options.terms ?? all.map((j) => [j]);
  return {
    terms: await Promise.all(terms.map((term) => testOf(found, term))),
    global: await testOf(found, all),
  };
}
