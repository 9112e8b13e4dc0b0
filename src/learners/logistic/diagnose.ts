// Terms that cannot be estimated: constant, collinear, or separating the classes.
import type { Matrix } from '../../engine/dense.js';
import { quote } from '../../errors.js';
import type { Run } from '../contract.js';
import type { Likelihood } from './likelihood.js';
import { submatrix, tryFactor } from './steps.js';
import type { Term } from './terms.js';

/** A column is redundant if the earlier ones leave less than this share of its sum of squares. */
const REDUNDANT = 1e-10;
const NAMED = 5;

function listed(names: readonly string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

const nameOf = ({ input, level }: Term): string =>
  quote(input) + (level === undefined ? '' : ` = ${quote(level)}`);

/** Each column's weighted variance, or 0 if it is constant, from a multiple of the Gram matrix. Column 0 is the intercept. */
export function variancesOf({ data, rows }: Matrix): Float64Array {
  return new Float64Array(rows).map((_, j) => {
    const square = data[j * (rows + 1)] / data[0];
    const variance = square - (data[j] / data[0]) ** 2;
    return variance > REDUNDANT * square ? variance : 0;
  });
}

/** Of the `candidates`, those that earlier ones determine, each with the ones that do. */
export function findCollinear(gram: Matrix, candidates: readonly number[]): Map<number, number[]> {
  const found = new Map<number, number[]>();
  const own = (j: number): number => gram.data[j * (gram.rows + 1)];
  const whole = tryFactor(submatrix(gram, candidates));
  if (whole && candidates.every((j, at) => whole.data[at * (whole.rows + 1)] ** 2 > REDUNDANT * own(j)))
    return found;

  // Cholesky again, a row at a time, passing over each column whose pivot vanishes.
  const kept: number[] = [];
  const factor: Float64Array[] = [];
  for (const j of candidates) {
    const row = new Float64Array(kept.length + 1);
    let pivot = own(j);
    factor.forEach((above, i) => {
      let value = gram.data[j * gram.rows + kept[i]];
      for (let k = 0; k < i; k++) value -= row[k] * above[k];
      row[i] = value / above[i];
      pivot -= row[i] ** 2;
    });
    if (pivot > REDUNDANT * own(j)) {
      row[kept.length] = Math.sqrt(pivot);
      factor.push(row);
      kept.push(j);
      continue;
    }
    // Back-substitution turns the row into the column's regression on those kept.
    for (let i = kept.length - 1; i >= 0; i--) {
      row[i] /= factor[i][i];
      for (let k = 0; k < i; k++) row[k] -= row[i] * factor[i][k];
    }
    found.set(
      j,
      kept.filter((other, i) => other > 0 && row[i] ** 2 * own(other) > 1e-8 * own(j)),
    );
  }
  return found;
}

export function warnOfCollinear(found: Map<number, number[]>, terms: readonly Term[], run: Run): void {
  const described = [...found].map(
    ([j, others]) => `${nameOf(terms[j])} (follows from ${listed(others.map((i) => nameOf(terms[i])))})`,
  );
  if (described.length === 0) return;
  const [first] = found.keys();
  const message = `Collinear inputs have no coefficient of their own, and were held at 0: ${listed(described)}.`;
  run.warn({ code: 'collinear', column: terms[first].input, message });
}

/**
 * The entries of θ that run off to infinity. At a true minimum the next Newton step is nil; under separation it
 * still moves the separated rows' log-odds by about 1, however long the fit has run.
 */
export async function findSeparating(step: Float64Array, likelihood: Likelihood): Promise<number[]> {
  const moving = [...step.keys()].filter((i) => Math.abs(step[i]) > 1e-3);
  return moving.length > 0 && (await likelihood(step, false)).reach > 0.1 ? moving : [];
}

export function warnOfSeparation(
  moving: readonly number[],
  step: Float64Array,
  terms: readonly Term[],
  run: Run,
): void {
  const ranked = moving.toSorted((a, b) => Math.abs(step[b]) - Math.abs(step[a]));
  const inputs = [...new Set(ranked.flatMap((i) => terms[i % terms.length].input ?? []))];
  if (inputs.length === 0) return;
  const message =
    `Separation: ${listed(inputs.map(quote))} ${inputs.length > 1 ? 'together predict' : 'predicts'} the class of some rows ` +
    'without fail, so the coefficients have no finite estimate and those probabilities are near 0 or 1. ' +
    'For finite ones, use penalty "l2" (--penalty l2).';
  run.warn({ code: 'separation', column: inputs[0], message });
}
