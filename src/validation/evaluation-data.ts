// Reads all that `evaluate` needs from a table, in one pass.

import type { Core } from '../api/model.js';
import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { BOOLEAN, either, listOf, NAME, NAMES, type OptionValues, oneOf, option } from '../core/options.js';
import { describeCell, readNumbers } from '../data/columns.js';
import { type Data, openData } from '../data/memory-table.js';
import { groupReader, type LeftOut, ROLE_OPTIONS, type Roles } from '../data/roles.js';
import type { SurveyedTargets } from '../data/survey.js';
import type { Table } from '../data/table.js';
import { pickRows } from '../linalg/matrix.js';
import { PROBABILITY } from '../stats/check.js';
import { assignRoles, rolesFor } from '../tasks/dataset.js';
import type { Observations, Predictions, ScoreKind, Warn } from '../tasks/evaluation.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import { checkTaskOptions, TASK_OPTIONS, taskTypeFor, taskTypeOf } from '../tasks/index.js';
import { followUpTargets } from '../tasks/survival/follow-up.js';
import type { OutcomeFacts } from '../tasks/task.js';
import { columnFor } from './labelled-table.js';
import { STEP_OPTIONS } from './progress.js';
import { type BatchReader, LABEL_OPTIONS, modelReaders, readLabelled, requireTwoClasses } from './scored.js';
import { rowsWhere } from './splits.js';
import { type Subgroup, subgroupReader } from './subgroups.js';

export const EVALUATION_DATA_OPTIONS = {
  ...LABEL_OPTIONS,
  group: option(
    ROLE_OPTIONS.group,
    "The column that identifies the patient, or other group, that each row belongs to. The bootstrap keeps a group's rows together.",
  ),
  threshold: option(
    PROBABILITY,
    "For two classes, the probability from which a row is labelled positive. The default is the model's threshold, or 0.5 without a model.",
  ),
  by: option(
    either(NAME, NAMES),
    'Columns that define subgroups, such as sex. The figures are repeated for each subgroup.',
  ),
  caseSensitive: option(BOOLEAN, 'Treats subgroups whose names differ only in letter case as different.'),
  score: option(
    either(NAME, listOf<number | null>()),
    'A column of existing scores to evaluate. A higher score must mean the positive class, or an earlier event.',
  ),
  scoreKind: option(
    oneOf('probability', 'ranking'),
    'Whether the scores are probabilities or only rank the rows. By default they count as probabilities if they lie from 0 to 1 and are not all 0 or 1.',
  ),
  horizon: option(
    TASK_OPTIONS.horizon,
    "For survival, the horizons at which to evaluate. The default is each of the model's horizons that the follow-up reaches.",
  ),
  ...STEP_OPTIONS,
};

/** What `evaluate` also takes for a score column with no model, which would otherwise say these things. */
export const SCORE_ALONE_OPTIONS = {
  task: option(
    TASK_OPTIONS.task,
    'Without a model, whether the target holds classes or numbers.',
    'classification',
  ),
  positive: option(
    TASK_OPTIONS.positive,
    'Without a model, the positive class (by default the last in sorted order), or the labels that mean the event.',
  ),
  competing: option(TASK_OPTIONS.competing, 'Without a model, the labels that mean a competing cause.'),
};

type EvaluationDataOptions = OptionValues<typeof EVALUATION_DATA_OPTIONS & typeof SCORE_ALONE_OPTIONS>;

/** Some labelled rows, with the predictions of a model, of a score column, or of both. */
export interface EvaluationRows {
  readonly observations: Observations;
  readonly groups?: Float64Array;
  readonly model?: Predictions;
  readonly score?: Predictions;
}

export interface EvaluationData {
  readonly whole: EvaluationRows;
  readonly subgroups: readonly (Subgroup & { readonly members: Int32Array })[];
  readonly scoreKind?: ScoreKind;
  readonly leftOut: LeftOut & { readonly missingScore?: number };
}

const NOTHING: BatchReader = () => new Float64Array(0);

export function selectEvaluationRows(
  { observations, groups, model, score }: EvaluationRows,
  rows: Int32Array,
): EvaluationRows {
  const pick = (values: Float64Array): Float64Array =>
    pickRows(values, values.length / observations.weights.length, rows);
  return {
    observations: {
      outcome: observations.outcome,
      targets: pick(observations.targets),
      weights: pick(observations.weights),
    },
    groups: groups && pick(groups),
    model: model && { ...model, values: pick(model.values) },
    score: score && { ...score, values: pick(score.values) },
  };
}

