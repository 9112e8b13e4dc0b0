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

/** A longer string that is cut from a text keeps all of that text alive. Joining it to another copies it. */
const detached = (cell: Cell): Cell =>
  typeof cell === 'string' && cell.length > 12 ? ` ${cell}`.slice(1) : cell;

/** Turns the cells of one table into whole numbers. */
export class Coder {
  private readonly known = new Map<Cell, number>();
  private slots = new Int32Array(SLOT << 10);
  private hashes = new Int32Array(1 << 10);
  /** For each slot, where its tail starts. */
  private tailAt = new Int32Array(1 << 10);
  private readonly tails: number[] = [];
  private count = 0;
  /** The slot for the new cell that `lookUp` stopped at. */
  private free = 0;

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
    for (let row = this.lookUp(cells, out, 0); row < out.length; row = this.lookUp(cells, out, row + 1)) {
      out[row] = this.assign(detached(batch.cell(column, row)), batch, column, row);
      this.put(cells, row, out[row]);
    }
  }

  /** Writes the numbers of known cells from `row` on, and returns the row of the first that is new. */
  private lookUp({ view, bounds, firsts, position }: CellBytes, out: Int32Array, from: number): number {
    const { slots } = this;
    const mask = (slots.length >> 2) - 1;
    let lastLength = -1;
    let lastLow = 0;
    let lastHigh = 0;
    for (let row = from; row < out.length; row++) {
      const cell = firsts[row] + position;
      const start = bounds[cell] + 1;
      const length = bounds[cell + 1] - start;
      const low = wordAt(view, start, length);
      const high = wordAt(view, start + 4, length - 4);
      // Ids come in runs.
      if (length === lastLength && low === lastLow && high === lastHigh && length <= 8) {
        out[row] = out[row - 1];
        continue;
      }
      lastLength = length;
      lastLow = low;
      lastHigh = high;
      let hash = stir(stir(0, low), high);
      for (let at = 8; at < length; at += 4) hash = stir(hash, wordAt(view, start + at, length - at));
      hash = stir(hash, 0);
      for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
        const at = slot << 2;
        const same = slots[at] === length + 1 && slots[at + 2] === low && slots[at + 3] === high;
        if (same && (length <= 8 || this.hasTail(slot, view, start, length))) {
          out[row] = slots[at + 1];
          break;
        }
        if (slots[at] !== 0) continue;
        this.free = slot;
        this.hashes[slot] = hash;
        return row;
      }
    }
    return out.length;
  }

  private hasTail(slot: number, view: DataView, start: number, length: number): boolean {
    for (let at = 8, word = this.tailAt[slot]; at < length; at += 4)
      if (this.tails[word++] !== wordAt(view, start + at, length - at)) return false;
    return true;
  }

  private put({ view, bounds, firsts, position }: CellBytes, row: number, number: number): void {
    const { slots, free } = this;
    const start = bounds[firsts[row] + position] + 1;
    const length = bounds[firsts[row] + position + 1] - start;
    slots[free * SLOT] = length + 1;
    slots[free * SLOT + 1] = number;
    slots[free * SLOT + 2] = wordAt(view, start, length);
    slots[free * SLOT + 3] = wordAt(view, start + 4, length - 4);
    this.tailAt[free] = this.tails.length;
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

/** Up to four bytes as one number. The mask is made without a branch, since lengths vary unpredictably. */
function wordAt(view: DataView, start: number, length: number): number {
  const mask = ((1 << (length << 3)) - 1) | ((3 - length) >> 31);
  return view.getInt32(start, true) & mask & ~(length >> 31);
}

function stir(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}
