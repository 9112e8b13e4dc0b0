import { mix } from '../core/random.js';
import { pickRows } from '../linalg/matrix.js';

/** Training rows as numbers, each array row by row. */
export interface Rows {
  readonly count: number;
  /** See schema.ts. */
  readonly values: Float64Array;
  /** A class's index, a number for each target, or for follow-up the row's place in `FollowUp`. */
  readonly targets: Float64Array;
  readonly weights: Float64Array;
  /** The number of each row's group; without groups, of the row itself. */
  readonly groups: Float64Array;
}

const FIELDS = ['values', 'targets', 'weights', 'groups'] as const;

function build(count: number, field: (name: (typeof FIELDS)[number]) => Float64Array): Rows {
  return {
    count,
    values: field('values'),
    targets: field('targets'),
    weights: field('weights'),
    groups: field('groups'),
  };
}

export const pickFrom = (rows: Rows, indices: ArrayLike<number>): Rows =>
  build(indices.length, (name) => pickRows(rows[name], rows[name].length / Math.max(1, rows.count), indices));

export function joinRows(parts: readonly Rows[]): Rows {
  const count = parts.reduce((sum, part) => sum + part.count, 0);
  return build(count, (name) => concatenate(parts.map((part) => part[name])));
}

export function concatenate(parts: readonly Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Copies each row to its slot, unless that is `limit` or more. */
function scatterRows(from: Float64Array, to: Float64Array, slots: Float64Array, limit: number): void {
  const width = (from.length / slots.length) | 0;
  for (let row = 0; row < slots.length; row++) {
    if (slots[row] >= limit) continue;
    for (let a = row * width, b = (slots[row] * width) | 0, end = a + width; a < end; ) to[b++] = from[a++];
  }
}

/** A uniform sample of bounded size from rows that go by once (Vitter's algorithm R). Until it is full, it is all of them in order. */
export class Reservoir {
  /** The blocks as they came, until they outgrow the capacity: a small table never pays for the whole store. */
  private readonly early: Rows[] = [];
  private store?: Rows;
  private seen = 0;
  private readonly capacity: number;
  private readonly draw: (below: number) => number;

  constructor(capacity: number, draw: (below: number) => number) {
    this.capacity = capacity;
    this.draw = draw;
  }

  offer(rows: Rows): void {
    const { capacity, early } = this;
    early.push(rows);
    if (!this.store && early.reduce((sum, { count }) => sum + count, 0) <= capacity) return;
    this.store ??= build(capacity, (name) => new Float64Array((capacity * rows[name].length) / rows.count));
    for (const block of early.splice(0)) {
      const slots = new Float64Array(block.count);
      for (let row = 0; row < block.count; row++)
        slots[row] = ++this.seen <= capacity ? this.seen - 1 : this.draw(this.seen);
      for (const name of FIELDS) scatterRows(block[name], this.store[name], slots, capacity);
    }
  }

  /** A copy that the caller may change, or nothing if no row was offered. */
  take(): Rows | undefined {
    return this.early.length > 0 ? joinRows(this.early) : this.store;
  }
}

/** A hash of row `row` of a matrix with `width` doubles a row, given its memory as 32-bit words. */
export function hashRow(words: Int32Array, row: number, width: number): number {
  let hash = 0;
  for (let at = row * width * 2; at < (row + 1) * width * 2; at++) {
    hash = Math.imul((hash << 5) | (hash >>> 27), 0x9e3779b1) ^ words[at];
  }
  return mix(hash, 0) >>> 2;
}

export const wordsOf = (values: Float64Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, values.length * 2);
