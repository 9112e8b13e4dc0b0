// What a typed field means, and what to say of it.
import type { Meta } from '../../api/model.js';
import { cellReader } from '../../data/cell-value.js';
import { type NumberInput, rangeText, valueText } from '../../data/schema.js';
import { type DecimalMark, writtenNumber } from '../../data/written-number.js';
import { learnedFromBlanks } from '../blanks.js';
import { short } from '../format.js';

/** The ends are not rounded, or a value could be outside the range that is shown and yet not be warned of. */
export const shownRange = (input: NumberInput): string =>
  rangeText(input, (end) => String(Number(end.toPrecision(7))));

/** `handling` is what the model does with a blank, if it does not fill it in the usual way. */
export function blankText(meta: Meta, j: number, handling?: string): string {
  const input = meta.inputs[j];
  if (learnedFromBlanks(meta, j)) return 'Blank: scored as the blanks in training were.';
  const filled =
    input.type === 'number'
      ? `filled with the training median, ${valueText(input, input.fill, short)}`
      : 'filled with the mix of values seen in training';
  return `Blank: ${handling ?? filled}.`;
}

/** A number, null for a blank, or what is wrong with the text. A point is the decimal mark, whatever training had. */
export function readTyped(input: NumberInput, typed: string): number | null | { readonly error: string } {
  const text = typed.trim();
  const read = (decimal: DecimalMark): number | undefined =>
    cellReader({ ...input, reading: { ...input.reading, decimal } })(text);
  const value = read('.');
  if (value === undefined)
    return { error: `“${text}” is not a number. Type digits, or leave it blank if it is unknown.` };
  if (Number.isNaN(value)) return null;
  const unit = writtenNumber(text)?.unit;
  if (unit) return { error: `Leave out the ${unit} sign, and use the units of the range shown.` };
  const other = text.includes(',') ? read(',') : value;
  return other === value
    ? value
    : { error: `“${text}” could mean ${other} or ${value}. Type the one that you mean.` };
}
