// One row that a program hands to a model, as values.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { isList } from '../linalg/matrix.js';
import { cellReader, takesNumbersAsGiven } from './cell-value.js';
import { cellLocator } from './nested-cell.js';
import { type Input, isEmpty, rangeText, UNSEEN, valueText } from './schema.js';

/** An object keyed by input names, or an array in the order of `model.inputs`. */
export type Row = object | ArrayLike<unknown>;

/** Writes a row's values from `out[at]` on. `index` is its place in a batch, for messages. */
export type RowReader = (row: Row, out: Float64Array, at: number, index?: number) => void;

export function badRow(
  code: 'BAD_DATA' | 'BAD_VALUE' | 'MISSING_COLUMN',
  text: string,
  row?: number,
  column?: string,
): ElrError {
  return new ElrError(code, `${row === undefined ? 'The row' : `Row ${row}`} ${text}.`, {
    place: { row, column },
  });
}

/** `cells`, if given, is filled with the last row's cells that needed converting, for messages about them. */
export function createRowReader(inputs: readonly Input[], cells?: unknown[]): RowReader {
  const names = inputs.map((input) => input.name);
  const asGiven = inputs.map(takesNumbersAsGiven);
  const readers = inputs.map(cellReader);
  const locators = names.map(cellLocator);

  function nestedCell(row: Row, j: number, index?: number): unknown {
    const name = names[j];
    const found = locators[j](row);
    if (!found)
      throw badRow(
        'MISSING_COLUMN',
        `lacks the input ${quote(name)}; give null if it is not known`,
        index,
        name,
      );
    const [holder, key] = found;
    const wanted = inputs[j].reading?.listLength;
    if (wanted && isList(holder) && holder.length !== wanted)
      throw badRow(
        'BAD_VALUE',
        `has a list of length ${holder.length}, not ${wanted}, for ${quote(name)}`,
        index,
        name,
      );
    return holder[key];
  }

  function convert(cell: unknown, j: number, index?: number): number {
    const input = inputs[j];
    const value = readers[j](cell);
    if (cells) cells[j] = cell;
    if (value !== undefined) return value;
    if (isEmpty(input)) return NaN;
    const wanted = 'date' in input ? 'date, such as 2024-12-31' : input.type;
    throw badRow(
      'BAD_VALUE',
      `has ${quote(cell)} for ${quote(names[j])}, which takes a ${wanted}`,
      index,
      names[j],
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
      if (typeof cell === 'number' && cell - cell === 0 && asGiven[j]) out[at + j] = cell;
      else
        out[at + j] = convert(
          positional || typeof cell === 'string' || cell === null ? cell : nestedCell(row, j, index),
          j,
          index,
        );
    }
  };
}

/** What is doubtful about one value, if anything. `cell` is how it was written. */
export function valueWarning(input: Input, value: number, cell: unknown): Warning | undefined {
  const column = input.name;
  if (isEmpty(input)) return undefined;
  if (Number.isNaN(value)) return { code: 'missing', column, message: `${quote(column)} is missing.` };
  if (input.type === 'category') {
    const message = `${quote(column)} is ${quote(cell)}, which was not seen in training, or too rare there.`;
    return value === UNSEEN ? { code: 'unseen-level', column, value: String(cell), message } : undefined;
  }
  const [low, high] = input.range;
  const message = `${quote(column)} is ${valueText(input, value)}, outside the training range of ${rangeText(input)}.`;
  return value < low || value > high ? { code: 'out-of-range', column, value, message } : undefined;
}
