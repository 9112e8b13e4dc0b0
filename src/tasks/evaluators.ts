// The table of the tasks' evaluation parts. Only validation imports it.

import { classEvaluation } from './classification/evaluation.js';
import type { Evaluator, TaskEvaluation } from './evaluation.js';
import { taskTypeOf } from './index.js';
import type { Outcome } from './outcome.js';
import { numberEvaluation } from './regression/evaluation.js';
import { survivalEvaluation } from './survival/evaluation.js';
import type { TaskName } from './task.js';

export const EVALUATIONS = {
  classification: classEvaluation,
  regression: numberEvaluation,
  survival: survivalEvaluation,
} satisfies Record<TaskName, unknown>;

type MetricsOf<Each> = Each extends { readonly metrics: infer Metrics } ? keyof Metrics : never;

/** The name of a figure that `importance` can use for some task. */
export type Metric = MetricsOf<(typeof EVALUATIONS)[TaskName]>;

export const evaluationOf = ({ name }: { readonly name: TaskName }): TaskEvaluation => EVALUATIONS[name];

export const evaluatorOf = (outcome: Outcome): Evaluator => evaluationOf(taskTypeOf(outcome)).bind(outcome);
