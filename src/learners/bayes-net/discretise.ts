// Cutting a number into ranges that tell the classes apart: Fayyad and Irani's minimum description length rule (1993).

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

/** The rows of `column` that are not blank, in ascending order of value. */
function sortRows(column: Float64Array): Int32Array {
  let count = 0;
  let [low, high] = [Infinity, -Infinity];
  const present = new Int32Array(column.length);
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    if (Number.isNaN(value)) continue;
    present[count++] = row;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  // One bucket a row leaves few in each, so that most comparisons are never made.
  const gain = (count - 1) / (high - low);
  const bucketOf = (row: number): number => ((column[row] - low) * gain) | 0;
  const ends = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) ends[bucketOf(present[i]) + 1]++;
  for (let i = 1; i < count; i++) ends[i] += ends[i - 1];
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) order[ends[bucketOf(present[i])]++] = present[i];
  for (let bucket = 0, first = 0; bucket < count; first = ends[bucket++]) {
    const end = ends[bucket];
    for (let i = first + 1, moves = 0; i < end; i++) {
      const row = order[i];
      let to = i;
      for (; to > first && column[order[to - 1]] > column[row]; to--, moves++) order[to] = order[to - 1];
      order[to] = row;
      if (moves < 32 * (end - first)) continue;
      order.subarray(first, end).sort((a, b) => column[a] - column[b]);
      break;
    }
  }
  return order;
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

/** The ascending cuts of one column. Blanks take no part, and a weight counts as that many rows. */
export function findCuts(
  column: Float64Array,
  labels: Int32Array,
  weights: Float64Array,
  classes: number,
): number[] {
  tabled ??= new Float64Array(TABLED).map((_, x) => x && x * Math.log(x));
  const table = tabled;
  const order = sortRows(column);
  const all = new Float64Array(classes);
  const left = new Float64Array(classes);

  function tally(first: number, end: number, counts: Float64Array): ReturnType<typeof describe> {
    counts.fill(0);
    for (let i = first; i < end; i++) counts[labels[order[i]]] += weights[order[i]];
    return describe(counts, table);
  }

  /** Where the rows from `first` to `end` are best parted, or -1 if no cut repays its description. */
  function bestCut(first: number, end: number): number {
    const whole = tally(first, end, all);
    if (whole.classes < 2) return -1;
    const before = whole.entropy * whole.weight;
    let least = before;
    let best = -1;
    let weight = 0;
    left.fill(0);
    for (let i = first; i + 1 < end; i++) {
      const row = order[i];
      left[labels[row]] += weights[row];
      weight += weights[row];
      if (column[row] === column[order[i + 1]]) continue;
      let after = xLogX(weight, table) + xLogX(whole.weight - weight, table);
      for (let k = 0; k < classes; k++) after -= xLogX(left[k], table) + xLogX(all[k] - left[k], table);
      if (after >= least - TIE * before) continue;
      least = after;
      best = i + 1;
    }
    if (best < 0) return -1;
    const [below, above] = [tally(first, best, left), tally(best, end, left)];
    const saved =
      whole.classes * whole.entropy - below.classes * below.entropy - above.classes * above.entropy;
    const cost = Math.log(Math.max(1, whole.weight - 1)) + Math.log(3 ** whole.classes - 2) - saved;
    return before - least > cost ? best : -1;
  }

  const cuts: number[] = [];
  const spans = [[0, order.length]];
  for (const [first, end] of spans) {
    const at = bestCut(first, end);
    if (at < 0) continue;
    const [low, high] = [column[order[at - 1]], column[order[at]]];
    const middle = low / 2 + high / 2;
    // Between neighbouring doubles the midpoint may round up.
    cuts.push(middle < high ? middle : low);
    spans.push([first, at], [at, end]);
  }
  return cuts.sort((a, b) => a - b);
}
