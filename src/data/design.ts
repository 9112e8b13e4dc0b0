// Values to the columns of a design matrix: a number is itself, and a category is its indicators.
import type { Input } from './schema.js';

/** Two levels need one indicator, of the second. */
export const designWidth = (input: Input): number =>
  input.type === 'number' || input.levels.length === 2 ? 1 : input.levels.length;

export interface Design {
  readonly columns: number;
  /** Whether each row of the design is just its values. */
  readonly plain: boolean;
  /** A missing or unseen level leaves all its indicators NaN, to be filled like any missing number. */
  expand(values: ArrayLike<number>, rows: number, out: Float64Array): void;
}

/** The inputs listed in `flagged` each get one more column at the end, which is 1 where they are missing. */
export function createDesign(inputs: readonly Input[], flagged: readonly number[]): Design {
  const widths = inputs.map(designWidth);
  const levels = inputs.map((input) => (input.type === 'number' ? 0 : input.levels.length));
  const columns = widths.reduce((sum, width) => sum + width, flagged.length);
  return {
    columns,
    plain: flagged.length === 0 && levels.every((count) => count === 0),
    expand(values, rows, out) {
      out.fill(0, 0, rows * columns);
      for (let row = 0, from = 0, to = 0; row < rows; row++, from += widths.length) {
        for (let j = 0; j < widths.length; to += widths[j++]) {
          const value = values[from + j];
          if (levels[j] === 0) out[to] = value;
          else if (!(value >= 0)) out.fill(NaN, to, to + widths[j]);
          else if (levels[j] === 2) out[to] = value;
          else out[to + value] = 1;
        }
        for (let f = 0; f < flagged.length; f++) out[to++] = Number.isNaN(values[from + flagged[f]]) ? 1 : 0;
      }
    },
  };
}

/** The design of some rows, which may be their values themselves. */
export function designRows(design: Design, values: Float64Array, rows: number): Float64Array {
  if (design.plain) return values;
  const out = new Float64Array(rows * design.columns);
  design.expand(values, rows, out);
  return out;
}
