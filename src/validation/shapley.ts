// Shapley values of a function of one row, against one reference row.
import { createRandom, permutation } from '../core/random.js';
import { meanAndSd } from './figures.js';

/** Up to this many differing inputs, every mixture of the two rows is scored. */
const EXACT_PLAYERS = 12;

/** Gives one number for each of `rows` rows of values. */
export type Game = (values: Float64Array, rows: number) => Float64Array;

export interface Shares {
  /** For each input. They add up to the game's value at the row, less that at the reference. */
  readonly values: Float64Array;
  /** Standard errors, which are 0 where `exact`. */
  readonly errors: Float64Array;
  readonly exact: boolean;
}

interface Pair {
  readonly row: Float64Array;
  readonly reference: Float64Array;
  /** The inputs in which they differ. */
  readonly players: readonly number[];
}

function enumerate(game: Game, { row, reference, players }: Pair, out: Float64Array): void {
  const mixtures = 2 ** players.length;
  const values = new Float64Array(mixtures * row.length);
  const sizes = new Uint8Array(mixtures);
  for (let mask = 0; mask < mixtures; mask++) {
    sizes[mask] = sizes[mask >> 1] + (mask & 1);
    values.set(reference, mask * row.length);
    for (const [bit, j] of players.entries()) if (mask & (1 << bit)) values[mask * row.length + j] = row[j];
  }
  const worth = game(values, mixtures);
  // Of n players, one joins a given set of s others in a share s!(n − s − 1)!/n! of the orders.
  const shares = [1 / players.length];
  for (let size = 1; size < players.length; size++)
    shares.push((shares[size - 1] * size) / (players.length - size));
  for (const [bit, j] of players.entries()) {
    for (let mask = 0; mask < mixtures; mask++)
      if (!(mask & (1 << bit))) out[j] += shares[sizes[mask]] * (worth[mask | (1 << bit)] - worth[mask]);
  }
}

/** What each player adds as the reference becomes the row, one input at a time in this order. */
function walk(game: Game, { row, reference, players }: Pair, order: Int32Array): Float64Array {
  const width = row.length;
  const values = new Float64Array((order.length + 1) * width);
  values.set(reference);
  for (const [step, player] of order.entries()) {
    values.copyWithin((step + 1) * width, step * width, (step + 1) * width);
    values[(step + 1) * width + players[player]] = row[players[player]];
  }
  const worth = game(values, order.length + 1);
  const gains = new Float64Array(order.length);
  for (const [step, player] of order.entries()) gains[player] = worth[step + 1] - worth[step];
  return gains;
}

/** Past EXACT_PLAYERS, each of `orders` random orders is walked both ways, which is exact up to pairwise interactions. */
export function shapley(
  game: Game,
  row: Float64Array,
  reference: Float64Array,
  orders: number,
  seed: number,
): Shares {
  const players = [...row.keys()].filter((j) => row[j] !== reference[j]);
  const pair = { row, reference, players };
  const values = new Float64Array(row.length);
  const errors = new Float64Array(row.length);
  const exact = players.length <= EXACT_PLAYERS;
  if (exact) enumerate(game, pair, values);
  else {
    const random = createRandom(seed);
    const walks = Array.from({ length: orders }, () => {
      const order = permutation(players.length, random);
      const back = walk(game, pair, order.toReversed());
      return walk(game, pair, order).map((gain, player) => (gain + back[player]) / 2);
    });
    for (const [player, j] of players.entries()) {
      const { mean, sd } = meanAndSd(walks.map((gains) => gains[player]));
      values[j] = mean;
      errors[j] = sd / Math.sqrt(orders);
    }
  }
  return { values, errors, exact };
}
