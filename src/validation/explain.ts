import { type Core, coreOf } from '../api/model.js';
import type { Model } from '../api/types.js';
import { ElrError, quote, type Warning } from '../core/errors.js';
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
import { findClass } from '../tasks/classification/read.js';
import { logitOf } from '../tasks/link.js';
import { outputCount } from '../tasks/scoring.js';
import { horizonIndex } from '../tasks/survival/scoring.js';
import { type RowFunction, shapley } from './shapley.js';

export const EXPLAIN_OPTIONS = {
  output: option(
    LABEL,
    'The class, target or horizon to explain; by default the positive or predicted class, the first target or the last horizon.',
  ),
  orders: option(
    wholeNumber(2, 10_000),
    'The number of random orders of the inputs, where more than 12 differ from the typical row.',
    100,
  ),
  seed: option(SEED, 'Decides the random orders.', 1),
};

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

function outputIndex(model: Model, row: Row, output?: Label): number {
  if (model.kind === 'classifier')
    return findClass(model.classes, output ?? model.positive ?? model.predict(row), 'the output');
  if (model.kind === 'survival') return horizonIndex(model.horizons, Number(output ?? model.horizons.at(-1)));
  const index = output === undefined ? 0 : model.targets.indexOf(String(output));
  if (index >= 0) return index;
  throw new ElrError(
    'BAD_OPTION',
    `${quote(output)} is not among the targets: ${model.targets.map(quote).join(', ')}.`,
  );
}

/** Output `k` of the model. Log-odds come from the logits, since a probability near 1 has lost them. */
function gameOf({ meta: { outcome, link }, scorer }: Core, k: number): RowFunction {
  const outputs = outputCount(outcome);
  return (values, rows) => {
    const scores = new Float64Array(rows * outputs);
    scorer.score(values, rows, scores);
    if (outcome.kind === 'regressor') return columnOf(scores, k, outputs);
    if (outcome.kind === 'survival') {
      // Sorted, as the risks are.
      const logits = scores.map((score, at) => logitOf(link[at % outputs], score));
      return new Float64Array(rows).map(
        (_, row) => logits.subarray(row * outputs, (row + 1) * outputs).sort()[k],
      );
    }
    if (outputs === 1)
      return scores.map((score) => (k === outcome.positive ? 1 : -1) * logitOf(link[0], score));
    return new Float64Array(rows).map((_, row) => {
      const logits = link.map((curve, other) => logitOf(curve, scores[row * outputs + other]));
      const [own] = logits.splice(k, 1);
      const largest = Math.max(...logits);
      return own - largest - Math.log(logits.reduce((total, logit) => total + Math.exp(logit - largest), 0));
    });
  };
}

/** One row's contributions by input column: Shapley values against the typical training row. */
export function explain(model: Model, row: Row, options: ExplainOptions = {}): Explanation {
  checkOptions(options, EXPLAIN_OPTIONS, 'explain');
  const { output, orders, seed } = withDefaults(options, EXPLAIN_OPTIONS);
  const core = coreOf(model);
  const { inputs, outcome } = core.meta;
  const typical = inputs.map((input) => (input.type === 'number' ? input.fill : input.commonest));
  const read = createRowReader(inputs);
  const [values, reference] = [row, typical].map((given) => {
    const out = new Float64Array(inputs.length);
    read(given, out, 0);
    return out;
  });
  const k = outputIndex(model, row, output);
  const predict = gameOf(core, k);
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
    output: ('classes' in outcome
      ? outcome.classes
      : 'targets' in outcome
        ? outcome.targets
        : outcome.horizons)[k],
    units: outcome.kind === 'regressor' ? 'target' : 'log-odds',
    baseline: predict(reference, 1)[0],
    prediction: predict(values, 1)[0],
    exact: shares.exact,
    byInput: byInput.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution)),
    warnings: model.check(row),
  };
}
