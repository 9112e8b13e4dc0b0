// One row that a program hands to a model, as values.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { isList } from '../linalg/matrix.js';
import { type Input, isEmpty, rangeText, UNSEEN, valueText } from './schema.js';
import { dateText, isMissing, levelFinder, toNumber } from './values.js';

/** An object keyed by input names, or an array in the order of `model.inputs`. */
export type Row = object | ArrayLike<unknown>;

/** Writes a row's values from `out[at]` on. `index` is its place in a batch, for messages. */
export type RowReader = (row: Row, out: Float64Array, at: number, index?: number) => void;

export function badRow(
  code: 'BAD_DATA' | 'BAD_VALUE' | 'MISSING_COLUMN',
  text: string,
  index?: number,
): ElrError {
  return new ElrError(code, `${index === undefined ? 'The row' : `Row ${index}`} ${text}.`);
}

export function createRowReader(inputs: readonly Input[]): RowReader {
  const names = inputs.map((input) => input.name);
  const finders = inputs.map((input) => (input.type === 'category' ? levelFinder(input.levels) : undefined));

  function convert(row: Row, key: string | number, j: number, index?: number): number {
    const cell = (row as Record<string, unknown>)[key];
    // What every object inherits, such as `constructor`, is no cell.
    if (typeof key === 'string' && !(key in {} ? Object.hasOwn(row, key) : key in row)) {
      throw badRow('MISSING_COLUMN', `lacks the input ${quote(key)}; give null if it is not known`, index);
    }
    const find = finders[j];
    let value: number | undefined;
    if (!find) value = toNumber(cell);
    else if (isMissing(cell)) value = NaN;
    else {
      const label = typeof cell === 'object' ? dateText(cell) : cell;
      if (label !== undefined) value = find(label);
    }
    if (value !== undefined) return value;
    if (isEmpty(inputs[j])) return NaN;
    throw badRow(
      'BAD_VALUE',
      `has ${quote(cell)} for ${quote(names[j])}, which takes a ${'date' in inputs[j] ? 'date, such as 2024-12-31' : inputs[j].type}`,
      index,
    );
  }

  return (row, out, at, index) => {
    if (typeof row !== 'object' || row === null) {
      throw badRow('BAD_DATA', `is ${quote(row)}, not an object or an array`, index);
    }
    const positional = isList(row);
    if (positional && row.length !== names.length) {
      throw badRow('BAD_DATA', `has ${row.length} values, but the model has ${names.length} inputs`, index);
    }
    for (let j = 0; j < names.length; j++) {
      const cell = positional ? row[j] : (row as Record<string, unknown>)[names[j]];
      if (typeof cell === 'number' && cell - cell === 0 && !finders[j]) out[at + j] = cell;
      else out[at + j] = convert(row, positional ? j : names[j], j, index);
    }
  };
}

/** What is doubtful about one value, if anything. `cell` is how it was written. */
export function valueWarning(input: Input, value: number, cell: unknown): Warning | undefined {
  const column = input.name;
  if (isEmpty(input)) return undefined;
  if (Number.isNaN(value)) return { code: 'missing', column, message: `${quote(column)} is missing.` };
  if (input.type === 'category') {
    const message = `${quote(column)} is ${quote(cell)}, which was not seen in training.`;
    return value === UNSEEN ? { code: 'unseen-level', column, value: String(cell), message } : undefined;
  }
  const [low, high] = input.range;
  const message = `${quote(column)} is ${valueText(input, value)}, outside the training range of ${rangeText(input)}.`;
  return value < low || value > high ? { code: 'out-of-range', column, value, message } : undefined;
}
