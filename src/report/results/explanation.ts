// What `explain` and `importance` found.
import type { Model } from '../../api/types.js';
import { type Input, isEmpty, valueText } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { sigmoid } from '../../tasks/link.js';
import type { Explanation } from '../../validation/explain.js';
import type { Importance } from '../../validation/importance.js';
import type { Block } from '../blocks.js';
import { figureText, titleOf } from '../figures.js';
import { brief, count, fixed } from '../format.js';
import { presenterOf } from '../tasks/index.js';

function cellText(input: Input, value: Cell): string {
  if (isEmpty(input) || value === null) return '(blank)';
  return typeof value === 'number' ? valueText(input, value, brief) : String(value);
}

/** `place` says which row was explained. */
export function explanationDocument(explanation: Explanation, model: Model, place: string): Block[] {
  const { output, units, baseline, prediction, exact, byInput } = explanation;
  const odds = units === 'log-odds';
  const amount = odds ? fixed : brief;
  const total = (value: number): string =>
    amount(value) + (odds ? ` (probability ${fixed(sigmoid(value))})` : '');
  const inputs = new Map(model.inputs.map((input) => [input.name, input]));
  const rows = byInput.map(({ name, value, typical, contribution, standardError }) => [
    name,
    ...[value, typical].map((cell) => cellText(inputs.get(name) as Input, cell)),
    (contribution > 0 ? '+' : '') + amount(contribution),
    ...(exact ? [] : [amount(standardError)]),
  ]);
  const subject = presenterOf(model).calculator(model).outputs?.[String(output)] ?? output;
  return [
    { lines: [`${odds ? 'Log-odds of' : 'Predicted'} ${subject}, for ${place}`] },
    {
      facts: [
        ['Typical row', total(baseline)],
        ['This row', total(prediction)],
      ],
    },
    {
      table: [['column', 'value', 'typical', 'contribution', ...(exact ? [] : ['standard error'])], ...rows],
    },
  ];
}

export function importanceDocument({
  metric,
  baseline,
  repeats,
  rows,
  sampled,
  byInput,
}: Importance): Block[] {
  const used = `${sampled < rows ? `a sample of ${count(sampled)} of ` : ''}${count(rows)} rows`;
  const lines = byInput.map(({ name, mean, sd }) => [name, figureText(metric, mean), figureText(metric, sd)]);
  return [
    `${titleOf(metric)} is ${figureText(metric, baseline)} on ${used}. Shuffles of each column: ${repeats}`,
    { table: [['column', 'worse by', 'sd'], ...lines] },
  ];
}
