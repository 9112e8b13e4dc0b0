import { CholeskyDecomposition, LuDecomposition, Matrix } from 'ml-matrix';
import { probeScores } from './ridge.js';

const toMatrix = ({ data, rows, cols }) => Matrix.from1DArray(rows, cols, data);

export function fit(input) {
  const { layer, y, gamma } = input;
  const x = toMatrix(input.x);
  const weights = toMatrix(layer.weights).transpose();
  const biases = Array.from(layer.biases);
  function run() {
    const phi = x.mmul(weights).addRowVector(biases).neg().exp().add(1);
    for (let i = 0; i < phi.rows; i++) for (let j = 0; j < phi.columns; j++) phi.set(i, j, 1 / phi.get(i, j));
    const means = phi.mean('column');
    const z = Matrix.columnVector(Array.from(y, (outcome) => 4 * (outcome - 0.5)));
    const system = phi.subRowVector(means).gram();
    for (let j = 0; j < system.rows; j++) system.set(j, j, system.get(j, j) + 4 / gamma);
    const beta = new CholeskyDecomposition(system).solve(phi.transposeMultiply(z));
    return [...beta.to1DArray(), z.mean() - Matrix.rowVector(means).dot(beta)];
  }
  return { run, read: probeScores(input) };
}

const solveBy = (Decomposition) => (input) => {
  const a = toMatrix(input.a);
  const b = Matrix.columnVector(Array.from(input.b));
  return { run: () => new Decomposition(a).solve(b), read: (x) => x.to1DArray() };
};

export const cholesky = solveBy(CholeskyDecomposition);
export const lu = solveBy(LuDecomposition);
