import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { writtenNumber } from '../data/written-number.js';
import { ArrayGrid, cellText, type Grid, isFull } from './grid.js';
import type { Parsed } from './grid-table.js';
import { commonest, findHeader, startsWithUnits, type TopRow } from './header.js';
import type { Reading } from './source.js';

const TOP_ROWS = 200;
const TOP_CELLS = 500_000;
/** What pandas and readr call a column that had no name when they read it. */
const PLACEHOLDER = /^(?:Unnamed: \d+|\.\.\.\d+)$/;

/** Where the columns stand in a sheet or a delimited file. */
interface Layout {
  readonly header: TopRow | undefined;
  /** The last line above the data. */
  readonly above: number;
  readonly names: readonly string[];
  readonly positions: readonly number[];
  /** The heading at each position below `width`, as it was written. */
  readonly headings: readonly string[];
  /** The number of cells that a row must have. */
  readonly width: number;
  /** The positions below `width` that have neither a name nor values. */
  readonly gaps: readonly number[];
}

function isBlank(grid: Grid, row: number, from = 0): boolean {
  for (let column = from; column < grid.width(row); column++)
    if (cellText(grid.cell(row, column))) return false;
  return true;
}

async function topRows(grids: AsyncIterable<Grid>, reading: Reading): Promise<TopRow[]> {
  const rows: TopRow[] = [];
  let total = 0;
  for await (const grid of grids)
    for (const [row, line] of grid.lines.entries()) {
      if (line < (reading.options.headerLine ?? 0) || isBlank(grid, row)) continue;
      const length = grid.width(row);
      reading.checkWidth(line, length);
      rows.push({ line, cells: Array.from({ length }, (_, column) => cellText(grid.cell(row, column))) });
      total += length;
      if (rows.length === TOP_ROWS || total > TOP_CELLS) return rows;
    }
  return rows;
}

function chooseHeader(rows: readonly TopRow[], reading: Reading): TopRow | undefined {
  const { headerLine } = reading.options;
  if (headerLine && rows[0]?.line !== headerLine)
    throw reading.error(
      headerLine,
      `is blank or past the end, so it cannot be the ${optionName('headerLine')}.`,
    );
  if (rows.length === 0) throw new ElrError('BAD_FILE', `${reading.name} is empty.`);
  if (headerLine === 0) return undefined;
  return headerLine ? rows[0] : findHeader(rows, reading);
}

/** R's `write.table` starts each row with its own name, and gives that column no cell in the header. */
function lacksIndexCell(header: TopRow, data: readonly TopRow[]): boolean {
  const { length } = header.cells;
  return (
    data.length > 1 &&
    commonest(data.map(({ cells }) => cells.length)) === length + 1 &&
    data.some(({ cells }) => cells[length]) &&
    new Set(data.map(({ cells }) => cells[0])).size === data.length
  );
}

/** Whether all that a row holds was named in the option `missing`, which makes it a record of blanks. */
const isNamedBlank = (row: TopRow | undefined, { options }: Reading): boolean =>
  row?.cells.every((cell) => !cell || options.missing?.includes(cell)) ?? false;

