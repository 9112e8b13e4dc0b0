// The sums that Newton's method needs for a linear model, in f64: Xᵀr, and XᵀWX for several weightings.
import type { Matrix } from './dense.js';
import { Panel, triangleLength } from './panel.js';
import { withArena } from './train-arena.js';

/** Rows handled together: they stay in the cache from their scores to their Gram matrices. */
export const STRIP_ROWS = 256;

/**
 * Given the scores of `count` rows from `first` on, writes their residuals, both row by row. It also writes the
 * square root of each row's weight in Gram matrix g to `scales[g * STRIP_ROWS + row]`; a 0 there costs nothing.
 */
export type Respond = (
  first: number,
  count: number,
  scores: Float64Array,
  residuals: Float64Array,
  scales: Float64Array,
) => void;

/**
 * Scores the rows of x, whose width is a multiple of 8, with each row of `coefficients`. Adds Xᵀr to `gradient`,
 * which has the shape of the coefficients, and adds to each of `grams`, which are triangles (see panel.ts).
 */
export function addLinearSums(
  x: Matrix,
  coefficients: Float64Array,
  respond: Respond,
  gradient: Float64Array,
  grams: readonly Float64Array[],
): void {
  const { cols } = x;
  const stride = cols * 8;
  const outputs = coefficients.length / cols;
  const length = triangleLength(cols);
  withArena((arena) => {
    const { readoutExact, gradientExact } = arena.kernels;
    const [strip, weights, sums, scores, residuals, scales, triangles] = [
      Math.min(STRIP_ROWS, x.rows + 3) * cols,
      coefficients.length,
      coefficients.length,
      STRIP_ROWS * outputs,
      STRIP_ROWS * outputs,
      STRIP_ROWS * grams.length,
      length * grams.length,
    ].map((values) => arena.allocate(values * 8));
    const panel = new Panel(arena, cols, false);
    const { f64 } = arena;
    const [scoreView, residualView, scaleView] = [scores, residuals, scales].map((at) =>
      f64.subarray(at / 8),
    );
    f64.set(coefficients, weights / 8);
    for (let first = 0; first < x.rows; first += STRIP_ROWS) {
      const count = Math.min(STRIP_ROWS, x.rows - first);
      f64.set(x.data.subarray(first * cols, (first + count) * cols), strip / 8);
      readoutExact(strip, count, stride, weights, outputs, scores);
      // The gradient takes rows in fours.
      residualView.fill(0, count * outputs, STRIP_ROWS * outputs);
      respond(first, count, scoreView, residualView, scaleView);
      for (let row = 0; row < count; row += 4) {
        gradientExact(strip + row * stride, stride, residuals + row * outputs * 8, outputs, sums);
      }
      for (let g = 0; g < grams.length; g++) {
        panel.aim(triangles + g * length * 8, 1);
        for (let row = 0, at = g * STRIP_ROWS; row < count; row++, at++) {
          if (scaleView[at] > 0) panel.add(strip + row * stride, stride, 1, scaleView, at);
        }
      }
    }
    panel.flush();
    for (let i = 0; i < gradient.length; i++) gradient[i] += f64[sums / 8 + i];
    grams.forEach((gram, g) => {
      for (let i = 0, from = triangles / 8 + g * length; i < length; i++) gram[i] += f64[from + i];
    });
  });
}
