// From the graph's inputs to a model's values, and from those to indicators.
import { BLANK_WORDS, blankNumber, cellReader } from '../data/cell-value.js';
import type { CategoryInput, Input, NumberInput } from '../data/schema.js';
import { isEmpty, LAST_DAY, UNSEEN } from '../data/schema.js';
import { levelSlot } from '../engine/trees/ensemble.js';
import type { Graph, Tensor } from './graph.js';

export interface Column {
  readonly input: Input;
  /** [1, rows]. A number is a double, which is NaN if it is blank. A category is its `levelSlot`, as an int64. */
  readonly values: Tensor;
}

/**
 * The texts that the graph will recognise, since ONNX can only look a whole string up. They include what Python's
 * `str` makes of a boolean, and of a whole number that pandas has turned into a float.
 */
function spellings({ levels, reading }: CategoryInput): Set<string> {
  const texts = new Set([...BLANK_WORDS, '#N/A']);
  for (const label of [...levels, ...(reading?.missing ?? []), 0, 1]) {
    const text = String(label);
    const lower = text.toLowerCase();
    texts.add(text).add(lower).add(text.toUpperCase());
    texts.add(lower.replace(/^./u, (first) => first.toUpperCase()));
    if (/^-?\d+$/.test(text)) texts.add(`${text}.0`);
  }
  return texts;
}

/** The model's own reader says what each spelling means, so the graph cannot disagree with it about one. */
function readCategory(g: Graph, input: CategoryInput, given: Tensor): Tensor {
  const read = cellReader(input);
  const known = [...spellings(input)]
    .map((text) => ({ text, value: read(text) ?? UNSEEN }))
    .filter(({ value }) => value !== UNSEEN);
  return g.op('LabelEncoder', [given], {
    keys_strings: known.map(({ text }) => text),
    values_int64s: known.map(({ value }) => levelSlot(value)),
    default_int64: levelSlot(UNSEEN),
  });
}

function readNumber(g: Graph, input: NumberInput, given: Tensor): Tensor {
  if (isEmpty(input)) return g.mul(given, NaN);
  const codes = input.reading?.missing?.map(blankNumber).filter(Number.isFinite) ?? [];
  return codes.reduce((x, code) => g.where(g.op('Equal', [x, code]), NaN, x), given);
}

/** `given` is the graph's input, of the shape [rows]. */
export function readColumn(g: Graph, input: Input, given: Tensor): Column {
  const read = input.type === 'number' ? readNumber(g, input, given) : readCategory(g, input, given);
  return { input, values: g.op('Unsqueeze', [read, g.integers(0)]) };
}

/** [1, rows]: whether a row has a number for which the model itself would throw. Nothing if there are no numbers. */
export function refusedRows(g: Graph, columns: readonly Column[]): Tensor | undefined {
  const numbers = columns.filter(({ input }) => input.type === 'number');
  if (numbers.length === 0) return undefined;
  const limits = numbers.map(({ input }) => ((input as NumberInput).date ? LAST_DAY : Number.MAX_VALUE));
  const sizes = g.op('Abs', [g.concat(numbers.map(({ values }) => values))]);
  return g.op('Greater', [g.total(g.cast(g.op('Greater', [sizes, g.vector(limits)]))), 0]);
}

export const isBlank = (g: Graph, { input, values }: Column): Tensor =>
  input.type === 'number' ? g.op('IsNaN', [values]) : g.op('Equal', [values, g.integers(levelSlot(NaN))]);

/** The indices of a category's levels. */
export const levelIndices = (input: CategoryInput): number[] =>
  Array.from({ length: input.levels.length }, (_, level) => level);

/**
 * A number as it is, or a category as an indicator for each level that `choose` keeps of its `levelIndices`.
 * A blank or an unseen level leaves all the indicators NaN.
 */
export function expandColumn(
  g: Graph,
  { input, values }: Column,
  choose: (levels: number[]) => number[],
): Tensor[] {
  if (input.type === 'number') return [values];
  const slots = choose(levelIndices(input)).map(levelSlot);
  if (slots.length === 0) return [];
  const unknown = g.where(g.op('Less', [values, g.integers(levelSlot(0))]), NaN, 0);
  return [g.add(g.cast(g.op('Equal', [values, g.vector(slots, 'int64')])), unknown)];
}
