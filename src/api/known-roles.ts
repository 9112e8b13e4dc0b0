// The columns of new data, for an outcome that is already known.

import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { type Data, openData } from '../data/memory-table.js';
import { assignRoles, type RoleOptions, type Roles } from '../data/roles.js';
import { outcomeColumns } from '../data/schema.js';
import type { Meta } from './model.js';

/** The target is the column that was trained on, unless another is named. */
export async function rolesFor(
  { inputs, outcome }: Pick<Meta, 'inputs' | 'outcome'>,
  data: Data,
  options: RoleOptions,
): Promise<Roles> {
  const opened = await openData(
    data,
    inputs.map(({ name }) => name),
  );
  const trainedOn = outcomeColumns(outcome);
  const survival = outcome.kind === 'survival';
  const wrong = (survival ? (['target'] as const) : (['time', 'event'] as const)).find(
    (name) => options[name] !== undefined,
  );
  if (wrong) throw new ElrError('BAD_OPTION', `A ${outcome.kind} model takes no ${optionName(wrong)}.`);
  const { target = trainedOn, time = trainedOn[0], event = trainedOn[1] } = options;
  const named = survival ? { time, event } : { target };
  const roles = assignRoles(opened, opened.targets ? options : { ...options, ...named });
  if (roles.targets.length === trainedOn.length) return roles;
  const counts = `The model has ${trainedOn.length} (${trainedOn.map(quote).join(', ')}), the data ${roles.targets.length}`;
  throw new ElrError('BAD_OPTION', `The number of targets differs. ${counts}.`);
}
