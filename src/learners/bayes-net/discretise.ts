// Cutting a number into ranges that tell the classes apart: Fayyad and Irani's minimum description length rule (1993).
import { sortRows } from '../sort-rows.js';

/** Entropies that differ by less than this share are tied, and the lower cut wins. */
const TIE = 1e-12;
const TABLED = 4096;
let tabled: Float64Array | undefined;

/** x·log x. Most are of small whole numbers. */
function xLogX(x: number, table: Float64Array): number {
  if (x < TABLED && (x | 0) === x) return table[x | 0];
  return x > 0 ? x * Math.log(x) : 0;
}

/** How many of the ascending `cuts` lie below the value: the number of its range. */
export function rangeOf(cuts: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = cuts.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cuts[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The weight of some rows, their entropy in nats, and how many classes they have. */
function describe(
  counts: Float64Array,
  table: Float64Array,
): { weight: number; entropy: number; classes: number } {
  let [weight, terms, classes] = [0, 0, 0];
  for (let k = 0; k < counts.length; k++) {
    weight += counts[k];
    terms += xLogX(counts[k], table);
    if (counts[k] > 0) classes++;
  }
  return { weight, entropy: (xLogX(weight, table) - terms) / weight, classes };
}

/** Finds the cuts of one column after another, in the same working space. A weight counts as that many rows. */
export class Discretiser {
  private readonly table: Float64Array;
  private readonly order: Int32Array;
  private readonly spare: Int32Array;
  /** The column as entries in ascending order of value. An entry is a row, or some rows of one value and class. */
  private readonly values: Float64Array;
  private readonly entryLabels: Int32Array;
  private readonly entryWeights: Float64Array;
  private count = 0;
  private readonly all: Float64Array;
  private readonly left: Float64Array;

  constructor(
    private readonly labels: Int32Array,
    private readonly weights: Float64Array,
    classes: number,
  ) {
    tabled ??= new Float64Array(TABLED).map((_, x) => x && x * Math.log(x));
    this.table = tabled;
    const rows = labels.length;
    this.order = new Int32Array(rows);
    this.spare = new Int32Array(2 * rows);
    this.values = new Float64Array(rows);
    this.entryLabels = new Int32Array(rows);
    this.entryWeights = new Float64Array(rows);
    this.all = new Float64Array(classes);
    this.left = new Float64Array(classes);
  }

  /** The ascending cuts of a column that lies within `range`. Blanks take no part. */
  findCuts(column: Float64Array, range: readonly [number, number]): number[] {
    this.enter(column, range[0], range[1]);
    const cuts: number[] = [];
    const spans = [0, this.count];
    for (let next = 0; next < spans.length; next += 2) {
      const at = this.bestCut(spans[next], spans[next + 1]);
      if (at < 0) continue;
      const high = this.values[at];
      const middle = this.values[at - 1] / 2 + high / 2;
      // Between neighbouring doubles the midpoint may round up.
      cuts.push(middle < high ? middle : this.values[at - 1]);
      spans.push(spans[next], at, at, spans[next + 1]);
    }
    return cuts.sort((a, b) => a - b);
  }

  /** Flags and mostly-zero columns have most of their rows at the ends of the range. Those need no sorting. */
  private enter(column: Float64Array, low: number, high: number): void {
    const { labels, weights, order, all: lowest, left: highest } = this;
    lowest.fill(0);
    highest.fill(0);
    let between = 0;
    for (let row = 0; row < column.length; row++) {
      const value = column[row];
      if (value === low) lowest[labels[row]] += weights[row];
      else if (value === high) highest[labels[row]] += weights[row];
      else if (!Number.isNaN(value)) order[between++] = row;
    }
    sortRows(column, order, between, this.spare);
    this.count = 0;
    for (let k = 0; k < lowest.length; k++) if (lowest[k] > 0) this.push(low, k, lowest[k]);
    for (let i = 0; i < between; i++) this.push(column[order[i]], labels[order[i]], weights[order[i]]);
    for (let k = 0; k < highest.length; k++) if (highest[k] > 0) this.push(high, k, highest[k]);
  }

  private push(value: number, label: number, weight: number): void {
    this.values[this.count] = value;
    this.entryLabels[this.count] = label;
    this.entryWeights[this.count++] = weight;
  }

  private tally(first: number, end: number, counts: Float64Array): ReturnType<typeof describe> {
    for (let k = 0; k < counts.length; k++) counts[k] = 0;
    for (let i = first; i < end; i++) counts[this.entryLabels[i]] += this.entryWeights[i];
    return describe(counts, this.table);
  }

  /** Where the entries from `first` to `end` are best parted, or -1 if no cut repays its description. */
  private bestCut(first: number, end: number): number {
    const { values, entryLabels: labels, entryWeights: weights, all, left, table } = this;
    const whole = this.tally(first, end, all);
    if (whole.classes < 2) return -1;
    const before = whole.entropy * whole.weight;
    let least = before;
    let best = -1;
    let weight = 0;
    for (let k = 0; k < left.length; k++) left[k] = 0;
    // Whether the value in hand has one class so far. The best cut never lies within a stretch of one class.
    let pure = true;
    for (let i = first; i + 1 < end; i++) {
      left[labels[i]] += weights[i];
      weight += weights[i];
      const sameClass = labels[i] === labels[i + 1];
      if (values[i] === values[i + 1]) {
        pure &&= sameClass;
        continue;
      }
      const within = pure && sameClass && (i + 2 === end || values[i + 1] !== values[i + 2]);
      pure = true;
      if (within) continue;
      let after = xLogX(weight, table) + xLogX(whole.weight - weight, table);
      for (let k = 0; k < all.length; k++) after -= xLogX(left[k], table) + xLogX(all[k] - left[k], table);
      if (after >= least - TIE * before) continue;
      least = after;
      best = i + 1;
    }
    if (best < 0) return -1;
    const below = this.tally(first, best, left);
    const above = this.tally(best, end, left);
    const saved =
      whole.classes * whole.entropy - below.classes * below.entropy - above.classes * above.entropy;
    const cost = Math.log(Math.max(1, whole.weight - 1)) + Math.log(3 ** whole.classes - 2) - saved;
    return before - least > cost ? best : -1;
  }
}
