// A jax-js call consumes its arguments, so an array that is needed again is passed as `.ref`.
import { defaultDevice, init, jit, nn, numpy as np } from '@jax-js/jax';
import { fitByPanels } from './panels.js';

await init('wasm');
defaultDevice('wasm');

const array = ({ data, rows, cols }) => np.array(data).reshape([rows, cols]);
const dense = jit((x, weights, biases) => nn.sigmoid(np.matmul(x, weights).add(biases)));
const addProduct = jit((total, a, b) => total.add(np.matmul(a.transpose(), b)));

export const fit = fitByPanels(1024, (panels, pairs, widths) => {
  const layers = panels.map(({ weights, biases }) => [array(weights), np.array(biases)]);
  let totals = pairs.map(([i, j]) => np.zeros([widths[i], widths[j]]));
  async function add(x, sides) {
    const rows = array(x);
    const phi = [
      ...layers.map(([weights, biases]) => dense(rows.ref, weights.ref, biases.ref)),
      array(sides),
    ];
    totals = pairs.map(([i, j], k) => addProduct(totals[k], phi[i].ref, phi[j].ref));
    for (const used of [rows, ...phi]) used.dispose();
    // Work is lazy, and would otherwise hold every block in memory.
    for (const total of totals) await total.blockUntilReady();
  }
  return { add, sums: () => Promise.all(totals.map((total) => total.data())) };
});
