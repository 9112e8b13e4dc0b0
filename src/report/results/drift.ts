// What `drift` found, as tables and as charts.
import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import { quote } from '../../core/errors.js';
import { type Input, valueText } from '../../data/schema.js';
import { sum } from '../../linalg/matrix.js';
import type { ColumnDrift, Drift } from '../../validation/drift/drift.js';
import type { DriftStatus } from '../../validation/drift/judge.js';
import { type Block, onPage, twoForms, withoutCounts } from '../blocks.js';
import type { Chart } from '../chart.js';
import { counted, firstFew, present, short } from '../format.js';
import { FEWEST_ROWS, isSmall, mergeNeighbours } from '../small-counts.js';
import { predictingText, reportHeader } from './cohort.js';

/** A table lists every column that is not stable, and the others until it has this many lines. */
const LISTED = 30;
const MOST_CHARTS = 8;
/** A chart of changes reaches at least this far each way. An axis of no width would draw a change of 0 as a full bar. */
const LEAST_CHANGE = 0.05;
/** A share of the rows, or a change in one, that is worth a note. */
const NOTABLE_SHARE = 0.01;

const STATUS_TEXT: Readonly<Record<DriftStatus, string>> = {
  drifted: 'drifted',
  'moved-on': 'moved on',
  uncertain: 'uncertain',
  stable: 'stable',
};

/** Text shows all that was found. A page names no level that only a few rows have, and a coarse one hides small counts. */
type Form = 'text' | 'page' | 'coarse';

/** One of the model's inputs or, without `input`, one of its outputs. */
interface Column extends ColumnDrift {
  readonly input?: Input;
  /** The new rows in each bin. */
  readonly counts: readonly number[];
}

const shareText = (share: number): string =>
  share > 0 && share < 0.001 ? '<0.1%' : `${Number((100 * share).toFixed(1))}%`;

function changeNotes({ input, status, median, blank, outside = 0, unseen }: Column, form: Form): string {
  const text = (value: number): string => (input ? valueText(input, value, short) : short(value));
  const [before, now] = median ? [text(median.training), text(median.current)] : [];
  const medians = status !== 'stable' && before !== now && `median ${now} (was ${before})`;
  if (form === 'coarse') return medians || '';
  const levels = (unseen?.levels ?? []).filter(({ rows }) => form === 'text' || rows >= FEWEST_ROWS);
  const named =
    levels.length > 0
      ? `, such as ${levels
          .map(({ level }) => quote(level))
          .slice(0, 3)
          .join(', ')}`
      : '';
  const blanksChanged =
    blank &&
    (Math.abs(blank.current - blank.training) >= NOTABLE_SHARE ||
      (blank.training === 0 && blank.current > 0));
  return present(
    medians,
    outside >= NOTABLE_SHARE && `${shareText(outside)} outside the training range`,
    unseen && unseen.share > 0 && `${shareText(unseen.share)} new levels${named}`,
    blanksChanged && `${shareText(blank.current)} blank (was ${shareText(blank.training)})`,
  ).join('; ');
}

/** A shift follows from the counts in a column's bins, so it can give a small one away. */
const showsShift = ({ counts }: Column, form: Form): boolean => form !== 'coarse' || !counts.some(isSmall);

function tableBlocks(title: string, columns: readonly Column[], form: Form): Block[] {
  if (columns.length === 0) return [];
  const listed = columns.filter(({ status }, at) => status !== 'stable' || at < LISTED);
  const lines = listed.map((column) => [
    column.name,
    STATUS_TEXT[column.status],
    showsShift(column, form) ? column.shift.toFixed(3) : 'hidden',
    changeNotes(column, form),
  ]);
  const rest = columns.length - listed.length;
  return [
    { table: [[title, 'status', 'shift', 'changes'], ...lines], align: 'left' },
    ...(rest > 0 ? [`The list leaves out ${counted(rest, `stable ${title}`)} with a smaller shift.`] : []),
  ];
}

function binChart({ name, bins, counts }: Column, coarse: boolean): Chart[] {
  const groups = coarse
    ? mergeNeighbours(counts.map((rows) => [rows])).map(({ parts }) => parts.map((at) => bins[at]))
    : bins.map((bin) => [bin]);
  if (groups.length < 2) return [];
  const estimates = groups.map((group) => ({
    name: group.length > 1 ? `${group[0].name} … ${group[group.length - 1].name}` : group[0].name,
    value: sum(group.map(({ training, current }) => current - (training ?? 0))),
  }));
  const caption = 'A bar to the right means that a larger share of the new rows lies there than in training.';
  const changes = estimates.map(({ value }) => value);
  const domain: [number, number] = [Math.min(-LEAST_CHANGE, ...changes), Math.max(LEAST_CHANGE, ...changes)];
  const x = { label: 'Change in the share of rows', percent: true, domain };
  return [{ title: `Change in ${name}`, caption, x, estimates, bars: true }];
}

