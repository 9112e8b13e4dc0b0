// Columns of results as lines of CSV. They are put together as bytes, since a string for each cell would take most of the time.
import type { Cell } from '../data/table.js';
import type { DecimalMark } from '../data/written-number.js';
import { csvCell } from './csv-cell.js';
import { MAX_NUMBER_BYTES, writeNumber } from './number-bytes.js';

const NEWLINE = 10;
const ENCODER = new TextEncoder();
const DECODER = new TextDecoder('utf-8', { ignoreBOM: true });

/** How a delimited file is written. The delimiter is one ASCII character. */
export interface CsvStyle {
  readonly delimiter: string;
  readonly decimal: DecimalMark;
}

const USUAL_STYLE: CsvStyle = { delimiter: ',', decimal: '.' };

function cellText(cell: Cell, { delimiter, decimal }: CsvStyle): string {
  if (typeof cell === 'string') return csvCell(cell, delimiter);
  if (typeof cell === 'number' && decimal === ',') return csvCell(String(cell).replace('.', ','), delimiter);
  return String(cell ?? '');
}

/** The text of each cell. Labels repeat, so each distinct cell is quoted only once. */
function cellTexts(column: ArrayLike<Cell>, style: CsvStyle): string[] {
  const known = new Map<Cell, string>();
  const texts: string[] = [];
  for (let row = 0; row < column.length; row++) {
    const cell = column[row];
    let text = known.get(cell);
    if (text === undefined) {
      text = cellText(cell, style);
      known.set(cell, text);
    }
    texts.push(text);
  }
  return texts;
}

function writeText(text: string, bytes: Uint8Array, at: number): number {
  for (let k = 0; k < text.length; k++) {
    const code = text.charCodeAt(k);
    if (code > 127) return at + ENCODER.encodeInto(text, bytes.subarray(at)).written;
    bytes[at + k] = code;
  }
  return at + text.length;
}

/** One line for each row of the columns. */
export function csvLines(columns: readonly ArrayLike<Cell>[], style = USUAL_STYLE): string {
  const delimiter = style.delimiter.charCodeAt(0);
  const rows = columns[0].length;
  const parts = columns.map((column) =>
    column instanceof Float64Array && style.decimal === '.' ? column : cellTexts(column, style),
  );
  // A UTF-16 code unit takes at most three bytes.
  const room = (part: Float64Array | string[]): number =>
    Array.isArray(part) ? part.reduce((sum, text) => sum + 3 * text.length, 0) : rows * MAX_NUMBER_BYTES;
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + room(part) + rows, 0));
  let at = 0;
  for (let row = 0; row < rows; row++) {
    for (let j = 0; j < parts.length; j++) {
      const part = parts[j];
      at = Array.isArray(part) ? writeText(part[row], bytes, at) : writeNumber(part[row], bytes, at);
      bytes[at++] = j + 1 < parts.length ? delimiter : NEWLINE;
    }
  }
  return DECODER.decode(bytes.subarray(0, at));
}
