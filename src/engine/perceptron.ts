// The host of assembly/perceptron.ts, which explains the layout.
import { roundUp } from './arena.js';
import { type Matrix, zeros } from './dense.js';
import { createTrainArena } from './train-arena.js';

/** Weight updates in one call of the kernel: V8 optimises a function only between calls. */
const CALL_UPDATES = 100_000;

/** The order in which one epoch visits the rows. Each list has an entry for each visit. */
export interface Schedule {
  readonly rows: ArrayLike<number>;
  readonly labels: ArrayLike<number>;
  readonly rates: ArrayLike<number>;
}

/** The hidden layer and the output layer: a row of weights for each unit, with its bias last. */
export type Layers = readonly [lower: Matrix, upper: Matrix];

/** A perceptron in training, with its rows. */
export class Perceptron {
  private readonly arena = createTrainArena();
  private readonly shapes: Layers;
  private readonly layers: number[];
  private readonly scratch: number;
  private readonly x: number;
  private readonly visits: number;

  constructor(start: Layers, rows: number, schedule: Schedule) {
    const { arena } = this;
    const [lower, upper] = start;
    this.shapes = start;
    this.layers = start.map((layer) => arena.allocate(roundUp(layer.rows, 4) * layer.cols * 8));
    this.scratch = arena.allocate(20 * (Math.max(lower.rows, upper.rows) + 4));
    this.x = arena.allocate(rows * lower.cols * 4);
    this.visits = arena.allocate(schedule.rows.length * 12);
    start.forEach(({ data }, layer) => {
      for (let i = 0; i < data.length; i++) arena.f32[this.place(layer, i)] = data[i];
    });
    for (let i = 0, at = this.visits / 4; i < schedule.rows.length; i++, at += 3) {
      arena.i32[at] = this.x + schedule.rows[i] * lower.cols * 4;
      arena.i32[at + 1] = schedule.labels[i];
      arena.f32[at + 2] = schedule.rates[i];
    }
  }

  /** Stores one row's inputs, the last of which is 1. */
  setRow(row: number, inputs: Float64Array): void {
    this.arena.f32.set(inputs, this.x / 4 + row * inputs.length);
  }

  /** Learns from the schedule's visits from `first` up to `end`. */
  train(first: number, end: number, momentum: number): void {
    const [lower, upper] = this.shapes;
    const step = Math.ceil(CALL_UPDATES / (lower.data.length + upper.data.length));
    for (let at = first; at < end; at += step) {
      this.arena.kernels.trainPerceptron(
        this.visits + at * 12,
        Math.min(step, end - at),
        lower.cols,
        lower.rows,
        upper.rows,
        this.layers[0],
        this.layers[1],
        this.scratch,
        momentum,
      );
    }
  }

  weights(): Layers {
    const [lower, upper] = this.shapes.map(({ rows, cols }, layer) => {
      const matrix = zeros(rows, cols);
      for (let i = 0; i < rows * cols; i++) matrix.data[i] = this.arena.f32[this.place(layer, i)];
      return matrix;
    });
    return [lower, upper];
  }

  /** Where entry `i` of a layer's matrix lies among the arena's f32 values. */
  private place(layer: number, i: number): number {
    const { cols } = this.shapes[layer];
    const unit = Math.floor(i / cols);
    return this.layers[layer] / 4 + ((unit >> 2) * cols + (i % cols)) * 8 + (unit & 3);
  }
}
