import { checkOptions } from '../../core/options.js';
import { FINITE, readValues, readWeights } from '../check.js';
import {
  type Events,
  FOLLOW_UP_RULES,
  type FollowUpOptions,
  type Runs,
  readFollowUp,
  type SortedFollowUp,
  sortIntoRuns,
} from './check.js';

/** A concordance and its pairs. With row weights, a pair counts as the product of its rows' weights. */
export interface Concordance {
  /** (concordant + tiedRisk / 2) / comparable, or NaN if no pair is comparable. */
  readonly c: number;
  /** By the infinitesimal jackknife, with each row as one observation. */
  readonly standardError: number;
  /** Pairs of an event and a row known to outlast it or to have had a competing event: concordant + discordant + tiedRisk. */
  readonly comparable: number;
  /** The earlier event had the higher risk. */
  readonly concordant: number;
  readonly discordant: number;
  readonly tiedRisk: number;
  /** Two events at one time, with different risks. They are not comparable. */
  readonly tiedTime: number;
  /** Two events at one time, with the same risk. */
  readonly tiedBoth: number;
}

/** A Fenwick tree, which gives the weight added at a rank, and the total below that rank in O(log n). */
class RankSums {
  total = 0;
  /** How many rows with weight it holds. A negative weight takes one out. */
  rows = 0;
  readonly at: Float64Array;
  private readonly tree: Float64Array;

  constructor(ranks: number) {
    this.at = new Float64Array(ranks);
    this.tree = new Float64Array(ranks + 1);
  }

  add(rank: number, weight: number): void {
    const { tree } = this;
    this.total += weight;
    this.rows += Math.sign(weight);
    this.at[rank] += weight;
    for (let node = rank + 1; node < tree.length; node += node & -node) tree[node] += weight;
  }

  below(rank: number): number {
    let sum = 0;
    for (let node = rank; node > 0; node &= node - 1) sum += this.tree[node];
    return sum;
  }

  /** The weight above a rank, and half of that at it. */
  above(rank: number): number {
    return this.total - this.below(rank) - this.at[rank] / 2;
  }
}

/** For each row, the weight of the comparable pairs that it is in, and how much of that is concordant. */
interface Shares {
  readonly pairs: Float64Array;
  readonly agreeing: Float64Array;
}

/** Uno's weights: 1/G just before each distinct time up to the horizon, and then 0. Harrell's C has none. */
type Inverse = Float64Array | undefined;

/**
 * Counts the pairs. Time runs backwards, so that the tree holds the rows at risk that outlast each event.
 * `shares` gets the pairs in which a row is that event.
 */
export function countPairs(
  { order, starts, event, cause, competing, entry }: SortedFollowUp,
  { values, runOf: rankOf }: Runs,
  weights: Float64Array,
  inverse?: Inverse,
  shares?: Shares,
): Omit<Concordance, 'standardError'> {
  const later = new RankSums(values.length);
  const together = new Float64Array(values.length);
  let [concordant, discordant, tiedRisk, tiedTime, tiedBoth] = [0, 0, 0, 0, 0];
  function pairWith(others: RankSums, row: number, weight: number): void {
    if (others.rows === 0) return;
    const lower = others.below(rankOf[row]);
    const equal = others.at[rankOf[row]];
    concordant += weight * lower;
    tiedRisk += weight * equal;
    discordant += weight * Math.max(0, others.total - lower - equal);
    if (!shares) return;
    shares.pairs[row] += weight * others.total;
    shares.agreeing[row] += weight * (lower + equal / 2);
  }
  for (let k = starts.length - 2; k >= 0; k--) {
    const first = starts[k];
    const end = starts[k + 1];
    for (let at = first; at < end; at++) {
      if (!cause[order[at]]) later.add(rankOf[order[at]], weights[order[at]]);
    }
    for (let at = first, tied = 0; at < end; at++) {
      const row = order[at];
      const weight = weights[row] * (inverse ? inverse[k] * inverse[k] : 1);
      if (!event[row] || weight === 0) continue;
      const rank = rankOf[row];
      pairWith(later, row, weight);
      tiedBoth += weight * together[rank];
      tiedTime += weight * (tied - together[rank]);
      together[rank] += weights[row];
      tied += weights[row];
    }
    for (let at = first; at < end; at++) {
      const row = order[at];
      if (!cause[row]) continue;
      together[rankOf[row]] = 0;
      later.add(rankOf[row], weights[row]);
    }
    if (!entry) continue;
    for (let at = entry.starts[k]; at < entry.starts[k + 1]; at++) {
      later.add(rankOf[entry.order[at]], -weights[entry.order[at]]);
    }
  }
  if (competing) {
    // A row with a competing event never has the event, so it is compared with the events from then on too.
    const ended = new RankSums(values.length);
    for (let k = 0; k < starts.length - 1; k++) {
      const factor = inverse ? inverse[k] : 1;
      for (let at = starts[k]; at < starts[k + 1]; at++) {
        if (cause[order[at]] > 1) ended.add(rankOf[order[at]], factor * weights[order[at]]);
      }
      for (let at = starts[k]; at < starts[k + 1]; at++) {
        if (event[order[at]]) pairWith(ended, order[at], factor * weights[order[at]]);
      }
    }
  }
  const comparable = concordant + discordant + tiedRisk;
  const c = (concordant + tiedRisk / 2) / comparable;
  return { c, comparable, concordant, discordant, tiedRisk, tiedTime, tiedBoth };
}

