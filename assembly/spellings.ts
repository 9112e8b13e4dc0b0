// Hash tables from the spellings of ASCII cells to whole numbers.
import { contentEnd, contentStart, item } from './cells';

/** An entry is a key of 8 bytes, its number, and where a longer spelling is kept. */
const ENTRY: u32 = 16;
const NUMBER: usize = 8;
const SPELLING: usize = 12;
const SLOTS_AN_ENTRY: u32 = 4;
const GOLDEN: u64 = 0x9e3779b97f4a7c15;
/** A cell of up to 8 bytes is its own key. That of a longer one is a hash, and starts with this, as no cell does. */
const LONG: u8 = 128;

/** Entries lie together and the slots only point to them, so that a table stays in the processor's cache. */
@unmanaged
class Table {
  slots: usize = 0;
  entries: usize = 0;
  capacity: u32 = 0;
  count: u32 = 0;
}

// The column that is being looked up. A row's cell has its bounds at `columnBounds[rowFirsts[row]]`.
let columnText: usize = 0;
let columnBounds: usize = 0;
let rowFirsts: usize = 0;
let rowKeys: usize = 0;

function startOf(row: i32): usize {
  return contentStart(columnText, columnBounds + (item(rowFirsts, row) << 2));
}

function lengthOf(row: i32): i32 {
  return <i32>(contentEnd(columnText, columnBounds + (item(rowFirsts, row) << 2)) - startOf(row));
}

/** Up to eight bytes, filled out with 255, which is no character. */
function wordAt(start: usize, length: i32): u64 {
  return load<u64>(start) | select<u64>((<u64>-1) << (8 * length), 0, length < 8);
}

/** Chooses the column for `lookUp` and `remember`, and writes its cells' keys. */
export function chooseColumn(
  text: usize,
  bounds: usize,
  firsts: usize,
  column: i32,
  rows: i32,
  keys: usize,
): void {
  const own = bounds + (column << 2);
  columnText = text;
  columnBounds = own;
  rowFirsts = firsts;
  rowKeys = keys;
  for (let row = 0; row < rows; row++) {
    const cell = own + (item(firsts, row) << 2);
    const start = inline.always(contentStart(text, cell));
    const length = <i32>(inline.always(contentEnd(text, cell)) - start);
    let key = inline.always(wordAt(start, length));
    if (length > 8) {
      for (let at = 8; at < length; at += 8)
        key = rotl<u64>(key * GOLDEN, 29) ^ inline.always(wordAt(start + at, length - at));
      key = ((key * GOLDEN) & ~(<u64>255)) | LONG;
    }
    store<u64>(keys + (row << 3), key);
  }
}

function isSpelled(entry: usize, row: i32): bool {
  const spelling = load<u32>(entry, SPELLING);
  const start = startOf(row);
  const length = lengthOf(row);
  if (load<i32>(spelling) !== length) return false;
  for (let at = 0; at < length; at += 8)
    if (inline.always(wordAt(spelling + 4 + at, length - at) !== wordAt(start + at, length - at)))
      return false;
  return true;
}

/** The top bits of a product: as many as `mask` has. */
function hashOf(key: u64, mask: u32): u32 {
  return <u32>(((key ^ (key >> 32)) * GOLDEN) >> (32 + clz(mask)));
}

function link(table: Table, entry: usize): void {
  const mask = SLOTS_AN_ENTRY * table.capacity - 1;
  let index = hashOf(load<u64>(entry), mask);
  while (item(table.slots, index) !== 0) index = (index + 1) & mask;
  store<u32>(table.slots + (index << 2), entry);
}

function grow(table: Table): void {
  const old = table.entries;
  table.capacity = max<u32>(256, table.capacity * 2);
  table.entries = heap.alloc(ENTRY * table.capacity);
  table.slots = heap.alloc((SLOTS_AN_ENTRY * table.capacity) << 2);
  memory.copy(table.entries, old, ENTRY * table.count);
  for (let at: u32 = 0; at < table.count; at++) link(table, table.entries + ENTRY * at);
}

export function createTable(): Table {
  const table = new Table();
  grow(table);
  return table;
}

/** Writes the numbers of known cells, from row `from` on. Returns the row of the first new one, or `rows`. */
export function lookUp(table: Table, from: i32, rows: i32, out: usize): i32 {
  const slots = table.slots;
  const keys = rowKeys;
  const mask = SLOTS_AN_ENTRY * table.capacity - 1;
  for (let row = from; row < rows; row++) {
    const key = load<u64>(keys + (row << 3));
    for (let index = inline.always(hashOf(key, mask)); ; index = (index + 1) & mask) {
      const entry = <usize>item(slots, index);
      if (entry === 0) return row;
      if (load<u64>(entry) === key && (<u8>key !== LONG || inline.always(isSpelled(entry, row)))) {
        store<i32>(out + (row << 2), load<i32>(entry, NUMBER));
        break;
      }
    }
  }
  return rows;
}

/** Gives a number to the cell at which `lookUp` stopped. */
export function remember(table: Table, row: i32, number: i32): void {
  if (table.count === table.capacity) grow(table);
  const entry = table.entries + ENTRY * table.count++;
  store<u64>(entry, load<u64>(rowKeys + (row << 3)));
  store<i32>(entry, number, NUMBER);
  link(table, entry);
  const length = lengthOf(row);
  if (length <= 8) return;
  // With room to read the last word whole.
  const spelling = heap.alloc(4 + length + 8);
  store<i32>(spelling, length);
  memory.copy(spelling + 4, startOf(row), length);
  store<u32>(entry, spelling, SPELLING);
}
