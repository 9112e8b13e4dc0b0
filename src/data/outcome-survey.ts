// What the target turns out to be, learned from all its rows.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { checkSpan, describeCell, readNumbers } from './columns.js';
import { type FollowUp, followUpReader, surveyFollowUp } from './follow-up.js';
import { LevelCounter } from './level-counter.js';
import type { Roles } from './roles.js';
import type { Outcome } from './schema.js';
import type { Batch } from './table.js';
import { type Label, labelNumber, levelFinder } from './values.js';

const MAX_CLASSES = 100;

export interface OutcomeOptions {
  /** `'regression'` predicts numbers. The default is `'classification'`. */
  readonly task?: 'classification' | 'regression';
  /** Of two classes, the one that scores and sensitivity refer to. By default the last. Of `event`, the event. */
  readonly positive?: Label;
  /** For censored follow-up: the time, or the times, by which the event's risk is wanted. */
  readonly horizon?: number | readonly number[];
  /** Keeps labels and levels apart that differ only in letter case. */
  readonly caseSensitive?: boolean;
}

export interface OutcomeFacts {
  readonly outcome: Outcome;
  /** Rows and total weight of each class. A regression has one "class", of all its rows. */
  readonly classRows: readonly number[];
  readonly classWeights: readonly number[];
  /** For a regression, each target's least and greatest value. */
  readonly targetRanges: readonly (readonly [number, number])[];
  readonly followUp?: FollowUp;
}

export interface OutcomeSurvey {
  /** A batch's targets. Classes have provisional codes. */
  read(batch: Batch, weights: Float64Array): Float64Array;
  /** `recode` turns what `read` gave into final targets. */
  finish(warn: (warning: Warning) => void): OutcomeFacts & { recode(value: number): number };
}

function readNumericTargets({ table, targets }: Roles, batch: Batch): Float64Array {
  const out = new Float64Array(batch.rows * targets.length);
  for (const [k, column] of targets.entries())
    readNumbers(batch, column, table.names[column], out, k, targets.length);
  return out;
}

/** Reads the targets of a known outcome. */
export function targetReader(roles: Roles, outcome: Outcome): (batch: Batch) => Float64Array {
  if (outcome.kind === 'regressor') return (batch) => readNumericTargets(roles, batch);
  if (outcome.kind === 'survival') return followUpReader(roles, outcome);
  const find = levelFinder(outcome.classes);
  const [column] = roles.targets;
  return (batch) => {
    const codes = new Float64Array(batch.cells(column).map(find));
    const bad = codes.indexOf(-1);
    if (bad < 0) return codes;
    const found = describeCell(batch, column, roles.table.names[column], bad);
    throw new ElrError(
      'BAD_VALUE',
      `${found}, but the classes are ${outcome.classes.map(quote).join(', ')}.`,
    );
  };
}

export function findClass(classes: readonly Label[], label: Label, use: string): number {
  const index = levelFinder(classes)(label);
  if (index >= 0) return index;
  throw new ElrError(
    'BAD_OPTION',
    `${quote(label)} (${use}) is not among the classes: ${classes.map(quote).join(', ')}.`,
  );
}

function surveyNumbers(roles: Roles): OutcomeSurvey {
  const targetRanges = roles.targets.map((): [number, number] => [Infinity, -Infinity]);
  const [classRows, classWeights] = [[0], [0]];
  return {
    read(batch, weights) {
      const values = readNumericTargets(roles, batch);
      values.forEach((value, at) => {
        const range = targetRanges[at % targetRanges.length];
        range[0] = Math.min(range[0], value);
        range[1] = Math.max(range[1], value);
      });
      classRows[0] += batch.rows;
      for (const weight of weights) classWeights[0] += weight;
      return values;
    },
    finish() {
      const targets = roles.targets.map((column) => roles.table.names[column]);
      // Squared errors must neither overflow nor vanish.
      for (const [k, name] of targets.entries()) checkSpan(name, targetRanges[k], 1e-100, 1e100);
      return {
        outcome: { kind: 'regressor', targets },
        classRows,
        classWeights,
        targetRanges,
        recode: (value) => value,
      };
    },
  };
}

function checkClasses(
  target: string,
  labels: readonly Label[],
  rows: number,
  warn: (warning: Warning) => void,
): void {
  const numbers = labels.map(labelNumber);
  const scattered =
    labels.length > MAX_CLASSES || labels.length > rows / 2 || !numbers.every(Number.isInteger);
  if (labels.length > 12 && !numbers.some(Number.isNaN)) {
    const way = `To predict a number, use ${optionName('model', 'elm')} with ${optionName('task', 'regression')}.`;
    const count = `${labels.length > MAX_CLASSES ? `over ${MAX_CLASSES}` : labels.length} different numbers`;
    if (scattered)
      throw new ElrError(
        'BAD_DATA',
        `The target ${quote(target)} looks continuous: it holds ${count}. ${way}`,
      );
    const message = `The target ${quote(target)} holds ${count}, and each was taken for a class. ${way}`;
    warn({ code: 'numeric-classes', column: target, message });
  }
  if (labels.length > MAX_CLASSES) {
    throw new ElrError('LIMIT', `The target ${quote(target)} has more than ${MAX_CLASSES} classes.`);
  }
  if (labels.length < 2) {
    const found = `has only one class, ${quote(labels[0])}`;
    throw new ElrError('BAD_DATA', `The target ${quote(target)} ${found}; a classifier needs at least two.`);
  }
}

function surveyClasses({ table, targets }: Roles, options: OutcomeOptions): OutcomeSurvey {
  if (targets.length > 1)
    throw new ElrError('BAD_OPTION', `Several targets need ${optionName('task', 'regression')}.`);
  const [column] = targets;
  const target = table.names[column];
  const declared = table.declared?.[column];
  const counter = new LevelCounter(options.caseSensitive ?? false, !Array.isArray(declared));
  const totals: number[] = [];
  let rows = 0;
  return {
    read(batch, weights) {
      const codes = new Float64Array(batch.cells(column).map((cell) => counter.add(cell as Label)));
      for (let row = 0; row < batch.rows; row++)
        totals[codes[row]] = (totals[codes[row]] ?? 0) + weights[row];
      rows += batch.rows;
      if (counter.size > MAX_CLASSES)
        checkClasses(target, counter.finish(target, () => {}).labels, rows, () => {});
      return codes;
    },
    finish(warn) {
      const { labels, counts, recode } = counter.finish(target, warn, declared === 'number' ? [] : declared);
      checkClasses(target, labels, rows, warn);
      if (options.positive !== undefined && labels.length > 2) {
        throw new ElrError(
          'BAD_OPTION',
          `"positive" needs two classes, but ${quote(target)} has ${labels.length}.`,
        );
      }
      const positive =
        options.positive === undefined ? labels.length - 1 : findClass(labels, options.positive, 'positive');
      return {
        outcome: { kind: 'classifier', target, classes: labels, positive },
        classRows: counts,
        classWeights: labels.map((_, index) => totals[recode.indexOf(index)]),
        targetRanges: [],
        recode: (code) => recode[code],
      };
    },
  };
}

export function surveyOutcome(roles: Roles, options: OutcomeOptions): OutcomeSurvey {
  if (options.horizon !== undefined) return surveyFollowUp(roles, options);
  return options.task === 'regression' ? surveyNumbers(roles) : surveyClasses(roles, options);
}
