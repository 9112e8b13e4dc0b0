// Tables that give each code one category: AHRQ's CCS files as published, or a user's own.

import { ElrError, quote } from '../../core/errors.js';
import { checkOptions, oneOf } from '../../core/options.js';
import { type Data, openData } from '../../data/memory-table.js';
import type { Table } from '../../data/table.js';
import type { ByteSource } from '../../io/bytes.js';
import { Reading, type ReadOptions } from '../../io/source.js';
import { readStart, readText } from '../../io/text.js';
import { CODE_SYSTEMS, type CodeSystem, tidyCode } from './codes.js';
import type { CodeGroups } from './indices.js';

type Entry = readonly [code: string, category: string, place: string];

const AHRQ_HEAD = /^"?'ICD-[^'\n]*CODE'"?[,;]"?'CCS CATEGORY'/im;

/** AHRQ quotes codes singly and descriptions doubly, and gives a blank code the category 0. */
async function ahrqEntries(text: string, name: string): Promise<Entry[]> {
  const { default: Papa } = await import('papaparse');
  const rows = Papa.parse<string[]>(text.slice(text.search(AHRQ_HEAD)), { skipEmptyLines: true }).data;
  const bare = (cell = ''): string => cell.replaceAll("'", '').trim();
  return rows.slice(1).map(([code, category]) => [bare(code), bare(category), name]);
}

async function tableEntries(table: Table): Promise<Entry[]> {
  const named = (pattern: RegExp): number => table.names.findIndex((name) => pattern.test(name));
  const code = Math.max(0, named(/^code$/i));
  const found = named(/^(?:category|group)$/i);
  const category = found >= 0 ? found : Number(code === 0);
  if (table.names.length < 2 || code === category)
    throw new ElrError('MISSING_COLUMN', 'A table of groups needs two columns: "code" and "category".');
  const entries: Entry[] = [];
  for await (const batch of table.batches()) {
    const categories = batch.cells(category);
    batch.cells(code).forEach((cell, row) => {
      entries.push([String(cell ?? ''), String(categories[row] ?? ''), batch.place(row)]);
    });
  }
  return entries;
}

function toGroups(entries: readonly Entry[], system: CodeSystem): CodeGroups {
  const groups = new Map<string, string>();
  for (const [written, category, place] of entries) {
    if (!written) continue;
    const code = tidyCode(written, system);
    const refuse = (fault: string): ElrError =>
      new ElrError('BAD_VALUE', `The code ${quote(written)} (${place}) ${fault}.`);
    if (!code)
      throw refuse(
        `is not a valid ${system} code: the table is for another system, or has lost leading zeros`,
      );
    if (!category) throw refuse('has no category');
    if ((groups.get(code) ?? category) !== category)
      throw refuse(`is in two categories, ${quote(groups.get(code))} and ${quote(category)}`);
    groups.set(code, category);
  }
  if (groups.size === 0) throw new ElrError('BAD_DATA', 'The table of groups has no codes.');
  return groups;
}

export async function readGroupsFile(
  source: ByteSource,
  system: CodeSystem,
  options: ReadOptions = {},
): Promise<CodeGroups> {
  // Any bytes can be read in this encoding, and AHRQ's codes are ASCII.
  const text = (length: number): Promise<string> =>
    readStart(readText(source, new Reading(source.name, { encoding: 'latin1' })), length);
  if (AHRQ_HEAD.test(await text(1000)))
    return toGroups(await ahrqEntries(await text(Infinity), source.name), system);
  const { openTable } = await import('../../io/index.js');
  return toGroups(await tableEntries(await openTable(source, options)), system);
}

/**
 * Reads a table of codes and their categories, to use as an `index`: the text of one of AHRQ's CCS files or of
 * any CSV file, or rows with a `code` and a `category`.
 */
export async function codeGroups(
  table: string | Data,
  options: { readonly system: CodeSystem },
): Promise<CodeGroups> {
  checkOptions(
    { ...options, system: options?.system ?? null },
    { system: oneOf(...CODE_SYSTEMS) },
    'codeGroups',
  );
  if (typeof table !== 'string')
    return toGroups(await tableEntries((await openData(table)).table), options.system);
  async function* open(): AsyncGenerator<Uint8Array> {
    yield new TextEncoder().encode(table as string);
  }
  return readGroupsFile({ name: 'the table of groups', open }, options.system);
}
