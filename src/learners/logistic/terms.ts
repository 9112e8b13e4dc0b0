// The columns of a logistic regression: the intercept, each number, and each level of a category but its first.

import { designWidth } from '../../data/design.js';
import { learnEncoding } from '../../data/scaling.js';
import type { Input } from '../../data/schema.js';
import type { Label } from '../../data/values.js';
import type { Floats } from '../../engine/feature-map.js';
import { SCALING_FIELDS } from '../../engine/network.js';
import { runAtOnce } from '../../engine/steps.js';
import type { Dataset } from '../../tasks/dataset.js';
import { bounded, classScorer, savedClasses } from '../class-scorer.js';
import { checkSaved, type Restore } from '../contract.js';

export interface Term {
  /** Absent for the intercept. */
  readonly input?: string;
  readonly level?: Label;
}

/**
 * A term's column is (clamp(x, low, high) − centre)·gain, which in training lies within ±1. A blank or an unseen
 * level makes it 0, since the centre is the median or the level's share. That only keeps the sums well
 * conditioned: it changes neither the model nor its penalty.
 */
export type Coding = Readonly<Record<'lows' | 'highs' | 'centres' | 'gains', Float64Array>>;

export const listTerms = (inputs: readonly Input[]): Term[] => [
  {},
  ...inputs.flatMap((input): Term[] =>
    input.type === 'number'
      ? [{ input: input.name }]
      : input.levels.slice(1).map((level) => ({ input: input.name, level })),
  ),
];

export function learnCoding(data: Dataset, clip: boolean): Coding {
  const clipped = clip ? runAtOnce(learnEncoding(data, { scale: false, clip }, false)).scaling : undefined;
  const plans = [[0, 1, 0, 1]];
  let at = 0;
  data.inputs.forEach((input, j) => {
    if (input.type === 'category')
      for (const share of data.facts[j].shares.slice(1)) plans.push([0, 1, share, 1]);
    else {
      const [low, high] = clipped?.subarray(at + 1, at + 3) ?? [-Number.MAX_VALUE, Number.MAX_VALUE];
      const reach = Math.max(
        Math.min(high, input.range[1]) - input.fill,
        input.fill - Math.max(low, input.range[0]),
      );
      plans.push([low, high, input.fill, Number.isFinite(1 / reach) ? 1 / reach : 0]);
    }
    at += designWidth(input) * SCALING_FIELDS;
  });
  const [lows, highs, centres, gains] = [0, 1, 2, 3].map((field) =>
    Float64Array.from(plans, (plan) => plan[field]),
  );
  return { lows, highs, centres, gains };
}

/** Writes the columns of the row whose values start at `from` to `out`, from `to` on. */
export type RowEncoder = (values: Floats, from: number, out: Float64Array, to: number) => void;

export function rowEncoder(inputs: readonly Input[], { lows, highs, centres, gains }: Coding): RowEncoder {
  const levels = Int32Array.from(inputs, (input) => (input.type === 'number' ? 0 : input.levels.length));
  return (values, from, out, to) => {
    out[to] = 1;
    for (let j = 0, term = 1; j < levels.length; j++) {
      const value = values[from + j];
      if (levels[j] === 0) {
        const x = Math.min(Math.max(value, lows[term]), highs[term]);
        const scaled = bounded((x - centres[term]) * gains[term]);
        out[to + term++] = Number.isNaN(scaled) ? 0 : scaled;
      }
      for (let level = 1; level < levels[j]; level++, term++) {
        out[to + term] = value >= 0 ? (value === level ? 1 : 0) - centres[term] : 0;
      }
    }
  };
}

/** Besides its coding, a model has `coefficients`: a row for every class, the baseline's being zeros. */
export const restoreLogistic: Restore = ({ arrays }, inputs, outcome) => {
  const { lows, highs, centres, gains, coefficients } = arrays;
  const classes = savedClasses(outcome, centres, gains, coefficients);
  const x = new Float64Array(listTerms(inputs).length);
  checkSaved(
    [lows, highs, centres, gains].every(({ length }) => length === x.length) &&
      coefficients.length === classes * x.length,
  );
  const encode = rowEncoder(inputs, { lows, highs, centres, gains });
  return classScorer(inputs.length, outcome, (values, from, logs) => {
    encode(values, from, x, 0);
    for (let k = 0, at = 0; k < classes; k++) {
      let score = 0;
      for (let term = 0; term < x.length; term++) score += coefficients[at++] * x[term];
      logs[k] = score;
    }
  });
};
