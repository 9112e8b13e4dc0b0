// The losses of one comparison: those built in, and a user's own.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { FUNCTION, OBJECT } from '../../core/options.js';
import { suggestion } from '../../core/suggestion.js';
import type { Label } from '../../data/values.js';
import { type Costs, costLosses, type Decided, ROW_LOSSES } from '../../stats/row-losses.js';
import type { ClassOutcome } from '../../tasks/outcome.js';

/** What a user's own loss is told of one tested row. */
export interface LossCase {
  readonly actual: Label;
  readonly predicted: Label;
  /** The probability given to the actual class. */
  readonly probability: number;
  /** In the order of `classes`. */
  readonly probabilities: readonly number[];
  readonly classes: readonly Label[];
  /** Its place in the data, or in the test data, counted from 0. */
  readonly row: number;
}

type OwnLoss = (tested: LossCase) => number;

/** A built-in loss, or a user's own: a function, which lends the loss its name, or `{ name, loss }`. */
export type Loss =
  keyof typeof ROW_LOSSES | 'cost' | OwnLoss | { readonly name: string; readonly loss: OwnLoss };

export interface NamedLoss {
  readonly name: string;
  /** `positions` has each row's place in its table. */
  of(decided: Decided, outcome: ClassOutcome, positions: Float64Array): Float64Array;
}

export const LOSS_NAMES = [...Object.keys(ROW_LOSSES), 'cost'];

function ownLoss(name: string, loss: OwnLoss): NamedLoss {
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
    of: ({ actual, decisions, probabilities }, { classes }, positions) =>
      positions.map((row, at) => {
        const own = Array.from(probabilities.subarray(at * classes.length, (at + 1) * classes.length));
        return call({
          actual: classes[actual[at]],
          predicted: classes[decisions[at]],
          probability: own[actual[at]],
          probabilities: own,
          classes: [...classes],
          row,
        });
      }),
  };
}

function readLoss(given: Loss, costs: Costs | undefined): NamedLoss {
  if (typeof given === 'function') return ownLoss(given.name || 'own', given);
  if (typeof given !== 'string') {
    if (OBJECT.test(given) && typeof given.name === 'string' && FUNCTION.test(given.loss))
      return ownLoss(given.name, given.loss);
    throw new ElrError(
      'BAD_OPTION',
      `A loss must be a name, a function or { name, loss }, not ${quote(given)}.`,
    );
  }
  if (given === 'cost') {
    if (costs) return { name: given, of: (decided) => costLosses(decided, costs) };
    throw new ElrError('BAD_OPTION', `The loss "cost" needs ${optionName('costs')}.`);
  }
  if (Object.hasOwn(ROW_LOSSES, given)) return { name: given, of: ROW_LOSSES[given] };
  const hint = suggestion(given, LOSS_NAMES) || ` Choose from ${LOSS_NAMES.join(', ')}.`;
  throw new ElrError('BAD_OPTION', `There is no loss ${quote(given)}.${hint}`);
}

/** The first one decides. By default that is the cost, if there are costs, and all the others follow it. */
export function readLosses(given: readonly Loss[] | undefined, costs: Costs | undefined): NamedLoss[] {
  const chosen = given ?? ([...(costs ? ['cost'] : []), ...Object.keys(ROW_LOSSES)] as Loss[]);
  if (costs && !chosen.includes('cost'))
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('costs')} has no effect unless "cost" is among the losses.`,
    );
  const losses = chosen.map((loss) => readLoss(loss, costs));
  const twice = losses.find(({ name }, at) => losses.findIndex((other) => other.name === name) < at);
  if (twice) throw new ElrError('BAD_OPTION', `Two losses are called ${quote(twice.name)}.`);
  return losses;
}