/** Adds to `shares` the pairs in which each row is the one that is compared with another's event. */
function shareAsControls(
  { order, starts, event, cause, competing, entry }: SortedFollowUp,
  { values, runOf: rankOf }: Runs,
  weights: Float64Array,
  inverse: Inverse,
  shares: Shares,
): void {
  function share(events: RankSums, row: number, factor: number): void {
    shares.agreeing[row] += factor * weights[row] * events.above(rankOf[row]);
    shares.pairs[row] += factor * weights[row] * events.total;
  }
  function addEvents(events: RankSums, k: number, factor: number): void {
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      if (event[order[at]]) events.add(rankOf[order[at]], factor * weights[order[at]]);
    }
  }
  const earlier = new RankSums(values.length);
  for (let k = 0; k < starts.length - 1; k++) {
    // The events before a row's entry are taken off now, and added with the others when the row leaves.
    if (entry)
      for (let at = entry.starts[k]; at < entry.starts[k + 1]; at++) share(earlier, entry.order[at], -1);
    for (let at = starts[k]; at < starts[k + 1]; at++) if (cause[order[at]]) share(earlier, order[at], 1);
    addEvents(earlier, k, inverse ? inverse[k] * inverse[k] : 1);
    for (let at = starts[k]; at < starts[k + 1]; at++) if (!cause[order[at]]) share(earlier, order[at], 1);
  }
  if (!competing) return;
  const later = new RankSums(values.length);
  for (let k = starts.length - 2; k >= 0; k--) {
    const factor = inverse ? inverse[k] : 1;
    addEvents(later, k, factor);
    for (let at = starts[k]; at < starts[k + 1]; at++)
      if (cause[order[at]] > 1) share(later, order[at], factor);
  }
}

/** `countPairs`, with the standard error that follows from each row's share of the pairs. */
export function concordanceOf(
  followUp: SortedFollowUp,
  ranks: Runs,
  weights: Float64Array,
  inverse?: Inverse,
): Concordance {
  const { rows } = followUp;
  const shares = { pairs: new Float64Array(rows), agreeing: new Float64Array(rows) };
  const { c, ...counts } = countPairs(followUp, ranks, weights, inverse, shares);
  shareAsControls(followUp, ranks, weights, inverse, shares);
  let variance = 0;
  for (let row = 0; row < rows; row++) {
    variance += ((shares.agreeing[row] - c * shares.pairs[row]) / counts.comparable) ** 2;
  }
  return { c, standardError: Math.sqrt(variance), ...counts };
}

/** Harrell's C of any real risks, where a higher risk means an earlier event, in O(n log n). */
export function concordance(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  options: FollowUpOptions = {},
): Concordance {
  checkOptions(options, FOLLOW_UP_RULES, 'concordance');
  const followUp = readFollowUp(time, event, options);
  const ranks = sortIntoRuns(readValues('risk', risk, FINITE, followUp.rows));
  return concordanceOf(followUp, ranks, readWeights(options.weights, followUp.rows));
}
