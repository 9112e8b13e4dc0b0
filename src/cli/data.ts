// The DATA argument of every command, and the flags that say how to read it.
import { type BigIntStats, createWriteStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { openTable, type ReadOptions } from '../data/read/index.js';
import type { Table } from '../data/table.js';
import { ElrError } from '../errors.js';
import { ioError, readBytes } from '../node/files.js';
import { list, number } from './flags.js';
import { showWarning } from './terminal.js';

export const withReadFlags = (command: Command): Command =>
  command
    .optionsGroup('Reading the data:')
    .option('--encoding <name>', 'text encoding, such as windows-1252 (default: UTF-8)')
    .option('--delimiter <char>', 'what separates the cells, or "tab"')
    .option('--decimal <mark>', 'the decimal mark: . or ,')
    .option('--header-line <n>', 'the line that holds the column names, or 0 for none', number)
    .option('--missing <texts>', 'more spellings of a missing value', list)
    .option('--date-order <order>', 'dmy, mdy or ymd')
    .option('--sheet <name>', 'the worksheet of an xlsx file');

/** Nothing if the file cannot be looked at: reading or writing it will say why. */
function stat(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** A pipe can be read only once, and a fit takes several passes, so it is copied to a file first. */
async function spool(bytes: AsyncIterable<Uint8Array>): Promise<string> {
  try {
    const folder = mkdtempSync(join(tmpdir(), 'elr-'));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    await pipeline(bytes, createWriteStream(join(folder, 'data')));
    return join(folder, 'data');
  } catch (cause) {
    throw ioError('write', `a copy of the input in ${tmpdir()}`, cause);
  }
}

/** A file that can be read again and again, and what messages call it. */
export interface Replayable {
  readonly path: string;
  readonly name: string;
}

export async function replayable(argument: string): Promise<Replayable> {
  if (argument === '-') return { path: await spool(process.stdin), name: 'stdin' };
  return { path: stat(argument)?.isFIFO() ? await spool(readBytes(argument)) : argument, name: argument };
}

/** Opens DATA, and returns the flags that are not about reading it. */
export async function openDataArgument<Flags extends object>(
  argument: string | Replayable,
  flags: Flags & ReadOptions,
): Promise<[Table, Flags]> {
  const { encoding, delimiter, decimal, headerLine, missing, dateOrder, sheet, ...rest } = flags;
  const options = {
    encoding,
    delimiter,
    decimal,
    headerLine,
    missing,
    dateOrder,
    sheet,
    onWarning: showWarning,
  };
  const { path, name } = typeof argument === 'string' ? await replayable(argument) : argument;
  return [await openTable({ name, open: () => readBytes(path) }, options), rest as Flags];
}

/** Refuses, before any work is done, an output that cannot be written or would destroy an input. */
export function checkOutput(path: string, inputs: readonly string[]): void {
  const existing = stat(path);
  if (
    existing &&
    inputs.map(stat).some((input) => input?.ino === existing.ino && input.dev === existing.dev)
  ) {
    throw new ElrError('BAD_OPTION', `${path} is also an input; write the output somewhere else.`);
  }
  if (existing?.isDirectory()) throw ioError('write', path, { code: 'EISDIR' });
  if (!stat(dirname(path))?.isDirectory()) throw ioError('write', path, { code: 'ENOENT' });
}
