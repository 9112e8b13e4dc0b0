// The rows that no rule covers yet, column by column, with each numeric input sorted once.

import type { Input } from '../../data/schema.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { sortRows } from '../sort-rows.js';

/** A missing value in a column. It sorts last. */
export const MISSING = Infinity;

/** Row numbers, in the ascending order of their keys. */
interface Ordering {
  readonly keys: Float64Array;
  /** The uncovered rows. */
  readonly uncovered: Int32Array;
  /** A copy to grow a tree in. The rows of the node being expanded are at its front. */
  readonly rows: Int32Array;
}

export interface CaseColumn {
  readonly values: Float64Array;
  /** How many levels it has: 0 for a number. */
  readonly levels: number;
  /** The rows of the node being expanded come first; for a number, in ascending order. */
  readonly rows: Int32Array;
  /** A number's values in all the training rows, ascending. */
  readonly sorted: Float64Array;
  /** Numbers no further apart than this are not cut between. */
  readonly resolution: number;
}

/** C4.5's resolution is 1e-5, which would hide an input measured in tiny units. */
const resolutionOf = (input: Input): number =>
  input.type === 'number' ? Math.min(1e-5, (input.range[1] - input.range[0]) / 1000) : 0;

/** The rows in the order of their keys. */
function ascendingOrder(keys: Float64Array, spare: Int32Array): Int32Array {
  const order = new Int32Array(keys.length);
  let known = 0;
  for (let row = 0; row < keys.length; row++) if (keys[row] !== MISSING) order[known++] = row;
  for (let row = 0, at = known; at < keys.length; row++) if (keys[row] === MISSING) order[at++] = row;
  sortRows(keys, order, known, spare);
  return order;
}

/** Keeps the marked rows at the front of `rows` and puts the others in `rest`, both in order. Returns how many stay. */
function separate(rows: Int32Array, count: number, marks: Uint8Array, rest: Int32Array): number {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const row = rows[i];
    rest[i - kept] = row;
    rows[kept] = row;
    kept += marks[row];
  }
  return kept;
}

export class Cases {
  readonly columns: readonly CaseColumn[];
  readonly labels: Int32Array;
  /** What is left of each row's weight; within a tree, the part of that which reaches the node. */
  readonly weights: Float64Array;
  readonly classes: number;
  /** The rows of the node being expanded come first, in the table's order. */
  readonly rows: Int32Array;
  /** 1 for each row that `narrow` or `retain` is to keep, else 0. */
  readonly marks: Uint8Array;
  /** How many rows are uncovered. */
  count: number;
  private readonly orderings: Ordering[] = [];
  private readonly spare: Int32Array;

  constructor(
    inputs: readonly Input[],
    values: readonly Float64Array[],
    labels: Int32Array,
    weights: Float64Array,
    classes: number,
  ) {
    this.labels = labels;
    this.weights = weights;
    this.classes = classes;
    this.count = labels.length;
    this.marks = new Uint8Array(this.count);
    this.spare = new Int32Array(2 * this.count);
    const numbers = labels.map((_, row) => row);
    this.rows = this.addOrdering(new Float64Array(numbers), numbers);
    this.columns = inputs.map((input, j) => {
      const keys = values[j];
      const levels = input.type === 'category' ? input.levels.length : 0;
      const rows = levels > 0 ? this.rows : this.addOrdering(keys, ascendingOrder(keys, this.spare));
      const sorted = levels > 0 ? keys : pickRows(keys, 1, rows);
      return { values: keys, levels, rows, sorted, resolution: resolutionOf(input) };
    });
  }

  private addOrdering(keys: Float64Array, uncovered: Int32Array): Int32Array {
    const rows = uncovered.slice();
    this.orderings.push({ keys, uncovered, rows });
    return rows;
  }

  /** Steps from a node of `count` rows to its child of the marked ones, and returns how many those are. */
  narrow(count: number): number {
    let kept = 0;
    for (const { rows } of this.orderings) {
      kept = separate(rows, count, this.marks, this.spare);
      for (let i = kept; i < count; i++) rows[i] = this.spare[i - kept];
    }
    return kept;
  }

  /** Undoes `narrow` by merging, so that memory does not grow with the tree's depth. */
  widen(kept: number, count: number): void {
    const { spare } = this;
    for (const { keys, rows } of this.orderings) {
      for (let i = 0; i < kept; i++) spare[i] = rows[i];
      for (let from = 0, other = kept, to = 0; from < kept; to++) {
        rows[to] = other < count && keys[rows[other]] < keys[spare[from]] ? rows[other++] : spare[from++];
      }
    }
  }

  /** Leaves only the marked rows uncovered, and returns to the root. */
  retain(): void {
    const { count } = this;
    for (const { uncovered, rows } of this.orderings) {
      this.count = separate(uncovered, count, this.marks, this.spare);
      rows.set(uncovered.subarray(0, this.count));
    }
  }
}

export async function readCases(data: Dataset): Promise<Cases> {
  const { inputs, rows } = data;
  const all = new Float64Array(rows * inputs.length);
  const columns = inputs.map((_, j) => all.subarray(j * rows, (j + 1) * rows));
  const labels = new Int32Array(rows);
  const weights = new Float64Array(rows);
  let first = 0;
  for await (const block of data.blocks()) {
    // If the source has grown, `blocks` says so at its end.
    if (first + block.count > rows) continue;
    labels.set(block.targets, first);
    weights.set(block.weights, first);
    columns.forEach((column, j) => {
      for (let row = 0; row < block.count; row++) {
        const value = block.values[row * inputs.length + j];
        column[first + row] = Number.isNaN(value) ? MISSING : value;
      }
    });
    first += block.count;
  }
  return new Cases(inputs, columns, labels, weights, (data.outcome as ClassOutcome).classes.length);
}
