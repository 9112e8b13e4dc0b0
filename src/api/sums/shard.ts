// Reads one table under a spec. It encodes and ranks each row, and records totals such as blanks and ranges.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { option, rule } from '../../core/options.js';
import { hashText, mix } from '../../core/random.js';
import { cellError } from '../../data/columns.js';
import type { Data } from '../../data/memory-table.js';
import { groupReader, leftOutWarnings, ROLE_OPTIONS, type Roles, usableBatches } from '../../data/roles.js';
import { differOnlyByRounding } from '../../data/rounding.js';
import { type Rows, wordsOf } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import type { Batch } from '../../data/table.js';
import { type TableValues, tableValues } from '../../data/table-values.js';
import { UnseenLevels } from '../../data/unseen-levels.js';
import { sum } from '../../linalg/matrix.js';
import { weighClasses } from '../../tasks/classification/read.js';
import { type RoleOptions, rolesFor } from '../../tasks/dataset.js';
import { taskOf } from '../../tasks/index.js';
import { TargetExtremes } from '../../tasks/regression/extremes.js';
import { type Range, roundedOutward } from '../../tasks/regression/limits.js';
import { atHorizon } from '../../tasks/survival/censoring-curve.js';
import { Digest } from './digest.js';
import { rankOf } from './ranks.js';
import type { Setup } from './setup.js';
import { TARGET_HEADROOM } from './specify.js';
import type { Shard, SpecHeader, SumsParts } from './types.js';

export const SHARD_OPTIONS = {
  id: option(
    ROLE_OPTIONS.group,
    "The column that identifies each row or its patient. The id decides the row's cross-validation fold; without one, the row's position does.",
  ),
  weights: ROLE_OPTIONS.weights,
  shard: option(
    rule<string>('a name', (value) => typeof value === 'string' && value.length > 0, 'word'),
    'A name for this part of the data. Give one if the rows have no ids and two parts could look the same, so that they are not refused as duplicates.',
  ),
};
type ShardOptions = OptionValues<typeof SHARD_OPTIONS>;

/** Without ids, fewer rows than this could equal an earlier shard by chance. */
const MIN_ROWS_TO_MATCH_SHARD = 100;

function rolesOptions(
  { columns }: SpecHeader,
  { weights, id }: ShardOptions,
  before?: SumsParts,
): RoleOptions {
  const pick = <Given>(name: string, given: Given, saved?: string | true): Given | string => {
    if (given !== undefined || saved !== true) return given ?? (saved as string);
    throw new ElrError(
      'BAD_OPTION',
      `Earlier rows had an array for ${optionName(name)}, so these need one too.`,
    );
  };
  return {
    weights: pick('weights', weights, before?.weights ?? columns.weights),
    group:
      typeof columns.group === 'string'
        ? columns.group
        : pick('id', id, before?.id ?? columns.group ?? columns.id),
  };
}

/** Weights are totalled in whole steps of this, which makes the totals the same in any order. */
export const weightStep = ({ meanWeight }: SpecHeader): number =>
  2 ** (Math.floor(Math.log2(meanWeight)) - 20);

/** Bands of weights must not depend on the shard, so they are set as if for this many rows. */
export const NOMINAL_ROWS = 2 ** 20;
export const nominalWeight = ({ meanWeight }: SpecHeader): number => meanWeight * NOMINAL_ROWS;

export const inSteps = (weight: number, step: number): number => Math.ceil(weight / step) * step;

/** The rows that one problem is fitted to. */
export function problemRows(
  { censoring, classFactors }: SpecHeader,
  { horizons }: Setup,
  rows: Rows,
  k: number,
): Rows {
  return censoring && horizons
    ? atHorizon(rows, censoring, horizons[k], k)
    : weighClasses(rows, classFactors);
}

/** One pass over a table. Its counts are whole once `blocks` has ended. */
export class ShardPass {
  readonly leftOut = { missingTarget: 0, zeroWeight: 0 };

