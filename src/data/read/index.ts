import { ElrError } from '../../errors.js';
import type { Table } from '../table.js';
import { openArff } from './arff.js';
import { openCsv } from './csv.js';
import { type ByteSource, Reading, type ReadOptions } from './source.js';
import { ENCODING_ADVICE, readStart, readText } from './text.js';

export type { ByteSource, ReadOptions } from './source.js';

/** Opens a data file, whose format is told from its content. */
export async function openTable(source: ByteSource, options: ReadOptions = {}): Promise<Table> {
  const reading = new Reading(source.name, options);
  const start = await readStart(readText(source, reading), 1 << 15);
  if (start.includes('\0'))
    throw new ElrError(
      'BAD_FILE',
      `${source.name} has zero bytes, so it is not plain text. ${ENCODING_ADVICE}`,
    );
  const firstLine = start.split('\n').find((line) => !/^\s*(?:%|$)/.test(line)) ?? '';
  if (/\.arff(?:\.gz)?$/i.test(source.name) || /^\s*@(?:relation|attribute)\s/i.test(firstLine))
    return openArff(source, reading);
  return openCsv(source, reading, start);
}
