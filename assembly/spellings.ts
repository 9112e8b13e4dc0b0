// A hash table from the spellings of ASCII cells to whole numbers. An instance has one.
import { item } from './cells';

/**
 * An entry is a key of 8 bytes, its number, and where a longer spelling is kept. Entries lie together and the
 * slots only point to them, so that the table stays in the processor's cache.
 */
const ENTRY: u32 = 16;
const NUMBER: usize = 8;
const SPELLING: usize = 12;
const SLOTS_AN_ENTRY: u32 = 4;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;

let slots: usize = 0;
let entries: usize = 0;
let capacity: u32 = 0;
let count: u32 = 0;
// The new cell at which `lookUp` stopped.
let newKey: u64 = 0;
let newStart: usize = 0;
let newLength = 0;

/** Up to eight bytes, filled out with 255, which is no character. */
function wordAt(start: usize, length: i32): u64 {
  return load<u64>(start) | select<u64>((<u64>-1) << (8 * length), 0, length < 8);
}

/** A short cell is its own key. A longer one has a hash. */
function longKey(start: usize, length: i32): u64 {
  let hash: u64 = 0;
  for (let at = 0; at < length; at += 8)
    hash = rotl<u64>((hash ^ inline.always(wordAt(start + at, length - at))) * GOLDEN, 29);
  // No short cell starts with this byte.
  return (hash << 8) | 128;
}

function isSpelled(entry: usize, start: usize, length: i32): bool {
  const spelling = load<u32>(entry, SPELLING);
  if (load<i32>(spelling) !== length) return false;
  for (let at = 0; at < length; at += 8)
    if (wordAt(spelling + 4 + at, length - at) !== wordAt(start + at, length - at)) return false;
  return true;
}

/** The top bits of a product. `shift` leaves as many as number the slots. */
function hashOf(key: u64, shift: u64): u32 {
  return <u32>((key * GOLDEN) >> shift);
}

function link(entry: usize): void {
  const size = SLOTS_AN_ENTRY * capacity;
  let index = hashOf(load<u64>(entry), 64 - ctz(size));
  while (item(slots, index) !== 0) index = (index + 1) & (size - 1);
  store<u32>(slots + (index << 2), entry);
}

function grow(): void {
  const old = entries;
  capacity = max<u32>(1024, capacity * 2);
  entries = heap.alloc(ENTRY * capacity);
  slots = heap.alloc((SLOTS_AN_ENTRY * capacity) << 2);
  memory.copy(entries, old, ENTRY * count);
  for (let at: u32 = 0; at < count; at++) link(entries + ENTRY * at);
}

/** Writes the numbers of a column's known cells, from row `from` on. Returns the row of the first new one, or `rows`. */
export function lookUp(
  text: usize,
  bounds: usize,
  firsts: usize,
  column: i32,
  from: i32,
  rows: i32,
  out: usize,
): i32 {
  if (count === capacity) grow();
  const table = slots;
  const mask = SLOTS_AN_ENTRY * capacity - 1;
  const shift = <u64>(64 - popcnt(mask));
  for (let row = from; row < rows; row++) {
    const cell = bounds + ((<usize>(item(firsts, row) + column)) << 2);
    const start = text + load<i32>(cell) + 1;
    const length = load<i32>(cell, 4) - load<i32>(cell) - 1;
    const key = length <= 8 ? inline.always(wordAt(start, length)) : inline.always(longKey(start, length));
    for (let index = inline.always(hashOf(key, shift)); ; index++) {
      const entry = <usize>inline.always(item(table, index & mask));
      if (entry === 0) {
        newKey = key;
        newStart = start;
        newLength = length;
        return row;
      }
      if (load<u64>(entry) === key && (length <= 8 || inline.always(isSpelled(entry, start, length)))) {
        store<i32>(out + ((<usize>row) << 2), load<i32>(entry, NUMBER));
        break;
      }
    }
  }
  return rows;
}

/** Gives a number to the cell at which `lookUp` stopped. */
export function remember(number: i32): void {
  const entry = entries + ENTRY * count++;
  store<u64>(entry, newKey);
  store<i32>(entry, number, NUMBER);
  link(entry);
  if (newLength <= 8) return;
  // With room to read the last word whole.
  const spelling = heap.alloc(4 + newLength + 8);
  store<i32>(spelling, newLength);
  memory.copy(spelling + 4, newStart, newLength);
  store<u32>(entry, spelling, SPELLING);
}
