// Passes over rows for an iterative fit on the fast path. Features, weights and residuals are all rounded to 16 bits.
// A strip of rows is scored and then added to the gradient, while its features are still in the cache.
//
// θ has a row for each output of each model: its coefficients, and then its intercept. A gradient has the same layout.
import { mix } from '../core/random.js';
import { roundUp } from './arena.js';
import { FeatureMap, GROUP_ROWS } from './feature-map.js';
import type { TrainKernels } from './kernels.js';
import type { FeatureSpec } from './network.js';
import { LOSS_FIELDS, type PassLabels, type PassModels, type PassRows, StripLoss } from './pass-loss.js';
import { createTrainArena, releaseArena } from './train-arena.js';

/** The value of the column that follows the features, and stands for the intercept. */
export const BIAS_FEATURE = 0.5;

/** A step that is this many times the size of θ would leave too much of its rounding in the kept scores. */
const MAX_STEP = 4;

/** Rows whose features, scores and labels stay in the arena. */
export interface KeptRows extends PassLabels {
  readonly at: number;
  /** Which θ its scores belong to. */
  version: number;
}

/** Weights rounded to 16 bits, and for each output what a count is worth and the intercept. */
interface RoundedWeights {
  readonly at: number;
  readonly units: number;
}

/** The values in a row of kept features or of a sketch: the features, the bias and padding. */
export const paddedWidth = (features: number): number => roundUp(features + 3, 16);

/** About what one row takes when it is kept. */
export const keptBytes = (features: number, outputs: number): number =>
  paddedWidth(features) * 2 + outputs * 4 + 12;

export class GradientPasses {
  private readonly arena = createTrainArena();
  private readonly stripRows = this.arena.kernels.STRIP_ROWS.value;
  private readonly map: FeatureMap<TrainKernels>;
  private readonly loss: StripLoss;
  /** The outputs of all the models. */
  private readonly width: number;
  /** The bytes in a row of 16-bit features or weights. */
  private readonly stride: number;
  /** A strip holds features, then scores and then labels. These are the offsets of the last two, and its size. */
  private readonly scoresAt: number;
  private readonly labelsAt: number;
  private readonly stripBytes: number;
  /** The strip for rows that are not kept. */
  private readonly spareStrip: number;
  /** A row of f32 for each output. */
  private readonly sums: number;

  private theta: Float64Array;
  private version = 0;
  /**
   * Kept scores are moved by the step from the last θ, so that the error of rounding shrinks as the steps do. That
   * error is `carried` into the next step. Other scores come from the whole of θ, which takes two terms of 16 bits.
   */
  private readonly step: RoundedWeights;
  private readonly carried: Float64Array;
  private stepVersion = -1;
  private readonly whole: readonly RoundedWeights[];
  private wholeTerms: readonly RoundedWeights[] = [];
  private wholeVersion = -1;

  /** `keptRows` is about how many rows will be kept. */
  constructor(spec: FeatureSpec, models: PassModels, keptRows = 0) {
    const { arena, stripRows } = this;
    this.map = new FeatureMap(arena, { ...spec, precision: 'fast' });
    this.loss = new StripLoss(arena, models);
    const width = models.without.length * models.loss.outputs;
    this.width = width;
    this.stride = this.map.stride / 2;
    this.scoresAt = stripRows * this.stride;
    this.labelsAt = this.scoresAt + width * stripRows * 4;
    this.stripBytes = this.labelsAt + this.loss.labelBytes;
    arena.reserve((Math.ceil(keptRows / stripRows) + 2) * this.stripBytes + width * (5 * this.stride + 16));
    this.spareStrip = arena.allocate(this.stripBytes);
    this.sums = arena.allocate(width * this.map.stride);
    const rounded = () => ({ at: arena.allocate(width * this.stride), units: arena.allocate(width * 8) });
    this.step = rounded();
    this.whole = [rounded(), rounded()];
    this.theta = new Float64Array(width * (this.map.features + 1));
    this.carried = new Float64Array(this.theta.length);
  }

  /** Gives up the memory. Nothing may be asked of the passes afterwards. */
  release(): void {
    releaseArena(this.arena);
  }

  /** Makes the features of some rows once, for all later passes. */
  keep(rows: PassRows): KeptRows {
    const { targets, weights, folds } = rows;
    const strips = Math.ceil(weights.length / this.stripRows);
    const at = this.arena.allocate(strips * this.stripBytes);
    for (let strip = 0; strip < strips; strip++)
      this.fill(rows, strip * this.stripRows, at + strip * this.stripBytes);
    return { targets, weights, folds, at, version: Number.NaN };
  }

  /** Sets θ for the passes that follow. */
  use(theta: Float64Array): void {
    const { carried, theta: last } = this;
    let [moved, size] = [0, 0];
    for (let i = 0; i < theta.length; i++) {
      carried[i] += theta[i] - last[i];
      moved += Math.abs(carried[i]);
      size += Math.abs(theta[i]);
    }
    this.theta = theta;
    this.version++;
    if (!(moved < MAX_STEP * size)) {
      carried.fill(0);
      return;
    }
    this.round(carried, this.step);
    this.stepVersion = this.version;
  }

  /** The gradient over the rows, followed by LOSS_FIELDS losses. */
  gradient(rows: PassRows | KeptRows): Float64Array {
    const { width, stride, sums } = this;
    const { f32, kernels } = this.arena;
    const size = this.map.features + 1;
    const result = new Float64Array(width * size + LOSS_FIELDS);
    f32.fill(0, sums / 4, (sums + width * stride * 2) / 4);
    this.forEachStrip(rows, result.subarray(width * size), (strip, _, count) =>
      kernels.addGradients(strip, stride, roundUp(count, 2), this.loss.gradients, width, sums),
    );
    for (let k = 0; k < width; k++) {
      const from = (sums + k * stride * 2) / 4;
      result.set(f32.subarray(from, from + size), k * size);
      result[(k + 1) * size - 1] /= BIAS_FEATURE;
    }
    return result;
  }

