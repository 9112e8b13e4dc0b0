// The losses of one comparison: those built in, and a user's own.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { FUNCTION, OBJECT } from '../../core/options.js';
import { suggestion } from '../../core/suggestion.js';
import type { Costs, ROW_LOSSES } from '../../stats/row-losses.js';
import type { LossCase } from '../../tasks/classification/comparison.js';
import type { ComparisonRules, Predictions, TestRows } from '../../tasks/evaluation.js';
import { EVALUATIONS, evaluationOf } from '../../tasks/evaluators.js';
import type { TaskType } from '../../tasks/task.js';

type OwnLoss = (tested: LossCase) => number;

/** A built-in loss, or a user's own: a function, whose name becomes the loss's name, or `{ name, loss }`. */
export type Loss =
  keyof typeof ROW_LOSSES | 'cost' | OwnLoss | { readonly name: string; readonly loss: OwnLoss };

export interface NamedLoss {
  readonly name: string;
  /** `positions` has each row's place in its table. */
  of(tested: TestRows & { readonly positions: Float64Array }, predicted: Predictions): Float64Array;
}

/** The built-in losses of all the tasks. */
export const LOSS_NAMES = [
  ...new Set(Object.values(EVALUATIONS).flatMap(({ comparison }) => Object.keys(comparison.losses))),
];

function ownLoss(name: string, loss: OwnLoss, lossCase: NonNullable<ComparisonRules['lossCase']>): NamedLoss {
  if (LOSS_NAMES.includes(name))
    throw new ElrError('BAD_OPTION', `${quote(name)} is a built-in loss; give your own another name.`);
  function call(tested: LossCase): number {
    const where = `The loss ${quote(name)}, on row ${tested.row},`;
    let value: unknown;
    try {
      value = loss(tested);
    } catch (cause) {
      throw new ElrError('BAD_OPTION', `${where} threw ${String(cause)}`, { cause });
    }
    if (Number.isFinite(value)) return value as number;
    throw new ElrError('BAD_OPTION', `${where} gave ${quote(value)}, not a finite number.`);
  }
  return {
    name,
    of: (tested, predicted) =>
      tested.positions.map((row, at) => call({ ...lossCase(tested, predicted, at), row } as LossCase)),
  };
}

function readLoss(given: Loss, task: Pick<TaskType, 'name' | 'title'>, costs: Costs | undefined): NamedLoss {
  const { losses, lossCase } = evaluationOf(task).comparison;
  if (typeof given === 'string' && Object.hasOwn(losses, given)) {
    if (given === 'cost' && !costs)
      throw new ElrError('BAD_OPTION', `The loss "cost" needs ${optionName('costs')}.`);
    return { name: given, of: (tested, predicted) => losses[given](tested, predicted, costs) };
  }
  const names = Object.keys(losses);
  if (!lossCase)
    throw new ElrError('BAD_OPTION', `For ${task.title}, the losses are ${names.map(quote).join(' and ')}.`);
  if (typeof given === 'string') {
    const hint = suggestion(given, names) || ` Choose from ${names.join(', ')}.`;
    throw new ElrError('BAD_OPTION', `There is no loss ${quote(given)}.${hint}`);
  }
  if (typeof given === 'function') return ownLoss(given.name || 'own', given, lossCase);
  if (OBJECT.test(given) && typeof given.name === 'string' && FUNCTION.test(given.loss))
    return ownLoss(given.name, given.loss, lossCase);
  throw new ElrError(
    'BAD_OPTION',
    `A loss must be a name, a function or { name, loss }, not ${quote(given)}.`,
  );
}

/** The first loss decides. By default they are all of the task's own, after the cost if there are costs. */
export function readLosses(
  given: readonly Loss[] | undefined,
  task: Pick<TaskType, 'name' | 'title'>,
  costs: Costs | undefined,
): NamedLoss[] {
  const builtIn = Object.keys(evaluationOf(task).comparison.losses).filter((name) => name !== 'cost');
  const chosen = given ?? ([...(costs ? ['cost'] : []), ...builtIn] as Loss[]);
  if (costs && !chosen.includes('cost'))
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('costs')} has no effect unless "cost" is among the losses.`,
    );
  const losses = chosen.map((loss) => readLoss(loss, task, costs));
  const twice = losses.find(({ name }, at) => losses.findIndex((other) => other.name === name) < at);
  if (twice) throw new ElrError('BAD_OPTION', `Two losses are called ${quote(twice.name)}.`);
  return losses;
}
