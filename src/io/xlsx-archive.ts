import { strFromU8, strToU8, type Unzipped, unzipSync, zipSync } from 'fflate';
import { ElrError } from '../core/errors.js';
import { count, LIMITS } from './source.js';

/** Excel's own limit. */
const MOST_ROWS = 1_048_576;
const ROW = /<(?:\w+:)?row\s[^<>]*?\br=["']([^"'<>]*)/g;
/** A cell that is not empty, since spreadsheets also list cells that have only a style. */
const FILLED_CELL = /<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d+)[^<>]*(?<!\/)>(?!<\/)/g;
const WHOLE_NUMBER_CELL = /<c( [^<>]*)><v>(\d+)<\/v>/g;

const attribute = (tag: string, name: string): string | undefined =>
  tag.split(` ${name}="`)[1]?.split('"')[0];

export function tooLarge(name: string, limit: number, unit: string): ElrError {
  return new ElrError(
    'LIMIT',
    `${name} holds more than ${count(limit)} ${unit}, the limit. Save the sheet as CSV.`,
  );
}

function unpack(bytes: Uint8Array, name: string): Unzipped {
  let size = 0;
  return unzipSync(bytes, {
    filter: (file) => {
      if (!/^xl\/.*\.(?:xml|rels)$/.test(file.name)) return false;
      size += Math.max(file.size, file.originalSize);
      if (size > LIMITS.xlsxSize) throw tooLarge(name, LIMITS.xlsxSize, 'bytes unpacked');
      return true;
    },
  });
}

/** The size of the rectangle that the parser will fill: one far cell can make a tiny file huge. */
function cellCount(sheet: string, name: string): number {
  let rows = 0;
  let columns = 0;
  for (const [, row] of sheet.matchAll(ROW))
    if (Number(row) > MOST_ROWS) throw tooLarge(name, MOST_ROWS, 'rows');
  for (const [, letters, row] of sheet.matchAll(FILLED_CELL)) {
    let column = 0;
    for (let at = 0; at < letters.length; at++) column = 26 * column + letters.charCodeAt(at) - 64;
    columns = Math.max(columns, column);
    rows = Math.max(rows, Number(row));
  }
  return rows * columns;
}

/** For each cell style, the width to which a format such as `00000` pads a number, or 0. */
function paddedWidths(styles: string): number[] {
  const widths = new Map<string | undefined, number>();
  for (const [tag] of styles.matchAll(/<numFmt [^<>]*>/g)) {
    const code = attribute(tag, 'formatCode') ?? '';
    if (/^0{2,30}$/.test(code)) widths.set(attribute(tag, 'numFmtId'), code.length);
  }
  const cellStyles = styles.split('<cellXfs')[1]?.split('</cellXfs>')[0] ?? '';
  return Array.from(
    cellStyles.matchAll(/<xf\b[^<>]*>/g),
    ([tag]) => widths.get(attribute(tag, 'numFmtId')) ?? 0,
  );
}

/** Turns a 7 that is shown as 007 into that text, as saving the sheet as CSV would. */
function spellOutCodes(sheet: string, widths: readonly number[]): string {
  return sheet.replace(WHOLE_NUMBER_CELL, (cell, tag: string, digits: string) => {
    const width = widths[Number(attribute(tag, 's'))];
    if (!width || (attribute(tag, 't') ?? 'n') !== 'n') return cell;
    return `<c r="${attribute(tag, 'r')}" t="str"><v>${digits.padStart(width, '0')}</v>`;
  });
}

/** A workbook made ready for read-excel-file, which sets no limits and does not apply number formats. */
export function prepareWorkbook(bytes: Uint8Array, name: string): Uint8Array {
  const files = unpack(bytes, name);
  if (!files['xl/workbook.xml'])
    throw new ElrError(
      'BAD_FILE',
      `${name} is a zip archive but not an xlsx workbook. Unpack it, or save it as CSV.`,
    );
  const widths = paddedWidths(strFromU8(files['xl/styles.xml'] ?? new Uint8Array()));
  let cells = 0;
  for (const [path, content] of Object.entries(files)) {
    const xml = strFromU8(content);
    if (!xml.includes('sheetData')) continue;
    cells += cellCount(xml, name);
    if (cells > LIMITS.xlsxCells) throw tooLarge(name, LIMITS.xlsxCells, 'cells');
    if (widths.some(Boolean)) files[path] = strToU8(spellOutCodes(xml, widths));
  }
  return zipSync(files, { level: 0 });
}
