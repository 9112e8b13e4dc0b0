// Prints a result on stdout, in the format that the user chose.
import { type Command, Option } from 'commander';
import { ElrError } from '../core/errors.js';
import type { Cell } from '../data/table.js';
import { csvLine } from '../io/csv-cell.js';
import type { Block } from '../report/blocks.js';
import { layOutForMarkdown, layOutForTerminal } from '../report/layout.js';
import { markdownText, terminalText } from '../report/text.js';
import { withFlags } from './spelling.js';
import { clearProgress, printable } from './terminal.js';

export interface FormatFlags {
  readonly format?: 'table' | 'json' | 'csv' | 'markdown';
  readonly json?: boolean;
}

export const withFormatFlags = (command: Command): Command =>
  command
    .addOption(
      new Option('--format <kind>', 'How to print the result. The default is table.').choices([
        'table',
        'json',
        'csv',
        'markdown',
      ]),
    )
    .option('--json', 'The same as --format json.');

export function formatOf({ format, json }: FormatFlags): NonNullable<FormatFlags['format']> {
  if (json && format && format !== 'json')
    throw new ElrError('BAD_OPTION', `--json cannot be used with --format ${format}.`);
  return json ? 'json' : (format ?? 'table');
}

export const withJsonFlag = (command: Command): Command =>
  command.option('--json', 'Prints the result as JSON.');

/** The fields of a result, and the CSV columns, that hold a message of the library. */
const MESSAGE_FIELDS: readonly unknown[] = ['message', 'problem', 'error'];

const respelled = <Value>(field: unknown, value: Value): Value | string =>
  typeof value === 'string' && MESSAGE_FIELDS.includes(field) ? withFlags(value) : value;

let isStdoutReserved = false;

/** Once a file is to be written to stdout, results go to stderr, so that the two do not mix. */
export function reserveStdout(): void {
  isStdoutReserved = true;
}

/** Prints `result` for a program or `document` for a person. A command that has --format also gives its CSV `records`. */
export function showResult(
  flags: FormatFlags,
  result: unknown,
  document: readonly Block[],
  records: Cell[][] = [],
): void {
  const render = {
    json: () => `${JSON.stringify(result, respelled, 2)}\n`,
    csv: () =>
      records.map((record) => csvLine(record.map((cell, j) => respelled(records[0][j], cell)))).join(''),
    table: () => `${printable(terminalText(layOutForTerminal(document, withFlags)))}\n`,
    markdown: () => `${printable(markdownText(layOutForMarkdown(document, withFlags)))}\n`,
  };
  clearProgress();
  (isStdoutReserved ? process.stderr : process.stdout).write(render[formatOf(flags)]());
}
