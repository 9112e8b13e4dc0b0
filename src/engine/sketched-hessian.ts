// A Hessian that is known by a sketch S: SᵀS plus a ridge. Its matrices stay in an arena between ridges and solves.

import {
  allocateMatrix,
  factorise,
  type PaddedMatrix,
  padDiagonal,
  productScratch,
  strided,
} from './dense.js';
import { BIAS_FEATURE, paddedWidth } from './gradient.js';
import { BLOCK_ROWS, FAST_SCALE, Panel, triangleLength, triangleRow } from './panel.js';
import { runAtOnce } from './steps.js';
import { createTrainArena, releaseArena } from './train-arena.js';

/** With fewer rows than this for each column, Woodbury's identity is faster: it solves one equation for each row. */
const FEW_ROWS = 0.6;
/** Woodbury's identity needs a ridge on the intercept too. It gets this share of the least penalty. */
const INTERCEPT_PENALTY = 0.01;
/** Rows of a product that are made between two pauses. */
const BAND_ROWS = 64;

/** Lets other work run. */
type Pause = () => Promise<void>;

export class SketchedHessian {
  private readonly arena = createTrainArena();
  private readonly size: number;
  /** The system is solved for the coefficients divided by these. */
  private readonly gains: Float64Array;
  /** The sketch times the gains, where it has few rows. */
  private scaled?: PaddedMatrix;
  /** The Gram matrix of the scaled columns, or of the rows where they are few. */
  private gramRow!: (i: number) => number;
  private equations = 0;
  /** The ridge that `factor` was made with. */
  private ridge = Number.NaN;
  private factor!: PaddedMatrix;
  private sides!: PaddedMatrix;
  private solved!: PaddedMatrix;
  private factorScratch = 0;
  private productScratch = 0;

  /** Each feature's ridge is in proportion to its penalty. `outputs` is the number of vectors in each solve. */
  constructor(
    private readonly penalties: Float64Array,
    private readonly outputs: number,
  ) {
    this.size = penalties.length + 1;
    this.gains = new Float64Array(this.size);
  }

  /** Takes a new sketch, in parts as `GradientPasses` makes them. `setRidge` must follow. */
  async setSketch(parts: readonly Float32Array[], pause: Pause): Promise<void> {
    const { arena, size } = this;
    const width = paddedWidth(size - 1);
    const rows = parts.reduce((count, part) => count + part.length / width, 0);
    const fewRows = rows < FEW_ROWS * size;
    this.equations = fewRows ? rows : size;
    this.ridge = Number.NaN;
    arena.reset();
    arena.reserve(2 ** 21 + (size + 32) * (8 * BLOCK_ROWS + 16 * this.outputs + 24 * this.equations));
    this.productScratch = productScratch(arena);
    this.factor = allocateMatrix(arena, this.equations, this.equations);
    this.factorScratch = arena.allocate(arena.kernels.choleskyScratch(this.factor.rows));
    this.sides = allocateMatrix(arena, size, this.outputs);
    this.solved = fewRows ? allocateMatrix(arena, rows, this.outputs) : this.sides;
    this.scaled = fewRows ? allocateMatrix(arena, rows, size) : undefined;
    await (this.scaled
      ? this.sumRows(parts, width, this.scaled, pause)
      : this.sumColumns(parts, width, pause));
  }

  /** Gives up the memory. Nothing may be asked of the Hessian afterwards. */
  release(): void {
    releaseArena(this.arena);
  }

  setRidge(ridge: number): void {
    const { arena, factor, equations, penalties, gains } = this;
    const { f64 } = arena;
    if (ridge === this.ridge) return;
    this.ridge = ridge;
    f64.fill(0, (factor.at + equations * factor.stride) / 8, (factor.at + factor.rows * factor.stride) / 8);
    padDiagonal(arena, factor, equations);
    for (let i = 0; i < equations; i++) {
      const [from, to] = [this.gramRow(i), (factor.at + i * factor.stride) / 8];
      f64.copyWithin(to, from, from + i + 1);
      const added = this.scaled ? ridge : i < penalties.length ? ridge * penalties[i] * gains[i] ** 2 : 0;
      // The factor keeps the matrix definite where the ridge is lost in rounding.
      f64[to + i] = (f64[to + i] + added) * (1 + 1e-9) || 1;
    }
    runAtOnce(factorise(arena, factor, this.factorScratch));
  }

