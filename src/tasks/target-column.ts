// What classification and regression share: an outcome that stands in the target column.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { either, NAME, NAMES, oneOf, option } from '../core/options.js';
import type { Opened } from '../data/memory-table.js';
import type { OutcomeColumn } from '../data/roles.js';
import type { OutcomeColumnOptions } from './task.js';

export const TARGET_OPTIONS = {
  target: option(
    either(NAME, NAMES),
    'The column to predict, or several for a regression on several targets.',
  ),
  task: option(
    oneOf('classification', 'regression'),
    'Whether to predict a class or a number.',
    'classification',
  ),
};

export function targetColumns({ table, targets }: Opened, { target }: OutcomeColumnOptions): OutcomeColumn[] {
  if (targets && target !== undefined)
    throw new ElrError('BAD_OPTION', `With { x, y } the target is y: leave out ${optionName('target')}.`);
  const names = targets ?? [target ?? table.defaultTarget ?? []].flat();
  if (names.length === 0)
    throw new ElrError('BAD_OPTION', `Name the column to predict with ${optionName('target')}.`);
  return names.map((name) => ({ name, role: 'target' }));
}
