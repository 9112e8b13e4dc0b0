import { type BaseArena, roundUp } from './base-arena.js';
import type { ScoreKernels } from './kernels.js';
import { type FeatureSpec, featureCount, type Readout } from './network.js';
import { packLayer, packScaling } from './pack-layer.js';

/** Rows whose features are made at once: the height of a tile. */
export const GROUP_ROWS = 4;
/** Raw values copied in at a time, few enough to stay in cache. */
const WINDOW_VALUES = 4096;

export type Floats = Float32Array | Float64Array;

/** A readout in an arena, with room for a window's scores. */
export interface PackedReadout {
  readonly weights: number;
  readonly scores: number;
  intercepts: Float64Array;
}

/** A scaling and a hidden layer in an arena. Raw rows pass through a small window; φ is never held whole. */
export class FeatureMap<Kernels extends ScoreKernels = ScoreKernels> {
  readonly arena: BaseArena<Kernels>;
  readonly fast: boolean;
  readonly inputs: number;
  readonly features: number;
  readonly windowRows: number;
  /** The features of the current group: GROUP_ROWS rows, `stride` bytes apart. */
  readonly phi: number;
  readonly stride: number;
  readonly window: number;
  private readonly scaling: number;
  private readonly layer: number;

  /** `spare` columns after the features are left for the caller to fill. */
  constructor(arena: BaseArena<Kernels>, { scaling, layer, precision }: FeatureSpec, spare = 0) {
    this.arena = arena;
    this.fast = precision === 'fast';
    this.inputs = layer.inputs;
    this.features = featureCount(layer);
    this.windowRows = roundUp(Math.min(256, WINDOW_VALUES / this.inputs), GROUP_ROWS);
    this.stride = roundUp(this.features + Math.max(spare, 3), 16) * (this.fast ? 4 : 8);
    this.scaling = packScaling(arena, scaling);
    this.layer = packLayer(arena, layer, this.fast);
    this.window = arena.allocate((this.windowRows * this.inputs + 1) * 8);
    this.phi = arena.allocate(GROUP_ROWS * this.stride);
  }

  /** The memory as values of the features' type. */
  get values(): Floats {
    return this.fast ? this.arena.f32 : this.arena.f64;
  }

  /** Copies up to `windowRows` rows of x into the window and encodes them; false if one holds an infinity. */
  load(x: Floats, first: number, rows: number): boolean {
    const { inputs, arena } = this;
    const part = x.length === rows * inputs ? x : x.subarray(first * inputs, (first + rows) * inputs);
    arena.f64.set(part, this.window / 8);
    return arena.kernels.encode(this.window, rows, inputs, this.scaling, this.fast) !== 0;
  }

  /** Makes the features of up to GROUP_ROWS rows of the window. */
  activate(first: number, rows: number): void {
    const { kernels } = this.arena;
    const x = this.window + first * this.inputs * 8;
    if (this.fast) kernels.featuresFast(this.layer, x, rows, this.phi, this.stride);
    else kernels.featuresExact(this.layer, x, rows, this.phi, this.stride);
  }

  /** Packs a readout, over an earlier one with as many outputs if that is given. */
  pack({ coefficients, intercepts }: Readout, over?: PackedReadout): PackedReadout {
    const packed = over ?? {
      weights: this.arena.allocate(intercepts.length * this.stride),
      scores: this.arena.allocate(intercepts.length * this.windowRows * 8),
      intercepts,
    };
    const { features, values } = this;
    for (let k = 0; k < intercepts.length; k++) {
      const row = coefficients.subarray(k * features, (k + 1) * features);
      values.set(row, (packed.weights + k * this.stride) / values.BYTES_PER_ELEMENT);
    }
    packed.intercepts = intercepts;
    return packed;
  }

  /** Writes the current group's scores, without intercepts, as the window's rows from `first`. */
  read({ weights, scores, intercepts }: PackedReadout, first: number, rows: number): void {
    const { kernels } = this.arena;
    const out = scores + first * intercepts.length * 8;
    if (this.fast) kernels.readoutFast(this.phi, rows, this.stride, weights, intercepts.length, out);
    else kernels.readoutExact(this.phi, rows, this.stride, weights, intercepts.length, out);
  }

  /** Scores the first `rows` raw rows of x into `out`; false if one holds an infinity. */
  score(readout: PackedReadout, x: Floats, rows: number, out: Float64Array): boolean {
    const { intercepts } = readout;
    const { f64 } = this.arena;
    for (let first = 0, to = 0; first < rows; first += this.windowRows) {
      const count = Math.min(this.windowRows, rows - first);
      if (!this.load(x, first, count)) return false;
      for (let row = 0; row < count; row += GROUP_ROWS) {
        const group = Math.min(GROUP_ROWS, count - row);
        this.activate(row, group);
        this.read(readout, row, group);
      }
      for (let row = 0, from = readout.scores / 8; row < count; row++) {
        for (let k = 0; k < intercepts.length; k++) out[to++] = f64[from++] + intercepts[k];
      }
    }
    return true;
  }
}
