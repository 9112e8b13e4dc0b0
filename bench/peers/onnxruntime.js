import proto from 'onnx-proto';
import * as ort from 'onnxruntime-web';
import { fitByPanels } from './panels.js';
import { scoreWith } from './scoring.js';

const { ModelProto, TensorProto, AttributeProto } = proto.onnx;
const { FLOAT } = TensorProto.DataType;
ort.env.wasm.numThreads = 1;
if (globalThis.location) ort.env.wasm.wasmPaths = '/onnxruntime/';

const tensor = ({ data, rows, cols }) => new ort.Tensor('float32', data, [rows, cols]);
const constant = (name, data, dims) => ({
  name,
  dims,
  dataType: FLOAT,
  rawData: new Uint8Array(data.buffer),
});

function declare(name, ...sizes) {
  const dim = sizes.map((size) => (typeof size === 'number' ? { dimValue: size } : { dimParam: size }));
  return { name, type: { tensorType: { elemType: FLOAT, shape: { dim } } } };
}

/** The part of a graph for to = sigmoid(from · weights + biases), which the optimiser fuses. */
function dense({ weights, biases }, from, to) {
  const [w, b, sum] = ['weights', 'biases', 'sum'].map((part) => `${to}_${part}`);
  return {
    initializer: [
      constant(w, weights.data, [weights.rows, weights.cols]),
      constant(b, biases, [biases.length]),
    ],
    node: [
      { opType: 'Gemm', input: [from, w, b], output: [sum] },
      { opType: 'Sigmoid', input: [sum], output: [to] },
    ],
  };
}

function createSession(parts, input, output) {
  const [node, initializer] = ['node', 'initializer'].map((key) => parts.flatMap((part) => part[key] ?? []));
  const graph = { name: 'bench', node, initializer, input, output };
  const bytes = ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
  return ort.InferenceSession.create(bytes, { executionProviders: ['wasm'], graphOptimizationLevel: 'all' });
}

export const fit = fitByPanels(2048, async (panels, pairs, widths) => {
  const sides = `phi${panels.length}`;
  const attribute = [{ name: 'transA', type: AttributeProto.AttributeType.INT, i: 1 }];
  const node = pairs.map(([i, j], k) => ({
    opType: 'Gemm',
    input: [`phi${i}`, `phi${j}`],
    output: [`sum${k}`],
    attribute,
  }));
  const session = await createSession(
    [...panels.map((panel, k) => dense(panel, 'x', `phi${k}`)), { node }],
    [declare('x', 'rows', panels[0].weights.rows), declare(sides, 'rows', 2)],
    pairs.map(([i, j], k) => declare(`sum${k}`, widths[i], widths[j])),
  );
  const totals = pairs.map(([i, j]) => new Float64Array(widths[i] * widths[j]));
  async function add(x, targets) {
    const results = await session.run({ x: tensor(x), [sides]: tensor(targets) });
    for (const [k, total] of totals.entries()) {
      const { data } = results[`sum${k}`];
      for (let at = 0; at < total.length; at++) total[at] += data[at];
    }
  }
  return { add, sums: () => totals };
});

async function predictor([hidden, output], rows = 'rows') {
  const session = await createSession(
    [dense(hidden, 'x', 'phi'), dense(output, 'phi', 'p')],
    [declare('x', rows, hidden.weights.rows)],
    [declare('p', rows, 1)],
  );
  return async (x) => (await session.run({ x: tensor(x) })).p.data;
}

export const score = scoreWith(predictor);
export const scoreEach = scoreWith(predictor, 1);
