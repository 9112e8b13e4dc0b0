// Builds an ONNX graph, one operator at a time.
//
// Between the inputs and the outputs, the last axis of a tensor is the rows of the data. So a column has the shape
// [1, rows], a design has [columns, rows], and the scores have [outputs, rows]. Numbers are doubles unless noted.
// Throughout this folder, `g` is the graph that is being built.
import { type Attributes, type Constant, ELEMENTS, type ElementType, type Node } from './protobuf.js';

/** The name of a tensor in the graph. */
export type Tensor = string;
/** A number stands for a constant double. */
export type Operand = Tensor | number;

export class Graph {
  readonly nodes: Node[] = [];
  readonly constants: Constant[] = [];
  private readonly taken: Set<string>;
  /** Small constants that many operators use are written once. */
  private readonly shared = new Map<string, Tensor>();

  /** `ports` are the names of the inputs and the outputs, which no other tensor may have. */
  constructor(ports: readonly string[]) {
    this.taken = new Set(ports);
  }

  /** A name that no tensor has yet: `wanted`, with underscores after it if need be. */
  newName(wanted: string): string {
    let name = wanted;
    while (name === '' || this.taken.has(name)) name += '_';
    this.taken.add(name);
    return name;
  }

  constant(values: ArrayLike<number>, shape: readonly number[], type: ElementType = 'double'): Tensor {
    const name = this.newName(`constant_${this.constants.length}`);
    this.constants.push({ name, type, shape, values });
    return name;
  }

  private sharedConstant(values: readonly number[], shape: readonly number[], type: ElementType): Tensor {
    const key = `${type} ${shape} ${values}`;
    const name = this.shared.get(key) ?? this.constant(values, shape, type);
    this.shared.set(key, name);
    return name;
  }

  /** A list of axes or of indices. */
  integers(...values: number[]): Tensor {
    return this.sharedConstant(values, [values.length], 'int64');
  }

  /** A constant of the shape [values, 1], which applies to every row of the data. */
  vector(values: ArrayLike<number>, type?: ElementType): Tensor {
    return this.constant(values, [values.length, 1], type);
  }

  /** A constant matrix, whose values are given row by row. */
  matrix(values: ArrayLike<number>, width: number): Tensor {
    return this.constant(values, [values.length / width, width]);
  }

  /** Adds an operator, and returns its first output. */
  op(
    operator: string,
    operands: readonly Operand[],
    attributes: Attributes = {},
    outputs: readonly string[] = [this.newName(`${operator}_${this.nodes.length}`)],
  ): Tensor {
    const inputs = operands.map((operand) =>
      typeof operand === 'number' ? this.sharedConstant([operand], [], 'double') : operand,
    );
    this.nodes.push({ operator, inputs, outputs, attributes });
    return outputs[0];
  }

  add(...terms: Operand[]): Tensor {
    return terms.reduce((total, term) => this.op('Add', [total, term])) as Tensor;
  }

  sub(a: Operand, b: Operand): Tensor {
    return this.op('Sub', [a, b]);
  }

  mul(a: Operand, b: Operand): Tensor {
    return this.op('Mul', [a, b]);
  }

  div(a: Operand, b: Operand): Tensor {
    return this.op('Div', [a, b]);
  }

  matMul(a: Tensor, b: Tensor): Tensor {
    return this.op('MatMul', [a, b]);
  }

  where(condition: Tensor, ifTrue: Operand, ifFalse: Operand): Tensor {
    return this.op('Where', [condition, ifTrue, ifFalse]);
  }

  clamp(x: Tensor, low: Operand, high: Operand): Tensor {
    return this.op('Min', [this.op('Max', [x, low]), high]);
  }

  cast(x: Tensor, type: ElementType = 'double'): Tensor {
    return this.op('Cast', [x], { to: ELEMENTS[type].code });
  }

  /** Joins tensors along their first axis. */
  concat(parts: readonly Tensor[]): Tensor {
    return parts.length === 1 ? parts[0] : this.op('Concat', parts, { axis: 0 });
  }

  /** Some places along the first axis. */
  pick(x: Tensor, ...places: number[]): Tensor {
    return this.op('Gather', [x, this.integers(...places)]);
  }

  /** The sum along the first axis, whose length becomes 1. */
  total(x: Tensor): Tensor {
    return this.op('ReduceSum', [x, this.integers(0)]);
  }

  /** exp(x) − 1, which ONNX lacks, in a form that keeps its precision near 0. */
  expm1(x: Tensor): Tensor {
    return this.mul(this.op('Tanh', [this.mul(x, 0.5)]), this.add(this.op('Exp', [x]), 1));
  }
}

/**
 * Calls `build` for consecutive groups of at most `size` of the `count` items. A runtime holds a value for each
 * row and each item of a group, so groups bound the memory that a large batch of rows needs.
 */
export const inGroups = (
  count: number,
  size: number,
  build: (first: number, end: number) => Tensor,
): Tensor[] =>
  Array.from({ length: Math.ceil(count / size) }, (_, group) =>
    build(group * size, Math.min(count, (group + 1) * size)),
  );
