// From what a learner returns to a model.

import { ElrError, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { Dataset, Totals } from '../data/dataset.js';
import type { ClassOutcome } from '../data/schema.js';
import type { HeldOut, Parts, Trained } from '../learners/contract.js';
import { type Link, probabilitiesOf } from '../learners/link.js';
import { columnOf } from '../linalg/matrix.js';
import { chooseThreshold, type ThresholdRule } from '../stats/threshold.js';
import { createModel } from './learners.js';
import type { Meta } from './model.js';
import { tuningFigures } from './tuning-figures.js';
import type { Model, Summary } from './types.js';

export interface Fitted extends Parts {
  readonly link: Link;
  readonly threshold?: number;
  readonly details: Omit<Summary, 'rows' | 'leftOut' | 'seed' | 'warnings'>;
}

/** Applies a threshold's rule to scores that the model did not learn from. */
function thresholdFor(
  rule: ThresholdRule,
  { positive }: ClassOutcome,
  link: Link,
  { rows, scores }: HeldOut,
): number {
  const actual = rows.targets.map((label) => (label === positive ? 1 : 0));
  return chooseThreshold(
    rule,
    actual,
    columnOf(probabilitiesOf(link, positive, scores), positive, 2),
    rows.weights,
  );
}

function prevalenceOf({ outcome, classWeights }: Totals): number | undefined {
  if (outcome.kind !== 'classifier' || classWeights.length > 2) return undefined;
  return classWeights[outcome.positive] / (classWeights[0] + classWeights[1]);
}

/** A classifier or a regressor, with its threshold and the figures of its tuning. */
export function describeFit(data: Totals, trained: Trained, threshold: ThresholdRule = 0.5): Fitted {
  const { outcome } = data;
  const { link, heldOut } = trained;
  return {
    ...trained,
    threshold:
      outcome.kind === 'classifier' && heldOut
        ? thresholdFor(threshold, outcome, link, heldOut)
        : Number(threshold),
    details: {
      classRows: outcome.kind === 'classifier' ? data.classRows : undefined,
      prevalence: prevalenceOf(data),
      thresholdRule: typeof threshold === 'number' ? undefined : threshold,
      ...trained.details,
      tuning: tuningFigures(data, trained),
    },
  };
}

function explainSingular(cause: unknown): never {
  if (!(cause instanceof ElrError && cause.code === 'SINGULAR')) throw cause;
  const likely = `Most likely ${optionName('gamma')} is extreme, unscaled inputs are huge, or a few rows hold nearly all the weight.`;
  throw new ElrError('SINGULAR', `The model's equations cannot be solved. ${likely} ${cause.message}`, {
    cause,
  });
}

/** `warnings` is read once the fitting is done. */
export async function toModel(
  learner: string,
  { inputs, outcome, rows, leftOut }: Pick<Dataset, 'inputs' | 'outcome' | 'rows' | 'leftOut'>,
  fitting: Promise<Fitted>,
  seed: number,
  warnings: readonly Warning[],
): Promise<Model> {
  const { link, threshold = 0.5, details, state, arrays } = await fitting.catch(explainSingular);
  const summary = { rows, leftOut, seed, ...details, warnings };
  const meta: Meta = { type: 'model', learner, inputs, outcome, link, threshold, summary, state };
  return createModel(meta, arrays);
}
