// Our tasks, through the public exports.
import * as elr from 'extreme-logistic';
import * as linalg from 'extreme-logistic/linalg';
import { toSingle } from '../simulate.js';

const positives = (pairs) => pairs.filter((_, at) => at % 2);

export const fit = ({ x, y, probe, options }) => ({
  run: () => elr.fit({ x, y }, options),
  read: (model) => model.scoresBatch(probe),
});

/** Its time is the longest for which the fit keeps a timer waiting. */
export function fitBesideTimer(input) {
  const { run: runFit, read } = fit(input);
  let [last, longest] = [0, 0];
  function tick() {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }
  async function run() {
    last = performance.now();
    const timer = setInterval(tick);
    const model = await runFit();
    clearInterval(timer);
    tick();
    return model;
  }
  return { run, read, measure: () => ({ seconds: longest / 1000 }) };
}

export function score({ model: saved, x }) {
  const model = elr.load(saved);
  const rows = toSingle(x);
  const out = new Float32Array(2 * x.rows);
  return { run: () => model.probabilitiesBatch(rows, { out }), read: positives };
}

export function scorePooled({ model, x, threads }) {
  const pool = elr.createPool(elr.load(model), { threads });
  const rows = toSingle(x);
  return { run: () => pool.probabilitiesBatch(rows), read: positives };
}

export function scoreEach({ model: saved, x }) {
  const model = elr.load(saved);
  const rows = Array.from({ length: x.rows }, (_, i) => [...x.data.subarray(i * x.cols, (i + 1) * x.cols)]);
  const out = new Float64Array(x.rows);
  function run() {
    for (let i = 0; i < rows.length; i++) out[i] = model.probabilities(rows[i])[1];
    return out;
  }
  return { run };
}

export const cholesky = ({ a, b }) => ({ run: () => linalg.solve(a, b, { definite: true }) });

export const lu = ({ a, b }) => ({ run: () => linalg.solve(a, b) });
