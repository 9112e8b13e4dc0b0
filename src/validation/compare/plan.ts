// The splits of a comparison, whichever way they are made, with their rows ready to fit and to score.

import { ElrError, quote } from '../../core/errors.js';
import { findColumn } from '../../data/columns.js';
import { type Data, openData } from '../../data/memory-table.js';
import { groupReader, usableBatches } from '../../data/roles.js';
import { concatenate } from '../../data/rows.js';
import { tableValues } from '../../data/table-values.js';
import type { Run } from '../../learners/contract.js';
import { columnOf } from '../../linalg/matrix.js';
import { assignRoles, type RoleOptions } from '../../tasks/dataset.js';
import { taskOf } from '../../tasks/index.js';
import { checkHorizons } from '../../tasks/survival/read.js';
import { cacheRows, type Subset } from '../cached-rows.js';
import { holdoutPlan } from '../holdout.js';
import type { LabelledTable } from '../labelled-table.js';
import { type Plan, planFolds, rowsWhere } from '../splits.js';
import { outcomeOptions } from '../subset.js';
import { wekaPlan } from '../weka-splits.js';
import type { CompareSettings } from './options.js';

/** A larger table is read again for each fit. */
const MAX_CACHED_CELLS = 5e6;

export interface ComparisonPlan {
  readonly plan: Plan;
  /** The cohort that a split's `test` numbers. */
  readonly tested: LabelledTable;
  training(rows: Int32Array): Subset;
  testing(rows: Int32Array): Subset;
}

/** The groups of a cohort's rows, as they are written. */
async function groupNames({ table, positions }: LabelledTable, name: string): Promise<Set<string>> {
  const column = findColumn(table, name, 'the group');
  const parts: string[][] = [];
  for await (const batch of table.batches()) parts.push(batch.cells(column).map(String));
  const all = parts.flat();
  return new Set(Array.from(positions, (position) => all[position]));
}

/** Separate rows, read by the training rows' classes and columns. Every cell is checked before any learner is fitted. */
async function readTestRows(
  training: LabelledTable,
  data: Data,
  { weights, group }: RoleOptions,
  run: Run,
): Promise<LabelledTable> {
  const opened = await openData(data);
  const { outcome } = training;
  const roles = assignRoles(opened, { ...(!opened.targets && outcomeOptions(outcome)), weights, group });
  if (outcome.kind === 'survival' && roles.targets.length !== 2)
    throw new ElrError('BAD_DATA', 'y needs two columns: the time and the event.');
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
  if (outcome.kind === 'survival') checkHorizons(outcome.horizons, columnOf(targets, 0, 2));
  if (leftOut.missingTarget > 0) {
    const message = `Test rows left out because they have no target: ${leftOut.missingTarget}.`;
    run.warn({ code: 'missing-test-target', value: leftOut.missingTarget, message });
  }
  const both =
    typeof group === 'string'
      ? [...(await groupNames(training, group))].filter((name) => known.has(name))
      : [];
  if (both.length > 0) {
    const message = `Groups in both the training and the test data, which flatters every learner: ${both.length}, such as ${quote(both[0])}.`;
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

async function partsOf(labelled: LabelledTable, reordered?: boolean): Promise<(rows: Int32Array) => Subset> {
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
      `With "test", ${quote(array)} must name a column that both tables have.`,
    );
  const tested = await readTestRows(labelled, data, roles, run).catch((cause) => {
    throw cause instanceof ElrError
      ? new ElrError(cause.code, `In the test data: ${cause.message}`, { cause })
      : cause;
  });
  const [train, test] = [labelled, tested].map(({ rows }) => rowsWhere(rows, () => true));
  const plan = { folds: 1, repeats: 1, splits: () => [{ repeat: 1, fold: 1, train, test }] };
  return { plan, tested, training: await partsOf(labelled), testing: await partsOf(tested) };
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
    // Follow-up is stratified by whether it ended with the event.
    const targets =
      labelled.outcome.kind === 'survival' ? columnOf(labelled.targets, 1, 2) : labelled.targets;
    plan = holdoutPlan({ ...labelled, targets }, split.holdout, split, run.seed);
  } else plan = planFolds(labelled, split, run.seed, run.warn);
  const parts = await partsOf(labelled, weka);
  return { plan, tested: labelled, training: parts, testing: parts };
}
