// The table of a cohort's characteristics, for all rows and by outcome.

import { findColumn } from '../data/columns.js';
import { usableBatches } from '../data/roles.js';
import { type Input, valueText } from '../data/schema.js';
import type { Table } from '../data/table.js';
import { tableValues } from '../data/table-values.js';
import { sum } from '../linalg/matrix.js';
import { quantile } from '../stats/bootstrap.js';
import { type RoleOptions, rolesFor } from '../tasks/dataset.js';
import { taskOf } from '../tasks/index.js';
import type { Outcome } from '../tasks/outcome.js';
import type { Block, MayShow } from './blocks.js';
import { count, present, short } from './format.js';
import { isSmall, SMALLEST_COUNT } from './small-counts.js';
import { presenterOf } from './tasks/index.js';

const MOST = { inputs: 60, levels: 12, columns: 5, sample: 50_000 };

export interface CohortSource {
  readonly table: Table;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
  /** How many rows are usable. */
  readonly rows: number;
  /** The columns that differ from the outcome's own, and a score column whose blank rows are left out. */
  readonly roles?: RoleOptions & { readonly score?: string };
}

/** One column's values, for each group of the outcome. */
class Tally {
  /** Rows of each group, by level, with NaN for a blank. A number's values stop being added after three. */
  readonly counts = new Map<number, number[]>();
  readonly samples: number[][];
  /** For each row, the position of its value in `counts`. It is kept only where small counts are hidden. */
  private readonly levels: Int32Array;
  private readonly positions = new Map<number, number>();
  private rows = 0;

  constructor(
    readonly input: Input,
    private readonly groups: number,
    rowsToKeep: number,
  ) {
    this.samples = Array.from({ length: groups }, () => []);
    this.levels = new Int32Array(rowsToKeep).fill(-1);
  }

  add(value: number, group: number, sampled: boolean): void {
    const open = this.input.type === 'category' || Number.isNaN(value) || this.counts.size < 4;
    if (open && !this.counts.has(value)) {
      this.positions.set(value, this.counts.size);
      this.counts.set(value, Array(this.groups).fill(0));
    }
    const counts = this.counts.get(value);
    if (counts) counts[group]++;
    if (this.rows < this.levels.length) this.levels[this.rows++] = this.positions.get(value) ?? -1;
    if (sampled && this.input.type === 'number' && !Number.isNaN(value)) this.samples[group].push(value);
  }

  /** Those of `rows` that have one of these values. */
  rowsWith(values: readonly number[], rows: Int32Array): Int32Array {
    const wanted = new Set(values.map((value) => this.positions.get(value)));
    return rows.filter((row) => wanted.has(this.levels[row]));
  }
}

async function readTallies(
  { table, inputs, outcome, rows, roles: given = {} }: CohortSource,
  coarse: boolean,
) {
  const { score } = given;
  const roles = await rolesFor({ inputs, outcome }, table, { ...given, group: undefined });
  const presenter = presenterOf(outcome);
  const names = presenter.groupNames(outcome);
  const totals = names.map(() => 0);
  const tallyOf = (input: Input): Tally => new Tally(input, names.length, coarse ? rows : 0);
  const outcomes = tallyOf({ name: 'Outcome', type: 'category', levels: names, commonest: '', missing: 0 });
  const shown = inputs.slice(0, MOST.inputs);
  const tallies = shown.map(tallyOf);
  const described = (presenter.describedTargets?.(outcome) ?? []).map((name) =>
    tallyOf({ name: `${name} (the target)`, type: 'number', range: [0, 0], fill: 0, missing: 0 }),
  );
  const [reader, readTargets] = [tableValues(shown, table), taskOf(outcome).reader(roles)];
  const stride = Math.ceil(rows / MOST.sample);
  for await (const { batch, positions } of usableBatches(roles)) {
    const [values, targets] = [reader.read(batch), readTargets(batch)];
    const groups = presenter.groupsOf(outcome, targets);
    const scores = score === undefined ? undefined : batch.cells(findColumn(table, score, 'the score'));
    groups.forEach((group, row) => {
      if (scores?.[row] === null) return;
      totals[group]++;
      outcomes.add(group, group, false);
      const sampled = positions[row] % stride === 0;
      for (let j = 0; j < shown.length; j++) tallies[j].add(values[row * shown.length + j], group, sampled);
      for (let k = 0; k < described.length; k++)
        described[k].add(targets[row * described.length + k], group, sampled);
    });
  }
  return { names, totals, outcomes, tallies: [...described, ...tallies], sampled: stride > 1 };
}

/** How the counts of each group of the outcome become the cells of a line. */
interface TableShape {
  /** The groups that make up each column. */
  readonly columns: readonly number[][];
  cells(tally: Tally, values: readonly number[]): string[];
  /** Whether the line for these values may be shown. */
  mayShow(tally: Tally, values: readonly number[]): boolean;
}

function levelName(input: Input, value: number): string {
  if (Number.isNaN(value)) return '(blank)';
  if (input.type === 'number') return valueText(input, value, String);
  return String(input.levels[value] ?? '(not seen in training, or too rare)');
}

