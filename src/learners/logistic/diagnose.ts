// Terms that cannot be estimated: constant, collinear, or separating the classes.

import { quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Matrix } from '../../engine/dense.js';
import { REDUNDANT } from '../../linalg/definite.js';
import type { Run } from '../contract.js';
import type { Likelihood } from './likelihood.js';
import type { Term } from './terms.js';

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

export function warnOfCollinear(found: Map<number, number[]>, terms: readonly Term[], run: Run): void {
  const described = [...found].map(
    ([j, others]) => `${nameOf(terms[j])} (follows from ${listed(others.map((i) => nameOf(terms[i])))})`,
  );
  if (described.length === 0) return;
  const [first] = found.keys();
  const message = `Some inputs can be computed from others (they are collinear), so their coefficients were set to 0: ${listed(described)}.`;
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
    `For finite ones, use ${optionName('penalty', 'l2')}.`;
  run.warn({ code: 'separation', column: inputs[0], message });
}
