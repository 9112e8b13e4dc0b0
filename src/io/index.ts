import { ElrError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import { openArff } from './arff.js';
import { type ByteSource, gunzipped, readBytes } from './bytes.js';
import { openCsv } from './csv.js';
import { openJson } from './json.js';
import { Reading, type ReadOptions } from './source.js';
import { ENCODING_ADVICE, readStart, readText } from './text.js';

export type { ByteSource } from './bytes.js';
export type { ReadOptions } from './source.js';

const GZIP = '\x1f\x8b';
const ZIP = 'PK\x03\x04';
const PARQUET = 'PAR1\x15';
const ARROW_FILE = 'ARROW1\0\0';
const ARROW_STREAM = '\xff\xff\xff\xff';
const OWN = '\x89ELR';
/** Files that people will try, by their first bytes. */
const UNSUPPORTED: readonly (readonly [signature: string, kind: string])[] = [
  ['\xd0\xcf\x11\xe0', 'an old Excel file (.xls), or a workbook with a password'],
  ['FEA1\0', 'a Feather file of version 1'],
  ['%PDF-', 'a PDF document'],
  ['SQLite format 3\0', 'an SQLite database'],
  ['$FL2', 'an SPSS file'],
  ['<stata_dta>', 'a Stata file'],
];

const signatureOf = async (source: ByteSource): Promise<string> =>
  String.fromCharCode(...(await readBytes(source, 16)).subarray(0, 16));

async function openText(source: ByteSource, reading: Reading): Promise<Table> {
  const { name } = source;
  const start = await readStart(readText(source, reading), 1 << 15);
  if (start.split('\n', 1)[0].includes('\0'))
    throw new ElrError('BAD_FILE', `${name} contains NUL bytes, so it is not plain text. ${ENCODING_ADVICE}`);
  if (/^\s*<(?:!doctype html|html|\?xml)/i.test(start))
    throw new ElrError(
      'BAD_FILE',
      `${name} is a web page or XML, not a table. Save the data as CSV or xlsx.`,
    );
  const extension = /\.(\w+?)(?:\.gz)?$/.exec(name.toLowerCase())?.[1] ?? '';
  const firstLine = start.split('\n').find((line) => !/^\s*(?:%|$)/.test(line)) ?? '';
  if (extension === 'arff' || /^\s*@(?:relation|attribute)\s/i.test(firstLine))
    return openArff(source, reading);
  const looksJson = /^\s*(?:\{\s*["}]|\[\s*["[{\]])/.test(start);
  if (looksJson || ['json', 'jsonl', 'ndjson'].includes(extension)) return openJson(source, reading, start);
  return openCsv(source, reading, start);
}

/** Opens a data file, whose format is told from its content. docs/reference/file-types.md lists the forms it reads. */
export async function openTable(file: ByteSource, options: ReadOptions = {}): Promise<Table> {
  const reading = new Reading(file.name, options);
  const source = (await signatureOf(file)).startsWith(GZIP) ? gunzipped(file) : file;
  const signature = await signatureOf(source);
  if (signature.startsWith(ZIP)) return (await import('./xlsx.js')).openXlsx(source, options);
  if (signature.startsWith(PARQUET)) return (await import('./parquet.js')).openParquet(source, options);
  if (signature.startsWith(ARROW_FILE) || signature.startsWith(ARROW_STREAM))
    return (await import('./arrow.js')).openArrow(source, options);
  if (signature.startsWith(OWN))
    throw new ElrError(
      'BAD_FILE',
      `${file.name} is a saved model, spec or sums, but a table of rows is needed here. Check the order of the arguments.`,
    );
  const kind = UNSUPPORTED.find(([start]) => signature.startsWith(start))?.[1];
  if (kind)
    throw new ElrError('BAD_FILE', `${file.name} is ${kind}. Save the data as CSV, Parquet or plain xlsx.`);
  return openText(source, reading);
}
