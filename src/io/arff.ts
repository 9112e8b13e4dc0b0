import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Cell, Declared, Table } from '../data/table.js';
import { ArffLine } from './arff-syntax.js';
import type { ByteSource } from './bytes.js';
import { ArrayGrid, type Grid, isFull } from './grid.js';
import { gridTable } from './grid-table.js';
import { plainNumber } from './numbers.js';
import type { Reading } from './source.js';
import { readLines } from './text.js';

interface Attribute {
  readonly name: string;
  readonly declared?: Declared;
  /** What it takes, for messages. */
  readonly takes: string;
  /** Its value in a sparse row that leaves it out. */
  readonly zero: Cell;
  /** Undefined for a word that it cannot take. */
  read(word: string): Cell | undefined;
}

function readNumber(word: string): Cell | undefined {
  if (word === 'NaN') return null;
  const value = plainNumber(word, word.startsWith('+') ? 1 : 0, word.length, '.'.charCodeAt(0));
  return Number.isNaN(value) ? undefined : value;
}

function nominal(name: string, words: ArffLine): Attribute {
  const levels = new Set<string>();
  while (!words.take('}')) levels.add(words.word('a level or "}"').trim());
  const declared = [...levels];
  const read = (word: string): Cell | undefined => (levels.has(word.trim()) ? word : undefined);
  return { name, declared, takes: 'one of its declared levels', zero: declared[0] ?? null, read };
}

async function date(name: string, words: ArffLine): Promise<Attribute> {
  const { dateReader } = await import('./arff-date.js');
  const pattern = words.done ? "yyyy-MM-dd'T'HH:mm:ss" : words.word('a date pattern');
  const read = dateReader(pattern);
  if (!read) throw words.error(`has the date pattern ${quote(pattern)}, which is not supported.`);
  return { name, declared: 'number', takes: `a date written ${pattern}`, zero: '1970-01-01', read };
}

async function attribute(words: ArffLine): Promise<Attribute> {
  const name = words.word("the attribute's name");
  if (words.take('{')) return nominal(name, words);
  const type = words.word("the attribute's type");
  switch (type.toLowerCase()) {
    case 'numeric':
    case 'real':
    case 'integer':
      // Older files give a range after the type, which Weka ignores.
      while (!words.done) words.word('a range');
      return { name, declared: 'number', takes: 'a number', zero: 0, read: readNumber };
    case 'string':
      return { name, takes: 'text', zero: null, read: (word) => word };
    case 'date':
      return date(name, words);
    default:
      throw words.error(`has the type ${quote(type)}. Attributes may be numeric, string, date or {levels}.`);
  }
}

/** The lines that hold more than a comment, some at a time. */
async function* arffLines(source: ByteSource, reading: Reading, from = 1): AsyncGenerator<ArffLine[]> {
  for await (const { text, line } of readLines(source, reading, from))
    yield text
      .split('\n')
      .map((content, i) => new ArffLine(content, line + i, reading))
      .filter((words) => !words.done);
}

async function readHeader(source: ByteSource, reading: Reading): Promise<[Attribute[], dataLine: number]> {
  const attributes: Attribute[] = [];
  for await (const lines of arffLines(source, reading))
    for (const words of lines) {
      const written = words.word('a declaration');
      const keyword = written.toLowerCase();
      if (keyword === '@relation') continue;
      if (keyword === '@attribute') reading.checkWidth(words.line, attributes.push(await attribute(words)));
      else if (keyword !== '@data')
        throw words.error(`has ${quote(written)} where @attribute or @data should be.`);
      words.end();
      if (keyword !== '@data') continue;
      if (attributes.length === 0) throw words.error('starts the data before any @attribute.');
      return [attributes, words.line];
    }
  throw new ElrError('BAD_FILE', `${reading.name} has no @data line, so it is not a whole ARFF file.`);
}

function readCell(words: ArffLine, { name, takes, read }: Attribute): Cell {
  if (words.done) throw words.error(`ends before its value of ${quote(name)}.`);
  const word = words.value('a value');
  const cell = word === null ? null : read(word);
  if (cell === undefined) throw words.error(`has ${quote(word)} for ${quote(name)}, which takes ${takes}.`);
  return cell;
}

function sparseRow(words: ArffLine, attributes: readonly Attribute[]): Cell[] {
  const row = attributes.map(({ zero }) => zero);
  const seen = new Set<number>();
  while (!words.take('}')) {
    const word = words.word('an index or "}"');
    const index = Number(word);
    if (!/^\d+$/.test(word) || index >= row.length || seen.has(index))
      throw words.error(
        `has the index ${quote(word)}. An index must be from 0 to ${row.length - 1}, and may occur only once in a row.`,
      );
    seen.add(index);
    row[index] = readCell(words, attributes[index]);
  }
  return row;
}

function readRow(words: ArffLine, attributes: readonly Attribute[]): Cell[] {
  const row = words.take('{')
    ? sparseRow(words, attributes)
    : attributes.map((each) => readCell(words, each));
  if (words.take('{') && !(Number(words.word('a weight')) === 1 && words.take('}')))
    throw words.error(
      `has a weight in braces. Make the weights an attribute, and name it with ${optionName('weights')}.`,
    );
  words.end();
  return row;
}

/** Opens a file in Weka's format. */
export async function openArff(source: ByteSource, reading: Reading): Promise<Table> {
  const [attributes, dataLine] = await readHeader(source, reading);
  async function* grids(): AsyncGenerator<Grid> {
    let rows: Cell[][] = [];
    let starts: number[] = [];
    for await (const lines of arffLines(source, reading, dataLine + 1))
      for (const words of lines) {
        starts.push(words.line);
        if (!isFull(rows.push(readRow(words, attributes)), attributes.length)) continue;
        yield new ArrayGrid(rows, starts);
        rows = [];
        starts = [];
      }
    if (rows.length > 0) yield new ArrayGrid(rows, starts);
  }
  // ARFF has its own mark for a missing value, so a level called NA is a level.
  const table = await gridTable({ names: attributes.map(({ name }) => name), missing: [''], grids }, reading);
  return {
    ...table,
    declared: attributes.map(({ declared }) => declared),
    defaultTarget: table.names.at(-1),
  };
}
