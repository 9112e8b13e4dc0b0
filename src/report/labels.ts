// The words that a calculator shows in place of a column's name or one of its values.
import { ElrError, quote } from '../core/errors.js';
import type { Label } from '../data/values.js';

/** By column: its label, or its label and those of its values. */
export type Labels = Readonly<
  Record<string, string | { readonly label?: string; readonly values?: Readonly<Record<string, string>> }>
>;

const own = <T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

export function columnLabel(labels: Labels | undefined, column: string): string | undefined {
  const entry = own(labels, column);
  return typeof entry === 'string' ? entry : entry?.label;
}

export function valueLabel(labels: Labels | undefined, column: string, value: Label): string | undefined {
  const entry = own(labels, column);
  return typeof entry === 'object' ? own(entry.values, String(value)) : undefined;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';

const isEntry = (entry: unknown): boolean =>
  isText(entry) ||
  (isRecord(entry) &&
    Object.entries(entry).every(([key, part]) =>
      key === 'label'
        ? isText(part)
        : key === 'values' && isRecord(part) && Object.values(part).every(isText),
    ));

/** Reads the JSON `text` of the file `name`, which may label only the model's `columns`. */
export function parseLabels(text: string, name: string, columns: readonly string[]): Labels {
  const refuse = (fault: string): ElrError => new ElrError('BAD_FILE', `${name} ${fault}`);
  let labels: unknown;
  try {
    labels = JSON.parse(text);
  } catch (error) {
    throw refuse(`is not JSON: ${(error as Error).message}`);
  }
  if (!isRecord(labels)) throw refuse('must hold an object such as { "age": "Age (years)" }.');
  for (const [column, entry] of Object.entries(labels)) {
    if (!columns.includes(column))
      throw refuse(`labels ${quote(column)}, which is not a column of the model.`);
    if (!isEntry(entry))
      throw refuse(
        `must give ${quote(column)} a text, or an object such as { "label": "Smoker", "values": { "0": "No" } }.`,
      );
  }
  return labels as Labels;
}
