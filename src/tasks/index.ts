// The table of tasks, and the ways to find one: from a fit's options, or from a model's outcome.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { OptionValues } from '../core/options.js';
import type { InputOptions } from '../data/survey.js';
import type { Cell } from '../data/table.js';
import { columnOf } from '../linalg/matrix.js';
import { CLASS_OPTIONS } from './classification/read.js';
import { classification } from './classification/task.js';
import type { Outcome } from './outcome.js';
import { regression } from './regression/task.js';
import { answersOf } from './scoring.js';
import { FOLLOW_UP_OPTIONS } from './survival/options.js';
import { survival } from './survival/task.js';
import { TARGET_OPTIONS } from './target-column.js';
import type { SavedTask, Task, TaskType, Training } from './task.js';

/** By the `kind` of the task's outcome, which is also that of its models. */
export const TASKS = { classifier: classification, regressor: regression, survival } satisfies Record<
  Outcome['kind'],
  unknown
>;

/** The options of all the tasks, apart from those that only some learners take. */
export const TASK_OPTIONS = { ...TARGET_OPTIONS, ...CLASS_OPTIONS, ...FOLLOW_UP_OPTIONS };
export type TaskOptions = OptionValues<typeof TASK_OPTIONS>;

type AnyTaskType = TaskType<TaskOptions & InputOptions>;

export const taskTypeOf = (outcome: Outcome): AnyTaskType => TASKS[outcome.kind];
export const taskOf = (outcome: Outcome): Task => taskTypeOf(outcome).bind(outcome);

/** For an outcome that a learner has been given, which is one of follow-up only if it has a baseline hazard. */
export const trainingOf = (outcome: Outcome): Training => taskOf(outcome).training as Training;

export function taskTypeFor({ horizon, task }: TaskOptions): AnyTaskType {
  if (horizon !== undefined) return survival;
  return task === 'regression' ? regression : classification;
}

/** Refuses an option that belongs to another task than `task`. */
export function checkTaskOptions(options: TaskOptions, task = taskTypeFor(options)): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || Object.hasOwn(task.options, name)) continue;
    const owner = Object.values(TASKS).find((other) => Object.hasOwn(other.options, name));
    if (!owner) continue;
    const usage = owner.usage ?? task.usage;
    throw new ElrError(
      'BAD_OPTION',
      `${optionName(name)} is for ${owner.title}, not for ${task.title}.${usage ? ` ${usage}` : ''}`,
    );
  }
}

/** The columns that a scored table gains, in the order of the task's `resultNames`. */
export function resultColumns(
  saved: SavedTask & { outcome: Outcome },
  scores: Float64Array,
): ArrayLike<Cell>[] {
  const task = taskOf(saved.outcome);
  const answers = answersOf(saved, scores);
  const numbers = Array.from({ length: task.answers }, (_, k) => columnOf(answers, k, task.answers));
  return [...(task.decisions?.(saved, answers) ?? []), ...numbers];
}

/** The names of the last of those columns, which hold the probabilities, predictions or risks. */
export function answerNames(outcome: Outcome): string[] {
  const { resultNames, answers } = taskOf(outcome);
  return resultNames.slice(-answers);
}
