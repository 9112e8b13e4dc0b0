// Renders tables so that none is cut off, on a phone or on paper. Widths are estimated in characters.
import { sum } from '../linalg/matrix.js';
import type { Rows, TableBlock } from './blocks.js';
import { type ConfusionChart, matrixRows } from './chart.js';
import { count, present } from './format.js';
import { each, escaped, LONG_WORD, partsOfWord, wrapping } from './html-text.js';

/** How many characters fit across A4, and across a screen of 360 pixels, in a wide font. */
const [PAPER, PHONE] = [90, 39];
/** How many fit across A4 in the smaller type of a `tight` table. */
const TIGHT_PAPER = 105;
const GAP = 2;
/** A line's name is given this much room before it has to wrap. */
const NAME_WIDTH = 16;
/** A confusion matrix with more classes, or with more digits across, is drawn as a plain table. */
const MATRIX = { classes: 5, digits: 24 };

/** Where a figure may wrap: before its bracket and between two dates. Where room is short it also wraps inside its range. */
const FIGURE_BREAK = / (?=\()|(?<=-\d\d to) /;
const TIGHT_BREAK = / (?=\()|(?<= to) /;

const isFigure = (cell: string): boolean => /^[-+*<>]?\d/.test(cell);

const longest = (texts: readonly string[]): number =>
  texts.reduce((most, { length }) => Math.max(most, length), 0);

const longestWord = (text: string): number => longest(text.split(' ').flatMap(partsOfWord));

/** The least width of each column. */
function columnWidths({ table, align }: TableBlock, figureBreak: RegExp): number[] {
  const widthOf = (cell: string, row: number, column: number): number => {
    if (column === 0) return Math.min(cell.length, NAME_WIDTH);
    if (row > 0 && !align && isFigure(cell)) return longest(cell.split(figureBreak));
    return Math.min(longestWord(cell), LONG_WORD);
  };
  return table[0].map((_, j) =>
    table.reduce((most, row, i) => Math.max(most, widthOf(row[j] ?? '', i, j)), 0),
  );
}

const totalWidth = (widths: readonly number[]): number => sum(widths) + GAP * widths.length;

/** A table that is too wide for paper is cut into several, each of which repeats the first column. */
function partsThatFit(block: TableBlock): Rows[] {
  const [name, ...widths] = columnWidths(block, TIGHT_BREAK);
  for (let parts = 1; ; parts++) {
    const size = Math.ceil(widths.length / parts);
    const starts = Array.from({ length: Math.ceil(widths.length / size) || 1 }, (_, k) => k * size);
    if (
      size <= 1 ||
      starts.every((start) => totalWidth([name, ...widths.slice(start, start + size)]) <= TIGHT_PAPER)
    )
      return starts.map((start) =>
        block.table.map(([first, ...cells]) => [first, ...cells.slice(start, start + size)]),
      );
  }
}

/**
 * How a table is set on a phone, if it does not fit as it is. In a `stacked` table each line has its name above its
 * cells. Where even the cells do not fit side by side, they wrap, and each is `labelled` with the head of its column.
 */
function phoneLayout(block: TableBlock): string | undefined {
  if (totalWidth(columnWidths(block, FIGURE_BREAK)) <= PHONE) return undefined;
  const [, ...widths] = columnWidths(block, TIGHT_BREAK);
  return !block.align && widths.length * (Math.max(...widths) + 1) <= PHONE ? 'stacked' : 'stacked labelled';
}

/** A word with no joints would widen its column without limit, so its cell may break it anywhere. */
const unbroken = (text: string): string | false => longestWord(text) > LONG_WORD && 'long';

const classes = (...names: (string | false | undefined)[]): string =>
  present(...names).length > 0 ? ` class="${present(...names).join(' ')}"` : '';

function partHtml(block: TableBlock): string {
  const [head, ...body] = block.table;
  const layout = phoneLayout(block);
  const isTight = totalWidth(columnWidths(block, FIGURE_BREAK)) > PAPER;
  const cellHtml = (cell: string, j: number): string => {
    const label = layout?.includes('labelled') ? ` data-label="${escaped(head[j + 1])}"` : '';
    if (block.align || !isFigure(cell)) return `<td${label}${classes(unbroken(cell))}>${wrapping(cell)}</td>`;
    return `<td${label}>${cell
      .split(FIGURE_BREAK)
      .map((piece) => `<span>${escaped(piece)}</span>`)
      .join(' ')}</td>`;
  };
  const heads = each(head, (cell) =>
    cell ? `<th scope="col"${classes(unbroken(cell))}>${wrapping(cell)}</th>` : '<td></td>',
  );
  const rows = each(body, ([name, ...cells]) => {
    const first = `<th scope="row"${classes(name.startsWith(' ') && 'inner', unbroken(name))}>${wrapping(name)}</th>`;
    return `<tr>${first}${each(cells, cellHtml)}</tr>\n`;
  });
  const table = `<table${classes(block.align, layout, isTight && 'tight')} style="--columns:${head.length - 1}"><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`;
  // A reader may enlarge the text until even this does not fit, so the table can still scroll.
  return `<div class="scroll" role="group" tabindex="0" aria-label="Table: ${escaped(head.join(', '))}">${table}</div>`;
}

export const tableHtml = (block: TableBlock): string =>
  (block.caption ? `<p class="caption">${escaped(block.caption)}</p>` : '') +
  each(partsThatFit(block), (table) => partHtml({ ...block, table }));

export const isLargeMatrix = ({ cells }: ConfusionChart): boolean =>
  cells.length > MATRIX.classes || cells.length * longest(cells.flat().map(count)) > MATRIX.digits;

/** Each actual class is named above its cells. Where the predicted classes' names would not fit, they are numbered. */
export function matrixHtml(matrix: ConfusionChart): string {
  const { labels, cells } = matrix;
  if (isLargeMatrix(matrix)) return tableHtml({ table: matrixRows(matrix) });
  const numbered = labels.length > 2 && labels.length * longest(labels) > MATRIX.digits;
  const rows = each(cells, (row, k) => {
    const total = sum(row) || 1;
    const cell = (value: number): string =>
      `<td style="--share:${Math.round((40 * value) / total)}%"><b>${count(value)}</b>${Math.round((100 * value) / total)}%</td>`;
    const name = numbered ? `${k + 1}. ${labels[k]}` : labels[k];
    return `<tr><th scope="row"><small>Actual</small> ${wrapping(name)}</th>${each(row, cell)}</tr>`;
  });
  const heads = each(
    labels,
    (label, k) => `<th scope="col"><small>Predicted</small>${numbered ? k + 1 : wrapping(label)}</th>`,
  );
  return `<table class="matrix" style="--columns:${labels.length}"><tr><td></td>${heads}</tr>${rows}</table>`;
}
