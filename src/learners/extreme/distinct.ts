// Claims data repeats its rows. Each distinct row is summed once and counted, which on the fast path changes no bit.
import { mix } from '../../core/random.js';
import { hashRow, type Rows, wordsOf } from '../../data/rows.js';
import type { FoldedRows } from './panels.js';

/** The distinct rows held at once are bounded by both of these. */
const HELD_ROWS = 1 << 17;
const HELD_VALUES = 1 << 22;
const PROBE_ROWS = 2000;
const WORTHWHILE_SHARE = 0.02;

/** Whether enough of a sample repeats that looking for repeats will pay. All the rows repeat more than a sample does. */
export function hasRepeats({ values, count }: Rows): boolean {
  const probed = Math.min(count, PROBE_ROWS);
  const words = wordsOf(values);
  const hashes = new Set<number>();
  for (let row = 0; row < probed; row++) hashes.add(hashRow(words, row, values.length / count));
  return hashes.size < (1 - WORTHWHILE_SHARE) * probed;
}

/** Copies one row of a matrix if `copy` is set, and says whether the two rows are equal. */
function matchRow(
  from: Float64Array,
  row: number,
  to: Float64Array,
  slot: number,
  width: number,
  copy: boolean,
): boolean {
  for (let k = 0, a = row * width, b = slot * width; k < width; k++, a++, b++) {
    if (copy) to[b] = from[a];
    else if (to[b] !== from[a] && !Object.is(to[b], from[a])) return false;
  }
  return true;
}

class DistinctRows {
  private count = 0;
  private readonly slots = new Map<number, number>();
  private readonly values: Float64Array;
  private readonly targets: Float64Array;
  private readonly weights: Float64Array;
  private readonly folds: Uint8Array;
  private readonly counts: Uint32Array;

  constructor(like: Rows) {
    const capacity = Math.min(HELD_ROWS, Math.ceil((HELD_VALUES * like.count) / like.values.length));
    [this.values, this.targets, this.weights] = [like.values, like.targets, like.weights].map(
      ({ length }) => new Float64Array((length / like.count) * capacity),
    );
    this.folds = new Uint8Array(capacity);
    this.counts = new Uint32Array(capacity);
  }

  /** Adds rows from `first` on until there is no room, and returns the first that it did not add. */
  add(rows: Rows, folds: Uint8Array, first: number): number {
    const [width, outputs] = [rows.values.length / rows.count, rows.targets.length / rows.count];
    const [values, targets, weights] = [rows.values, rows.targets, rows.weights].map(wordsOf);
    const match = (row: number, slot: number, copy: boolean): boolean =>
      matchRow(rows.values, row, this.values, slot, width, copy) &&
      matchRow(rows.targets, row, this.targets, slot, outputs, copy) &&
      matchRow(rows.weights, row, this.weights, slot, 1, copy);
    for (let row = first; row < rows.count; row++) {
      const rest = hashRow(targets, row, outputs) + 3 * hashRow(weights, row, 1) + folds[row];
      const hash = mix(hashRow(values, row, width), rest) >>> 2;
      let slot = this.slots.get(hash);
      if (slot === undefined || this.folds[slot] !== folds[row] || !match(row, slot, false)) {
        if (this.count === this.counts.length) return row;
        slot = this.count++;
        this.slots.set(hash, slot);
        this.folds[slot] = folds[row];
        match(row, slot, true);
      }
      this.counts[slot]++;
    }
    return rows.count;
  }

  take(): FoldedRows {
    const { count, counts } = this;
    const [values, targets, weights] = [this.values, this.targets, this.weights].map((all) =>
      all.subarray(0, (all.length / counts.length) * count),
    );
    return [{ count, values, targets, weights, groups: new Float64Array(count) }, this.folds, counts];
  }
}

/** The same rows, with repeats that lie near enough to each other counted instead. */
export async function* countRepeats(
  blocks: AsyncIterable<FoldedRows> | Iterable<FoldedRows>,
): AsyncGenerator<FoldedRows> {
  let held: DistinctRows | undefined;
  for await (const [rows, folds] of blocks) {
    held ??= new DistinctRows(rows);
    for (let next = held.add(rows, folds, 0); next < rows.count; next = held.add(rows, folds, next)) {
      yield held.take();
      held = new DistinctRows(rows);
    }
  }
  if (held) yield held.take();
}
