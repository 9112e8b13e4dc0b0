// Passes over rows for an iterative fit: scores, then the gradient, while each group's features are in cache.
import { roundUp } from './arena.js';
import { FeatureMap, GROUP_ROWS, type PackedReadout } from './feature-map.js';
import type { TrainKernels } from './kernels.js';
import type { FeatureSpec, Readout } from './network.js';
import { createTrainArena } from './train-arena.js';

/** Replaces one row's scores, which start at `scores[at]`, with the loss's derivative in each. */
export type Differentiate = (scores: Float64Array, at: number, row: number) => void;

/** Rows whose features are kept in the arena. */
export interface KeptRows {
  readonly at: number;
  readonly count: number;
}

/** Raw rows, whose features are made again on each pass, or kept ones. */
export type PassRows = Float64Array | KeptRows;

/** What the features of one row take when they are kept. */
export const keptBytes = (features: number): number => roundUp(features + 3, 16) * 2;

export class GradientPasses {
  private readonly arena = createTrainArena();
  private readonly map: FeatureMap<TrainKernels>;
  private readonly packed: PackedReadout;
  /** A row of sums for each output. */
  private readonly sums: number;

  constructor(
    spec: FeatureSpec,
    private readonly outputs: number,
  ) {
    this.map = new FeatureMap(this.arena, spec);
    this.packed = this.map.pack({ coefficients: new Float64Array(0), intercepts: new Float64Array(outputs) });
    this.sums = this.arena.allocate(outputs * this.map.stride);
  }

  /** Makes the features of some raw rows once, for all later passes. Only the fast path can. */
  keep(x: Float64Array): KeptRows {
    const { map, arena } = this;
    const count = x.length / map.inputs;
    const at = arena.allocate((roundUp(count, GROUP_ROWS) * map.stride) / 2);
    this.activateEach(x, (first) =>
      arena.kernels.narrowFeatures(map.phi, GROUP_ROWS * map.stride, at + (first * map.stride) / 2),
    );
    return { at, count };
  }

  /** Sets the model for the passes that follow. */
  use(readout: Readout): void {
    this.map.pack(readout, this.packed);
  }

  /** Writes the gradient over the rows to `out`: in each output's coefficients, and then in the intercepts. */
  gradient(rows: PassRows, differentiate: Differentiate, out: Float64Array): void {
    const { map, outputs, packed } = this;
    const { f64, kernels } = this.arena;
    const { values, features } = map;
    const start = (output: number): number => (this.sums + output * map.stride) / values.BYTES_PER_ELEMENT;
    values.fill(0, start(0), start(outputs));
    this.forEachGroup(rows, (first, count) => {
      if (map.fast) kernels.readoutFour(map.phi, map.stride, packed.weights, outputs, packed.scores);
      else map.read(packed, 0, count);
      for (let r = 0, at = packed.scores / 8; r < GROUP_ROWS; r++, at += outputs) {
        for (let k = 0; k < outputs; k++) f64[at + k] = r < count ? f64[at + k] + packed.intercepts[k] : 0;
        if (r < count) differentiate(f64, at, first + r);
        for (let k = 0; k < outputs; k++) out[outputs * features + k] += f64[at + k];
      }
      this.addRows(outputs);
    });
    for (let k = 0; k < outputs; k++) out.set(values.subarray(start(k), start(k) + features), k * features);
  }

  /** Adds up each `run` consecutive rows of [features, 1], each times its factor. */
  combine(rows: PassRows, factors: Float64Array, run: number): Float64Array {
    const { f64 } = this.arena;
    const { values, features } = this.map;
    const sums = values.subarray(this.sums / values.BYTES_PER_ELEMENT).subarray(0, features);
    const combined = new Float64Array(Math.ceil(factors.length / run) * (features + 1));
    const four = f64
      .subarray(this.packed.scores / 8)
      .subarray(0, GROUP_ROWS)
      .fill(0);
    let to = 0;
    sums.fill(0);
    this.forEachGroup(rows, (first, count) => {
      for (let r = 0, row = first; r < count; r++, row++) {
        four[r] = factors[row];
        combined[to + features] += factors[row];
        const ends = (row + 1) % run === 0 || row + 1 === factors.length;
        if (!ends && r + 1 < count) continue;
        this.addRows(1);
        four.fill(0);
        if (!ends) continue;
        combined.set(sums, to);
        sums.fill(0);
        to += features + 1;
      }
    });
    return combined;
  }

  /** Adds the current group's features to the sums, times the numbers that stand in place of its scores. */
  private addRows(outputs: number): void {
    const { map } = this;
    const { gradientFast, gradientExact } = this.arena.kernels;
    (map.fast ? gradientFast : gradientExact)(map.phi, map.stride, this.packed.scores, outputs, this.sums);
  }

  private activateEach(x: Float64Array, visit: (first: number, count: number) => void): void {
    const { map } = this;
    const rows = x.length / map.inputs;
    for (let first = 0; first < rows; first += map.windowRows) {
      const loaded = Math.min(map.windowRows, rows - first);
      map.load(x, first, loaded);
      for (let row = 0; row < loaded; row += GROUP_ROWS) {
        const count = Math.min(GROUP_ROWS, loaded - row);
        map.activate(row, count);
        visit(first + row, count);
      }
    }
  }

  private forEachGroup(rows: PassRows, visit: (first: number, count: number) => void): void {
    if (rows instanceof Float64Array) {
      this.activateEach(rows, visit);
      return;
    }
    const { phi, stride } = this.map;
    const { widenFeatures } = this.arena.kernels;
    for (let first = 0; first < rows.count; first += GROUP_ROWS) {
      widenFeatures(rows.at + (first * stride) / 2, GROUP_ROWS * stride, phi);
      visit(first, Math.min(GROUP_ROWS, rows.count - first));
    }
  }
}
