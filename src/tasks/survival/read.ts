// Censored follow-up as an outcome: how long each row was watched, and what ended that.
import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { cellError } from '../../data/columns.js';
import { LevelCounter } from '../../data/level-counter.js';
import type { Opened } from '../../data/memory-table.js';
import type { OutcomeColumn, Roles } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import type { TargetSurvey } from '../../data/survey.js';
import type { Batch } from '../../data/table.js';
import { type Label, levelFinder } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import { isLater } from '../../stats/survival/times.js';
import type { ClassOptions } from '../classification/read.js';
import type { SurvivalOutcome } from '../outcome.js';
import type { OutcomeColumnOptions, OutcomeFacts } from '../task.js';
import { followUpOf, followUpTargets, longestOf } from './follow-up.js';
import type { EventLabels } from './labels.js';
import { codeLabels, codesOf, labelsWhere } from './labels.js';
import type { FOLLOW_UP_OPTIONS } from './options.js';
import { columnWith, readTimes } from './times.js';

export type SurvivalReadOptions = OptionValues<typeof FOLLOW_UP_OPTIONS> &
  Pick<ClassOptions, 'positive' | 'caseSensitive'>;

const MAX_LABELS = 20;
const NAME_IT = `Name the value that means the event with ${optionName('positive')}.`;

/** 0 for 0 or false, 1 for 1 or true, and otherwise -1. */
const flagFinder = (): ((value: unknown) => number) => levelFinder([false, true]);

const rowNumbers = (first: number, rows: number): Float64Array =>
  new Float64Array(rows).map((_, row) => first + row);

function readEvents(
  { table, targets: [, column] }: Roles,
  batch: Batch,
  find: (value: unknown) => number,
  rule: string,
): Float64Array {
  // A 0 or a 1 matches a flag only after other spellings were tried, so each distinct cell is looked up once.
  const cells = batch.cells(column);
  const found = new Map([...new Set(cells)].map((cell) => [cell, find(cell)]));
  const codes = new Float64Array(cells.map((cell) => found.get(cell) as number));
  const bad = codes.indexOf(-1);
  if (bad < 0) return codes;
  throw cellError(batch, column, table.names[column], bad, `but ${rule}`);
}

function trainedCoding(outcome: SurvivalOutcome): string {
  if (!outcome.labels) return 'in training events were coded 0/1 or false/true.';
  const [events, others, censored] = [0, 1, 2].map((kind) =>
    labelsWhere(outcome, (code) => [code === 1, code > 1, code === 0][kind])
      .map(quote)
      .join(', '),
  );
  return `in training ${events} was the event, ${others && `${others} competed with it, `}and censoring was ${censored || 'absent'}.`;
}

/** Reads the targets that follow-up.ts describes, with the causes coded as in training. */
export function followUpReader(roles: Roles, outcome: SurvivalOutcome): (batch: Batch) => Float64Array {
  const { labels, horizons } = outcome;
  const find = labels ? levelFinder(labels, true) : flagFinder();
  const codes = labels ? codesOf(outcome) : [0, 1];
  const rule = trainedCoding(outcome);
  return (batch) =>
    followUpTargets({
      ...readTimes(roles, batch, Math.max(...horizons), outcome.dated),
      event: readEvents(roles, batch, find, rule).map((at) => codes[at]),
    });
}

export function checkHorizons(horizons: readonly number[], times: Float64Array): void {
  const longest = longestOf(times);
  const beyond = horizons.find((horizon) => isLater(horizon, longest));
  if (beyond === undefined) return;
  const found = `The horizon ${beyond} is beyond all follow-up: the longest is ${longest}`;
  throw new ElrError('BAD_DATA', `${found}. Give it in the same units as the times.`);
}

export const sortedHorizons = (horizon: number | readonly number[]): number[] =>
  [...new Set([horizon].flat())].sort((a, b) => a - b);

