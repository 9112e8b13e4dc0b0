// The inverse of a Hessian that is known by a sketch: SᵀS plus the ridge, where S has a column for each feature and one for the bias.
import { choleskyFactor, choleskySubstitute, type Matrix, multiply } from '../../engine/dense.js';
import { gramMatrix } from '../../engine/matrix-kernels.js';
import { transpose } from '../../linalg/matrix.js';

/** Multiplies each column of a matrix by the inverse. */
export type Inverse = (sides: Matrix) => Matrix;

function factorWithDiagonal(gram: Matrix, added: (i: number) => number): Matrix {
  // The factor keeps the matrix definite where what is added is lost in rounding.
  for (let i = 0; i < gram.rows; i++)
    gram.data[i * (gram.rows + 1)] = (gram.data[i * (gram.rows + 1)] + added(i)) * (1 + 1e-9) || 1;
  return choleskyFactor(gram);
}

function scaleRows({ data, rows, cols }: Matrix, gains: Float64Array): Matrix {
  const scaled = new Float64Array(data.length);
  for (let i = 0, at = 0; i < rows; i++)
    for (let j = 0; j < cols; j++, at++) scaled[at] = data[at] * gains[i];
  return { data: scaled, rows, cols };
}

/** `ridges` has an entry for each feature. The bias has none. */
export function inverseOfSketch(sketch: Matrix, ridges: Float64Array): Inverse {
  if (sketch.rows > 0.7 * sketch.cols) {
    const factor = factorWithDiagonal(gramMatrix(sketch, 'fast'), (i) => ridges[i] ?? 0);
    return (sides) => choleskySubstitute(factor, sides);
  }
  // With few rows, Woodbury's identity needs only a system of one equation a row. It needs a ridge on the bias too.
  const least = Math.min(...ridges);
  const gains = Float64Array.from([...ridges, least / 100], (ridge) => 1 / Math.sqrt(ridge));
  const columns = scaleRows(transpose(sketch), gains);
  const factor = factorWithDiagonal(gramMatrix(columns, 'f64'), () => 1);
  return (sides) => {
    const scaled = scaleRows(sides, gains);
    const { data: explained } = multiply(
      columns,
      choleskySubstitute(factor, multiply(columns, scaled, 'first')),
    );
    for (let at = 0; at < explained.length; at++) scaled.data[at] -= explained[at];
    return scaleRows(scaled, gains);
  };
}
