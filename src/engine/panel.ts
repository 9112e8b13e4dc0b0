import type { TrainArena } from './train-arena.js';

/** On the fast path a feature within ±½ is multiplied by this and rounded: 12 bits. */
export const FAST_SCALE = 4094;
/** Rows that one fast panel holds, and so the natural size of a block of work. */
export const BLOCK_ROWS = 512;

/** Where row i starts in a Gram matrix's lower triangle, as the kernels keep it: in bands of 16 rows. */
export function triangleRow(i: number): number {
  const band = i >> 4;
  return (band + 1) * (128 * band + 16 * (i & 15));
}

export const triangleLength = (columns: number): number => triangleRow(Math.ceil(columns / 16) * 16);

/** Gathers scaled rows into a packed panel, and adds each full panel's Gram matrix to a triangle. */
export class Panel {
  private readonly arena: TrainArena;
  private readonly fast: boolean;
  private readonly columns: number;
  private readonly bands: number;
  private readonly depth: number;
  private readonly at: number;
  private steps = 0;
  private triangle = 0;
  private factor = 1;

  constructor(arena: TrainArena, columns: number, fast: boolean) {
    this.arena = arena;
    this.fast = fast;
    this.columns = columns;
    this.bands = Math.ceil(columns / 16);
    this.depth = arena.kernels.PANEL_STEPS.value;
    this.at = arena.allocate(arena.kernels.panelBytes(this.bands, fast));
  }

  /** Sends the rows that follow to `triangle`, each counted `factor` times. */
  aim(triangle: number, factor: number): void {
    this.flush();
    this.triangle = triangle;
    this.factor = factor;
  }

  /**
   * Adds `rows` rows that lie `stride` bytes apart from `phi`, row r times `scales[first + r]`. On the fast
   * path they are f32, scales are at most 1, and an odd count needs a finite row after the last.
   */
  add(phi: number, stride: number, rows: number, scales: Float64Array, first: number): void {
    const { kernels } = this.arena;
    for (let row = 0; row < rows; row += this.fast ? 2 : 1) {
      const from = phi + row * stride;
      const step = this.at + this.steps * 32;
      const scale = scales[first + row];
      if (this.fast) {
        const next = row + 1 < rows ? scales[first + row + 1] : 0;
        kernels.packFast(from, stride, this.bands, scale * FAST_SCALE, next * FAST_SCALE, step);
      } else kernels.packExact(from, this.bands, scale, step);
      if (++this.steps === this.depth) this.flush();
    }
  }

  flush(): void {
    if (this.steps === 0) return;
    const { gramFast, gramExact } = this.arena.kernels;
    (this.fast ? gramFast : gramExact)(this.at, this.steps, this.columns, this.triangle, this.factor);
    this.steps = 0;
  }
}
