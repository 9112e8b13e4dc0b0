// A spec or sums in words.

import { isSums } from '../../api/sums/files.js';
import { effectiveRowsOf } from '../../api/sums/setup.js';
import type { SpecParts, SumsParts } from '../../api/sums/types.js';
import { optionName } from '../../core/option-names.js';
import { taskOf } from '../../tasks/index.js';
import type { Block, Fact } from '../blocks.js';
import { count, counted } from '../format.js';
import { inputTable } from './columns.js';

export function sumsJson(parts: SpecParts) {
  const { fingerprint, learner, outcome, keepRows, inputs, warnings } = parts.header;
  const common = {
    fingerprint,
    learner,
    hidden: parts.arrays.biases.length,
    target: Object.values(taskOf(outcome).columnOptions).flat(),
  };
  if (!isSums(parts)) return { kind: 'spec', ...common, holdsRows: false, keepRows, warnings, inputs };
  const { rows, leftOut, shards, holdsRows } = parts;
  return {
    kind: 'sums',
    ...common,
    holdsRows,
    rows,
    effectiveRows: effectiveRowsOf(parts),
    leftOut,
    shards: shards.length,
    inputs: parts.inputs,
  };
}

export const fadedFacts = ({ rows, effectiveRows }: SumsParts): Fact[] =>
  effectiveRows === undefined
    ? []
    : [
        [
          'Faded',
          `older rows weigh less, so the ${counted(rows, 'row')} count as ${count(Math.round(effectiveRows))}`,
        ],
      ];

export function sumsFacts(parts: SpecParts): Fact[] {
  const { fingerprint, learner, hidden, target, inputs } = sumsJson(parts);
  const spec: Fact = [
    'Spec',
    `${fingerprint}: ${learner}, ${count(hidden)} hidden units, ${count(inputs.length)} inputs, for ${target.join(', ')}`,
  ];
  if (!isSums(parts)) {
    const later = parts.header.keepRows
      ? `will keep a sample of rows, unless made with ${optionName('keepRows', false)}`
      : 'will keep none either';
    return [spec, ['Patient rows', { notice: `not stored in the spec; its sums ${later}` }]];
  }
  const { rows, leftOut, shards, id, holdsRows, problems } = parts;
  const dropped = leftOut.missingTarget + leftOut.zeroWeight;
  const kept = Math.max(...problems.map(({ sample }) => sample.count));
  return [
    spec,
    [
      'Rows',
      `${count(rows)} from ${counted(shards.length, 'shard')}${dropped ? `; ${count(dropped)} left out with no target or weight 0` : ''}`,
    ],
    ...fadedFacts(parts),
    ['Folds', `${parts.header.folds}, by ${id === true ? 'id' : (id ?? 'position')}`],
    [
      'Patient rows',
      holdsRows
        ? `${count(kept)} can be read out of these sums: guard them as you do the data`
        : 'not stored in the sums',
    ],
  ];
}

/** What `inspect` shows of a spec or sums. */
export const sumsDocument = (parts: SpecParts): Block[] => [
  { facts: sumsFacts(parts) },
  inputTable(sumsJson(parts).inputs),
];
