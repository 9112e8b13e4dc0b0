// The confirmation rule over claims that come in any order. Of each man's codes or categories it keeps only
// the first and last day, so memory does not grow with the claims.
import { CONFIRMING_GAP } from '../codes/comorbidities.js';

/** An entry is a key plus 1, and then its last and first day in 16 bits each. */
const ENTRY = 2;
const FIRST_SIZE = 8;
const CONFIRMED = (CONFIRMING_GAP + 1) << 16;

/** Each person has a small hash table, and all of them lie in one array. */
export class ConfirmationTable {
  private pool = new Int32Array(1 << 16);
  private used = 0;
  private readonly starts: Int32Array;
  private readonly sizes: Int32Array;
  private readonly counts: Int32Array;

  constructor(people: number) {
    [this.starts, this.sizes, this.counts] = [0, 1, 2].map(() => new Int32Array(people));
  }

  /** `day` is from 0 to 32,767. `certain` marks a claim that confirms its code by itself. */
  note(person: number, key: number, day: number, certain: boolean): void {
    if (4 * this.counts[person] >= 3 * this.sizes[person]) this.grow(person);
    const { pool } = this;
    const at = this.find(person, key + 1);
    let first = day;
    let last = day;
    if (pool[at] === 0) {
      pool[at] = key + 1;
      this.counts[person]++;
    } else {
      first = Math.min(day, pool[at + 1] & 0xffff);
      last = Math.max(day, pool[at + 1] >> 16);
    }
    pool[at + 1] = certain ? CONFIRMED : (last << 16) | first;
  }

  forEachConfirmed(person: number, visit: (key: number) => void): void {
    const { pool } = this;
    for (let at = this.starts[person], end = at + ENTRY * this.sizes[person]; at < end; at += ENTRY)
      if ((pool[at + 1] >> 16) - (pool[at + 1] & 0xffff) > CONFIRMING_GAP) visit(pool[at] - 1);
  }

  private find(person: number, stored: number): number {
    const { pool } = this;
    const start = this.starts[person];
    const mask = this.sizes[person] - 1;
    for (let slot = Math.imul(stored, 0x9e3779b1) >>> 8; ; slot++) {
      const at = start + ENTRY * (slot & mask);
      if (pool[at] === stored || pool[at] === 0) return at;
    }
  }

  private grow(person: number): void {
    const from = this.starts[person];
    const end = from + ENTRY * this.sizes[person];
    const size = Math.max(FIRST_SIZE, 2 * this.sizes[person]);
    if (this.used + ENTRY * size > this.pool.length) {
      const wider = new Int32Array(2 * (this.used + ENTRY * size));
      wider.set(this.pool.subarray(0, this.used));
      this.pool = wider;
    }
    const { pool } = this;
    const start = this.used;
    this.starts[person] = start;
    this.sizes[person] = size;
    this.used += ENTRY * size;
    for (let old = from; old < end; old += ENTRY) {
      if (pool[old] === 0) continue;
      const at = this.find(person, pool[old]);
      pool[at] = pool[old];
      pool[at + 1] = pool[old + 1];
    }
    if (end !== start || from === end) return;
    // The old table was the last, as it is when a man's claims lie together, so the new one takes its place.
    pool.copyWithin(from, start, this.used).fill(0, from + ENTRY * size, this.used);
    this.starts[person] = from;
    this.used = from + ENTRY * size;
  }
}
