// Censored follow-up as an outcome: how long each row was watched, and whether the event ended that.
import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { cellError, readNumbers } from '../../data/columns.js';
import { LevelCounter } from '../../data/level-counter.js';
import type { Opened } from '../../data/memory-table.js';
import type { OutcomeColumn, Roles } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import type { TargetSurvey } from '../../data/survey.js';
import type { Batch } from '../../data/table.js';
import { type Label, levelFinder } from '../../data/values.js';
import type { ClassOptions } from '../classification/read.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { OutcomeColumnOptions, OutcomeFacts } from '../task.js';
import type { FOLLOW_UP_OPTIONS } from './options.js';

export type SurvivalReadOptions = OptionValues<typeof FOLLOW_UP_OPTIONS> &
  Pick<ClassOptions, 'positive' | 'caseSensitive'>;

const MAX_LABELS = 20;
const DATE = /^\d+[-/]\w+[-/]\d+|^\d\d?\.\d\d?\.\d{4}$/;
const NAME_IT = `Name the value that means the event with ${optionName('positive')}.`;

/** 0 for 0 or false, 1 for 1 or true, and otherwise -1. */
const flagFinder = (): ((value: unknown) => number) => levelFinder([false, true]);

const rowNumbers = (first: number, rows: number): Float64Array =>
  new Float64Array(rows).map((_, row) => first + row);

function readTimes({ table, targets: [column] }: Roles, batch: Batch): Float64Array {
  const name = table.names[column];
  const times = new Float64Array(batch.rows);
  // A date would be read as days since 1970.
  const dated = DATE.test(String(batch.cells(column)[0]));
  if (!dated) readNumbers(batch, column, name, times);
  const bad = dated ? 0 : times.findIndex((time) => !(time >= 0));
  if (bad < 0) return times;
  const rule = dated ? 'is a length of time, not a date' : 'cannot be negative';
  throw cellError(batch, column, name, bad, `but follow-up ${rule}.`);
}

function readEvents(
  { table, targets: [, column] }: Roles,
  batch: Batch,
  find: (value: unknown) => number,
  rule: string,
): Float64Array {
  const codes = new Float64Array(batch.cells(column).map((cell) => find(cell)));
  const bad = codes.indexOf(-1);
  if (bad < 0) return codes;
  throw cellError(batch, column, table.names[column], bad, `but ${rule}`);
}

/** Reads each row's time and then its event flag, coded as in training. */
export function followUpReader(roles: Roles, { labels }: SurvivalOutcome): (batch: Batch) => Float64Array {
  const find = labels ? levelFinder(labels, true) : flagFinder();
  const rule = labels
    ? `in training ${quote(labels[0])} was the event, and censoring was ${labels.slice(1).map(quote).join(', ') || 'absent'}.`
    : 'in training events were coded 0/1 or false/true.';
  return (batch) => {
    const times = readTimes(roles, batch);
    const codes = readEvents(roles, batch, find, rule);
    const events = labels ? codes.map((code) => Number(code === 0)) : codes;
    return new Float64Array(2 * batch.rows).map((_, at) => (at % 2 ? events : times)[at >> 1]);
  };
}

/** The event's label first, and then those that count as censoring. */
function eventFirst(name: string, seen: readonly Label[], positive: Label): Label[] {
  const at = levelFinder(seen)(positive);
  if (at >= 0) return [seen[at], ...seen.toSpliced(at, 1)];
  const found = `${quote(name)} holds ${seen.map(quote).join(', ')}`;
  throw new ElrError('BAD_DATA', `No row has the event ${quote(positive)} (positive): ${found}.`);
}

export function checkHorizons(horizons: readonly number[], times: Float64Array): void {
  const longest = times.reduce((most, time) => Math.max(most, time), 0);
  const beyond = horizons.find((horizon) => horizon > longest);
  if (beyond === undefined) return;
  const found = `The horizon ${beyond} is beyond all follow-up: the longest is ${longest}`;
  throw new ElrError('BAD_DATA', `${found}. Give it in the same units as the times.`);
}

/** Keeps every row's follow-up, since censoring is estimated from all of it. A row's target is its number there. */
export function surveyFollowUp(roles: Roles, options: SurvivalReadOptions): TargetSurvey<OutcomeFacts> {
  const { positive, horizon = [], caseSensitive = false } = options;
  const names = roles.targets.map((column) => roles.table.names[column]);
  if (names.length !== 2)
    throw new ElrError(
      'BAD_OPTION',
      `With ${optionName('horizon')}, y needs two columns: the time and the event.`,
    );
  const counter = new LevelCounter(caseSensitive, true);
  const count = (cell: unknown): number => {
    const code = counter.add(cell as Label);
    return counter.size > MAX_LABELS ? -1 : code;
  };
  const [find, rule] =
    positive === undefined
      ? [flagFinder(), `events must be coded 0/1 or false/true. ${NAME_IT}`]
      : [count, `an event column may hold at most ${MAX_LABELS} different values.`];
  const parts: Float64Array[][] = [];
  let rows = 0;
  return {
    read(batch, weights) {
      parts.push([readTimes(roles, batch), readEvents(roles, batch, find, rule), weights]);
      rows += batch.rows;
      return rowNumbers(rows - batch.rows, batch.rows);
    },
    finish(warn) {
      const [time, event, weights] = [0, 1, 2].map((at) => concatenate(parts.map((part) => part[at])));
      let labels: Label[] | undefined;
      if (positive !== undefined) {
        const { labels: seen, recode } = counter.finish(names[1], warn);
        labels = eventFirst(names[1], seen, positive);
        const wanted = seen.indexOf(labels[0]);
        event.set(event.map((code) => Number(recode[code] === wanted)));
        const message = `In ${quote(names[1])}, all of ${labels.slice(1).map(quote).join(', ')} count as censored.`;
        if (labels.length > 2) warn({ code: 'several-censored-labels', column: names[1], message });
      }
      if (!event.includes(1))
        throw new ElrError('BAD_DATA', `No row has an event: all are censored in ${quote(names[1])}.`);
      const horizons = [...new Set([horizon].flat())].sort((a, b) => a - b);
      checkHorizons(horizons, time);
      return {
        facts: {
          outcome: { kind: 'survival', time: names[0], event: names[1], labels, horizons },
          followUp: { time, event, weights },
          classRows: [rows],
          classWeights: [weights.reduce((total, weight) => total + weight)],
          classFactors: [1],
          targetRanges: [],
        },
        recode: (row) => row,
        readAgain: (batch, first) => rowNumbers(first, batch.rows),
      };
    },
  };
}

export function followUpColumns({ targets }: Opened, { time, event }: OutcomeColumnOptions): OutcomeColumn[] {
  if (targets && (time ?? event) !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      'With { x, y } the time and the event are the two columns of y: leave out their options.',
    );
  if (targets) return targets.map((name) => ({ name, role: 'target' }));
  if (time === undefined || event === undefined)
    throw new ElrError(
      'BAD_OPTION',
      `Censored follow-up needs both ${optionName('time')} and ${optionName('event')}.`,
    );
  return [
    { name: time, role: 'time' },
    { name: event, role: 'event' },
  ];
}
