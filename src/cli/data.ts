// The DATA argument of every command, the flags that say how to read it, and the check of its outputs.

import { randomUUID } from 'node:crypto';
import { type BigIntStats, fstatSync, openSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { ElrError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import { type ByteSource, openTable, type ReadOptions } from '../io/index.js';
import { fileSource, ioError, readBytes, readRange } from '../io/node/files.js';
import { checkWritable, destinationOf, STDOUT } from '../io/node/write.js';
import { READ_OPTIONS } from '../io/rules.js';
import { addFlags, omit, pick } from './flags.js';
import { reserveStdout } from './output.js';
import { showWarning } from './terminal.js';

const STDIN = 0;
const CHUNK = 1 << 18;

const alsoInput = (path: string): ElrError =>
  new ElrError('BAD_OPTION', `${path} is also an input; write the output somewhere else.`);

export const withReadFlags = (command: Command): Command =>
  addFlags(command.optionsGroup('Reading the data:'), READ_OPTIONS);

/** Nothing if the file cannot be looked at: reading or writing it will say why. */
function stat(file: string | number): BigIntStats | undefined {
  try {
    return typeof file === 'number' ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Whether writing to `output` would change the file that an argument names. */
function overwrites(output: BigIntStats | undefined, argument: string): boolean {
  const input = stat(argument === '-' ? STDIN : argument);
  return output?.isFile() === true && input?.ino === output.ino && input.dev === output.dev;
}

async function* readDescriptor(descriptor: number): AsyncGenerator<Uint8Array> {
  for (let at = 0; ; at += CHUNK) {
    const bytes = await readRange(descriptor, at, at + CHUNK);
    if (bytes.length === 0) return;
    yield bytes;
  }
}

/**
 * A pipe can be read only once, and a fit takes several passes, so it is copied to a file first. That file
 * loses its name at once: however the process ends, no copy of the data stays behind.
 */
async function spool(bytes: AsyncIterable<Uint8Array>, name: string): Promise<ByteSource> {
  try {
    const path = join(tmpdir(), `elr-${randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    for await (const chunk of bytes) writeFileSync(descriptor, chunk);
    return {
      name,
      open: () => readDescriptor(descriptor),
      randomAccess: {
        size: async () => fstatSync(descriptor).size,
        read: (start, end) => readRange(descriptor, start, end),
      },
    };
  } catch (cause) {
    throw ioError('write', `a copy of the input in ${tmpdir()}`, cause);
  }
}

/** An argument as bytes that can be read again and again. */
export async function replayable(argument: string): Promise<ByteSource> {
  if (overwrites(stat(STDOUT), argument)) throw alsoInput(argument === '-' ? 'stdout' : argument);
  if (argument === '-') return spool(process.stdin, 'stdin');
  if (stat(argument)?.isFIFO()) return spool(readBytes(argument), argument);
  return fileSource(argument);
}

/** Opens DATA, and returns the flags that are not about reading it. */
export async function openDataArgument<Flags extends object>(
  argument: string | ByteSource,
  flags: Flags & ReadOptions,
): Promise<[Table, Flags]> {
  const names = Object.keys(READ_OPTIONS) as (keyof ReadOptions)[];
  const options = { ...pick(flags, names), onWarning: showWarning };
  const source = typeof argument === 'string' ? await replayable(argument) : argument;
  return [await openTable(source, options), omit(flags, names)];
}

/** Whether two outputs lead to one place, under whatever names. */
export const isSameOutput = (a: string, b: string): boolean => destinationOf(a) === destinationOf(b);

/** Refuses, before any work is done, an output that cannot be written or would destroy an input. */
export function checkOutput(path: string, inputs: readonly string[]): void {
  if (path === '') throw new ElrError('BAD_OPTION', 'An output needs the name of a file, or - for stdout.');
  const existing = stat(path === '-' ? STDOUT : path);
  if (inputs.some((input) => overwrites(existing, input))) throw alsoInput(path === '-' ? 'stdout' : path);
  checkWritable(path);
  if (destinationOf(path) === STDOUT) reserveStdout();
}
