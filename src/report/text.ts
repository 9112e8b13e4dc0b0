// Renders blocks as text for a terminal, or as Markdown.
import type { Content, Fact, Rows } from './blocks.js';
import { type Chart, matrixRows } from './chart.js';

const WIDTH = 100;
const LINE = new RegExp(`(.{1,${WIDTH}})(?: |$)`, 'g');

/** A line break in a user's text would pass for a line of ours. */
const oneLine = (text: string): string => text.replaceAll('\n', '?');

function alignColumns(table: Rows, align?: 'left'): string[] {
  const rows = table.map((row) => row.map(oneLine));
  const widths = rows[0].map((_, j) =>
    rows.reduce((widest, row) => Math.max(widest, row[j]?.length ?? 0), 0),
  );
  const pad = (cell: string, j: number): string =>
    j === 0 || align === 'left' ? cell.padEnd(widths[j]) : cell.padStart(widths[j]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

const matrixTables = (charts: readonly Chart[]): Rows[] =>
  charts.filter((chart) => 'cells' in chart).map(matrixRows);

/** A fact's name stands beside the first of its lines. */
const factRows = ([name, ...values]: Fact): string[][] =>
  values
    .flatMap((value) =>
      typeof value === 'string'
        ? value
        : 'notice' in value
          ? value.notice
          : alignColumns(value.table, value.align),
    )
    .map((line, at) => [at === 0 ? name : '', line]);

/** The paragraphs of a block, each as its lines. */
function terminalParagraphs(block: Content): (readonly string[])[] {
  if (typeof block === 'string') return [[oneLine(block).replace(LINE, '$1\n').trimEnd()]];
  if ('notice' in block) return terminalParagraphs(block.notice);
  if ('heading' in block) return [[oneLine(block.heading), '-'.repeat(block.heading.length)]];
  if ('lines' in block) return [block.lines.map(oneLine)];
  if ('code' in block) return [[block.code]];
  if ('table' in block) return [alignColumns(block.table, block.align)];
  if ('facts' in block) return [alignColumns(block.facts.flatMap(factRows), 'left')];
  if ('figures' in block)
    return [alignColumns([...(block.title ? [[block.title, '']] : []), ...block.figures])];
  return 'charts' in block ? matrixTables(block.charts).map((table) => alignColumns(table)) : [];
}

export const terminalText = (blocks: readonly Content[]): string =>
  blocks
    .flatMap(terminalParagraphs)
    .map((lines) => lines.join('\n'))
    .join('\n\n');

/** Text that Markdown shows as it is: no markup, HTML, link, formula or new cell. */
const escaped = (text: string): string =>
  text.replace(/[\r\n]+/g, ' ').replace(/[\\`*_[\]<>|&~#$@]|:(?=\S)|(?<=www)\./gi, '\\$&');

function markdownTable(table: Rows, align?: 'left'): string {
  const [head, ...body] = table.map((row) => row.map(escaped));
  const rule = head.map((_, j) => (j === 0 || align === 'left' ? ':--' : '--:'));
  return [head, rule, ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function markdownParagraphs(block: Content): string[] {
  if (typeof block === 'string') return [escaped(block)];
  if ('notice' in block) return [escaped(block.notice)];
  if ('heading' in block) return [`## ${escaped(block.heading)}`];
  if ('lines' in block) return [block.lines.map(escaped).join('\\\n')];
  if ('code' in block) return [block.code.replace(/^/gm, '    ')];
  if ('table' in block) return [markdownTable(block.table, block.align)];
  if ('facts' in block) return [markdownTable([['', ''], ...block.facts.flatMap(factRows)], 'left')];
  if ('figures' in block) return [markdownTable([[block.title ?? '', ''], ...block.figures])];
  return 'charts' in block ? matrixTables(block.charts).map((table) => markdownTable(table)) : [];
}

export const markdownText = (blocks: readonly Content[]): string =>
  blocks.flatMap(markdownParagraphs).join('\n\n');
