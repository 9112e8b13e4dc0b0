// The scores of logistic regression and of Cox's model, which code their terms in the same way.
import { FAR } from '../learners/class-scorer.js';
import type { SavedParts } from '../learners/contract.js';
import { MAX_LOG_ODDS } from '../learners/cox.js';
import { PLAIN_TERMS, swapFirst, type TermPlan } from '../learners/cox-terms.js';
import type { ClassOutcome, Outcome } from '../tasks/outcome.js';
import { type Column, expandColumn } from './columns.js';
import type { Graph, Tensor } from './graph.js';

/** The counterpart of `splineBasis`, without its first column, which is the value itself. */
function splineTerms(g: Graph, x: Tensor, knots: readonly number[]): Tensor {
  const count = knots.length;
  const [inner, last] = knots.slice(-2);
  const span = last - knots[0];
  const past = g.op('Max', [g.div(g.sub(x, g.vector(knots)), span), 0]);
  const cubes = g.mul(g.mul(past, past), past);
  const weights = knots.slice(0, -2).flatMap((knot, j) => {
    const row = new Array<number>(count).fill(0);
    row[j] = span;
    row[count - 2] = (-span * (last - knot)) / (last - inner);
    row[count - 1] = (span * (inner - knot)) / (last - inner);
    return row;
  });
  return g.matMul(g.matrix(weights, count), cubes);
}

/** The terms of `createTerms`, of which the first is the intercept's, and how many there are. */
function codeTerms(
  g: Graph,
  { lows, highs, centres, gains }: SavedParts['arrays'],
  { references, splines }: TermPlan,
  columns: readonly Column[],
): { terms: Tensor; width: number } {
  const shape = g.op('Shape', [columns[0].values]);
  const design = g.concat([
    g.op('Expand', [1, shape]),
    ...columns.flatMap((column, j) =>
      expandColumn(g, column, (levels) => swapFirst(levels, references[j]).slice(1)),
    ),
  ]);
  const clipped = g.clamp(design, g.vector(lows), g.vector(highs));
  const scaled = g.clamp(g.mul(g.sub(clipped, g.vector(centres)), g.vector(gains)), -FAR, FAR);
  const plain = g.where(g.op('IsNaN', [design]), 0, scaled);
  return {
    terms: g.concat([plain, ...splines.map(({ term, knots }) => splineTerms(g, g.pick(plain, term), knots))]),
    width: splines.reduce((total, { knots }) => total + knots.length - 2, gains.length),
  };
}

export function logisticScores(
  g: Graph,
  { arrays }: SavedParts,
  columns: readonly Column[],
  outcome: Outcome,
): Tensor {
  const { classes, positive } = outcome as ClassOutcome;
  const { terms, width } = codeTerms(g, arrays, PLAIN_TERMS, columns);
  const byClass = g.matMul(g.matrix(arrays.coefficients, width), terms);
  return classes.length === 2 ? g.sub(g.pick(byClass, positive), g.pick(byClass, 1 - positive)) : byClass;
}

export function coxScores(g: Graph, { state, arrays }: SavedParts, columns: readonly Column[]): Tensor {
  const { coefficients, logHazards } = arrays;
  const { terms, width } = codeTerms(g, arrays, (state as TermPlan | null) ?? PLAIN_TERMS, columns);
  const logRatios = g.matMul(g.matrix(coefficients, width), terms);
  if (!logHazards?.length) return logRatios;
  // A model of format 1 scores the log-odds of the risk at each horizon.
  const odds = g.expm1(g.op('Exp', [g.add(logRatios, g.vector(logHazards))]));
  return g.clamp(g.op('Log', [odds]), -MAX_LOG_ODDS, MAX_LOG_ODDS);
}
