// The messages of an ONNX file that an export needs. The field numbers are those of onnx.proto.
import { PbfWriter } from 'pbf';

/** For each type of element: its code in ONNX, and its values as the array whose bytes a file holds. */
export const ELEMENTS = {
  float: { code: 1, pack: (values: ArrayLike<number>) => Float32Array.from(values) },
  int16: { code: 5, pack: (values: ArrayLike<number>) => Int16Array.from(values) },
  int64: { code: 7, pack: (values: ArrayLike<number>) => BigInt64Array.from(Array.from(values), BigInt) },
  double: { code: 11, pack: (values: ArrayLike<number>) => Float64Array.from(values) },
};
export type ElementType = keyof typeof ELEMENTS;
const STRING_CODE = 8;

/** The numbers are whole. A list is never empty. */
export type Attributes = Readonly<Record<string, number | readonly number[] | readonly string[]>>;

export interface Node {
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: Attributes;
}

export interface Constant {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly values: ArrayLike<number>;
}

/** An input or an output. Its first axis is the rows, and `shape` has any others. */
export interface Port {
  readonly name: string;
  readonly type: 'double' | 'string';
  readonly shape: readonly number[];
}

export interface OnnxModel {
  readonly name: string;
  readonly producerVersion: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly nodes: readonly Node[];
  readonly constants: readonly Constant[];
  /** Each value is written as JSON, and one that is undefined is left out. */
  readonly metadata: Readonly<Record<string, unknown>>;
}

const IR_VERSION = 8;
const ML_DOMAIN = 'ai.onnx.ml';
const ML_OPERATORS = ['LabelEncoder'];
const OPSETS = { '': 17, [ML_DOMAIN]: 2 };
const ATTRIBUTE_TYPES = { int: 2, ints: 7, strings: 8 };

/** Writes a message inside another. `write` writes its fields. */
const message = (pbf: PbfWriter, field: number, write: () => void): void =>
  pbf.writeMessage(field, write, undefined);

function writeAttribute([name, value]: [string, Attributes[string]], pbf: PbfWriter): void {
  pbf.writeStringField(1, name);
  if (typeof value === 'number') {
    pbf.writeVarintField(3, value);
    pbf.writeVarintField(20, ATTRIBUTE_TYPES.int);
    return;
  }
  for (const item of value) {
    if (typeof item === 'number') pbf.writeVarintField(8, item);
    else pbf.writeStringField(9, item);
  }
  pbf.writeVarintField(20, typeof value[0] === 'number' ? ATTRIBUTE_TYPES.ints : ATTRIBUTE_TYPES.strings);
}

function writeNode({ operator, inputs, outputs, attributes }: Node, pbf: PbfWriter): void {
  for (const name of inputs) pbf.writeStringField(1, name);
  for (const name of outputs) pbf.writeStringField(2, name);
  pbf.writeStringField(4, operator);
  for (const attribute of Object.entries(attributes)) pbf.writeMessage(5, writeAttribute, attribute);
  if (ML_OPERATORS.includes(operator)) pbf.writeStringField(7, ML_DOMAIN);
}

function writeConstant({ name, type, shape, values }: Constant, pbf: PbfWriter): void {
  for (const length of shape) pbf.writeVarintField(1, length);
  pbf.writeVarintField(2, ELEMENTS[type].code);
  pbf.writeStringField(8, name);
  pbf.writeBytesField(9, new Uint8Array(ELEMENTS[type].pack(values).buffer));
}

function writePort({ name, type, shape }: Port, pbf: PbfWriter): void {
  const writeShape = (): void => {
    message(pbf, 1, () => pbf.writeStringField(2, 'rows'));
    for (const length of shape) message(pbf, 1, () => pbf.writeVarintField(1, length));
  };
  const writeTensorType = (): void => {
    pbf.writeVarintField(1, type === 'string' ? STRING_CODE : ELEMENTS[type].code);
    message(pbf, 2, writeShape);
  };
  pbf.writeStringField(1, name);
  message(pbf, 2, () => message(pbf, 1, writeTensorType));
}

function writeGraph({ name, nodes, constants, inputs, outputs }: OnnxModel, pbf: PbfWriter): void {
  for (const node of nodes) pbf.writeMessage(1, writeNode, node);
  pbf.writeStringField(2, name);
  for (const constant of constants) pbf.writeMessage(5, writeConstant, constant);
  for (const port of inputs) pbf.writeMessage(11, writePort, port);
  for (const port of outputs) pbf.writeMessage(12, writePort, port);
}

export function encodeModel(model: OnnxModel): Uint8Array<ArrayBuffer> {
  const pbf = new PbfWriter();
  pbf.writeVarintField(1, IR_VERSION);
  pbf.writeStringField(2, 'extreme-logistic');
  pbf.writeStringField(3, model.producerVersion);
  pbf.writeMessage(7, writeGraph, model);
  for (const [domain, version] of Object.entries(OPSETS))
    message(pbf, 8, () => {
      pbf.writeStringField(1, domain);
      pbf.writeVarintField(2, version);
    });
  for (const [key, value] of Object.entries(model.metadata))
    if (value !== undefined)
      message(pbf, 14, () => {
        pbf.writeStringField(1, key);
        pbf.writeStringField(2, JSON.stringify(value));
      });
  // The writer's own buffer is longer than the file.
  return pbf.finish().slice();
}