  rows = 0;
  weight = 0;
  private readonly values: TableValues;
  private readonly total = new Digest();
  private readonly missing: number[];
  private readonly outOfRange: number[];
  private readonly unseen: UnseenLevels;
  private readonly ranges: [number, number][];
  private readonly extremes: TargetExtremes;

  constructor(
    private readonly header: SpecHeader,
    private readonly roles: Roles,
    readonly id: SumsParts['id'],
    private readonly name?: string,
    private readonly before?: SumsParts,
  ) {
    this.values = tableValues(header.inputs, roles.table);
    // Rows with the same ids and values are the same rows, whatever the shard is called.
    this.total.start(name === undefined || id ? 0 : hashText(0, name));
    this.missing = header.inputs.map(() => 0);
    this.outOfRange = header.inputs.map(() => 0);
    this.unseen = new UnseenLevels(header.inputs, this.values);
    this.ranges = header.inputs.map((input) => (input.type === 'number' ? [...input.range] : [0, 0]));
    this.extremes = new TargetExtremes(
      header.targetRanges.map((_, k) => roles.table.names[roles.targets[k]]),
    );
  }

  get shard(): Shard {
    return { rows: this.rows, digest: String(this.total), name: this.name };
  }

  /** The spec's inputs with these rows' blanks and, if `ranged`, their extremes. */
  inputs(ranged: boolean): Input[] {
    return this.header.inputs.map((input, j) => ({
      ...input,
      missing: this.missing[j],
      ...(ranged && input.type === 'number' && { range: this.ranges[j] }),
    }));
  }

  /** For each input, the rows that are outside its range in the spec, or have a level that the spec lacks. */
  outside(): number[] {
    return this.outOfRange.map((rows, j) => rows + this.unseen.rows[j]);
  }

  /** The ranges of a regression's targets. The spec decides how they are rounded, so shards agree in any order. */
  targetRanges(): Range[] | undefined {
    const ranges = this.extremes.ranges().map(([low, high], k) => {
      const [least, greatest] = this.header.targetRanges[k];
      // With the middle of the spec's sample in it, even a shard without rows has a range.
      const middle = (least + greatest) / 2;
      const sampleWidth = (greatest - least) / (2 * TARGET_HEADROOM + 1);
      return roundedOutward([Math.min(low, middle), Math.max(high, middle)], sampleWidth);
    });
    return ranges.length > 0 ? ranges : undefined;
  }

  /** Unlike a model, a spec has every level of its sample, and the remedy is a new spec. */
  private unseenWarning(column: string): Warning {
    const j = this.header.inputs.findIndex(({ name }) => name === column);
    const [rows, levels] = [this.unseen.rows[j], this.unseen.commonest(j)];
    const others = rows - sum(levels.map((one) => one.rows));
    const listed = [
      ...levels.map((one) => `${quote(one.level)} in ${one.rows}`),
      ...(others > 0 ? [`others in ${others}`] : []),
    ];
    const message =
      `${quote(column)} has levels that the spec has never seen: ${listed.join(', ')} of the ${this.rows} rows. ` +
      'The model cannot learn their effects. To use them, make a new spec from rows that have them, and accumulate all the rows again.';
    return { code: 'unseen-level', column, value: levels[0].level, message };
  }

  warnings(): Warning[] {
    const found = [...this.values.warnings(), ...this.extremes.warnings()].map((warning) =>
      warning.code === 'unseen-level' ? this.unseenWarning(warning.column as string) : warning,
    );
    this.header.inputs.forEach((input, j) => {
      const column = input.name;
      if (
        input.type === 'number' &&
        input.range[0] === input.range[1] &&
        !differOnlyByRounding(...this.ranges[j])
      ) {
        const message = `${quote(column)} varies here but was constant in the spec's sample, so it has no effect. A larger sample would use it.`;
        found.push({ code: 'constant-column', column, message });
      }
      if (this.values.columns[j] === this.roles.group) {
        const message = `${quote(column)} is the id here, but the spec uses it as an input. Make the spec again, and name the column in ${optionName('id')}.`;
        found.push({ code: 'id-as-input', column, message });
      }
    });
    return [...found, ...leftOutWarnings(this.leftOut)];
  }

