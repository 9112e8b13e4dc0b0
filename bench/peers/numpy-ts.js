// Its WebAssembly kernels take only contiguous arrays of one shape, so nothing here is a view or is broadcast.
import * as np from 'numpy-ts';
import { fitByPanels } from './panels.js';

function array({ data, rows, cols }) {
  const result = np.zeros([rows, cols], data instanceof Float32Array ? 'float32' : 'float64');
  result.data.set(data);
  return result;
}

function withOnes({ data, rows, cols }) {
  const wider = new Float32Array(rows * (cols + 1)).fill(1);
  for (let i = 0; i < rows; i++) wider.set(data.subarray(i * cols, (i + 1) * cols), i * (cols + 1));
  return { data: wider, rows, cols: cols + 1 };
}

/** Applies each step to the result of the last, and frees what lies between. */
const chain = (first, ...steps) =>
  steps.reduce((value, step) => {
    const next = step(value);
    value.dispose();
    return next;
  }, first);

export const fit = fitByPanels(1024, (panels, pairs, widths) => {
  const layers = panels.map(({ weights: { data, rows, cols }, biases }) =>
    array({ data: Float32Array.from([...data, ...biases], (value) => -value), rows: rows + 1, cols }),
  );
  const totals = pairs.map(([i, j]) => np.zeros([widths[i], widths[j]], 'float32'));
  function add(x, sides) {
    const rows = array(withOnes(x));
    const activate = (layer) => chain(np.matmul(rows, layer), np.exp, (e) => np.add(e, 1), np.reciprocal);
    const phi = [...layers.map(activate), array(sides)];
    const turned = phi.map((panel) => chain(panel.T, np.ascontiguousarray));
    for (const [k, [i, j]] of pairs.entries()) {
      const before = totals[k];
      totals[k] = chain(np.matmul(turned[i], phi[j]), (product) => np.add(before, product));
      before.dispose();
    }
    for (const used of [rows, ...phi, ...turned]) used.dispose();
  }
  return { add, sums: () => totals.map((total) => total.data) };
});

/** It has no triangular solve, and these loops are a small part of the time. */
function substitute(l, b) {
  const x = b.slice();
  const size = x.length;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < i; j++) x[i] -= l[i * size + j] * x[j];
    x[i] /= l[i * size + i];
  }
  for (let i = size - 1; i >= 0; i--) {
    x[i] /= l[i * size + i];
    for (let j = 0; j < i; j++) x[j] -= l[i * size + j] * x[i];
  }
  return x;
}

export function cholesky(input) {
  const a = array(input.a);
  return { run: () => chain(np.linalg.cholesky(a), (l) => substitute(l.data, input.b)) };
}

export function lu(input) {
  const a = array(input.a);
  const b = np.array([...input.b]);
  return { run: () => chain(np.linalg.solve(a, b), (x) => x.data.slice()) };
}