function levelRows(tally: Tally, { columns, cells, mayShow }: TableShape): string[][] {
  const { input, counts } = tally;
  // The largest levels are asked about first, so it is the smallest that are pooled.
  const bySize = [...counts].sort(([, a], [, b]) => sum(b) - sum(a)).map(([value]) => value);
  const most = bySize.length > MOST.levels ? MOST.levels - 1 : MOST.levels;
  const named = bySize.slice(0, most).filter((value) => mayShow(tally, [value]));
  if (named.length === 0) return [[input.name, ...columns.map(() => 'hidden')]];
  // One line is enough for a column of zeros and ones.
  if (bySize.every((value) => ['0', '1'].includes(levelName(input, value)))) {
    const ones = bySize.filter((value) => levelName(input, value) === '1');
    return [[`${input.name} = 1`, ...cells(tally, ones)]];
  }
  const others = bySize.filter((value) => !named.includes(value));
  const place = (value: number): number => (Number.isNaN(value) ? Number.MAX_VALUE : value);
  const lines = named
    .sort((a, b) => place(a) - place(b))
    .map((value) => [` ${levelName(input, value)}`, ...cells(tally, [value])]);
  // The others are the total less the levels that are shown, so their count is already known to be safe.
  const pooled = others.length > 0 ? [[' (others, pooled)', ...cells(tally, others)]] : [];
  return [[input.name, ...columns.map(() => '')], ...lines, ...pooled];
}

function numberRows(tally: Tally, { columns, cells, mayShow }: TableShape): string[][] {
  const { input, counts, samples } = tally;
  const medians = columns.map((groups) => {
    const sorted = new Float64Array(groups.flatMap((group) => samples[group])).sort();
    if (sorted.length < SMALLEST_COUNT) return 'too few';
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) =>
      valueText(input, quantile(sorted, share), quartileText),
    );
    return `${median} (${low} to ${high})`;
  });
  if (!counts.has(NaN)) return [[input.name, ...medians]];
  const blanks = mayShow(tally, [NaN]) ? cells(tally, [NaN]) : columns.map(() => 'hidden');
  return [
    [input.name, ...medians],
    [' (blank)', ...blanks],
  ];
}

/** A year or a count in the thousands keeps its half, as in 2015.5. */
const quartileText = (value: number): string =>
  Math.abs(value) >= 100 && Math.abs(value) < 10_000 ? String(Number(value.toFixed(1))) : short(value);

const isLevels = ({ input, counts }: Tally): boolean =>
  input.type === 'category' || counts.size - Number(counts.has(NaN)) <= 2;

/** With `coarse`, each line of counts is shown only if `mayShow` allows it, and the other levels are pooled. */
export async function characteristics(
  source: CohortSource,
  coarse: boolean,
  mayShow: MayShow,
): Promise<Block[]> {
  const { names, totals, outcomes, tallies, sampled } = await readTallies(source, coarse);
  const groups = [...totals.keys()].filter((group) => totals[group] > 0);
  const everyRow = new Int32Array(coarse ? sum(totals) : 0).map((_, row) => row);
  if (sum(totals) < SMALLEST_COUNT || !mayShow([{ members: everyRow }]))
    return ['There are too few rows to describe without showing them.'];
  const byGroup = groups.map((group) => outcomes.rowsWith([group], everyRow));
  // A column of a few rows would show those rows, whether or not small counts are hidden.
  const split =
    groups.length > 1 &&
    groups.length <= MOST.columns &&
    !totals.some(isSmall) &&
    mayShow(byGroup.map((members) => ({ members })));
  const columns = [groups, ...(split ? groups.map((group) => [group]) : [])];
  const inColumn = (counts: readonly number[] = [], column: readonly number[]): number =>
    sum(column.map((group) => counts[group]));
  const sizes = columns.map((column) => inColumn(totals, column));
  const shape: TableShape = {
    columns,
    cells: ({ counts }, values) =>
      columns.map((column, c) => {
        const rows = sum(values.map((value) => inColumn(counts.get(value), column)));
        return `${count(rows)} (${((100 * rows) / sizes[c]).toFixed(1)}%)`;
      }),
    mayShow: (tally, values) =>
      mayShow((split ? byGroup : [everyRow]).map((rows) => ({ members: tally.rowsWith(values, rows) }))),
  };
  const table = [
    ['', 'All', ...columns.slice(1).map(([group]) => names[group])],
    ['Rows', ...sizes.map(count)],
    ...(split || names.length === 1 ? [] : levelRows(outcomes, shape)),
    ...tallies.flatMap((tally) => (isLevels(tally) ? levelRows(tally, shape) : numberRows(tally, shape))),
  ];
  const caption = present(
    'A number is given as its median, with its quartiles in brackets.',
    sampled && `Those come from a sample of about ${count(MOST.sample)} rows.`,
    'A category is given as a count of rows, with its share of the column.',
    source.roles?.weights !== undefined && 'This table does not use the weights.',
    source.inputs.length > MOST.inputs &&
      `It has the first ${MOST.inputs} of the ${count(source.inputs.length)} inputs.`,
  );
  return [{ table, caption: caption.join(' ') }];
}
