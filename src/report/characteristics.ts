// The table of a cohort's characteristics, for all rows and by outcome.

import { findColumn } from '../data/columns.js';
import { quantiles } from '../data/quantiles.js';
import { usableBatches } from '../data/roles.js';
import { type Input, valueText } from '../data/schema.js';
import type { Table } from '../data/table.js';
import { tableValues } from '../data/table-values.js';
import { sum } from '../linalg/matrix.js';
import { type RoleOptions, rolesFor } from '../tasks/dataset.js';
import { taskOf } from '../tasks/index.js';
import type { Outcome } from '../tasks/outcome.js';
import type { Block } from './blocks.js';
import { count, short } from './format.js';
import { isSmall, poolSmall, SMALLEST_COUNT } from './small-counts.js';
import { presenterOf } from './tasks/index.js';

const MOST = { inputs: 60, levels: 12, columns: 5, sample: 50_000 };

export interface CohortSource {
  readonly table: Table;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
  /** About how many rows are usable. */
  readonly rows: number;
  /** The columns that differ from the outcome's own, and a score column whose blank rows are left out. */
  readonly roles?: RoleOptions & { readonly score?: string };
}

/** One column's values, for each group of the outcome. */
class Tally {
  /** Rows of each group, by level, with NaN for a blank. A number's values stop being added after three. */
  readonly counts = new Map<number, number[]>();
  readonly samples: number[][];

  constructor(
    readonly input: Input,
    private readonly groups: number,
  ) {
    this.samples = Array.from({ length: groups }, () => []);
  }

  add(value: number, group: number, sampled: boolean): void {
    const open = this.input.type === 'category' || Number.isNaN(value) || this.counts.size < 4;
    if (open && !this.counts.has(value)) this.counts.set(value, Array(this.groups).fill(0));
    const counts = this.counts.get(value);
    if (counts) counts[group]++;
    if (sampled && this.input.type === 'number' && !Number.isNaN(value)) this.samples[group].push(value);
  }
}

async function readTallies({ table, inputs, outcome, rows, roles: given = {} }: CohortSource) {
  const { score } = given;
  const roles = await rolesFor({ inputs, outcome }, table, { ...given, group: undefined });
  const presenter = presenterOf(outcome);
  const totals = presenter.groupNames(outcome).map(() => 0);
  const shown = inputs.slice(0, MOST.inputs);
  const tallies = shown.map((input) => new Tally(input, totals.length));
  const [reader, readTargets] = [tableValues(shown, table), taskOf(outcome).reader(roles)];
  const stride = Math.ceil(rows / MOST.sample);
  for await (const { batch, positions } of usableBatches(roles)) {
    const [values, groups] = [reader.read(batch), presenter.groupsOf(outcome, readTargets(batch))];
    const scores = score === undefined ? undefined : batch.cells(findColumn(table, score, 'the score'));
    groups.forEach((group, row) => {
      if (scores?.[row] === null) return;
      totals[group]++;
      for (let j = 0; j < shown.length; j++)
        tallies[j].add(values[row * shown.length + j], group, positions[row] % stride === 0);
    });
  }
  return { totals, tallies, sampled: stride > 1 };
}

/** Which groups make up each column of the table, and how to write a row of counts. */
interface TableShape {
  readonly columns: readonly number[][];
  readonly coarse: boolean;
  inColumns(counts: readonly number[]): number[];
  cells(counts: readonly number[]): string[];
}