  /**
   * A CountSketch of the Hessian: the sums of each `run` consecutive rows of features, each times a random sign and the
   * root of its mean Hessian weight. Its rows have `paddedWidth` values.
   */
  sketch(rows: PassRows | KeptRows, run: number, seed: number): Float32Array {
    const { width, stride, sums, stripRows } = this;
    const { f32, kernels } = this.arena;
    const total = rows.weights.length;
    const sum = f32.subarray(sums / 4, sums / 4 + stride / 2).fill(0);
    const sketch = new Float32Array(Math.ceil(total / run) * sum.length);
    this.forEachStrip(rows, new Float64Array(LOSS_FIELDS), (strip, first, count) => {
      for (let r = 0, row = first; r < count; r++, row++) {
        let curvature = 0;
        for (let k = 0, at = this.loss.hessians / 4 + r; k < width; k++, at += stripRows)
          curvature += f32[at];
        const sign = mix(seed, row) & 1 ? 1 : -1;
        kernels.addFeatures(strip + r * stride, stride, sign * Math.sqrt(curvature / width), sums);
        if ((row + 1) % run > 0 && row + 1 < total) continue;
        sketch.set(sum, Math.floor(row / run) * sum.length);
        sum.fill(0);
      }
    });
    return sketch;
  }

  /** Visits each strip once its scores are up to date and the loss has differentiated them. */
  private forEachStrip(
    rows: PassRows | KeptRows,
    losses: Float64Array,
    visit: (strip: number, first: number, count: number) => void,
  ): void {
    const { stripRows, version } = this;
    const kept = 'at' in rows;
    for (let first = 0; first < rows.weights.length; first += stripRows) {
      const count = Math.min(stripRows, rows.weights.length - first);
      const strip = kept ? rows.at + (first / stripRows) * this.stripBytes : this.spareStrip;
      if (!kept) this.fill(rows, first, strip);
      if (kept && rows.version === version - 1 && this.stepVersion === version)
        this.addScores(strip, count, this.step);
      else if (!kept || rows.version !== version) this.makeScores(strip, count);
      this.loss.differentiate(rows, first, strip + this.labelsAt, strip + this.scoresAt, losses);
      visit(strip, first, count);
    }
    if (kept) rows.version = version;
  }

  /** Writes the features and labels of the strip that starts at row `first`. */
  private fill(rows: PassRows, first: number, strip: number): void {
    const { map, stride } = this;
    const { f32, kernels } = this.arena;
    const count = Math.min(this.stripRows, rows.weights.length - first);
    const bias = map.phi / 4 + map.features;
    for (let done = 0; done < count; done += map.windowRows) {
      const loaded = Math.min(map.windowRows, count - done);
      map.load(rows.x, first + done, loaded);
      for (let row = 0; row < loaded; row += GROUP_ROWS) {
        map.activate(row, Math.min(GROUP_ROWS, loaded - row));
        for (let r = 0; r < GROUP_ROWS; r++) f32[bias + (r * stride) / 2] = BIAS_FEATURE;
        kernels.narrowFeatures(map.phi, GROUP_ROWS * map.stride, strip + (done + row) * stride);
      }
    }
    this.loss.writeLabels(rows, first, strip + this.labelsAt);
  }

  private makeScores(strip: number, count: number): void {
    const { theta, whole } = this;
    if (this.wholeVersion !== this.version) {
      const rest = theta.slice();
      this.wholeTerms = theta.some(Boolean) ? whole : [];
      for (const term of this.wholeTerms) this.round(rest, term);
      this.wholeVersion = this.version;
    }
    this.arena.f32.fill(0, (strip + this.scoresAt) / 4, (strip + this.labelsAt) / 4);
    for (const term of this.wholeTerms) this.addScores(strip, count, term);
  }

  private addScores(strip: number, count: number, { at, units }: RoundedWeights): void {
    const rows = roundUp(count, GROUP_ROWS);
    this.arena.kernels.addScores(strip, this.stride, rows, at, units, this.width, strip + this.scoresAt);
  }

  /** Rounds `values`, which are laid out like θ, and leaves there what the rounding missed. */
  private round(values: Float64Array, { at, units }: RoundedWeights): void {
    const { f32, u8, kernels } = this.arena;
    const { features } = this.map;
    const integers = new Int16Array(u8.buffer, at);
    // The kernel keeps four sums, which take turns at pairs of features.
    const lanes = new Float64Array(4);
    for (let k = 0; k < this.width; k++) {
      const [from, to] = [k * (features + 1), (k * this.stride) / 2];
      let peak = 1e-25;
      lanes.fill(0);
      for (let j = 0; j < features; j++) {
        const size = Math.abs(values[from + j]);
        lanes[(j >> 1) & 3] += size;
        if (size > peak) peak = size;
      }
      const unit = Math.fround(Math.max(peak / 32_766, Math.max(...lanes) / kernels.MAX_TOTAL.value));
      for (let j = 0; j < features; j++) {
        const counts = Math.floor(values[from + j] / unit + 0.5);
        integers[to + j] = counts;
        values[from + j] -= counts * unit;
      }
      f32[units / 4 + 2 * k] = unit / kernels.FEATURE_COUNTS.value;
      f32[units / 4 + 2 * k + 1] = values[from + features];
      values[from + features] -= Math.fround(values[from + features]);
    }
  }
}
