// Censoring weights fail where a kind of patient is never followed to the horizon: only their events keep a weight, so
// their risk comes out near 1. This compares a weighted model's risks with the observed ones, overall and in parts.

import { quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { presentValues, quantiles } from '../../data/quantiles.js';
import type { Rows } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import { valueText } from '../../data/schema.js';
import { columnOf, dot, sum } from '../../linalg/matrix.js';
import { horizonRun, labelsAt, outcomeFactors } from '../../stats/survival/weights.js';
import { weightedMean } from '../../stats/weights.js';
import type { Run } from '../contract.js';
import type { TrainingRisks } from '../follow-up.js';
import { meanRiskOf } from '../follow-up.js';

/** A mean risk is far from the observed one if it is off by this much, and by this many standard errors. */
const FAR = { overall: 0.05, inPart: 0.1, standardErrors: 4 };
const LEAST_PART_ROWS = 50;
/** That nobody in a part reaches the horizon is no accident if this many would at the overall rate. */
const EXPECTED_TO_REACH = 10;
/** The parts of a number are its lowest and its highest tenth and third. */
const CUTS = [0, 1 / 10, 1 / 3, 2 / 3, 9 / 10, 1];

interface Part {
  readonly column?: string;
  /** Which rows they are, in words that follow "rows". */
  readonly words: string;
  /** The rows' weights, with 0 for those outside the part. */
  readonly weights: Float64Array;
}

function* partsOf(inputs: readonly Input[], { values, weights }: Rows): Generator<Part> {
  for (const [j, input] of inputs.entries()) {
    const own = columnOf(values, j, inputs.length);
    const tests: [string, (value: number) => boolean][] = [];
    if (input.type === 'category') {
      const counts = new Int32Array(input.levels.length);
      for (const level of own) if (level >= 0) counts[level]++;
      for (const [at, level] of input.levels.entries())
        if (counts[at] >= LEAST_PART_ROWS) tests.push([quote(level), (value) => value === at]);
    } else {
      const present = presentValues(own, 1, 0);
      const [least, lowest, lower, higher, highest, most] = quantiles(present, CUTS);
      const text = (value: number): string =>
        valueText(input, value, (number) => String(+number.toPrecision(3)));
      for (const low of new Set([lower, lowest]))
        if (low < most) tests.push([`at most ${text(low)}`, (value) => value <= low]);
      for (const high of new Set([higher, highest]))
        if (high > least) tests.push([`at least ${text(high)}`, (value) => value >= high]);
    }
    for (const [words, test] of tests) {
      const inside = new Float64Array(weights.length);
      let count = 0;
      for (let row = 0; row < inside.length; row++) {
        if (!test(own[row])) continue;
        inside[row] = weights[row];
        count++;
      }
      if (count >= LEAST_PART_ROWS)
        yield { column: input.name, words: ` where ${quote(input.name)} is ${words}`, weights: inside };
    }
  }
}

/** Compares the parts of the rows at one horizon, and keeps the worst fault of each kind. */
function horizonCheck({ followUp, rows, byHorizon }: TrainingRisks, horizon: number, k: number) {
  const labels = labelsAt(followUp, horizon);
  const last = horizonRun(followUp, horizon);
  const lost = Float64Array.from(followUp.runOf, (run, row) => Number(run < last && !followUp.cause[row]));
  const reached = followUp.runOf.filter((run) => run >= last).length;
  const reachedShare = reached / (reached + sum(lost));
  let far: { part: Part; gap: number; predicted: number; observed: number } | undefined;
  let unfollowed: { part: Part; lost: number } | undefined;

  function compare(part: Part): void {
    const { weights } = part;
    const known = outcomeFactors(followUp, weights, horizon);
    if (!known) {
      const count = dot(lost, weights.map(Math.sign));
      if (count * reachedShare >= EXPECTED_TO_REACH && count > (unfollowed?.lost ?? 0))
        unfollowed = { part, lost: count };
      return;
    }
    for (let row = 0; row < known.length; row++) known[row] *= weights[row];
    const [predicted, observed] = [
      meanRiskOf(followUp, byHorizon[k], weights, horizon),
      weightedMean(labels, known),
    ];
    const [gap, middle, total] = [Math.abs(predicted - observed), (predicted + observed) / 2, sum(known)];
    if (gap <= FAR.overall) return;
    const shares = known.map((weight) => weight / total);
    const standardError = Math.sqrt(middle * (1 - middle) * dot(shares, shares));
    const limit = Math.max(
      part.column ? FAR.inPart : FAR.overall,
      FAR.standardErrors * standardError,
      far?.gap ?? 0,
    );
    if (gap > limit) far = { part, gap, predicted, observed };
  }

  function warn(run: Run): void {
    const remedy = `A hazard model, such as ${optionName('model', 'auto')}, needs no censoring weights.`;
    if (unfollowed) {
      const { column, words } = unfollowed.part;
      const message = `No rows${words} are followed to the horizon ${horizon}, so censoring weights make their risks too high. ${remedy}`;
      run.warn({ code: 'never-followed', column, message });
    }
    if (far) {
      const { part, predicted, observed } = far;
      const estimator = followUp.competing ? 'Aalen-Johansen' : 'Kaplan-Meier';
      const message =
        `The mean risk by ${horizon} of the training rows${part.words} is ${predicted.toFixed(2)}, ` +
        `but the ${estimator} estimate is ${observed.toFixed(2)}. ${remedy}`;
      run.warn({ code: 'far-from-observed', column: part.column, value: predicted, message });
    }
  }
  compare({ words: '', weights: rows.weights });
  return { compare, warn, hasLostRows: lost.includes(1) };
}

/** Parts are compared only at the last horizon, where the fewest rows are still followed. */
export function warnOfBiasedRisks(
  inputs: readonly Input[],
  horizons: readonly number[],
  risks: TrainingRisks,
  run: Run,
): void {
  horizons.forEach((horizon, k) => {
    const { compare, warn, hasLostRows } = horizonCheck(risks, horizon, k);
    if (!hasLostRows) return;
    if (k === horizons.length - 1) for (const part of partsOf(inputs, risks.rows)) compare(part);
    warn(run);
  });
}