  /** Multiplies each output's row of `vector`, which is laid out like θ, by the inverse. */
  solve(vector: Float64Array): Float64Array {
    const { size, outputs, gains, sides, solved, scaled, factor, productScratch: scratch } = this;
    const { f64, kernels } = this.arena;
    const [first, step] = [sides.at / 8, sides.stride / 8];
    // The sketch's last column is the bias feature, whose coefficient is the intercept over its value.
    const gainOf = (j: number): number => (j + 1 < size ? gains[j] : gains[j] * BIAS_FEATURE);
    for (let j = 0; j < size; j++)
      for (let k = 0, gain = gainOf(j); k < outputs; k++)
        f64[first + j * step + k] = gain * vector[k * size + j];
    if (scaled) {
      f64.fill(0, solved.at / 8, (solved.at + solved.rows * solved.stride) / 8);
      this.addProduct(solved, 1, strided(scaled, false), strided(sides, false), size);
    }
    const rest = [false, solved.at, solved.stride, solved.cols, scratch] as const;
    kernels.solveTriangular(...strided(factor, false), factor.rows, true, ...rest);
    kernels.solveTriangular(...strided(factor, true), factor.rows, false, ...rest);
    if (scaled) this.addProduct(sides, -1, strided(scaled, true), strided(solved, false), this.equations);
    const result = new Float64Array(vector.length);
    for (let j = 0; j < size; j++) {
      const gain = gainOf(j) / (scaled ? this.ridge : 1);
      for (let k = 0; k < outputs; k++) result[k * size + j] = gain * f64[first + j * step + k];
    }
    return result;
  }

  private addProduct(
    { rows, cols, at, stride }: PaddedMatrix,
    factor: number,
    left: ReturnType<typeof strided>,
    right: ReturnType<typeof strided>,
    depth: number,
  ): void {
    this.arena.kernels.multiply(
      rows,
      cols,
      depth,
      factor,
      ...left,
      ...right,
      at,
      stride,
      this.productScratch,
    );
  }

  /** SᵀS by the 12-bit kernel, with each column scaled to fill those bits. */
  private async sumColumns(parts: readonly Float32Array[], width: number, pause: Pause): Promise<void> {
    const { arena, size, gains } = this;
    const stride = width * 4;
    const panel = new Panel(arena, size, true);
    const triangle = arena.allocate(triangleLength(size) * 8);
    const [window, peaks] = [arena.allocate((BAND_ROWS + 1) * stride), arena.allocate(stride)];
    const { f32, kernels } = arena;
    function* windows(): Generator<number> {
      for (const part of parts) {
        for (let first = 0; first < part.length; first += BAND_ROWS * width) {
          const values = part.subarray(first, first + BAND_ROWS * width);
          f32.set(values, window / 4);
          yield values.length / width;
        }
      }
    }
    for (const rows of windows()) kernels.raisePeaks(window, rows, stride, peaks);
    const scales = f32.subarray(peaks / 4, peaks / 4 + width);
    scales.set(scales.map((peak) => (peak > 1e-30 ? 0.5 / peak : 1)));
    gains.set(scales.subarray(0, size));
    const ones = new Float64Array(BAND_ROWS).fill(1);
    panel.aim(triangle, FAST_SCALE ** -2);
    for (const rows of windows()) {
      kernels.scaleColumns(window, rows, stride, peaks);
      panel.add(window, stride, rows, ones, 0);
      await pause();
    }
    panel.flush();
    this.gramRow = (i) => triangle / 8 + triangleRow(i);
  }

  /** SSᵀ in f64, with each column divided by the root of its penalty. */
  private async sumRows(
    parts: readonly Float32Array[],
    width: number,
    scaled: PaddedMatrix,
    pause: Pause,
  ): Promise<void> {
    const { arena, size, gains, penalties, equations } = this;
    const gram = allocateMatrix(arena, equations, equations);
    const { f64 } = arena;
    gains.set(penalties.map((penalty) => 1 / Math.sqrt(penalty)));
    gains[size - 1] = 1 / Math.sqrt(INTERCEPT_PENALTY * Math.min(...penalties));
    let to = scaled.at / 8;
    for (const part of parts)
      for (let from = 0; from < part.length; from += width, to += scaled.stride / 8)
        for (let j = 0; j < size; j++) f64[to + j] = part[from + j] * gains[j];
    for (let first = 0; first < gram.rows; first += BAND_ROWS) {
      const rows = Math.min(BAND_ROWS, gram.rows - first);
      const band = { at: gram.at + first * gram.stride, stride: gram.stride, rows, cols: first + rows };
      this.addProduct(
        band,
        1,
        [scaled.at + first * scaled.stride, scaled.stride, 8],
        strided(scaled, true),
        size,
      );
      await pause();
    }
    this.gramRow = (i) => (gram.at + i * gram.stride) / 8;
  }
}
