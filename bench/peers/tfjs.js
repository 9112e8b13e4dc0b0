import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { fitByPanels } from './panels.js';
import { scoreWith } from './scoring.js';

tf.env().set('PROD', true);
tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
if (globalThis.location) setWasmPaths('/tfjs/');
if (!(await tf.setBackend('wasm')) || !tf.env().getBool('WASM_HAS_SIMD_SUPPORT')) {
  throw new Error('The SIMD backend of tfjs did not start.');
}

const tensor = ({ data, rows, cols }) => tf.tensor2d(data, [rows, cols]);

/** A fused product, bias and sigmoid. XNNPACK packs the weights once. */
function dense({ weights, biases }) {
  const fixed = { b: tensor(weights), bias: tf.tensor1d(biases), activation: 'sigmoid' };
  return (a) => tf.fused.matMul({ a, ...fixed });
}

export const fit = fitByPanels(512, (panels, pairs, widths) => {
  const layers = panels.map(dense);
  let totals = pairs.map(([i, j]) => tf.zeros([widths[i], widths[j]]));
  function add(x, sides) {
    const before = totals;
    totals = tf.tidy(() => {
      const rows = tensor(x);
      const phi = [...layers.map((layer) => layer(rows)), tensor(sides)];
      // With `transposeA`, matMul would leave XNNPACK for a plain loop.
      const turned = phi.map((panel) => tf.transpose(panel));
      return pairs.map(([i, j], k) => tf.add(before[k], tf.matMul(turned[i], phi[j])));
    });
    tf.dispose(before);
  }
  return { add, sums: () => totals.map((total) => total.dataSync()) };
});

function predictor(network) {
  const [hidden, output] = network.map(dense);
  return (x) => tf.tidy(() => output(hidden(tensor(x))).dataSync());
}

export const score = scoreWith(predictor);
export const scoreEach = scoreWith(predictor, 1);
