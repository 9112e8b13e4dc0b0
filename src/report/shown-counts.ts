// Remembers the counts that a page has shown, and refuses one from which a small count would follow by adding and
// subtracting. Hiding each small count is not enough: a region of 357 rows less a site of 353 leaves 4.
import { isSmall, SMALLEST_COUNT } from './small-counts.js';

/** Some of the rows that a report is about, by their positions among those rows. */
export interface Members {
  readonly members: ArrayLike<number> & Iterable<number>;
}

/** The size of a whole table, such as the training data. It may share most of its rows with another table. */
export interface Total {
  readonly total: number;
}

/** A plain number is checked only for being small. The other two kinds are also checked against each other. */
export type Count = number | Members | Total;

/** Squared distances between sets are whole numbers, so this separates 10 from 11 whatever the rounding. */
const SMALL_DISTANCE = SMALLEST_COUNT - 0.5;
const ROUNDING = 1e-4;
/** A search that takes more steps than this is given up, and the count is hidden. */
const MOST_STEPS = 20_000;

function bitsOf({ members }: Members): Uint32Array {
  let last = 0;
  for (const row of members) last = Math.max(last, row);
  const bits = new Uint32Array((last >>> 5) + 1);
  for (const row of members) bits[row >>> 5] |= 1 << row;
  return bits;
}

function rowsInBoth(a: Uint32Array, b: Uint32Array): number {
  let rows = 0;
  for (let at = Math.min(a.length, b.length) - 1; at >= 0; at--) {
    let word = a[at] & b[at];
    word -= (word >>> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
    rows += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return rows;
}

/**
 * A set of rows is a vector of ones and zeros, so a sum or difference of sets that leaves a few rows is a short
 * vector. Each set is stored with its row of the Cholesky factor of the sets' overlaps, from which lengths follow.
 */
interface ShownSet {
  readonly bits: Uint32Array;
  readonly factor: Float64Array;
}

/**
 * Whether whole multiples of the sets come within `room` of `target`, in squared distance. This is the
 * usual search for a close point of a lattice: it fixes one multiple at a time, from the last set to the first.
 */
function comesClose(sets: readonly ShownSet[], target: Float64Array, room: number): boolean {
  const pending = [{ rest: target, room }];
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const next = pending.pop();
    if (!next) return false;
    const last = next.rest.length - 1;
    if (last < 0) return true;
    const { factor } = sets[last];
    const [centre, reach] = [next.rest[last], Math.sqrt(next.room)];
    for (
      let times = Math.ceil((centre - reach) / factor[last]);
      times * factor[last] < centre + reach;
      times++
    )
      pending.push({
        rest: next.rest.slice(0, last).map((value, j) => value - times * factor[j]),
        room: next.room - (centre - times * factor[last]) ** 2,
      });
  }
  return true;
}

export class ShownCounts {
  private readonly sets: ShownSet[] = [];
  /** Every number that the totals give when some are added and others subtracted. */
  private sums: readonly number[] = [0];

  /** Whether all these counts may be shown. If so they are remembered, and otherwise none of them is. */
  admit(counts: readonly Count[]): boolean {
    const [setsBefore, sumsBefore] = [this.sets.length, this.sums];
    const isSafe = counts.every((count) => {
      if (typeof count === 'number') return !isSmall(count);
      return 'total' in count ? this.admitTotal(count) : this.admitSet(count);
    });
    if (!isSafe) [this.sets.length, this.sums] = [setsBefore, sumsBefore];
    return isSafe;
  }

  private admitTotal({ total }: Total): boolean {
    this.sums = [...new Set(this.sums.flatMap((sum) => [sum - total, sum, sum + total]))];
    return !this.sums.some(isSmall);
  }

  private admitSet(set: Members): boolean {
    const { sets } = this;
    if (isSmall(set.members.length)) return false;
    const bits = bitsOf(set);
    const factor = new Float64Array(sets.length + 1);
    let unexplained = set.members.length;
    sets.forEach((shown, k) => {
      let overlap = rowsInBoth(bits, shown.bits);
      for (let j = 0; j < k; j++) overlap -= factor[j] * shown.factor[j];
      factor[k] = overlap / shown.factor[k];
      unexplained -= factor[k] ** 2;
    });
    // This count follows exactly from those that are shown, so it tells the reader nothing new.
    if (unexplained < ROUNDING) return true;
    const room = SMALL_DISTANCE - unexplained;
    if (room > 0 && comesClose(sets, factor.subarray(0, -1), room)) return false;
    factor[sets.length] = Math.sqrt(unexplained);
    sets.push({ bits, factor });
    return true;
  }
}
