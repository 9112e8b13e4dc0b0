// The scoring tasks of a tensor library. `prepare(network)` gives a function from rows to probabilities.
import { rowsOf, toSingle, transpose } from '../simulate.js';

const CHUNKS = [64, 256, 1024, 4096];

/** The model in f32, as two dense layers with sigmoids. */
const toNetwork = ({ layer, beta, intercept }) => [
  { weights: toSingle(transpose(layer.weights)), biases: new Float32Array(layer.biases) },
  { weights: toSingle({ data: beta, rows: beta.length, cols: 1 }), biases: Float32Array.of(intercept) },
];

async function scoreChunks(predict, x, chunk, out) {
  for (let first = 0; first < x.rows; first += chunk) {
    const result = predict(rowsOf(x, first, chunk));
    // A synchronous library is not made to wait for a promise.
    out.set(result.then ? await result : result, first);
  }
  return out;
}

/** The rows a call that suit this library and this machine's caches best. */
async function fastestChunk(predict, x, out) {
  const sample = rowsOf(x, 0, CHUNKS.at(-1));
  let best = { time: Infinity };
  for (const chunk of [...CHUNKS, ...CHUNKS, ...CHUNKS]) {
    const start = performance.now();
    await scoreChunks(predict, sample, chunk, out);
    const time = performance.now() - start;
    if (time < best.time) best = { time, chunk };
  }
  return best.chunk;
}

export const scoreWith = (prepare, fixedChunk) => async (input) => {
  const predict = await prepare(toNetwork(input), fixedChunk);
  const x = toSingle(input.x);
  const out = new Float32Array(x.rows);
  const chunk = fixedChunk ?? (await fastestChunk(predict, x, out));
  return {
    run: () => scoreChunks(predict, x, chunk, out),
    note: fixedChunk ? undefined : `${chunk} rows a call`,
  };
};
