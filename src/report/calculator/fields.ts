// What a typed field means, and what to say of it.
import type { Meta } from '../../api/model.js';
import { type NumberInput, rangeText, valueText } from '../../data/schema.js';
import { toNumber } from '../../data/values.js';
import { writtenNumber } from '../../io/numbers.js';
import { short } from '../format.js';

/** The ends are not rounded, or a value could be outside the range that is shown and yet not be warned of. */
export const shownRange = (input: NumberInput): string =>
  rangeText(input, (end) => String(Number(end.toPrecision(7))));

/** `handling` is what the model does with a blank, if it does not fill it in the usual way. */
export function blankText({ inputs, state }: Meta, j: number, handling?: string): string {
  const input = inputs[j];
  const filled =
    input.type === 'number'
      ? `filled with the training median, ${valueText(input, input.fill, short)}`
      : 'filled with the mix of values seen in training';
  // ELR and KLR learn what a blank itself says, where training had enough of them.
  const flagged = (state as { flagged?: number[] } | null)?.flagged?.includes(j)
    ? ', and marked as unknown'
    : '';
  return `Blank: ${handling ?? filled}${flagged}.`;
}

/** A number, null for a blank, or what is wrong with the text. A point is always the decimal mark. */
export function readTyped(typed: string): number | null | { readonly error: string } {
  const text = typed.trim();
  if (text === '') return null;
  const plain = toNumber(text);
  if (plain !== undefined) return plain;
  const written = writtenNumber(text);
  if (!written)
    return { error: `“${text}” is not a number. Type digits, or leave it blank if it is unknown.` };
  if (written.unit)
    return { error: `Leave out the ${written.unit} sign, and use the units of the range shown.` };
  const readings = [...new Set([written[','], written['.']])].filter((value) => !Number.isNaN(value));
  if (readings.length === 1) return readings[0];
  return { error: `“${text}” could mean ${readings.join(' or ')}. Type the one that you mean.` };
}
