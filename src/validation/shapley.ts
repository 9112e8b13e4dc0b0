// Shapley values of a function of one row, against one reference row.
import { createRandom, permutation } from '../core/random.js';
import { meanAndSd } from './figures.js';

/** Up to this many differing inputs, every mixture of the two rows is scored. */
const MAX_EXACT_INPUTS = 12;

/** Gives one number for each of `rows` rows of values. */
export type RowFunction = (values: Float64Array, rows: number) => Float64Array;

export interface ShapleyValues {
  /** For each input. They add up to the function's value at the row minus its value at the reference. */
  readonly values: Float64Array;
  /** Standard errors, which are 0 where `exact`. */
  readonly errors: Float64Array;
  readonly exact: boolean;
}

interface Pair {
  readonly row: Float64Array;
  readonly reference: Float64Array;
  /** The inputs in which they differ. */
  readonly differing: readonly number[];
}

function enumerate(predict: RowFunction, { row, reference, differing }: Pair, out: Float64Array): void {
  const mixtures = 2 ** differing.length;
  const values = new Float64Array(mixtures * row.length);
  const sizes = new Uint8Array(mixtures);
  for (let mask = 0; mask < mixtures; mask++) {
    sizes[mask] = sizes[mask >> 1] + (mask & 1);
    values.set(reference, mask * row.length);
    for (const [bit, j] of differing.entries()) if (mask & (1 << bit)) values[mask * row.length + j] = row[j];
  }
  const results = predict(values, mixtures);
  // Of n inputs, one comes just after a given set of s others in a share s!(n − s − 1)!/n! of the orders.
  const shares = [1 / differing.length];
  for (let size = 1; size < differing.length; size++)
    shares.push((shares[size - 1] * size) / (differing.length - size));
  for (const [bit, j] of differing.entries()) {
    for (let mask = 0; mask < mixtures; mask++)
      if (!(mask & (1 << bit))) out[j] += shares[sizes[mask]] * (results[mask | (1 << bit)] - results[mask]);
  }
}

/** What each input adds as the reference becomes the row, one input at a time in this order. */
function walk(predict: RowFunction, { row, reference, differing }: Pair, order: Int32Array): Float64Array {
  const width = row.length;
  const values = new Float64Array((order.length + 1) * width);
  values.set(reference);
  for (const [step, input] of order.entries()) {
    values.copyWithin((step + 1) * width, step * width, (step + 1) * width);
    values[(step + 1) * width + differing[input]] = row[differing[input]];
  }
  const results = predict(values, order.length + 1);
  const gains = new Float64Array(order.length);
  for (const [step, input] of order.entries()) gains[input] = results[step + 1] - results[step];
  return gains;
}

/**
 * With more than MAX_EXACT_INPUTS differing inputs, the values are estimated from `orders` random orders. Each is
 * used forwards and backwards, which is exact if inputs interact only in pairs.
 */
export function shapley(
  predict: RowFunction,
  row: Float64Array,
  reference: Float64Array,
  orders: number,
  seed: number,
): ShapleyValues {
  const differing = [...row.keys()].filter((j) => row[j] !== reference[j]);
  const pair = { row, reference, differing };
  const values = new Float64Array(row.length);
  const errors = new Float64Array(row.length);
  const exact = differing.length <= MAX_EXACT_INPUTS;
  if (exact) enumerate(predict, pair, values);
  else {
    const random = createRandom(seed);
    const walks = Array.from({ length: orders }, () => {
      const order = permutation(differing.length, random);
      const back = walk(predict, pair, order.toReversed());
      return walk(predict, pair, order).map((gain, input) => (gain + back[input]) / 2);
    });
    for (const [input, j] of differing.entries()) {
      const { mean, sd } = meanAndSd(walks.map((gains) => gains[input]));
      values[j] = mean;
      errors[j] = sd / Math.sqrt(orders);
    }
  }
  return { values, errors, exact };
}
