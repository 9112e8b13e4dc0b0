import Papa from 'papaparse';
import type { Table } from '../data/table.js';
import type { ByteSource } from './bytes.js';
import { ArrayGrid, type Grid } from './grid.js';
import { gridTable } from './grid-table.js';
import { commonest } from './header.js';
import { findTable } from './layout.js';
import { LIMITS, type Reading } from './source.js';
import { type Demand, SpanGrid } from './span-grid.js';
import { countLines, type Lines, readLineBytes, readLines } from './text.js';

/** In order of preference: a comma is the likeliest to be there for another reason. */
const DELIMITERS = ['\t', ';', '|', ','];
const GUESS_ROWS = 100;
const NEWLINE = 10;
/** After this many pieces, they are joined until they have about this many rows or bytes. */
const JOINED = { after: 16, rows: 1024, bytes: 200_000 };

/** Parses whole lines. A row whose quoted cell is still open at the end is left for the next call. */
function parse(text: string, delimiter: string, preview = 0): Papa.ParseResult<string[]> {
  return new Papa.Parser({ delimiter, newline: '\n', preview }).parse(text, 0, true);
}

/** Drops the spaces in `a, "b, c"`, which would make the quotes part of the cell. */
function unpadQuotes(text: string, delimiter: string): string {
  if (delimiter === ' ' || !text.includes(' "')) return text;
  const separator = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(new RegExp(`(?<=^|\\n|${separator}) *("[^"]*(?:""[^"]*)*"?)`, 'g'), '$1');
}

/** Files that were joined end to end each keep their byte-order mark, which would hide a quote that follows it. */
const withoutByteOrderMarks = (text: string): string =>
  text.includes('\ufeff') ? text.replace(/^\ufeff+/gm, '') : text;

/** Picks the separator that splits the most rows alike. Papa's own guess is misled by decimal commas. */
function guessDelimiter(text: string): string {
  // A single column with decimal commas.
  if (/^[^,;|\t\n]+\n(?:(?:-?\d+(?:,\d+)?)?\n)*$/.test(text) && text.includes(',')) return ';';
  // R's `write.table` puts spaces between quoted names.
  if (/^"[^"\n]*"(?: "[^"\n]*")+\n/.test(text)) return ' ';
  let best = { delimiter: ',', score: 0 };
  for (const delimiter of DELIMITERS) {
    const { data, errors } = parse(
      unpadQuotes(withoutByteOrderMarks(text), delimiter),
      delimiter,
      GUESS_ROWS,
    );
    const widths = data.filter((row) => row.length > 1 || row[0].trim()).map((row) => row.length);
    const usual = commonest(widths);
    if (usual < 2 && widths.length > 0 && widths[0] < 2) continue;
    const credit = widths.reduce((sum, width) => sum + (width < 2 ? 0 : width === usual ? 1 : 0.5), 0);
    const score = credit / widths.length / (errors.length > 0 ? 2 : 1);
    if (score > best.score) best = { delimiter, score };
  }
  return best.delimiter;
}

/** Parses lines into a grid, and gives back those of a row that is not finished. */
function parseGrid({ text, line }: Lines, delimiter: string, reading: Reading): [Grid, Lines] {
  const tidy = unpadQuotes(withoutByteOrderMarks(text), delimiter);
  const { data, errors, meta } = parse(tidy, delimiter);
  if (errors.length > 0)
    throw reading.error(
      line + countLines(tidy, errors[0].index),
      'has a quoted cell with a stray quote, or with no closing one. Inside quotes, a quote is written twice ("").',
    );
  const rest = tidy.slice(meta.cursor);
  const oneLineEach = countLines(tidy, meta.cursor) === data.length;
  let next = line;
  const lines = data.map((row) => {
    const start = next++;
    if (!oneLineEach) for (const cell of row) next += countLines(cell);
    if (tidy.length > LIMITS.cellLength && row.some((cell) => cell.length > LIMITS.cellLength))
      throw reading.tooLong(start, 'a cell', LIMITS.cellLength);
    return start;
  });
  return [new ArrayGrid(data, lines), { text: rest, line: next }];
}