function levelRows({ input, counts }: Tally, { columns, coarse, inColumns, cells }: TableShape): string[][] {
  const nameOf = (code: number): string =>
    Number.isNaN(code)
      ? '(blank)'
      : String(
          input.type === 'number' ? code : (input.levels[code] ?? '(not seen in training, or too rare)'),
        );
  const size = ([, own]: [number, number[]]): number => sum(own);
  const bySize = [...counts].sort((a, b) => size(b) - size(a));
  const rare = bySize.length > MOST.levels ? bySize.splice(MOST.levels - 1) : [];
  const place = (code: number): number => (Number.isNaN(code) ? Number.MAX_VALUE : code);
  const levels = bySize
    .sort(([a], [b]) => place(a) - place(b))
    .map(([code, own]) => ({ name: nameOf(code), counts: inColumns(own) }));
  if (rare.length > 0)
    levels.push({
      name: '(all others)',
      counts: columns.map((_, c) => sum(rare.map(([, own]) => inColumns(own)[c]))),
    });
  const rows = !coarse
    ? levels
    : poolSmall(levels.map((level) => level.counts)).map(({ parts, counts: pooled }) => ({
        name: parts.length > 1 ? '(others, pooled)' : levels[parts[0]].name,
        counts: pooled,
      }));
  if (rows.length < 2 && levels.length > 1) return [[input.name, ...columns.map(() => 'hidden')]];
  // Of a flag, one row says it all.
  if (['0', '0,1'].includes(rows.map(({ name }) => name).join()))
    return [[`${input.name} = 1`, ...cells(rows[1]?.counts ?? columns.map(() => 0))]];
  return [
    [input.name, ...columns.map(() => '')],
    ...rows.map((row) => [` ${row.name}`, ...cells(row.counts)]),
  ];
}

function numberRows(
  { input, counts, samples }: Tally,
  shape: TableShape,
  totals: readonly number[],
): string[][] {
  const { columns, coarse, inColumns, cells } = shape;
  const medians = columns.map((groups) => {
    const values = new Float64Array(groups.flatMap((group) => samples[group]));
    if (values.length < SMALLEST_COUNT) return 'too few';
    const [low, median, high] = Array.from(quantiles(values, [0.25, 0.5, 0.75]), (value) =>
      valueText(input, value, short),
    );
    return `${median} (${low} to ${high})`;
  });
  const blanks = counts.has(NaN) ? inColumns(counts.get(NaN) ?? []) : undefined;
  if (!blanks) return [[input.name, ...medians]];
  const hidden = coarse && blanks.some((blank, c) => isSmall(blank) || isSmall(totals[c] - blank));
  return [
    [input.name, ...medians],
    [' (blank)', ...(hidden ? columns.map(() => 'hidden') : cells(blanks))],
  ];
}

/** With `coarse`, levels are pooled until no count is small. */
export async function characteristics(source: CohortSource, coarse: boolean): Promise<Block[]> {
  const { totals, tallies, sampled } = await readTallies(source);
  if (sum(totals) < SMALLEST_COUNT) return ['There are too few rows to describe without showing them.'];
  const names = presenterOf(source.outcome).groupNames(source.outcome);
  const groups = [...totals.keys()].filter((group) => totals[group] > 0);
  // A column of a few rows would be those rows, whether or not small counts are hidden.
  const split = groups.length > 1 && groups.length <= MOST.columns && !totals.some(isSmall);
  const columns = [groups, ...(split ? groups.map((group) => [group]) : [])];
  const inColumns = (counts: readonly number[]): number[] =>
    columns.map((own) => sum(own.map((group) => counts[group])));
  const sizes = inColumns(totals);
  const cells = (counts: readonly number[]): string[] =>
    counts.map((value, c) => `${count(value)} (${((100 * value) / sizes[c]).toFixed(1)}%)`);
  const shape = { columns, coarse, inColumns, cells };
  const outcomes = new Tally(
    { name: 'Outcome', type: 'category', levels: names, commonest: '', missing: 0 },
    names.length,
  );
  for (const group of groups)
    outcomes.counts.set(
      group,
      totals.map((total, other) => (other === group ? total : 0)),
    );
  const isLevels = ({ input, counts }: Tally): boolean =>
    input.type === 'category' || counts.size - Number(counts.has(NaN)) <= 2;
  const table = [
    ['', 'All', ...columns.slice(1).map(([group]) => names[group])],
    ['Rows', ...sizes.map(count)],
    ...(split || names.length === 1 ? [] : levelRows(outcomes, shape)),
    ...tallies.flatMap((tally) =>
      isLevels(tally) ? levelRows(tally, shape) : numberRows(tally, shape, sizes),
    ),
  ];
  const notes = [
    `Numbers are medians with quartiles${sampled ? `, from a sample of about ${count(MOST.sample)} rows` : ''}. Categories are rows, unweighted.`,
    source.inputs.length > MOST.inputs
      ? ` These are the first ${MOST.inputs} of ${count(source.inputs.length)} inputs.`
      : '',
  ];
  return [notes.join(''), { table }];
}
