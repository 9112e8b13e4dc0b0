// What a typed field means, and what to say of it.

import type { Meta } from '../../api/model.js';
import { cellReader } from '../../data/cell-value.js';
import { type Input, type NumberInput, rangeText, valueText } from '../../data/schema.js';
import { FEW_VALUES } from '../../data/text-mix.js';
import type { Label } from '../../data/values.js';
import { type DecimalMark, writtenNumber } from '../../data/written-number.js';
import { learnedFromBlanks } from '../blanks.js';
import { short } from '../format.js';
import { type Labels, valueLabel } from '../labels.js';

/** Enough digits to tell a value from any other that a person would type. */
export const plain = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));

/** A value of the input to four digits, or to more if its range is narrow. */
function shortened(
  { range: [low, high] }: NumberInput,
  value: number,
  round: (value: number) => number,
): number {
  if (Number.isInteger(value) || low === high) return value;
  const unit = 10 ** Math.min(0, Math.floor(Math.log10(Math.min(Math.abs(value), high - low))) - 3);
  // Division leaves 0.3 / 0.0001 a little under 3000, which must not round down.
  const units = round(Number((value / unit).toPrecision(15)));
  return Number((units * unit).toPrecision(15));
}

/** The training range, widened to ends that are easy to read. A value is warned of only if it is outside these. */
export function shownEnds(input: NumberInput): [number, number] {
  const [low, high] = input.range;
  if (input.date) return [Math.floor(low), Math.floor(high)];
  return [shortened(input, low, Math.floor), shortened(input, high, Math.ceil)];
}

/** The training median, as a person would type it. */
export const typicalText = (input: NumberInput): string =>
  valueText(input, input.fill, (fill) => String(shortened(input, fill, Math.round)));

export const shownRange = (input: NumberInput): string => rangeText({ ...input, range: shownEnds(input) });

/** The values that a number's field offers as a list. */
export interface Choices {
  readonly values: readonly number[];
  /** What may be typed if the patient's value is not in the list. */
  readonly other?: 'whole' | 'any';
}

/**
 * A model of format 1 has no `step`. Whole ends that are close together and a whole median suggest a step of 1, but
 * do not prove it, so any other number may still be typed.
 */
export function choicesOf(input: Input, format: number): Choices | undefined {
  if (input.type !== 'number' || input.date) return undefined;
  const [low, high] = input.range;
  const isGuess = format === 1 && [low, high, input.fill].every(Number.isInteger);
  const step = input.step ?? (isGuess ? 1 : Number.NaN);
  const length = 1 + (high - low) / step;
  if (!(Number.isInteger(length) && length >= 2 && length <= FEW_VALUES)) return undefined;
  const values = Array.from({ length }, (_, k) => (k === length - 1 ? high : low + k * step));
  if (input.step === undefined) return { values, other: 'any' };
  return length === 2 ? { values } : { values, other: 'whole' };
}

/** The value of the entry in a list that asks for a number to be typed. */
export const OTHER = 'other';

/** A cell as the page shows it. */
export const cellText = (input: Input, cell: Label, labels?: Labels, write = plain): string =>
  valueLabel(labels, input.name, cell) ??
  (typeof cell === 'number' && input.type === 'number' ? valueText(input, cell, write) : String(cell));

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