async function* readGrids(
  pieces: AsyncIterable<Lines>,
  delimiter: string,
  reading: Reading,
  demand: Demand,
): AsyncGenerator<Grid> {
  // Lines that are not parsed yet. A row that stays open is tried again only once it has doubled.
  let open: Lines = { text: '', line: 0 };
  let tried = 0;
  const parseOpen = (): Grid => {
    const [grid, rest] = parseGrid(open, delimiter, reading);
    if (rest.text.length > LIMITS.lineLength)
      throw reading.tooLong(rest.line, 'a quote that is not closed, or a row', LIMITS.lineLength);
    open = rest;
    tried = rest.text.length;
    return grid;
  };
  for await (const piece of pieces) {
    const plain =
      !open.text &&
      piece.text.length <= LIMITS.cellLength &&
      SpanGrid.split(piece.text, piece.line, delimiter, demand);
    if (plain) yield plain;
    else {
      open = open.text ? { text: open.text + piece.text, line: open.line } : piece;
      if (open.text.length >= Math.min(2 * tried, LIMITS.lineLength)) yield parseOpen();
    }
  }
  if (open.text) yield parseOpen();
  if (open.text) throw reading.error(open.line, 'has a quote that is never closed.');
}

/** Long lines leave few rows in a piece, and each batch has a cost of its own. So in a large file, such pieces are joined. */
async function* joinPieces(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let seen = 0;
  let held: Uint8Array[] = [];
  let length = 0;
  function release(): Uint8Array {
    if (held.length === 1) return held[0];
    const bytes = new Uint8Array(length);
    for (let k = 0, at = 0; k < held.length; at += held[k++].length) bytes.set(held[k], at);
    return bytes;
  }
  for await (const piece of pieces) {
    // An empty piece is the last, and means that the rest must be read as text.
    if (piece.length === 0) {
      if (length > 0) yield release();
      return yield piece;
    }
    held.push(piece);
    length += piece.length;
    const wanted = Math.min(JOINED.bytes, JOINED.rows * piece.indexOf(NEWLINE));
    if (++seen > JOINED.after && length < wanted) continue;
    yield release();
    [held, length] = [[], 0];
  }
  if (length > 0) yield release();
}

/**
 * Splits a file's bytes, undecoded, for as long as the scanner takes them. From the first piece that it does not,
 * the file is read as text.
 */
async function* readPlainGrids(
  source: ByteSource,
  delimiter: string,
  reading: Reading,
  demand: Demand,
): AsyncGenerator<Grid> {
  let line = 1;
  let plain = true;
  // The rows of a stream are handed on without waiting for more.
  const pieces = source.randomAccess ? joinPieces(readLineBytes(source)) : readLineBytes(source);
  for await (const bytes of pieces) {
    const grid = bytes.length > 0 && SpanGrid.split(bytes, line, delimiter, demand);
    plain = Boolean(grid);
    if (!grid) break;
    line += grid.lines.length;
    yield grid;
  }
  if (!plain) yield* readGrids(readLines(source, reading, line), delimiter, reading, demand);
}

/** Opens delimited text. `start` is how the text begins. */
export async function openCsv(source: ByteSource, reading: Reading, start: string): Promise<Table> {
  const { delimiter: given, headerLine = 0, encoding } = reading.options;
  const stated = /^"?sep=([^"\n])"?[,;\t]*\n/i.exec(start)?.[1];
  const from = Math.max(headerLine, stated ? 2 : 1);
  const pieces = (): AsyncGenerator<Lines> => readLines(source, reading, from);
  let delimiter = given === 'tab' || given === '\\t' ? '\t' : (given ?? stated);
  if (delimiter === undefined)
    for await (const { text } of pieces()) {
      delimiter = guessDelimiter(text);
      break;
    }
  const separator = delimiter ?? ',';
  const demand = { numbers: false };
  const mayBePlain = from === 1 && encoding === undefined && !/[\u0080-\uffff]/.test(start);
  const grids = (): AsyncGenerator<Grid> =>
    mayBePlain
      ? readPlainGrids(source, separator, reading, demand)
      : readGrids(pieces(), separator, reading, demand);
  const parsed = await findTable(grids, reading);
  return gridTable({ ...parsed, delimiter }, reading);
}
