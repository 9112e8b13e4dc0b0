// A spec or sums in words.
import { isSums } from '../api/sums/files.js';
import type { SpecParts } from '../api/sums/types.js';
import { taskOf } from '../tasks/index.js';
import { count } from './terminal.js';

/** What `--json` prints of them. */
export function stepFacts(parts: SpecParts) {
  const { fingerprint, learner, outcome, keepRows, inputs, warnings } = parts.header;
  const common = {
    fingerprint,
    learner,
    hidden: parts.arrays.biases.length,
    target: Object.values(taskOf(outcome).columnOptions).flat(),
  };
  if (!isSums(parts)) return { kind: 'spec', ...common, holdsRows: false, keepRows, warnings, inputs };
  const { rows, leftOut, shards, holdsRows } = parts;
  return { kind: 'sums', ...common, holdsRows, rows, leftOut, shards: shards.length, inputs: parts.inputs };
}

export function stepLines(parts: SpecParts): string[][] {
  const { fingerprint, learner, hidden, target, inputs } = stepFacts(parts);
  const spec = [
    'Spec',
    `${fingerprint}: ${learner}, ${count(hidden)} hidden units, ${count(inputs.length)} inputs, for ${target.join(', ')}`,
  ];
  if (!isSums(parts)) {
    const later = parts.header.keepRows
      ? 'will keep a sample of rows, unless made with --no-rows'
      : 'will keep none either';
    return [spec, ['Patient rows', `not stored in the spec; its sums ${later}`]];
  }
  const { rows, leftOut, shards, id, holdsRows, problems } = parts;
  const dropped = leftOut.missingTarget + leftOut.zeroWeight;
  const kept = Math.max(...problems.map(({ sample }) => sample.count));
  return [
    spec,
    [
      'Rows',
      `${count(rows)} from ${count(shards.length)} shard${shards.length === 1 ? '' : 's'}${dropped ? `; ${count(dropped)} left out with no target or weight 0` : ''}`,
    ],
    ['Folds', `${parts.header.folds}, by ${id === true ? 'id' : (id ?? 'position')}`],
    [
      'Patient rows',
      holdsRows
        ? `${count(kept)} can be read out of these sums: guard them as you do the data`
        : 'not stored in the sums',
    ],
  ];
}
