// The columns of a table, or the inputs of a model.
import type { ColumnDescription } from '../../data/describe.js';
import { type Input, isEmpty, rangeText, valueText } from '../../data/schema.js';
import type { Block } from '../blocks.js';
import { brief, count, counted, firstFew } from '../format.js';

export const inputType = (input: Input): string =>
  isEmpty(input) ? 'empty' : 'date' in input ? 'date' : input.type;

const shortened = (value: unknown): string => String(value).replace(/^(.{40}).+/su, '$1…');

/** A model keeps only the value with which it fills a blank, which of an even count is the upper of the middle two. */
function valuesText(input: Input, middle = 'typically'): string {
  if (input.type === 'category') return firstFew(input.levels.map(shortened));
  return input.empty ? '' : `${rangeText(input, brief)}, ${middle} ${valueText(input, input.fill, brief)}`;
}

const columnTable = (rows: readonly string[][]): Block => ({
  table: [['column', 'kind', 'blanks', 'values'], ...rows],
  align: 'left',
});

export const inputTable = (inputs: readonly Input[]): Block =>
  columnTable(inputs.map((input) => [input.name, inputType(input), count(input.missing), valuesText(input)]));

function columnValues(column: ColumnDescription): string {
  if ('range' in column)
    return valuesText({ ...column, type: 'number', fill: column.median ?? column.fill }, 'median');
  if ('levels' in column) return valuesText(column);
  return column.examples.length > 0 ? `${column.examples.map(shortened).join(', ')}, …` : '';
}

/** What `inspect` shows of a table. */
export function tableDocument(rows: number, columns: readonly ColumnDescription[]): Block[] {
  const lines = columns.map((column) => [
    column.name,
    column.type + (column.problem ? ' (!)' : column.type === 'id' ? ' (left out)' : ''),
    count(column.missing),
    columnValues(column),
  ]);
  const problems = columns.flatMap(({ problem }) => (problem ? [['(!)', { notice: problem }] as const] : []));
  return [
    counted(rows, 'row'),
    columnTable(lines),
    ...(problems.length > 0 ? ['Training would stop at these:', { facts: problems }] : []),
  ];
}
