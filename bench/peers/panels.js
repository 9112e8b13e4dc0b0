// The plain fit for the tensor libraries. None has a symmetric product, so φ is cut into panels of columns
// and only the products on and below the diagonal are asked for: 10 of 16.
import { rowsOf, toSingle, transpose } from '../simulate.js';
import { probeScores, solveRidge } from './ridge.js';

const PANELS = 4;

/** The layer in f32 panels: `weights` is inputs × units. Widths are multiples of 16 where they can be. */
function cutLayer({ weights, biases }) {
  const width = 16 * Math.ceil(biases.length / PANELS / 16);
  return Array.from({ length: Math.ceil(biases.length / width) }, (_, k) => ({
    weights: toSingle(transpose(rowsOf(weights, k * width, width))),
    biases: new Float32Array(biases.subarray(k * width, (k + 1) * width)),
  }));
}

/**
 * Makes a fit task. `prepare(panels, pairs)` gives `{ add(x, sides), sums() }`, where `sides` is [1, z] and
 * counts as the last panel. For each pair [i, j], `sums` gives the total of panel iᵀ · panel j over all blocks.
 */
export const fitByPanels = (blockRows, prepare) => async (input) => {
  const { y, layer, gamma } = input;
  const x = toSingle(input.x);
  const panels = cutLayer(layer);
  const widths = [...panels.map(({ biases }) => biases.length), 2];
  const starts = widths.map((_, k) => widths.slice(0, k).reduce((sum, width) => sum + width, 0));
  const pairs = widths.flatMap((_, i) => widths.slice(0, i + 1).map((_, j) => [i, j]));
  const { add, sums } = await prepare(panels, pairs, widths);
  const size = layer.biases.length + 2;
  async function run() {
    const data = new Float32Array(2 * x.rows).map((_, at) => (at % 2 ? 4 * (y[at >> 1] - 0.5) : 1));
    const sides = { data, rows: x.rows, cols: 2 };
    for (let first = 0; first < x.rows; first += blockRows) {
      await add(rowsOf(x, first, blockRows), rowsOf(sides, first, blockRows));
    }
    const gram = new Float64Array(size * size);
    for (const [k, sum] of (await sums()).entries()) {
      const [i, j] = pairs[k];
      for (let row = 0; row < widths[i]; row++) {
        gram.set(sum.subarray(row * widths[j], (row + 1) * widths[j]), (starts[i] + row) * size + starts[j]);
      }
    }
    return solveRidge(gram, size - 2, gamma);
  }
  return { run, read: probeScores(input) };
};