/** Without a model, the classes come from the rows themselves. */
function outcomeSurvey(roles: Roles, options: EvaluationDataOptions) {
  const survey = taskTypeFor(options).survey(roles, { ...options, threshold: undefined });
  const read: BatchReader = (batch) => survey.read(batch, new Float64Array(batch.rows).fill(1));
  return { readers: [NOTHING, read], finish: survey.finish };
}

function finalTargets(
  { facts: { followUp }, recode }: SurveyedTargets<OutcomeFacts>,
  read: Float64Array,
): Float64Array {
  return followUp ? followUpTargets(followUp) : read.map(recode);
}

/** Reads a score column, with NaN for a blank. */
function scoreReader({ names }: Table, column: number, kind?: ScoreKind): BatchReader {
  return (batch) => {
    const scores = new Float64Array(batch.rows);
    readNumbers(batch, column, names[column], scores);
    const bad = kind === 'probability' ? scores.findIndex((score) => score < 0 || score > 1) : -1;
    if (bad < 0) return scores;
    const found = describeCell(batch, column, names[column], bad);
    throw new ElrError('BAD_VALUE', `${found}, but a probability must be from 0 to 1.`);
  };
}

export async function readEvaluationData(
  core: Core | undefined,
  data: Data,
  options: EvaluationDataOptions,
  warn: Warn,
): Promise<EvaluationData> {
  const { score, by = [], caseSensitive = false } = options;
  if (core) checkTaskOptions({ horizon: options.horizon }, taskTypeOf(core.meta.outcome));
  const roles = core ? await rolesFor(core.meta, data, options) : assignRoles(await openData(data), options);
  const scored = score === undefined ? undefined : columnFor(roles.table, score, 'score');
  if (scored && roles.targets.includes(scored.column))
    throw new ElrError('BAD_OPTION', `${quote(score)} is the target, so it cannot be the score.`);
  const source = core ? modelReaders(core, roles) : outcomeSurvey(roles, options);
  const splitters = [...new Set([by].flat())].map((name) => subgroupReader(roles.table, name, caseSensitive));
  const readGroups = groupReader(roles, Infinity);
  const { columns, weights, leftOut } = await readLabelled(
    { ...roles, table: scored?.table ?? roles.table },
    [
      ...source.readers,
      scored ? scoreReader(scored.table, scored.column, options.scoreKind) : NOTHING,
      (batch) => readGroups(batch) ?? NOTHING(batch),
      ...splitters.map(({ read }) => read),
    ],
    options.signal,
  );
  const [raw, targets, scores, groups, ...codes] = columns;
  const learned = 'finish' in source ? source.finish(warn) : undefined;
  if ('warnings' in source) for (const warning of source.warnings()) warn(warning);
  const whole = learned?.facts.outcome ?? (core as Core).meta.outcome;
  const outcome = (core && evaluatorOf(whole).measurable?.(targets, options.horizon, warn)) ?? whole;
  const evaluator = evaluatorOf(outcome);

  const column = scored && evaluator.readScoreColumn(scores, options.scoreKind);
  const scoreKind = column?.kind;
  if (options.threshold !== undefined) {
    requireTwoClasses(outcome, 'threshold');
    if (!core && scoreKind === 'ranking')
      throw new ElrError(
        'BAD_OPTION',
        `${optionName('threshold')} is a probability, but these scores only rank the rows.`,
      );
  }
  const model = core && evaluator.predictions(core.meta, raw);
  const threshold = options.threshold ?? model?.threshold;
  const all: EvaluationRows = {
    observations: { outcome, targets: learned ? finalTargets(learned, targets) : targets, weights },
    groups: roles.group === undefined ? undefined : groups,
    model: model && { ...model, threshold },
    score: column && {
      values: column.values,
      threshold,
      prevalence: model?.prevalence,
      prevalences: model?.prevalences,
    },
  };

  const kept = rowsWhere(weights.length, (row) => !Number.isNaN(scores[row]));
  const missingScore = weights.length - kept.length;
  if (kept.length === 0) throw new ElrError('BAD_DATA', 'The score is blank in every row that has a target.');
  if (missingScore > 0) {
    const message = `Rows left out${core ? ", of the model's figures too," : ''} because they have no score: ${missingScore}.`;
    warn({ code: 'missing-score', value: missingScore, message });
  }
  return {
    whole: missingScore > 0 ? selectEvaluationRows(all, kept) : all,
    subgroups: splitters
      .flatMap(({ finish }, at) => finish(pickRows(codes[at], 1, kept), warn))
      .filter(({ members }) => members.length > 0),
    scoreKind,
    leftOut: scored ? { ...leftOut, missingScore } : leftOut,
  };
}
