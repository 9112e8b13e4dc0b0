// Reading one or more columns of numbers to predict.

import { checkSpan, readNumbers } from '../../data/columns.js';
import type { Roles } from '../../data/roles.js';
import type { TargetSurvey } from '../../data/survey.js';
import type { Batch } from '../../data/table.js';
import type { OutcomeFacts } from '../task.js';
import { TargetExtremes } from './extremes.js';

export function readNumericTargets({ table, targets }: Roles, batch: Batch): Float64Array {
  const out = new Float64Array(batch.rows * targets.length);
  for (const [k, column] of targets.entries())
    readNumbers(batch, column, table.names[column], out, k, targets.length);
  return out;
}

export function surveyNumbers(roles: Roles): TargetSurvey<OutcomeFacts> {
  const targets = roles.targets.map((column) => roles.table.names[column]);
  const extremes = new TargetExtremes(targets);
  const [classRows, classWeights] = [[0], [0]];
  return {
    read(batch, weights) {
      const values = readNumericTargets(roles, batch);
      extremes.add(batch, values);
      classRows[0] += batch.rows;
      for (const weight of weights) classWeights[0] += weight;
      return values;
    },
    finish(warn) {
      const targetRanges = extremes.ranges();
      // Squared errors must neither overflow nor vanish.
      for (const [k, name] of targets.entries()) checkSpan(name, targetRanges[k], 1e-100, 1e100);
      extremes.warnings().forEach(warn);
      return {
        facts: {
          outcome: { kind: 'regressor', targets },
          classRows,
          classWeights,
          classFactors: [1],
          targetRanges,
        },
        recode: (value) => value,
        readAgain: (batch) => readNumericTargets(roles, batch),
      };
    },
  };
}
