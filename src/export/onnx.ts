import type { LearnerName } from '../api/learners.js';
import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { ElrError, quote } from '../core/errors.js';
import { version } from '../engine/generated/version.js';
import { readColumn, refusedRows } from './columns.js';
import { Graph } from './graph.js';
import { SCORE_GRAPHS } from './learners.js';
import { encodeModel } from './protobuf.js';
import { taskGraphOf } from './tasks.js';

/**
 * The model as an ONNX file, with its encoding and its calibration. The graph takes a list of doubles or of strings
 * for each input, and gives `probabilities`, `predictions` or `risks`.
 */
export function toOnnx(model: Model): Uint8Array<ArrayBuffer> {
  const { meta, arrays } = coreOf(model);
  const { learner, inputs, outcome, link, state } = meta;
  const scoresOf = SCORE_GRAPHS[learner as LearnerName];
  if (!scoresOf)
    throw new ElrError(
      'UNSUPPORTED_MODEL',
      `A ${quote(learner)} model cannot be exported to ONNX. These learners can: ${Object.keys(SCORE_GRAPHS).join(', ')}.`,
    );
  const task = taskGraphOf(outcome);
  const g = new Graph([...task.names, ...inputs.map(({ name }) => name)]);
  // ONNX needs every input to have a name, and one that no output has.
  const names = inputs.map(({ name }) => (name === '' || task.names.includes(name) ? g.newName(name) : name));
  const columns = inputs.map((input, j) => readColumn(g, input, names[j]));
  const outputs = task.outputs(g, scoresOf(g, { state, arrays }, columns, outcome), outcome, link);

  // A graph cannot throw, so it answers NaN for a row that the model would refuse.
  const refused = refusedRows(g, columns);
  for (const { name, tensor } of outputs)
    g.op('Transpose', [refused ? g.where(refused, NaN, tensor) : tensor], {}, [name]);

  return encodeModel({
    name: learner,
    producerVersion: version,
    inputs: inputs.map(({ type }, j) => ({
      name: names[j],
      type: type === 'number' ? 'double' : 'string',
      shape: [],
    })),
    outputs: outputs.map(({ name, shape }) => ({ name, type: 'double', shape })),
    nodes: g.nodes,
    constants: g.constants,
    metadata: {
      kind: outcome.kind,
      learner,
      inputs: inputs.map((input, j) => ({
        name: names[j],
        column: input.name,
        type: 'date' in input ? 'date' : input.type,
      })),
      ...Object.fromEntries(task.metadata.map((key) => [key, model[key as keyof Model]])),
    },
  });
}
