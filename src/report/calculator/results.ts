// One row's result.
import { coreOf } from '../../api/model.js';
import type { Model, ModelJson } from '../../api/types.js';

import type { Cell } from '../../data/table.js';
import { taskOf } from '../../tasks/index.js';

import { riskText, short } from '../format.js';
import { type Labels, valueLabel } from '../labels.js';
import type { CalculatorWording } from '../tasks/presenter.js';
import { element } from './dom.js';
import type { Choices } from './fields.js';

export const LEVEL = 0.95;
const MOST_DECIMALS = 10;

/** What the page holds for its script. The wording is made with the page, so the script need not know the tasks. */
export interface CalculatorData extends CalculatorWording {
  readonly model: ModelJson;
  /** What a printed or saved result calls the model. */
  readonly modelName: string;
  readonly labels?: Labels;
  /** For each input, its choices if it is a number with few values. */
  readonly choices: readonly (Choices | null)[];
  /** What the model does with a blank, if it does not fill it in the usual way. */
  readonly blankHandling?: string;
}

type BatchMethods = Readonly<Record<string, (rows: readonly (readonly Cell[])[]) => Float64Array>>;

export interface Result {
  readonly name: string;
  /** Its position among the model's answers. */
  readonly index: number;
  readonly value: number;
  /** The ends of its interval, if the model has one. */
  readonly ends?: readonly [number, number];
  readonly text: string;
  /** Writes another value on its scale, with as many digits. */
  readonly write: (value: number) => string;
  /** Its interval in words, if the model has one. */
  readonly interval?: string;
}

/** Amounts get the decimals that give their interval's width three digits, so that 2020.72 is not shown as 2021. */
function amountWriter(ends: Result['ends']): Result['write'] {
  const decimals = ends ? 2 - Math.floor(Math.log10(ends[1] - ends[0])) : Infinity;
  return decimals < MOST_DECIMALS ? (value) => value.toFixed(Math.max(0, decimals)) : short;
}

export function resultsOf(
  model: Model,
  row: readonly Cell[],
  { answers, risks, main }: CalculatorWording,
): Result[] {
  const { method } = taskOf(coreOf(model).meta.outcome);
  const values = (model as unknown as BatchMethods)[`${method}Batch`]([row]);
  const [kind, intervalsOf] =
    'predictionIntervalBatch' in model
      ? ['prediction', model.predictionIntervalBatch]
      : ['confidence', model.confidenceIntervalBatch];
  const ends = model.summary.intervals && intervalsOf([row], LEVEL);
  const results = answers.map(({ name, index }) => {
    const own = ends && ([ends[2 * index], ends[2 * index + 1]] as const);
    const write = risks ? riskText : amountWriter(own);
    const interval = own && `${100 * LEVEL}% ${kind} interval: ${write(own[0])} to ${write(own[1])}`;
    return { name, index, value: values[index], ends: own, text: write(values[index]), write, interval };
  });
  return main === 'largest' ? results.sort((a, b) => b.value - a.value) : results;
}

export function bar(className: string, share: number): HTMLElement {
  const fill = element('span', '');
  fill.style.width = `${100 * share}%`;
  return element('div', className, fill);
}

/** A risk on a scale from 0 to 100%, with a line across its interval. */
function meter({ value, ends }: Result): HTMLElement {
  const made = bar('meter', value);
  if (!ends) return made;
  const line = made.appendChild(element('i', ''));
  Object.assign(line.style, { left: `${100 * ends[0]}%`, width: `${100 * (ends[1] - ends[0])}%` });
  return made;
}

export function resultElements(
  model: Model,
  row: readonly Cell[],
  results: readonly Result[],
  { risks, note, labels }: CalculatorData,
): HTMLElement[] {
  const shown = results.map((result) => {
    const { name, value, text, interval } = result;
    const figure = Object.assign(element('data', '', text), { value });

    return element(
      'div',
      results.length > 1 ? 'result' : 'result alone',
      element('span', '', name),
      figure,
      ...(risks ? [meter(result)] : []),
      ...(interval ? [element('small', 'interval quiet', interval)] : []),
    );
  });
  if (note) shown.push(element('p', 'quiet', note));
  if (!('threshold' in model) || model.threshold === undefined) return shown;
  const label = model.predict(row);
  const verdict = `At the model's threshold of ${riskText(model.threshold)}, it predicts “${valueLabel(labels, model.target, label) ?? label}”.`;
  return [...shown, element('p', 'quiet', verdict)];
}
