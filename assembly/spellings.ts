// A hash table from the spellings of ASCII cells to whole numbers. An instance has one.
import { item } from './cells';

/** A slot is a key of 8 bytes, its number, and where its spelling is kept. An empty slot has 0 there. */
const SLOT: usize = 16;
const NUMBER: usize = 8;
const SPELLING: usize = 12;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;

let slots: usize = 0;
let size: u32 = 0;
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

function isSpelled(spelling: usize, start: usize, length: i32): bool {
  if (load<i32>(spelling) !== length) return false;
  for (let at = 0; at < length; at += 8)
    if (wordAt(spelling + 4 + at, length - at) !== wordAt(start + at, length - at)) return false;
  return true;
}

/** The top bits of a product. `shift` leaves as many as number the slots. */
function hashOf(key: u64, shift: u64): u32 {
  return <u32>((key * GOLDEN) >> shift);
}

function freeSlot(key: u64): usize {
  let index = hashOf(key, 64 - ctz(size));
  while (load<u32>(slots + SLOT * (index & (size - 1)), SPELLING) !== 0) index++;
  return slots + SLOT * (index & (size - 1));
}

function grow(): void {
  const old = slots;
  const end = old + SLOT * size;
  size = max<u32>(1024, size * 4);
  slots = heap.alloc(SLOT * size);
  for (let slot = old; slot < end; slot += SLOT)
    if (load<u32>(slot, SPELLING) !== 0) v128.store(freeSlot(load<u64>(slot)), v128.load(slot));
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
  // A small table is kept emptier: a second probe costs a mispredicted branch.
  if (count >= (size < 1 << 17 ? size / 8 : size / 2)) grow();
  const table = slots;
  const mask = size - 1;
  const shift = <u64>(64 - ctz(size));
  for (let row = from; row < rows; row++) {
    const cell = bounds + ((<usize>(item(firsts, row) + column)) << 2);
    const start = text + load<i32>(cell) + 1;
    const length = load<i32>(cell, 4) - load<i32>(cell) - 1;
    const key = length <= 8 ? inline.always(wordAt(start, length)) : inline.always(longKey(start, length));
    for (let index = inline.always(hashOf(key, shift)); ; index++) {
      const slot = table + SLOT * (index & mask);
      const spelling = load<u32>(slot, SPELLING);
      if (spelling === 0) {
        newKey = key;
        newStart = start;
        newLength = length;
        return row;
      }
      if (load<u64>(slot) === key && (length <= 8 || inline.always(isSpelled(spelling, start, length)))) {
        store<i32>(out + ((<usize>row) << 2), load<i32>(slot, NUMBER));
        break;
      }
    }
  }
  return rows;
}

/** Gives a number to the cell at which `lookUp` stopped. */
export function remember(number: i32): void {
  let spelling: usize = 1;
  if (newLength > 8) {
    // With room to read the last word whole.
    spelling = heap.alloc(4 + newLength + 8);
    store<i32>(spelling, newLength);
    memory.copy(spelling + 4, newStart, newLength);
  }
  const slot = freeSlot(newKey);
  store<u64>(slot, newKey);
  store<i32>(slot, number, NUMBER);
  store<u32>(slot, spelling, SPELLING);
  count++;
}