  async *blocks(): AsyncGenerator<Rows> {
    const { header, roles, before, name, total } = this;
    const readTargets = taskOf(header.outcome).reader(roles);
    const readIds = groupReader(roles, 0);
    const start = before ? before.rows + before.leftOut.missingTarget + before.leftOut.zeroWeight : 0;
    const salt = hashText(0, name ?? '');
    const place = (position: number): number => (name === undefined ? start + position : mix(salt, position));
    // The spec knows which rows its pilot used only by their ids or, if it had none, by their positions.
    const pilotRankLimit =
      Boolean(this.id) === Boolean(header.columns.group ?? header.columns.id)
        ? header.pilotRankLimit
        : undefined;
    const earlier = new Set(
      before?.shards.map(({ rows }) => rows).filter((rows) => this.id || rows >= MIN_ROWS_TO_MATCH_SHARD),
    );
    const step = weightStep(header);
    const content = new Digest();
    for await (const { batch, weights, positions } of usableBatches(roles, this.leftOut)) {
      const [values, targets, ids] = [this.values.read(batch), readTargets(batch), readIds(batch)];
      this.checkTargets(batch, targets);
      this.extremes.add(batch, targets);
      this.measure(values);
      this.unseen.add(batch, values);
      const fields = [values, targets, weights].map(wordsOf);
      const groups = weights.map((weight, row) => {
        content.start(ids?.[row] ?? 0);
        for (const words of fields)
          content.add(words, (row * words.length) / batch.rows, words.length / batch.rows);
        content.finish();
        total.low = (total.low + content.low) | 0;
        total.high = (total.high + content.high) | 0;
        this.weight += inSteps(weight, step);
        if (earlier.has(++this.rows)) this.refuseRepeat(batch, row);
        return rankOf(header, ids?.[row] ?? place(positions[row]), content, pilotRankLimit);
      });
      yield { count: batch.rows, values, targets, weights, groups };
    }
  }

  /** An export that holds the old rows and then the new ones would count the old ones twice. */
  private refuseRepeat(batch: Batch, row: number): void {
    if (!this.before?.shards.some(({ digest }) => digest === String(this.total))) return;
    const found = `The ${this.rows} rows up to ${batch.place(row)} are in the sums already`;
    throw new ElrError('BAD_DATA', `${found}, and would count twice. Give only the new rows.`, {
      place: batch.locate?.(row),
    });
  }

  private checkTargets(batch: Batch, targets: Float64Array): void {
    const { targetRanges: ranges } = this.header;
    if (ranges.length === 0) return;
    const at = targets.findIndex(
      (value, i) => value < ranges[i % ranges.length][0] || value > ranges[i % ranges.length][1],
    );
    if (at < 0) return;
    const column = this.roles.targets[at % ranges.length];
    const fault = "far beyond any in the spec's sample. Correct it, or make a spec from rows like these.";
    throw cellError(batch, column, this.roles.table.names[column], Math.floor(at / ranges.length), fault);
  }

  private measure(values: Float64Array): void {
    this.ranges.forEach((range, j, { length }) => {
      const input = this.header.inputs[j];
      const [low, high] = input.type === 'number' ? input.range : [-Infinity, Infinity];
      for (let at = j; at < values.length; at += length) {
        const value = values[at];
        if ((value < low || value > high) && !differOnlyByRounding(low, value)) this.outOfRange[j]++;
        if (value < range[0]) range[0] = value;
        else if (value > range[1]) range[1] = value;
        else if (Number.isNaN(value)) this.missing[j]++;
      }
    });
  }
}

/** Gives fresh passes over `data`, as rows that follow those of `before`. */
export async function openShard(
  header: SpecHeader,
  data: Data,
  options: ShardOptions,
  before?: SumsParts,
): Promise<() => ShardPass> {
  const named = rolesOptions(header, options, before);
  const roles = await rolesFor(header, data, named);
  const id = typeof named.group === 'object' ? true : named.group;
  return () => new ShardPass(header, roles, id, options.shard, before);
}
