// What the commands print: results on stdout, progress and warnings on stderr.
import type { Progress } from '../api/run.js';
import type { Warning } from '../core/errors.js';
import { respellOptions } from '../core/option-names.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
let drawnAt: number | undefined;

/** Users' text must not steer the terminal. */
export const printable = (text: string): string => text.replace(/(?!\n)\p{Cc}/gu, '?');

/** A library's message, with each option named by its flag. */
export const withFlags = (message: string): string =>
  respellOptions(message, (name, value) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === undefined ? flag : `${flag} ${/^\w[\w:=.-]*$/.test(value) ? value : `"${value}"`}`;
  });

export function clearProgress(): void {
  if (drawnAt !== undefined) process.stderr.write('\r\x1b[K');
  drawnAt = undefined;
}

export function showProgress({ stage, done, total }: Progress): void {
  if (!process.stderr.isTTY || performance.now() - (drawnAt ?? -Infinity) < REDRAW_MS) return;
  const bar = (share: number): string =>
    `[${'#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH, '.')}] ${Math.floor(100 * share)}%`;
  const text = total
    ? bar(Math.min(1, done / total))
    : `${count(done)} ${stage === 'reading' ? 'rows' : 'tried'}`;
  process.stderr.write(`\r\x1b[K${stage} ${text}`);
  drawnAt = performance.now();
}

export function showWarning({ message }: Warning): void {
  clearProgress();
  process.stderr.write(`warning: ${printable(withFlags(message))}\n`);
}

/** Prints a result as JSON for a program, or as `text` makes it for a person. */
export function showResult(result: unknown, json: boolean | undefined, text: () => string): void {
  clearProgress();
  process.stdout.write(`${json ? JSON.stringify(result, null, 2) : printable(text())}\n`);
}

export const count = (value: number): string => value.toLocaleString('en-US', { maximumFractionDigits: 2 });

/** A figure between 0 and 1, or near it. */
export const fixed = (value: number | null | undefined): string =>
  Number.isFinite(value) ? Number(value).toFixed(4) : 'n/a';

/** A number of any size, in few digits. */
export const brief = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));

/** Aligned columns. With `numeric`, all but the first are aligned on the right. */
export function columns(table: readonly (readonly string[])[], numeric = false): string {
  // A line break in a user's text would pass for a row of its own.
  const rows = table.map((row) => row.map((cell) => cell.replaceAll('\n', '?')));
  const widths = rows[0].map((_, j) =>
    rows.reduce((widest, row) => Math.max(widest, row[j]?.length ?? 0), 0),
  );
  const pad = (cell: string, j: number): string =>
    numeric && j > 0 ? cell.padStart(widths[j]) : cell.padEnd(widths[j]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
