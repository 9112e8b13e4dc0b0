// Columns whose cells repeat, such as ids, dates and codes. Each distinct cell is made into a string only once.
import type { Batch, Cell } from '../table.js';
import type { CellBytes } from './grid.js';

/** A file's batch, which may have a column's cells as bytes. */
export interface FileBatch extends Batch {
  cell(column: number, row: number): Cell;
  bytes(column: number): CellBytes | undefined;
}

/** Gives a cell its whole number. It is asked once for each spelling. */
export type Assign = (cell: Cell, batch: Batch, column: number, row: number) => number;

/** A slot holds a cell's length plus 1, its number, and its first 8 bytes; the rest of a longer cell is in `tails`. */
const SLOT = 4;
const MASKS = new Int32Array([0, 0xff, 0xffff, 0xffffff, -1]);

/** A string cut from a longer one can keep all of that one alive. */
const detached = (cell: Cell): Cell => (typeof cell === 'string' ? JSON.parse(JSON.stringify(cell)) : cell);

/** Turns the cells of one table into whole numbers. */
export class Coder {
  private readonly known = new Map<Cell, number>();
  private slots = new Int32Array(SLOT << 10);
  private hashes = new Int32Array(1 << 10);
  /** For each slot, where its tail starts. */
  private tailAt = new Int32Array(1 << 10);
  private readonly tails: number[] = [];
  private count = 0;

  constructor(private readonly assign: Assign) {}

  read(batch: Batch, column: number): Int32Array {
    const out = new Int32Array(batch.rows);
    const cells = (batch as Partial<FileBatch>).bytes?.(column);
    if (cells) this.readBytes(batch as FileBatch, column, cells, out);
    else
      batch.cells(column).forEach((cell, row) => {
        out[row] = this.numberOf(cell, batch, column, row);
      });
    return out;
  }

  private numberOf(cell: Cell, batch: Batch, column: number, row: number): number {
    let number = this.known.get(cell);
    if (number === undefined) {
      const own = detached(cell);
      number = this.assign(own, batch, column, row);
      this.known.set(own, number);
    }
    return number;
  }

  private readBytes(batch: FileBatch, column: number, cells: CellBytes, out: Int32Array): void {
    const { view, bounds, firsts, position } = cells;
    let { slots } = this;
    for (let row = 0; row < out.length; row++) {
      const cell = firsts[row] + position;
      const start = bounds[cell] + 1;
      const length = bounds[cell + 1] - start;
      const low = wordAt(view, start, length);
      const high = wordAt(view, start + 4, length - 4);
      let hash = Math.imul(low, 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 15) ^ high, 0x85ebca6b);
      for (let at = 8; at < length; at += 4)
        hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, start + at, length - at), 0x85ebca6b);
      hash ^= hash >>> 15;
      const mask = (slots.length >> 2) - 1;
      for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
        const at = slot * SLOT;
        if (slots[at] === length + 1 && slots[at + 2] === low && slots[at + 3] === high) {
          if (length > 8 && !this.hasTail(slot, view, start, length)) continue;
          out[row] = slots[at + 1];
          break;
        }
        if (slots[at] !== 0) continue;
        out[row] = this.assign(detached(batch.cell(column, row)), batch, column, row);
        this.put(slot, [length + 1, out[row], low, high], hash, view, start);
        slots = this.slots;
        break;
      }
    }
  }

  private hasTail(slot: number, view: DataView, start: number, length: number): boolean {
    for (let at = 8, word = this.tailAt[slot]; at < length; at += 4)
      if (this.tails[word++] !== wordAt(view, start + at, length - at)) return false;
    return true;
  }

  private put(slot: number, entry: number[], hash: number, view: DataView, start: number): void {
    const length = entry[0] - 1;
    this.slots.set(entry, slot * SLOT);
    this.hashes[slot] = hash;
    this.tailAt[slot] = this.tails.length;
    for (let at = 8; at < length; at += 4) this.tails.push(wordAt(view, start + at, length - at));
    if (2 * ++this.count > this.hashes.length) this.grow();
  }

  private grow(): void {
    const { slots, hashes, tailAt } = this;
    const size = 2 * hashes.length;
    [this.slots, this.hashes, this.tailAt] = [size * SLOT, size, size].map(
      (length) => new Int32Array(length),
    );
    for (let old = 0; old < hashes.length; old++) {
      if (slots[old * SLOT] === 0) continue;
      let slot = hashes[old] & (size - 1);
      while (this.slots[slot * SLOT] !== 0) slot = (slot + 1) & (size - 1);
      for (let k = 0; k < SLOT; k++) this.slots[slot * SLOT + k] = slots[old * SLOT + k];
      this.hashes[slot] = hashes[old];
      this.tailAt[slot] = tailAt[old];
    }
  }
}

/** Up to four bytes as one number. */
function wordAt(view: DataView, start: number, length: number): number {
  return length <= 0 ? 0 : view.getInt32(start, true) & MASKS[Math.min(length, 4)];
}
