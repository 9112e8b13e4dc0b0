import { checkOptions, LIST } from '../../core/options.js';
import { FINITE, readValues, readWeights } from '../check.js';
import { type Events, type Runs, readFollowUp, type SortedFollowUp, sortIntoRuns } from './check.js';

/** A concordance and its pairs. With row weights, a pair counts as the product of its rows' weights. */
export interface Concordance {
  /** (concordant + tiedRisk / 2) / comparable, or NaN if no pair is comparable. */
  readonly c: number;
  /** By the infinitesimal jackknife, with each row as one observation. */
  readonly standardError: number;
  /** Pairs of an event and a row known to outlast it: concordant + discordant + tiedRisk. */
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
  readonly at: Float64Array;
  private readonly tree: Float64Array;

  constructor(ranks: number) {
    this.at = new Float64Array(ranks);
    this.tree = new Float64Array(ranks + 1);
  }

  add(rank: number, weight: number): void {
    const { tree } = this;
    this.total += weight;
    this.at[rank] += weight;
    for (let node = rank + 1; node < tree.length; node += node & -node) tree[node] += weight;
  }

  below(rank: number): number {
    let sum = 0;
    for (let node = rank; node > 0; node &= node - 1) sum += this.tree[node];
    return sum;
  }
}

/** For each row, the weight of the comparable pairs that it is in, and how much of that is concordant. */
interface Shares {
  readonly pairs: Float64Array;
  readonly agreeing: Float64Array;
}

/**
 * Counts the pairs, each times the `emphasis` of its event's time. Time runs backwards, so that the tree holds
 * the rows that outlast each event. `shares` gets the pairs in which a row is that event.
 */
export function countPairs(
  { order, starts, event }: SortedFollowUp,
  { values, runOf: rankOf }: Runs,
  weights: Float64Array,
  emphasis?: Float64Array,
  shares?: Shares,
): Omit<Concordance, 'standardError'> {
  const later = new RankSums(values.length);
  const together = new Float64Array(values.length);
  let [concordant, discordant, tiedRisk, tiedTime, tiedBoth] = [0, 0, 0, 0, 0];
  for (let k = starts.length - 2; k >= 0; k--) {
    const first = starts[k];
    const end = starts[k + 1];
    for (let at = first; at < end; at++) {
      if (!event[order[at]]) later.add(rankOf[order[at]], weights[order[at]]);
    }
    for (let at = first, tied = 0; at < end; at++) {
      const row = order[at];
      const weight = weights[row] * (emphasis ? emphasis[k] : 1);
      if (!event[row] || weight === 0) continue;
      const rank = rankOf[row];
      const lower = later.below(rank);
      concordant += weight * lower;
      tiedRisk += weight * later.at[rank];
      discordant += weight * Math.max(0, later.total - lower - later.at[rank]);
      tiedBoth += weight * together[rank];
      tiedTime += weight * (tied - together[rank]);
      together[rank] += weights[row];
      tied += weights[row];
      if (!shares) continue;
      shares.pairs[row] = weight * later.total;
      shares.agreeing[row] = weight * (lower + later.at[rank] / 2);
    }
    for (let at = first; at < end; at++) {
      const row = order[at];
      if (!event[row]) continue;
      together[rankOf[row]] = 0;
      later.add(rankOf[row], weights[row]);
    }
  }
  const comparable = concordant + discordant + tiedRisk;
  const c = (concordant + tiedRisk / 2) / comparable;
  return { c, comparable, concordant, discordant, tiedRisk, tiedTime, tiedBoth };
}

/** `countPairs`, and a pass forwards in time for the pairs in which each row is the one that outlasts. */
export function concordanceOf(
  followUp: SortedFollowUp,
  ranks: Runs,
  weights: Float64Array,
  emphasis?: Float64Array,
): Concordance {
  const { rows, order, starts, event } = followUp;
  const shares = { pairs: new Float64Array(rows), agreeing: new Float64Array(rows) };
  const { c, ...counts } = countPairs(followUp, ranks, weights, emphasis, shares);
  const earlier = new RankSums(ranks.values.length);
  let variance = 0;
  function addInfluence(row: number): void {
    const rank = ranks.runOf[row];
    const higher = earlier.total - earlier.below(rank) - earlier.at[rank] / 2;
    const agreeing = shares.agreeing[row] + weights[row] * higher;
    const pairs = shares.pairs[row] + weights[row] * earlier.total;
    variance += ((agreeing - c * pairs) / counts.comparable) ** 2;
  }
  for (let k = 0; k < starts.length - 1; k++) {
    for (let at = starts[k]; at < starts[k + 1]; at++) if (event[order[at]]) addInfluence(order[at]);
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      const row = order[at];
      if (event[row]) earlier.add(ranks.runOf[row], weights[row] * (emphasis ? emphasis[k] : 1));
    }
    for (let at = starts[k]; at < starts[k + 1]; at++) if (!event[order[at]]) addInfluence(order[at]);
  }
  return { c, standardError: Math.sqrt(variance), ...counts };
}

/** Harrell's C of any real risks, where a higher risk means an earlier event, in O(n log n). */
export function concordance(
  time: ArrayLike<number>,
  event: Events,
  risk: ArrayLike<number>,
  options: { readonly weights?: ArrayLike<number> } = {},
): Concordance {
  checkOptions(options, { weights: LIST }, 'concordance');
  const followUp = readFollowUp(time, event);
  const ranks = sortIntoRuns(readValues('risk', risk, FINITE, followUp.rows));
  return concordanceOf(followUp, ranks, readWeights(options.weights, followUp.rows));
}