/** Keeps every row's follow-up, since censoring is estimated from all of it. A row's target is its number there. */
export function surveyFollowUp(roles: Roles, options: SurvivalReadOptions): TargetSurvey<OutcomeFacts> {
  const { positive, competing, horizon = [], caseSensitive = false } = options;
  const { names } = roles.table;
  const [timeName, name] = roles.targets.map((column) => names[column]);
  const [entry, origin] = (['entry', 'origin'] as const).map(
    (role): string | undefined => names[columnWith(roles, role) ?? -1],
  );
  const horizons = sortedHorizons(horizon);
  const counter = new LevelCounter(caseSensitive, true);
  const count = (cell: unknown): number => {
    const code = counter.add(cell as Label);
    return counter.size > MAX_LABELS ? -1 : code;
  };
  const hasLabels = (positive ?? competing) !== undefined;
  const [find, rule] = hasLabels
    ? [count, `an event column may hold at most ${MAX_LABELS} different values.`]
    : [flagFinder(), `events must be coded 0/1 or false/true. ${NAME_IT}`];
  const parts: Float64Array[][] = [];
  let rows = 0;
  let dated: true | undefined;
  return {
    read(batch, weights) {
      const times = readTimes(roles, batch, Math.max(...horizons), dated);
      if (times.dated) dated = true;
      parts.push([followUpTargets({ ...times, event: readEvents(roles, batch, find, rule) }), weights]);
      rows += batch.rows;
      return rowNumbers(rows - batch.rows, batch.rows);
    },
    finish(warn) {
      const [targets, weights] = [0, 1].map((at) => concatenate(parts.map((part) => part[at])));
      const followUp = followUpOf({ targets, weights });
      let { event } = followUp;
      let coding: EventLabels = {};
      if (hasLabels) {
        const { labels: seen, recode } = counter.finish(name, warn);
        const coded = codeLabels(name, seen, options, warn);
        const codes = seen.map((label) => codesOf(coded)[coded.labels.indexOf(label)]);
        event = event.map((code) => codes[recode[code]]);
        coding = coded;
      }
      if (!event.includes(1))
        throw new ElrError('BAD_DATA', `No row has an event: all are censored in ${quote(name)}.`);
      checkHorizons(horizons, followUp.time);
      return {
        facts: {
          outcome: {
            kind: 'survival',
            time: timeName,
            event: name,
            ...coding,
            horizons,
            entry,
            origin,
            dated,
          },
          followUp: { ...followUp, event, competing: event.some((cause) => cause > 1) },
          classRows: [rows],
          classWeights: [sum(weights)],
          classFactors: [1],
          targetRanges: [],
        },
        recode: (row) => row,
        readAgain: (batch, first) => rowNumbers(first, batch.rows),
      };
    },
  };
}

function timeAndEvent(
  { targets }: Opened,
  { time, event, entry, origin }: OutcomeColumnOptions,
): OutcomeColumn[] {
  if (targets && (entry ?? origin) !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName(entry === undefined ? 'origin' : 'entry')} names a column, so give the data as rows or a table, and not as { x, y }.`,
    );
  if (targets && (time ?? event) !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      'With { x, y } the time and the event are the two columns of y: leave out their options.',
    );
  if (targets && targets.length !== 2)
    throw new ElrError(
      'BAD_OPTION',
      `With ${optionName('horizon')}, y needs two columns: the time and the event.`,
    );
  if (targets) return targets.map((name) => ({ name, role: 'target' }));
  if (time === undefined || event === undefined)
    throw new ElrError(
      'BAD_OPTION',
      `A survival model needs both ${optionName('time')} and ${optionName('event')}.`,
    );
  return [
    { name: time, role: 'time' },
    { name: event, role: 'event' },
  ];
}

export const followUpColumns = (opened: Opened, options: OutcomeColumnOptions): OutcomeColumn[] => [
  ...timeAndEvent(opened, options),
  ...(['entry', 'origin'] as const).flatMap((role) => {
    const name = options[role];
    return name === undefined ? [] : { name, role };
  }),
];
