// The plain fit in hand-blocked JavaScript: a transposed block of φ, and register tiles of one triangle.
import { probeScores, solveRidge } from './ridge.js';

const BLOCK_ROWS = 256;

/** Fills `block`, a row for each column of [φ, 1, z], from `count` rows of the data. */
function fillBlock(block, { x: { data, cols }, y, layer: { weights, biases } }, first, count) {
  const units = biases.length;
  const w = weights.data;
  const last = data.length - cols;
  for (let j = 0; j < units; j++) {
    for (let r = 0; r < count; r += 4) {
      const a = (first + r) * cols;
      const b = Math.min(a + cols, last);
      const c = Math.min(b + cols, last);
      const d = Math.min(c + cols, last);
      let s0 = biases[j];
      let s1 = s0;
      let s2 = s0;
      let s3 = s0;
      for (let k = 0; k < cols; k++) {
        const weight = w[j * cols + k];
        s0 += weight * data[a + k];
        s1 += weight * data[b + k];
        s2 += weight * data[c + k];
        s3 += weight * data[d + k];
      }
      const to = j * BLOCK_ROWS + r;
      block[to] = 1 / (1 + Math.exp(-s0));
      block[to + 1] = 1 / (1 + Math.exp(-s1));
      block[to + 2] = 1 / (1 + Math.exp(-s2));
      block[to + 3] = 1 / (1 + Math.exp(-s3));
    }
  }
  for (let r = 0; r < count; r++) {
    block[units * BLOCK_ROWS + r] = 1;
    block[(units + 1) * BLOCK_ROWS + r] = 4 * (y[first + r] - 0.5);
  }
}

/** Adds a tile of 2 × 4 products, whose eight sums stay in registers. */
function addTile(gram, size, block, i, j, count) {
  let [c0, c1, c2, c3, c4, c5, c6, c7] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let a = i * BLOCK_ROWS, b = j * BLOCK_ROWS, end = a + count; a < end; a++, b++) {
    const upper = block[a];
    const lower = block[a + BLOCK_ROWS];
    const b0 = block[b];
    const b1 = block[b + BLOCK_ROWS];
    const b2 = block[b + 2 * BLOCK_ROWS];
    const b3 = block[b + 3 * BLOCK_ROWS];
    c0 += upper * b0;
    c1 += upper * b1;
    c2 += upper * b2;
    c3 += upper * b3;
    c4 += lower * b0;
    c5 += lower * b1;
    c6 += lower * b2;
    c7 += lower * b3;
  }
  const at = i * size + j;
  gram[at] += c0;
  gram[at + 1] += c1;
  gram[at + 2] += c2;
  gram[at + 3] += c3;
  gram[at + size] += c4;
  gram[at + size + 1] += c5;
  gram[at + size + 2] += c6;
  gram[at + size + 3] += c7;
}

export function fit(input) {
  const { x, layer, gamma } = input;
  const units = layer.biases.length;
  const size = units + 2;
  const padded = Math.ceil(size / 4) * 4;
  function run() {
    const block = new Float64Array(padded * BLOCK_ROWS);
    const sums = new Float64Array(padded * padded);
    for (let first = 0; first < x.rows; first += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, x.rows - first);
      fillBlock(block, input, first, count);
      for (let i = 0; i < size; i += 2)
        for (let j = 0; j <= i; j += 4) addTile(sums, padded, block, i, j, count);
    }
    const gram = new Float64Array(size * size);
    for (let i = 0; i < size; i++) gram.set(sums.subarray(i * padded, i * padded + size), i * size);
    return solveRidge(gram, units, gamma);
  }
  return { run, read: probeScores(input) };
}
