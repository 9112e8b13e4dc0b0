import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Rule } from '../core/options.js';
import { numberThat, POSITIVE } from '../core/options.js';
import { PROBABILITY, readClasses, readValues, readWeights, requireNumber } from './check.js';
import { descendingOrder } from './order.js';
import { weightedMean } from './weights.js';

/** How to set the probability from which a row is called positive. */
export type ThresholdRule =
  | number
  /** The share of positive rows. */
  | 'prevalence'
  /** The highest threshold that finds at least this share of the positive rows. */
  | { readonly sensitivity: number }
  /** The threshold of least expected cost, if the probabilities are calibrated. */
  | { readonly falsePositiveCost: number; readonly falseNegativeCost: number };

const SENSITIVITY = numberThat('a number above 0 and at most 1', (s) => s > 0 && s <= 1);

/** Returns a user's rule if it is one. */
export function checkThresholdRule(rule: unknown): ThresholdRule {
  if (rule === 'prevalence') return rule;
  if (typeof rule === 'number') return requireNumber('threshold', rule, PROBABILITY);
  let given = quote(rule);
  if (typeof rule === 'object' && rule !== null) {
    const fields: Record<string, unknown> = { ...rule };
    const field = (name: string, allows: Rule<number>): number =>
      requireNumber(`threshold.${name}`, fields[name], allows);
    given = `{ ${Object.keys(fields).sort().join(', ')} }`;
    if (given === '{ sensitivity }') return { sensitivity: field('sensitivity', SENSITIVITY) };
    if (given === '{ falseNegativeCost, falsePositiveCost }') {
      return {
        falsePositiveCost: field('falsePositiveCost', POSITIVE),
        falseNegativeCost: field('falseNegativeCost', POSITIVE),
      };
    }
  }
  throw new ElrError(
    'BAD_OPTION',
    `${optionName('threshold')} must be a number from 0 to 1, "prevalence", { sensitivity } or { falsePositiveCost, falseNegativeCost }, not ${given}.`,
  );
}

/**
 * Applies a rule to outcomes 0 and 1 and each row's probability of a 1, reading only what the rule
 * needs. A row is positive when p ≥ the result.
 */
export function chooseThreshold(
  rule: ThresholdRule,
  actual: ArrayLike<number>,
  probabilities: ArrayLike<number>,
  weights?: ArrayLike<number>,
): number {
  const checked = checkThresholdRule(rule);
  if (typeof checked === 'number') return checked;
  if (checked !== 'prevalence' && 'falsePositiveCost' in checked) {
    return checked.falsePositiveCost / (checked.falsePositiveCost + checked.falseNegativeCost);
  }
  const y = readClasses(actual);
  const w = readWeights(weights, y.length);
  if (checked === 'prevalence') return weightedMean(y, w);
  const risks = readValues('probabilities', probabilities, PROBABILITY, y.length);
  const counts = (_: number, i: number): boolean => y[i] === 1 && w[i] > 0;
  return reach(checked.sensitivity, risks.filter(counts), w.filter(counts));
}

/** The highest of the positive rows' risks that has `share` of their weight at or above it. */
function reach(share: number, risks: Float64Array, weights: Float64Array): number {
  if (risks.length === 0) {
    throw new ElrError('BAD_DATA', 'A threshold cannot be chosen by sensitivity: no row is positive.');
  }
  const order = descendingOrder(risks);
  // The small tolerance stops a rounding error from asking for one more row: 0.07 × 100 is just over 7.
  let wanted = share * weights.reduce((a, b) => a + b) * (1 - 1e-12);
  for (let i = 0; i < order.length - 1; i++) {
    wanted -= weights[order[i]];
    if (wanted <= 0) return risks[order[i]];
  }
  return risks[order[order.length - 1]];
}
