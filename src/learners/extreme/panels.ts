// Sorting rows into full panels for the Gram kernel.
import { type Design, designRows } from '../../data/design.js';
import type { Rows } from '../../data/rows.js';
import type { GramBlock } from '../../engine/gram-job.js';
import { BLOCK_ROWS } from '../../engine/panel.js';
import type { Extras } from '../../tasks/targets.js';

/** Rows with their folds, and how often each occurs if that is more than once. */
export type FoldedRows = readonly [rows: Rows, folds: Uint8Array, counts?: Uint32Array];

type OpenBlock = { -readonly [Key in keyof GramBlock]: GramBlock[Key] };

function copy(from: Float64Array, first: number, count: number, to: Float64Array, at: number): void {
  if (count > 100) to.set(from.subarray(first, first + count), at);
  else for (let k = 0; k < count; k++) to[at + k] = from[first + k];
}

/** On the fast path, every sum is a whole multiple of 4 to this power. */
export const lowestBandFor = (totalWeight: number): number => Math.ceil(Math.log2(totalWeight) / 2) - 14;

/**
 * A panel's rows share a fold and a factor, which is a power of two and is applied after summing.
 *
 * A row is multiplied by √weight before it is rounded, so on the fast path it keeps its bits by joining the band
 * of the next power of 4. A row that occurs several times joins one panel for each bit of its count.
 */
export class PanelSorter {
  /** The x of panels that have been summed. */
  readonly spare: Float64Array[] = [];
  private readonly open = new Map<number, OpenBlock>();
  private readonly design: Design;
  private readonly extras: Extras;
  private readonly lowestBand?: number;

  /** Give `totalWeight` on the fast path alone. */
  constructor(design: Design, extras: Extras, totalWeight?: number) {
    this.design = design;
    this.extras = extras;
    // With no band below this one, every sum is a whole number of its counts below 2^53. So sums are exact,
    // and neither the order of the rows nor the number of threads changes a bit.
    this.lowestBand = totalWeight && lowestBandFor(totalWeight);
  }

  /** Adds the rows from `first` to before `end`, and returns the panels that they filled. */
  add([rows, folds, counts]: FoldedRows, first: number, end: number): GramBlock[] {
    const { design, extras, open, lowestBand } = this;
    const { columns } = design;
    const width = rows.values.length / rows.count;
    const x = designRows(design, rows.values.subarray(first * width, end * width), end - first);
    const full: GramBlock[] = [];
    for (let row = first; row < end; ) {
      const weight = rows.weights[row];
      const band =
        lowestBand === undefined
          ? 0
          : Math.max(lowestBand, weight === 1 ? 0 : Math.ceil(Math.log2(weight) / 2));
      const scale = Math.sqrt(band === 0 ? weight : weight / 4 ** band);
      // Neighbours that go to the same panel are copied together.
      let run = 1;
      for (let count = counts ? counts[row] : 1, exponent = 2 * band; count > 0; count >>>= 1, exponent++) {
        if ((count & 1) === 0) continue;
        const key = exponent * 256 + folds[row];
        const block = open.get(key) ?? this.start(key, folds[row], 2 ** exponent);
        const most = counts ? 1 : Math.min(end - row, BLOCK_ROWS - block.rows);
        while (run < most && folds[row + run] === folds[row] && rows.weights[row + run] === weight) run++;
        copy(x, (row - first) * columns, run * columns, block.x, block.rows * columns);
        for (let next = row; next < row + run; next++, block.rows++) {
          block.scales[block.rows] = scale;
          extras.write(rows, next, scale, block.extras, block.rows * extras.columns);
        }
        if (block.rows < BLOCK_ROWS) continue;
        open.delete(key);
        full.push(block);
      }
      row += run;
    }
    return full;
  }

  /** The panels that are not full. */
  rest(): Iterable<GramBlock> {
    return this.open.values();
  }

  private start(key: number, fold: number, factor: number): OpenBlock {
    const x = this.spare.pop() ?? new Float64Array(BLOCK_ROWS * this.design.columns);
    const [extras, scales] = [this.extras.columns, 1].map((width) => new Float64Array(BLOCK_ROWS * width));
    const block = { fold, factor, rows: 0, x, extras, scales };
    this.open.set(key, block);
    return block;
  }
}
