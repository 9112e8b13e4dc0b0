// A result as headings, sentences and tables, printed for a terminal, for Markdown or for a program.
import { type Command, Option } from 'commander';
import { ElrError, type Warning } from '../core/errors.js';
import type { Cell } from '../data/table.js';
import { csvLine } from '../io/csv-cell.js';
import { clearProgress, columns, showResult } from './terminal.js';

/** A table's first row is its head. A sentence must not start with a user's text. */
export type Block =
  string | { readonly heading: string } | { readonly table: readonly (readonly string[])[] };

export interface FormatFlags {
  readonly format?: 'table' | 'json' | 'csv' | 'markdown';
  readonly json?: boolean;
}

export const withFormatFlags = (command: Command): Command =>
  command
    .addOption(
      new Option('--format <kind>', 'how to print the result (default: table)').choices([
        'table',
        'json',
        'csv',
        'markdown',
      ]),
    )
    .option('--json', 'the same as --format json');

export function formatOf({ format, json }: FormatFlags): NonNullable<FormatFlags['format']> {
  if (json && format && format !== 'json')
    throw new ElrError('BAD_OPTION', `--json cannot go with --format ${format}.`);
  return json ? 'json' : (format ?? 'table');
}

/** Text that Markdown shows as it is: no markup, HTML, link, formula or new cell. */
const plain = (text: string): string =>
  text.replace(/[\r\n]+/g, ' ').replace(/[\\`*_[\]<>|&~#$@]|:(?=\S)|(?<=www)\./gi, '\\$&');

function markdown(block: Block): string {
  if (typeof block === 'string') return plain(block);
  if ('heading' in block) return `## ${plain(block.heading)}`;
  const [head, ...body] = block.table.map((row) => row.map(plain));
  const rule = head.map((_, j) => (j === 0 ? ':--' : '--:'));
  return [head, rule, ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

const WIDTH = 100;
const LINE = new RegExp(`(.{1,${WIDTH}})(?: |$)`, 'g');

function terminal(block: Block): string {
  if (typeof block === 'string') return block.replaceAll('\n', '?').replace(LINE, '$1\n').trimEnd();
  return 'heading' in block
    ? `${block.heading}\n${'-'.repeat(block.heading.length)}`
    : columns(block.table, true);
}

/** Markdown travels without stderr, so it carries the warnings too. */
export function showDocument(
  format: ReturnType<typeof formatOf>,
  result: { readonly warnings: readonly Warning[] },
  { blocks, records }: { blocks(): Block[]; records(): Cell[][] },
): void {
  if (format === 'csv') {
    clearProgress();
    process.stdout.write(records().map(csvLine).join(''));
    return;
  }
  showResult(result, format === 'json', () => {
    if (format === 'table') return blocks().map(terminal).join('\n\n');
    const warnings = result.warnings.map(({ message }) => `Warning: ${message}`);
    return [...blocks(), ...(warnings.length > 0 ? [{ heading: 'Warnings' }, ...warnings] : [])]
      .map(markdown)
      .join('\n\n');
  });
}
