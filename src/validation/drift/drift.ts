// Compares new rows with the profile of a model's training rows.
import { coreOf, type Meta } from '../../api/model.js';
import { LEAST_PROFILE_ROWS, type Profile, profiledOutputs } from '../../api/profile.js';
import { WORK_OPTIONS } from '../../api/run.js';
import type { Model } from '../../api/types.js';
import { ElrError, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { callback, checkOptions, option, POSITIVE, withDefaults } from '../../core/options.js';
import { LARGE_CATEGORY } from '../../data/column-survey.js';
import { designWidth } from '../../data/design.js';
import { type Histogram, isSoundHistogram } from '../../data/histogram.js';
import { type Data, openData } from '../../data/memory-table.js';
import { type Input, isEmpty, valueText } from '../../data/schema.js';
import type { LevelRows } from '../../data/unseen-levels.js';
import { checkSaved } from '../../learners/contract.js';
import { sum } from '../../linalg/matrix.js';
import { scoringOf } from '../../tasks/scoring.js';
import { type Counted, countRows, isDate, type Tally } from './count.js';
import {
  type DriftStatus,
  judge,
  judgeDate,
  judgeNumber,
  judgeOutput,
  type Rule,
  STATUS_ORDER,
} from './judge.js';

export const DRIFT_OPTIONS = {
  limit: option(
    POSITIVE,
    'The smallest shift that counts as drift, measured by the population stability index.',
    0.1,
  ),
  signal: WORK_OPTIONS.signal,
  onProgress: option(
    callback<{ readonly done: number }>(),
    'Called from time to time with the number of rows read.',
  ),
};

/** The options of `drift`. */
export interface DriftOptions extends OptionValues<typeof DRIFT_OPTIONS> {}

/** A figure for the training rows, and the same for the new ones. */
interface Change<Training = number> {
  readonly training: Training;
  readonly current: number;
}

/** How one input, or one of the model's probabilities, predictions or risks, has changed. */
export interface ColumnDrift {
  readonly name: string;
  readonly status: DriftStatus;
  /** The population stability index. It is 0 where nothing has changed, and above 0.25 where much has. */
  readonly shift: number;
  /** The chance of so large a difference between two samples of one population. */
  readonly p: number;
  /** For a number that enough rows have, round values near its medians. A date is in days since 1970. */
  readonly median?: Change;
  /** For an input, the shares of the rows in which it is blank. */
  readonly blank?: Change;
  /** For an input that is a number, the share of the new rows that lie outside the training range. */
  readonly outside?: number;
  /** For a category, the share of the new rows whose level the model does not have, and the commonest such levels. */
  readonly unseen?: { readonly share: number; readonly levels: readonly LevelRows[] };
  /** The share of the rows in each bin that has any. It is null where training had from 1 to 10. */
  readonly bins: readonly ({ readonly name: string } & Change<number | null>)[];
}

/** What `drift` found. */
export interface Drift {
  /** Whether any input or output has the status `'drifted'`. */
  readonly drifted: boolean;
  readonly rows: number;
  /** How many training rows the profile describes. */
  readonly profileRows: number;
  readonly limit: number;
  /** Each list has the worst first. Outputs are named as `elr predict` names its columns. */
  readonly byInput: readonly ColumnDrift[];
  readonly byOutput: readonly ColumnDrift[];
  readonly warnings: readonly Warning[];
}

/** The chance that a fresh sample of the training population is flagged, over all the columns together. */
const FALSE_ALARMS = 0.01;
/** With fewer new rows than this, only a very large shift stands out from chance. */
const FEW_ROWS = 100;
/**
 * With fewer training rows than this for each coefficient, a model's predictions for new rows may differ from all those
 * in its profile. Out-of-fold predictions make that much less likely.
 */
const ROWS_PER_COEFFICIENT = { withHeldOut: 10, without: 100 };

function profileOf({ profile, inputs, outcome, summary }: Meta): Profile {
  if (!profile) {
    const cause =
      summary.rows < LEAST_PROFILE_ROWS
        ? `A profile needs at least ${LEAST_PROFILE_ROWS} rows.`
        : 'A model of format 1 has none, so train it again. Nor has a model solved from sums that keep no rows, or very few; ' +
          `solve those with ${optionName('calibrateOn')}.`;
    throw new ElrError('UNSUPPORTED_MODEL', `This model has no profile of its training rows. ${cause}`);
  }
  const { outputs, heldOut = outputs, calibration } = profile;
  const [own, earlier] = [outcome, calibration?.outcome ?? outcome].map(scoringOf);
  checkSaved(
    profile.inputs?.length === inputs.length &&
      inputs.every((input, j) => isSoundHistogram(profile.inputs[j], input)) &&
      [outputs, heldOut].every(
        (list) =>
          list?.length === profiledOutputs(outcome).length && list.every((one) => isSoundHistogram(one)),
      ) &&
      own.outputs === earlier.outputs &&
      own.answers === earlier.answers,
  );
  return profile;
}

function binNames({ cuts, levels = [] }: Histogram, input?: Input): string[] {
  if (input?.type === 'category')
    return [...levels.map((level) => String(input.levels[level])), '(other levels)', '(blank)'];
  const ends = (cuts ?? []).map((cut) => (input ? valueText(input, cut) : String(cut)));
  const inside = ends.map((end, k) => (k === 0 ? `under ${end}` : `${ends[k - 1]} to ${end}`));
  const last = ends.length > 0 ? `${ends.at(-1)} and over` : input ? '(in the range)' : '(all)';
  return ['(below the range)', ...inside, last, '(above the range)', '(blank)'];
}

const rowsOf = ({ counts }: Histogram): number => sum(counts.map((count) => count ?? 0));

function describe(
  { histogram, counts }: Tally,
  median?: number,
  input?: Input,
): Pick<ColumnDrift, 'median' | 'bins'> {
  const [before, now] = [rowsOf(histogram), sum(counts)];
  const bins = binNames(histogram, input).map((name, bin) => {
    const count = histogram.counts[bin];
    return { name, training: count === null ? null : count / before, current: counts[bin] / now };
  });
  const training = histogram.median;
  return {
    ...(training !== undefined && median !== undefined && { median: { training, current: median } }),
    bins: bins.filter((bin) => bin.training !== 0 || bin.current > 0),
  };
}

async function inputDrift(
  { inputs, summary }: Meta,
  counted: Counted,
  j: number,
  rule: Rule,
): Promise<ColumnDrift> {
  const [input, tally, { rows, unseen }] = [inputs[j], counted.inputs[j], counted];
  const { counts, histogram } = tally;
  const blank = counts.length - 1;
  const blanks = histogram.counts[blank];
  return {
    name: input.name,
    ...(await (input.type === 'category' ? judge : input.date ? judgeDate : judgeNumber)(tally, rule)),
    blank: {
      training: blanks ? blanks / rowsOf(histogram) : input.missing / summary.rows,
      current: counts[blank] / rows,
    },
    ...(input.type === 'number'
      ? { outside: (counts[0] + counts[blank - 1]) / rows }
      : { unseen: { share: unseen.rows[j] / rows, levels: unseen.commonest(j) } }),
    ...describe(tally, counted.medians.inputs[j], input),
  };
}

/** What, other than drift, may have shifted the predictions. */
interface OtherCauses {
  /** Some dates have moved on, and none has drifted. */
  readonly dates: boolean;
  /** No input has drifted, and the model had so few rows that it may be overfitted. */
  readonly overfitting: boolean;
}

function otherCauses(meta: Meta, profile: Profile, byInput: readonly ColumnDrift[]): OtherCauses {
  const dateNames = new Set(meta.inputs.filter(isDate).map(({ name }) => name));
  const dates = byInput.filter(({ name }) => dateNames.has(name)).map(({ status }) => status);
  const widths = meta.inputs.map((input) => Math.min(designWidth(input), LARGE_CATEGORY));
  const needed = ROWS_PER_COEFFICIENT[profile.heldOut ? 'withHeldOut' : 'without'];
  const coefficients = sum(widths) * scoringOf(meta.outcome).outputs;
  return {
    dates: dates.includes('moved-on') && !dates.includes('drifted'),
    overfitting:
      meta.summary.rows < needed * coefficients && byInput.every(({ status }) => status !== 'drifted'),
  };
}

async function outputDrift(
  name: string,
  { outputs, outputsAtOldDates, medians }: Counted,
  k: number,
  rule: Rule,
  causes: OtherCauses,
): Promise<ColumnDrift> {
  const { tally, ...verdict } = await judgeOutput(outputs[k], rule);
  const found = { name, ...verdict, ...describe(tally, medians.outputs[k]) };
  if (verdict.status !== 'drifted') return found;
  const atOldDates = causes.dates && outputsAtOldDates && (await judgeOutput(outputsAtOldDates[k], rule));
  if (atOldDates && atOldDates.status !== 'drifted') return { ...found, status: 'moved-on' };
  return causes.overfitting ? { ...found, status: 'uncertain' } : found;
}

const worstFirst = (columns: readonly ColumnDrift[]): ColumnDrift[] =>
  columns.toSorted(
    (a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status) || b.shift - a.shift,
  );

function fewRowsWarnings(rows: number): Warning[] {
  const message = `The data has fewer than ${FEW_ROWS} rows, so only a very large shift can be told from chance.`;
  return rows < FEW_ROWS ? [{ code: 'few-to-compare', value: rows, message }] : [];
}

/** Whether new rows, and the model's predictions for them, still look like its training rows. The rows need no outcome. */
export async function drift(model: Model, data: Data, options: DriftOptions = {}): Promise<Drift> {
  checkOptions(options, DRIFT_OPTIONS, 'drift');
  const { limit } = withDefaults(options, DRIFT_OPTIONS);
  const core = coreOf(model);
  const { meta } = core;
  const profile = profileOf(meta);
  const { table } = await openData(
    data,
    meta.inputs.map(({ name }) => name),
  );
  const counted = await countRows(core, profile, table, options);

  const used = [...meta.inputs.keys()].filter((j) => !isEmpty(meta.inputs[j]));
  const outputs = profiledOutputs(meta.outcome);
  const significance = FALSE_ALARMS / (used.length + outputs.length);
  const rule = { limit, significance, censored: profile.censored ?? 0 };
  const byInput = await Promise.all(used.map((j) => inputDrift(meta, counted, j, rule)));
  const causes = otherCauses(meta, profile, byInput);
  const byOutput = await Promise.all(
    outputs.map(({ name }, k) => outputDrift(name, counted, k, rule, causes)),
  );
  // That a date has moved past its training range is said once, by its status.
  const movedOn = byInput.filter(({ status }) => status === 'moved-on').map(({ name }) => name);
  const warnings = counted.warnings.filter(
    ({ code, column = '' }) => code !== 'out-of-range' || !movedOn.includes(column),
  );
  return {
    drifted: [...byInput, ...byOutput].some(({ status }) => status === 'drifted'),
    rows: counted.rows,
    profileRows: rowsOf(profile.inputs[0]),
    limit,
    byInput: worstFirst(byInput),
    byOutput: worstFirst(byOutput),
    warnings: [...(table.warnings ?? []), ...warnings, ...fewRowsWarnings(counted.rows)],
  };
}
