// Reading a column of classes.
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { LABEL, OBJECT, option, POSITIVE, rule } from '../../core/options.js';
import { cellError } from '../../data/columns.js';
import { LevelCounter, warnOfBlankedCode } from '../../data/level-counter.js';
import type { Roles } from '../../data/roles.js';
import type { Rows } from '../../data/rows.js';
import type { InputOptions, TargetSurvey } from '../../data/survey.js';
import type { Batch } from '../../data/table.js';
import { type Label, labelNumber, levelFinder } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import type { ThresholdRule } from '../../stats/threshold.js';
import { checkThresholdRule } from '../../stats/threshold.js';
import type { ClassOutcome } from '../outcome.js';
import type { OutcomeFacts } from '../task.js';

const MAX_CLASSES = 100;

export const CLASS_OPTIONS = {
  positive: option(
    rule<Label | readonly Label[]>(
      'a label, or for follow-up an array of labels',
      (value) => [value].flat().length > 0 && [value].flat().every(LABEL.test),
      'word',
    ),
    'For two classes, the positive class, which by default is the last in sorted order. For survival, the label or labels that mean the event.',
  ),
  classWeights: option(
    rule<'balanced' | Readonly<Record<string, number>>>(
      '"balanced", or an object with a positive number for each label',
      (value) => value === 'balanced' || (OBJECT.test(value) && Object.values(value).every(POSITIVE.test)),
      'word',
      'pairs',
    ),
    "Multiplies the weight of each class's rows. balanced gives every class the same total weight.",
  ),
  threshold: option(
    rule<ThresholdRule>(
      'a probability, "prevalence", { sensitivity } or { falsePositiveCost, falseNegativeCost }',
      (value) => checkThresholdRule(value) !== undefined,
      'number',
      'word',
      'pairs',
    ),
    'For two classes, the probability from which a row is labelled positive, or a rule that chooses it.',
    0.5,
  ),
};
export type ClassOptions = OptionValues<typeof CLASS_OPTIONS> & Pick<InputOptions, 'caseSensitive'>;

export function classReader(roles: Roles, outcome: ClassOutcome): (batch: Batch) => Float64Array {
  const find = levelFinder(outcome.classes, true);
  const [column] = roles.targets;
  return (batch) => {
    const codes = new Float64Array(batch.cells(column).map(find));
    const bad = codes.indexOf(-1);
    if (bad < 0) return codes;
    const fault = `but the classes are ${outcome.classes.map(quote).join(', ')}.`;
    throw cellError(batch, column, roles.table.names[column], bad, fault);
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
    const way = `To predict a number, use ${optionName('task', 'regression')}.`;
    const count = `${labels.length > MAX_CLASSES ? `over ${MAX_CLASSES}` : labels.length} different numbers`;
    if (scattered)
      throw new ElrError(
        'BAD_DATA',
        `The target ${quote(target)} looks continuous: it holds ${count}. ${way}`,
      );
    const message = `The target ${quote(target)} holds ${count}, and each was treated as a class. ${way}`;
    warn({ code: 'numeric-classes', column: target, message });
  }
  if (labels.length > MAX_CLASSES) {
    throw new ElrError(
      'LIMIT',
      `The target ${quote(target)} has more than ${MAX_CLASSES} classes. Merge the rare ones, or for a number use ${optionName('task', 'regression')}.`,
    );
  }
  if (labels.length < 2) {
    const found = `has only one class, ${quote(labels[0])}`;
    throw new ElrError('BAD_DATA', `The target ${quote(target)} ${found}; a classifier needs at least two.`);
  }
}

/** The factor on each class's weights. */
function classFactors(
  classes: readonly Label[],
  totals: readonly number[],
  given: ClassOptions['classWeights'],
): number[] {
  if (given === 'balanced') return totals.map((weight) => sum(totals) / totals.length / weight);
  const factors = totals.map(() => 1);
  for (const [label, factor] of Object.entries(given ?? {}))
    factors[findClass(classes, label, 'in classWeights')] = factor;
  return factors;
}

/** Refuses an option that means something only for two classes. */
export function checkTwoClasses(
  { target, classes }: Pick<ClassOutcome, 'target' | 'classes'>,
  name: string,
): void {
  if (classes.length === 2) return;
  throw new ElrError(
    'BAD_OPTION',
    `${optionName(name)} needs two classes, but ${quote(target)} has ${classes.length}.`,
  );
}

export function surveyClasses(roles: Roles, options: ClassOptions): TargetSurvey<OutcomeFacts> {
  const { table, targets } = roles;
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
      const codes = new Float64Array(batch.rows);
      counter.addAll(batch.cells(column), codes, 0, 1);
      for (let row = 0; row < batch.rows; row++)
        totals[codes[row]] = (totals[codes[row]] ?? 0) + weights[row];
      rows += batch.rows;
      if (counter.size > MAX_CLASSES)
        checkClasses(target, counter.finish(target, () => {}).labels, rows, () => {});
      return codes;
    },
    finish(warn) {
      const { labels, counts, recode } = counter.finish(target, warn, declared === 'number' ? [] : declared);
      if (table.blankedNA?.(column)) warnOfBlankedCode(target, labels, warn);
      checkClasses(target, labels, rows, warn);
      for (const name of ['positive', 'threshold'] as const)
        if (options[name] !== undefined) checkTwoClasses({ target, classes: labels }, name);
      const named = options.positive;
      if (typeof named === 'object')
        throw new ElrError('BAD_OPTION', `${optionName('positive')} must be a label, not ${quote(named)}.`);
      const positive = named === undefined ? labels.length - 1 : findClass(labels, named, 'positive');
      const outcome: ClassOutcome = { kind: 'classifier', target, classes: labels, positive };
      const weights = labels.map((_, index) => totals[recode.indexOf(index)]);
      const factors = classFactors(labels, weights, options.classWeights);
      return {
        facts: {
          outcome,
          classRows: counts,
          classWeights: weights.map((weight, k) => weight * factors[k]),
          classFactors: factors,
          targetRanges: [],
        },
        recode: (code) => recode[code],
        readAgain: classReader(roles, outcome),
        weigh: (block) => weighClasses(block, factors),
      };
    },
  };
}

export function weighClasses(rows: Rows, factors: readonly number[]): Rows {
  if (factors.every((factor) => factor === 1)) return rows;
  return { ...rows, weights: rows.weights.map((weight, row) => weight * factors[rows.targets[row]]) };
}