function layOut(rows: readonly TopRow[], reading: Reading): Layout {
  const header = chooseHeader(rows, reading);
  const data = rows.filter(({ line }) => line > (header?.line ?? 0));
  const written = header ? [...header.cells] : rows[0].cells.map(() => '');
  // NumPy's `savetxt` writes the header as a comment.
  written[0] = written[0].replace(/^# (?=\S+$)/, '');
  if (header && lacksIndexCell(header, data)) written.unshift('');
  const firstName = written.findIndex((name) => name && !PLACEHOLDER.test(name));
  const names: string[] = [];
  const positions: number[] = [];
  const gaps: number[] = [];
  for (const [position, name] of written.entries()) {
    if (!name && !data.some(({ cells }) => cells[position])) gaps.push(position);
    else if (position < firstName) {
      const message = `${reading.name} starts with a column that has no name. It was treated as row labels and left out.`;
      reading.warn({ code: 'index-column', message });
    } else {
      names.push(name || `column${position + 1}`);
      positions.push(position);
    }
  }
  const width = positions[positions.length - 1] + 1;
  let above = header?.line ?? 0;
  if (header && !isNamedBlank(data[0], reading) && startsWithUnits(data)) {
    above = data[0].line;
    const message = `There are words above the numbers, on ${reading.place(above)}. They were treated as a row of units and skipped.`;
    reading.warn({ code: 'units-row', message, value: above });
  }
  return {
    header,
    above,
    names,
    positions,
    headings: written.slice(0, width),
    width,
    gaps: gaps.filter((position) => position < width),
  };
}

/** Tests for the header again, as files that were joined end to end have it. */
function headerTest({ header }: Layout): (grid: Grid, row: number) => boolean {
  const cells = header?.cells.map((cell) => cell.toLowerCase()) ?? [];
  // Names that are all numbers could be a row of data too.
  if (cells.every((cell) => !cell || writtenNumber(cell))) return () => false;
  return (grid, row) =>
    cells.every((cell, column) => cellText(grid.cell(row, column)).toLowerCase() === cell);
}

function checkRow(grid: Grid, row: number, { width, gaps }: Layout, reading: Reading): void {
  const found = grid.width(row);
  if (found < width || !isBlank(grid, row, width)) {
    const advice =
      found < width
        ? 'Is it cut short, or a note?'
        : 'A cell that holds the separator needs quotes around it.';
    throw reading.error(
      grid.lines[row],
      `has ${found} ${found === 1 ? 'cell' : 'cells'} where there are ${width} columns; it starts with ${quote(cellText(grid.cell(row, 0)))}. ${advice} If the columns are wrong, give ${optionName('delimiter')} or ${optionName('headerLine')}.`,
    );
  }
  for (const gap of gaps) {
    const cell = cellText(grid.cell(row, gap));
    if (cell)
      throw reading.error(grid.lines[row], `has ${quote(cell)} in column ${gap + 1}, which has no name.`);
  }
}

/**
 * The records among the rows. With `keepEmpty`, a row of empty cells is one too if a record follows it:
 * those at the end are what a spreadsheet leaves of deleted rows.
 */
async function* dataRows(
  grids: AsyncIterable<Grid>,
  layout: Layout,
  reading: Reading,
  keepEmpty: boolean,
): AsyncGenerator<Grid> {
  const isHeader = headerTest(layout);
  // The first empty row since the last record, and the lines of those among them that were in earlier grids.
  let emptyLine = 0;
  const waiting: number[][] = [];
  // No regular row can then have a cell with no name.
  const simple = layout.gaps.length === 0;
  for await (const grid of grids) {
    const whole =
      simple && !emptyLine && grid.lines[0] > layout.above && !isFull(grid.lines.length, layout.width);
    if (whole && grid.isRegular?.(layout.width, layout.header?.cells[0])) {
      yield grid;
      continue;
    }
    let kept: number[] = [];
    let upToRecord = 0;
    for (let row = 0; row < grid.lines.length; row++) {
      const line = grid.lines[row];
      if (line <= layout.above) continue;
      if (isBlank(grid, row)) {
        if (grid.width(row) < layout.width) continue;
        emptyLine ||= line;
        if (keepEmpty) kept.push(row);
      } else if (isHeader(grid, row)) {
        const message = `The column names are repeated on ${reading.place(line)}. Such rows were skipped.`;
        reading.warn({ code: 'repeated-header', message, value: line });
      } else {
        checkRow(grid, row, layout, reading);
        if (emptyLine) {
          const message = `Every cell is empty on ${reading.place(emptyLine)}. Such rows are not learned from, and are predicted as missing values.`;
          reading.warn({ code: 'blank-row', message, value: emptyLine });
          emptyLine = 0;
          for (const lines of waiting.splice(0))
            yield new ArrayGrid(
              lines.map(() => []),
              lines,
            );
        }
        upToRecord = kept.push(row);
        if (isFull(upToRecord, layout.width)) {
          yield grid.pick(kept);
          [kept, upToRecord] = [[], 0];
        }
      }
    }
    if (kept.length > upToRecord) waiting.push(kept.splice(upToRecord).map((row) => grid.lines[row]));
    if (kept.length > 0) yield kept.length === grid.lines.length ? grid : grid.pick(kept);
  }
  if (keepEmpty && emptyLine) {
    const message = `The empty rows at the end, from ${reading.place(emptyLine)}, were skipped.`;
    reading.warn({ code: 'blank-end', message, value: emptyLine });
  }
}

const TOTAL = /^(?:(?:grand )?totals?|sum|summe|gesamt):?$/i;

/**
 * Leaves out a last row of totals. "Total" is also a kind of operation, so it must not label any other row,
 * and the row must not pass for a record: it has only numbers, with gaps or with its label below a number.
 */
async function* withoutTotals(
  grids: AsyncIterable<Grid>,
  { positions, width }: Layout,
  reading: Reading,
): AsyncGenerator<Grid> {
  const text = (grid: Grid, row: number, at = positions[0]): string => cellText(grid.cell(row, at));
  let labelled = 0;
  let held: Grid | undefined;
  let before: Grid | undefined;
  for await (const grid of grids) {
    if (held) yield held;
    if (positions[0] > 0 || !grid.isRegular?.(width))
      for (let row = 0; row < grid.lines.length; row++) if (TOTAL.test(text(grid, row))) labelled++;
    before = held;
    held = grid;
  }
  if (!held) return;
  const [grid, last] = [held, held.lines.length - 1];
  const above = last > 0 ? text(grid, last - 1) : before && text(before, before.lines.length - 1);
  const rest = positions.slice(1).map((at) => text(grid, last, at));
  const isTotal =
    labelled === 1 &&
    above !== undefined &&
    TOTAL.test(text(grid, last)) &&
    rest.every((cell) => !cell || writtenNumber(cell)) &&
    (rest.includes('') || writtenNumber(above));
  if (!isTotal) return yield grid;
  const message = `The totals on ${reading.place(grid.lines[last])} were skipped.`;
  reading.warn({ code: 'total-row', message, value: grid.lines[last] });
  if (last > 0) yield grid.pick(Array.from({ length: last }, (_, row) => row));
}

/** Finds the table among rows that people laid out, with titles, blanks, row labels and spare columns. */
export async function findTable(grids: () => AsyncIterable<Grid>, reading: Reading): Promise<Parsed> {
  const layout = layOut(await topRows(grids(), reading), reading);
  return {
    names: layout.names,
    positions: layout.positions,
    headings: layout.headings,
    grids: (keepEmpty = false) =>
      withoutTotals(dataRows(grids(), layout, reading, keepEmpty), layout, reading),
  };
}
