import { columnOf, ROLE_RULES } from '../api/fit.js';
import { coreOf } from '../api/model.js';
import { tableValues } from '../api/table-values.js';
import type { Classifier, Model, Regressor } from '../api/types.js';
import { type Data, openData } from '../data/memory-table.js';
import { targetReader } from '../data/outcome-survey.js';
import { assignRoles, type LeftOut, type RoleOptions, usableBatches } from '../data/roles.js';
import { concatenate } from '../data/rows.js';
import { outputCount } from '../data/schema.js';
import type { Label } from '../data/values.js';
import { ElrError, type Warning } from '../errors.js';
import { probabilitiesOf } from '../learners/link.js';
import { sum } from '../linalg/matrix.js';
import { type ClassificationMetrics, classificationMetrics } from '../metrics/classification.js';
import { type RegressionMetrics, regressionMetrics } from '../metrics/regression.js';
import { checkOptions } from '../options.js';

/** The target is the column that the model was trained on, unless another is named. */
export type EvaluateOptions = Pick<RoleOptions, 'target' | 'weights'>;

interface Common {
  readonly rows: number;
  readonly leftOut: LeftOut;
  readonly warnings: readonly Warning[];
}

export interface ClassifierEvaluation extends Common, ClassificationMetrics {
  readonly kind: 'classifier';
  readonly classes: readonly Label[];
}

export interface RegressorEvaluation extends Common {
  readonly kind: 'regressor';
  readonly byTarget: readonly (RegressionMetrics & { readonly target: string })[];
}

export type Evaluation = ClassifierEvaluation | RegressorEvaluation;

/** How well a model does on labelled rows. */
export function evaluate(
  model: Classifier,
  data: Data,
  options?: EvaluateOptions,
): Promise<ClassifierEvaluation>;
export function evaluate(
  model: Regressor,
  data: Data,
  options?: EvaluateOptions,
): Promise<RegressorEvaluation>;
export function evaluate(model: Model, data: Data, options?: EvaluateOptions): Promise<Evaluation>;
export async function evaluate(model: Model, data: Data, options: EvaluateOptions = {}): Promise<Evaluation> {
  checkOptions(options, { target: ROLE_RULES.target, weights: ROLE_RULES.weights }, 'evaluate');
  const { meta, scorer } = coreOf(model);
  const { outcome, inputs, link, threshold, summary } = meta;
  const opened = await openData(
    data,
    inputs.map(({ name }) => name),
  );
  const trainedOn = outcome.kind === 'classifier' ? outcome.target : outcome.targets;
  const roles = assignRoles(opened, {
    ...options,
    target: options.target ?? (opened.targets ? undefined : trainedOn),
  });
  const values = tableValues(inputs, roles.table);
  const readTargets = targetReader(roles, outcome);
  const leftOut = { missingTarget: 0, zeroWeight: 0 };
  const parts: Float64Array[][] = [[], [], []];
  for await (const { batch, weights } of usableBatches(roles, leftOut)) {
    const scores = new Float64Array(batch.rows * outputCount(outcome));
    scorer.score(values.read(batch), batch.rows, scores);
    for (const [i, part] of [scores, readTargets(batch), weights].entries()) parts[i].push(part);
  }
  const [scores, targets, weights] = parts.map(concatenate);
  if (weights.length === 0) throw new ElrError('BAD_DATA', 'No row has a target to evaluate against.');
  const common = { rows: weights.length, leftOut, warnings: values.warnings() };

  if (outcome.kind === 'regressor') {
    const byTarget = outcome.targets.map((target, k, { length }) => ({
      target,
      ...regressionMetrics(columnOf(targets, k, length), columnOf(scores, k, length), weights),
    }));
    return { kind: 'regressor', ...common, byTarget };
  }
  const { classes, positive } = outcome;
  const prevalence = summary.classRows && summary.classRows[positive] / sum(summary.classRows);
  const settings = { classes: classes.length, positive, threshold, weights, prevalence };
  return {
    kind: 'classifier',
    classes,
    ...common,
    ...classificationMetrics(targets, probabilitiesOf(link, positive, scores), settings),
  };
}
