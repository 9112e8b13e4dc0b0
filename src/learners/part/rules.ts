// A decision list, and how it reads.
import { type Input, valueText } from '../../data/schema.js';
import type { Label } from '../../data/values.js';
import { sum } from '../../linalg/matrix.js';
import { type NodeTest, TIE } from './split.js';

export interface Condition extends NodeTest {
  /** The branch of the split that meets it. */
  readonly branch: number;
  /** How much of a row meets it when the row's value is missing. */
  readonly share: number;
}

export interface DecisionRule {
  readonly conditions: readonly Condition[];
  /** The weight of each class among the training rows that it covered. */
  readonly classWeights: Float64Array;
}

/** The heaviest class; of equals, the first. */
export function majority(classWeights: Float64Array): number {
  let best = 0;
  for (let k = 1; k < classWeights.length; k++) if (classWeights[k] > classWeights[best] + TIE) best = k;
  return best;
}

/** A name or label, in quotes if it would break the line or be misread as part of the rule's wording. */
function word(label: Label): string {
  const text = String(label);
  return /^$|^\s|\s$|\p{Cc}|\s(and|then)\s/u.test(text) ? JSON.stringify(text) : text;
}

function printCondition({ input, cut, branch }: Condition, inputs: readonly Input[]): string {
  const column = inputs[input];
  const test =
    column.type === 'category'
      ? `= ${word(column.levels[branch])}`
      : `${branch ? '>' : '<='} ${valueText(column, cut)}`;
  return `${word(column.name)} ${test}`;
}

const rounded = (weight: number): number => Math.round(weight * 100) / 100;

/** Such as `if age > 63 and stage = III then died (19.4 rows, 1.58 wrong)`. */
export function printRule(rule: DecisionRule, inputs: readonly Input[], classes: readonly Label[]): string {
  const { conditions, classWeights } = rule;
  const tests = conditions.map((condition) => printCondition(condition, inputs));
  const premise = tests.length > 0 ? `if ${tests.join(' and ')} then` : 'otherwise';
  const label = majority(classWeights);
  const total = sum(classWeights);
  const [rows, wrong] = [total, total - classWeights[label]].map(rounded);
  const counts = `${rows} ${rows === 1 ? 'row' : 'rows'}${wrong > 0 ? `, ${wrong} wrong` : ''}`;
  return `${premise} ${word(classes[label])} (${counts})`;
}
