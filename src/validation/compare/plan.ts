// The splits of a comparison: folds, a holdout, Weka's splits or separate test data.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { findColumn } from '../../data/columns.js';
import { type Data, openData } from '../../data/memory-table.js';
import { findRoles, groupReader, usableBatches } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import { tableValues } from '../../data/table-values.js';
import type { Run } from '../../learners/contract.js';
import type { RoleOptions } from '../../tasks/dataset.js';
import { evaluatorOf } from '../../tasks/evaluators.js';
import { taskOf, taskTypeOf } from '../../tasks/index.js';
import { cacheRows, type Subset } from '../cached-rows.js';
import { holdoutPlan } from '../holdout.js';
import type { LabelledTable } from '../labelled-table.js';
import { type Plan, planFolds, rowsWhere } from '../splits.js';
import { wekaPlan } from '../weka-splits.js';
import type { CompareSettings } from './options.js';

/** A larger table is read again for each fit. */
const MAX_CACHED_CELLS = 5e6;

export interface ComparisonPlan {
  readonly plan: Plan;
  /** The table whose rows a split's `test` refers to. */
  readonly tested: LabelledTable;
  training(rows: Int32Array): Subset;
  testing(rows: Int32Array): Subset;
}

/** The groups of the usable rows, as they are written in the table. */
async function groupNames({ table, positions }: LabelledTable, name: string): Promise<Set<string>> {
  const column = findColumn(table, name, 'the group');
  const parts: string[][] = [];
  for await (const batch of table.batches()) parts.push(batch.cells(column).map(String));
  const all = parts.flat();
  return new Set(Array.from(positions, (position) => all[position]));
}

/** Reads separate test data with the classes and columns of the training data. Every cell is checked before any learner is fitted. */
async function readTestRows(
  training: LabelledTable,
  data: Data,
  { weights, group }: RoleOptions,
  run: Run,
): Promise<LabelledTable> {
  const opened = await openData(data);
  const { outcome } = training;

  const { columnOptions } = taskOf(outcome);
  const columns = taskTypeOf(outcome).columns(
    opened,
    opened.targets ? { entry: columnOptions.entry, origin: columnOptions.origin } : columnOptions,
  );
  const roles = findRoles(opened.table, columns, { weights, group });
  const { length } = Object.values(columnOptions).flat();
  if (roles.targets.length !== length)
    throw new ElrError(
      'BAD_DATA',
      `y has ${roles.targets.length} of the outcome's columns, but the training data has ${length}.`,
    );
  const values = tableValues(training.inputs, roles.table);
  const readTargets = taskOf(training.outcome).reader(roles);
  const known = new Map<string, number>();
  const readGroups = groupReader(roles, Infinity, known);
  const leftOut = { missingTarget: 0, zeroWeight: 0 };
  const parts: Float64Array[][] = [];
  for await (const { batch, weights, positions } of usableBatches(roles, leftOut)) {
    values.read(batch);
    parts.push([
      new Float64Array(positions),
      readTargets(batch),
      weights,
      readGroups(batch) ?? new Float64Array(0),
    ]);
  }
  if (parts.length === 0) throw new ElrError('BAD_DATA', 'No row has a target.');
  const [positions, targets, rowWeights, groups] = parts[0].map((_, at) =>
    concatenate(parts.map((part) => part[at])),
  );
  evaluatorOf(outcome).checkTargets?.(targets);
  if (leftOut.missingTarget > 0) {
    const message = `Test rows left out because they have no target: ${leftOut.missingTarget}.`;
    run.warn({ code: 'missing-test-target', value: leftOut.missingTarget, message });
  }
  const both =
    typeof group === 'string'
      ? [...(await groupNames(training, group))].filter((name) => known.has(name))
      : [];
  if (both.length > 0) {
    const message = `Groups in both the training and the test data, which makes every learner look better than it is: ${both.length}, such as ${quote(both[0])}.`;
    run.warn({ code: 'shared-groups', value: both.length, message });
  }
  return {
    ...training,
    table: opened.table,
    tableRows: positions.length + leftOut.missingTarget + leftOut.zeroWeight,
    rows: positions.length,
    leftOut,
    positions,
    targets,
    weights: weights === undefined ? undefined : rowWeights,
    groups: group === undefined ? undefined : groups,
  };
}

async function subsetsOf(
  labelled: LabelledTable,
  reordered?: boolean,
): Promise<(rows: Int32Array) => Subset> {
  const small = labelled.tableRows * labelled.table.names.length <= MAX_CACHED_CELLS;
  return small || reordered ? cacheRows(labelled) : (rows) => [labelled, rows];
}

async function planWithTestData(
  labelled: LabelledTable,
  data: Data,
  roles: RoleOptions,
  run: Run,
): Promise<ComparisonPlan> {
  const array = (['weights', 'group'] as const).find((role) => typeof roles[role] === 'object');
  if (array)
    throw new ElrError(
      'BAD_OPTION',
      `With ${optionName('test')}, ${optionName(array)} must name a column that both tables have.`,
    );
  const tested = await readTestRows(labelled, data, roles, run).catch((cause) => {
    throw cause instanceof ElrError
      ? new ElrError(cause.code, `In the test data: ${cause.message}`, { cause })
      : cause;
  });
  const [train, test] = [labelled, tested].map(({ rows }) => rowsWhere(rows, () => true));
  const plan = { folds: 1, repeats: 1, splits: () => [{ repeat: 1, fold: 1, train, test }] };
  return { plan, tested, training: await subsetsOf(labelled), testing: await subsetsOf(tested) };
}

export async function planComparison(
  labelled: LabelledTable,
  { common, split, test, weka }: CompareSettings,
  run: Run,
): Promise<ComparisonPlan> {
  if (test) return planWithTestData(labelled, test, common, run);
  let plan: Plan;
  if (weka) plan = wekaPlan(labelled, split, run.seed);
  else if (split.holdout) {
    const strata = evaluatorOf(labelled.outcome).strata(labelled.targets);
    plan = holdoutPlan({ ...labelled, strata }, split.holdout, split, run.seed);
  } else plan = planFolds(labelled, split, run.seed, run.warn);
  const parts = await subsetsOf(labelled, weka);
  return { plan, tested: labelled, training: parts, testing: parts };
}
