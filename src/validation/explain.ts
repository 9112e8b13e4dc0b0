import { coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import type { Warning } from '../core/errors.js';
import {
  checkOptions,
  LABEL,
  type OptionValues,
  option,
  SEED,
  wholeNumber,
  withDefaults,
} from '../core/options.js';
import { createRowReader, type Row } from '../data/row-reader.js';
import { UNSEEN } from '../data/schema.js';
import type { Label } from '../data/values.js';
import { columnOf, isList } from '../linalg/matrix.js';
import { taskOf } from '../tasks/index.js';
import { answersOf, outputCount } from '../tasks/scoring.js';
import { type RowFunction, shapley } from './shapley.js';

export const EXPLAIN_OPTIONS = {
  output: option(
    LABEL,
    'The class, target or horizon to explain. The default is the positive class (of more than two, the predicted one), the first target or the last horizon.',
  ),
  orders: option(
    wholeNumber(2, 10_000),
    'When more than 12 inputs differ from the typical row, their contributions are estimated from this many random orders of the inputs. The default is 100, or fewer above 40 inputs.',
  ),
  seed: option(SEED, 'The random seed for the orders of the inputs.', 1),
};

/** An order scores a row for each input, and a row costs more the more inputs it has, so wide tables get fewer orders. */
const defaultOrders = (inputs: number): number => Math.max(8, Math.min(100, Math.ceil(4000 / inputs)));

/** The options of `explain`. */
export interface ExplainOptions extends OptionValues<typeof EXPLAIN_OPTIONS> {}

/** Why a row gets its prediction: `baseline` and the contributions add up to `prediction`. */
export interface Explanation {
  readonly output: Label;
  /** Log-odds of the class against the rest or of the event by the horizon, or the target's own units. */
  readonly units: 'log-odds' | 'target';
  /** The prediction for the typical row: each number at its training median, each category at its commonest level. */
  readonly baseline: number;
  readonly prediction: number;
  /** False where the contributions are estimated from random orders. */
  readonly exact: boolean;
  /** Largest first, whatever the sign. */
  readonly byInput: readonly {
    readonly name: string;
    readonly value: Label | null;
    readonly typical: Label;
    readonly contribution: number;
    readonly standardError: number;
  }[];
  /** What `model.check` says of the row. */
  readonly warnings: readonly Warning[];
}

/** One row's contributions by input column: Shapley values against the typical training row. */
export function explain<In extends Row = Row>(
  model: Model<In>,
  row: NoInfer<In>,
  options: ExplainOptions = {},
): Explanation {
  checkOptions(options, EXPLAIN_OPTIONS, 'explain');
  return explainRow(model as Model, row, options);
}

/** With `answer`, it explains that one of the model's answers as it stands, so a risk and not its log-odds. */
export function explainRow(model: Model, row: Row, options: ExplainOptions, answer?: number): Explanation {
  const core = coreOf(model);
  const { inputs, outcome, link } = core.meta;
  const { output, orders = defaultOrders(inputs.length), seed } = withDefaults(options, EXPLAIN_OPTIONS);
  const typical = inputs.map((input) => (input.type === 'number' ? input.fill : input.commonest));
  const read = createRowReader(inputs);
  const [values, reference] = [row, typical].map((given) => {
    const out = new Float64Array(inputs.length);
    read(given, out, 0);
    return out;
  });
  const { explained, answers } = taskOf(outcome);
  function scoresOf(given: Float64Array, rows: number): Float64Array {
    const scores = new Float64Array(rows * outputCount(outcome));
    core.scorer.score(given, rows, scores);
    return scores;
  }
  const k = answer ?? explained.find(output, answersOf(core.meta, scoresOf(values, 1)));
  const predict: RowFunction = (given, rows) =>
    answer === undefined
      ? explained.values(link, scoresOf(given, rows), k)
      : columnOf(answersOf(core.meta, scoresOf(given, rows)), k, answers);
  const shares = shapley(predict, values, reference, orders, seed);

  const byInput = inputs.map((input, j) => {
    const cell = (row as Record<string, Label>)[isList(row) ? j : input.name];
    const known = input.type === 'number' ? values[j] : values[j] === UNSEEN ? cell : input.levels[values[j]];
    return {
      name: input.name,
      value: Number.isNaN(values[j]) ? null : known,
      typical: typical[j],
      contribution: shares.values[j],
      standardError: shares.errors[j],
    };
  });
  return {
    output: explained.outputs[k],
    units: answer === undefined ? explained.units : 'target',
    baseline: predict(reference, 1)[0],
    prediction: predict(values, 1)[0],
    exact: shares.exact,
    byInput: byInput.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution)),
    warnings: model.check(row),
  };
}