function shiftChart(columns: readonly Column[], limit: number, form: Form): Chart[] {
  const estimates = columns
    .filter((column) => showsShift(column, form))
    .sort((a, b) => b.shift - a.shift)
    .slice(0, 2 * MOST_CHARTS)
    .map(({ name, shift, status }) => ({ name, value: shift, marked: status === 'drifted' }));
  if (estimates.length === 0) return [];
  const largest = Math.max(2 * limit, estimates[0].value);
  const caption = 'The largest shifts. Those that count as drift are in colour.';
  return [{ title: 'Shifts', caption, x: { label: 'Shift', domain: [0, 1.05 * largest] }, estimates }];
}

function conclusion({ byInput, byOutput }: Drift): string[] {
  const named = (columns: readonly ColumnDrift[], wanted: DriftStatus): string =>
    firstFew(columns.filter(({ status }) => status === wanted).map(({ name }) => quote(name)));
  const [inputs, outputs] = [named(byInput, 'drifted'), named(byOutput, 'drifted')];
  return present(
    inputs ? `Drift was found in ${inputs}.` : !outputs && 'No drift was found.',
    outputs && `The model's predictions have drifted${inputs ? '' : ', although no single input has'}.`,
    named(byInput, 'moved-on') && `The dates in ${named(byInput, 'moved-on')} have moved on, as dates do.`,
    named(byOutput, 'moved-on') && 'The predictions have shifted with those dates.',
  );
}

function explanation({ limit, byInput, byOutput }: Drift, recalibrated: boolean): string {
  return present(
    `The shift is the population stability index. A column has drifted if that reaches ${limit} and chance cannot explain it.`,
    [...byInput, ...byOutput].some(({ status }) => status === 'uncertain') &&
      'An uncertain one reaches the limit, but the new rows or the training rows are too few to tell why.',
    recalibrated && 'The predictions are those that the model gave before it was recalibrated.',
  ).join(' ');
}

export function driftDocument(result: Drift, model: Model): Block[] {
  const { rows, profileRows, limit } = result;
  const { outcome, profile } = coreOf(model).meta;
  const inputsByName = new Map(model.inputs.map((input) => [input.name, input]));
  const toColumn = (found: ColumnDrift, input?: Input): Column => ({
    ...found,
    input,
    counts: found.bins.map(({ current }) => Math.round(current * rows)),
  });
  const allInputs = result.byInput.map((found) => toColumn(found, inputsByName.get(found.name)));
  const inputs = allInputs.filter(({ status }) => status !== 'moved-on');
  const dates = allInputs.filter(({ status }) => status === 'moved-on');
  const outputs = result.byOutput.map((found) => toColumn(found));

  const tables = (form: Form): Block[] => [
    ...tableBlocks('input', inputs, form),
    ...tableBlocks('prediction', outputs, form),
    ...tableBlocks('date', dates, form),
  ];
  const explained = withoutCounts([explanation(result, profile?.calibration !== undefined)]);
  const page = twoForms((coarse) => {
    const form = coarse ? 'coarse' : 'page';
    // Each chart has its own scale, on which a stable input's noise would look like drift.
    const shifted = inputs.filter(({ status }) => status !== 'stable');
    const drawn = [...outputs.slice(0, 1), ...shifted.slice(0, MOST_CHARTS)];
    // The bins of so few rows would show those rows.
    const charts = rows < FEWEST_ROWS ? [] : drawn.flatMap((column) => binChart(column, coarse));
    return [
      { heading: 'What has changed' },
      ...tables(form),
      explained,
      { charts: [...shiftChart([...inputs, ...outputs], limit, form), ...charts] },
    ];
  });
  const found = conclusion(result);
  const compared = `Compared ${counted(rows, 'row')} with the model's profile of ${counted(profileRows, 'training row')}.`;
  return [
    reportHeader(
      'Drift report',
      predictingText(outcome),
      rows,
      (text) => `Compared ${text} with the training rows`,
    ),
    withoutCounts([{ conclusion: found }]),
    onPage([page], [compared, found.join(' '), ...tables('text'), explained]),
    { warnings: result.warnings },
  ];
}
