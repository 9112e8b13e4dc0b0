import type { DataWithKeys, WithColumns } from '../api/column-names.js';
import { coreOf } from '../api/model.js';
import { checkAbort } from '../api/run.js';
import type { Classifier, Model, Regressor, SurvivalModel } from '../api/types.js';
import { ElrError, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { checkOptions, type OptionValues, option, SEED, withDefaults } from '../core/options.js';
import type { Data } from '../data/memory-table.js';
import type { Label } from '../data/values.js';
import { BOOTSTRAP_LEVEL } from '../stats/bootstrap.js';
import type { RankingMetrics } from '../stats/ranking.js';
import type { ClassFigures } from '../tasks/classification/figures.js';
import type { Evaluator, FiguresOf, ScoreKind, Warn } from '../tasks/evaluation.js';
import { evaluatorOf } from '../tasks/evaluators.js';
import { checkTaskOptions } from '../tasks/index.js';
import type { TargetFigures } from '../tasks/regression/figures.js';
import type { HorizonFigures } from '../tasks/survival/figures.js';
import { type EstimatedWithScore, estimate, RESAMPLES, type Resampling, resampleCount } from './estimate.js';
import {
  EVALUATION_DATA_OPTIONS,
  type EvaluationData,
  type EvaluationRows,
  readEvaluationData,
  SCORE_ALONE_OPTIONS,
  selectEvaluationRows,
} from './evaluation-data.js';
import { stepReporter } from './progress.js';
import type { Subgroup } from './subgroups.js';

export const EVALUATE_OPTIONS = {
  ...EVALUATION_DATA_OPTIONS,
  bootstrap: option(
    RESAMPLES,
    `Adds confidence intervals, from this many bootstrap resamples, such as 1000. Giving ${optionName('group')} or ${optionName('level')} also adds them.`,
  ),
  level: option(BOOTSTRAP_LEVEL, 'The coverage of the intervals.', 0.95),
  seed: option(SEED, 'The random seed for the resamples.', 1),
};

/** The options of `evaluate`. `task`, `positive` and `competing` are for a score column alone: a model knows its own. */
export interface EvaluateOptions extends OptionValues<typeof EVALUATE_OPTIONS & typeof SCORE_ALONE_OPTIONS> {}

interface Common<Body> {
  readonly rows: number;
  readonly leftOut: EvaluationData['leftOut'];
  readonly warnings: readonly Warning[];
  /** How the score column was read, if there is one. */
  readonly scoreKind?: ScoreKind;
  /** How the intervals were made. `groups` counts what was drawn, where that was not rows. */
  readonly bootstrap?: { readonly resamples: number; readonly level: number; readonly groups?: number };
  readonly subgroups?: readonly (Subgroup & { readonly rows: number } & Body)[];
}

interface Classes {
  readonly classes: readonly Label[];
  /** For two classes, the positive one. */
  readonly positive?: Label;
}

interface Targets {
  readonly byTarget: readonly (EstimatedWithScore<TargetFigures> & { readonly target: string })[];
}

interface Horizons {
  /** A score column that only ranks the rows has only the concordances and the AUC. */
  readonly byHorizon: readonly (EstimatedWithScore<HorizonFigures> & { readonly horizon: number })[];
}

type Result<Kind, Body> = { readonly kind: Kind } & Common<Body> & Body;

export type ClassifierEvaluation = Result<'classifier', EstimatedWithScore<ClassFigures>> & Classes;
export type RegressorEvaluation = Result<'regressor', Targets>;
export type SurvivalEvaluation = Result<'survival', Horizons>;
/** The result for a score column that only ranks the rows. */
export type RankingEvaluation = Result<'ranking', EstimatedWithScore<RankingMetrics>> & Classes;

/** What `evaluate` found; `kind` tells which. */
export type Evaluation = ClassifierEvaluation | RegressorEvaluation | SurvivalEvaluation | RankingEvaluation;

/** With fewer groups or rows to draw from, percentile intervals are clearly too narrow. */
const FEW_UNITS = 20;

function checkEvaluateOptions(options: EvaluateOptions, alone: boolean): void {
  if (alone) {
    const { score: _, ...shared } = EVALUATE_OPTIONS;
    checkOptions(options, { ...shared, ...SCORE_ALONE_OPTIONS }, 'evaluate, given a score column,');
    checkTaskOptions(options);
    return;
  }
  checkOptions(options, EVALUATE_OPTIONS, 'evaluate');
  if (options.scoreKind !== undefined && options.score === undefined)
    throw new ElrError('BAD_OPTION', `${optionName('scoreKind')} needs ${optionName('score')}.`);
}

/** The figures of the model, of the score column, or of both with their differences. */
async function measure(
  rows: EvaluationRows,
  scoreKind?: ScoreKind,
  resampling?: Resampling,
): Promise<object> {
  const { observations, groups, model, score } = rows;
  const evaluator = evaluatorOf(observations.outcome);
  const units = { rows: observations.weights.length, groups };
  const parts: object[] = [];
  for (let part = 0; part < evaluator.parts; part++) {
    const [main, reference] = [
      model && evaluator.figures(observations, model, part),
      score && scoreFigures(evaluator, scoreKind)(observations, score, part),
    ].filter((figures) => figures !== undefined);
    parts.push(await estimate(main, reference, units, resampling));
  }
  return { rows: units.rows, ...evaluator.arrange(parts) };
}

const scoreFigures = ({ ranking, figures }: Evaluator, scoreKind?: ScoreKind): FiguresOf =>
  scoreKind === 'ranking' && ranking ? ranking.figures : figures;

function planResampling(
  { whole, subgroups }: EvaluationData,
  options: EvaluateOptions,
  warn: (warning: Warning) => void,
): { resampling?: Resampling; bootstrap?: Evaluation['bootstrap'] } {
  const {
    bootstrap = options.group !== undefined || options.level !== undefined,
    level,
    seed,
  } = withDefaults(options, EVALUATE_OPTIONS);
  if (!bootstrap) return {};
  const resamples = resampleCount(bootstrap);
  const { outcome, weights } = whole.observations;
  const groups = whole.groups && new Set(whole.groups).size;
  if ((groups ?? weights.length) < FEW_UNITS) {
    const found = `Only ${groups ?? weights.length} ${groups ? 'groups' : 'rows'} can be resampled`;
    warn({
      code: 'few-to-resample',
      message: `${found}, so the intervals are too narrow. Do not rely on them.`,
    });
  }

  const step = stepReporter(resamples * evaluatorOf(outcome).parts * (1 + subgroups.length), options);
  return {
    resampling: { resamples, level, seed, step },
    bootstrap: { resamples, level, ...(groups && { groups }) },
  };
}

function warnIfReversed(
  { observations, score }: EvaluationRows,
  evaluator: Evaluator,
  scoreKind: ScoreKind | undefined,
  warn: Warn,
): void {
  const { ranking } = evaluator;
  if (!score || !ranking) return;
  const { auc } = scoreFigures(evaluator, scoreKind)(observations, score, 0)() as { auc: number };
  const message = `The score's AUC is ${auc.toFixed(2)}. A higher score is taken to mean ${ranking.higherMeans}: is it the other way round?`;
  if (auc < 0.4) warn({ code: 'reversed-score', value: auc, message });
}

/** How well a model, or the score column of that name, does on labelled rows. */
export function evaluate<Key extends PropertyKey, Name extends string>(
  model: Classifier,
  data: DataWithKeys<Key>,
  options?: WithColumns<EvaluateOptions, Key, Name>,
): Promise<ClassifierEvaluation>;
export function evaluate<Key extends PropertyKey, Name extends string>(
  model: Regressor,
  data: DataWithKeys<Key>,
  options?: WithColumns<EvaluateOptions, Key, Name>,
): Promise<RegressorEvaluation>;
export function evaluate<Key extends PropertyKey, Name extends string>(
  model: SurvivalModel,
  data: DataWithKeys<Key>,
  options?: WithColumns<EvaluateOptions, Key, Name>,
): Promise<SurvivalEvaluation>;
export function evaluate<Key extends PropertyKey, Name extends string>(
  model: Model,
  data: DataWithKeys<Key>,
  options?: WithColumns<EvaluateOptions, Key, Name>,
): Promise<Exclude<Evaluation, RankingEvaluation>>;
export function evaluate<Key extends PropertyKey, Name extends string>(
  model: Model | string,
  data: DataWithKeys<Key>,
  options?: WithColumns<EvaluateOptions, Key, Name>,
): Promise<Evaluation>;
export async function evaluate(
  model: Model | string,
  data: Data,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const alone = typeof model === 'string';
  checkEvaluateOptions(options, alone);
  checkAbort(options.signal);
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => void warnings.push(warning);
  const evaluated = alone
    ? await readEvaluationData(undefined, data, { ...options, score: model }, warn)
    : await readEvaluationData(coreOf(model), data, options, warn);
  const { whole, scoreKind, leftOut } = evaluated;
  const { outcome, weights } = whole.observations;
  const evaluator = evaluatorOf(outcome);
  warnIfReversed(whole, evaluator, scoreKind, warn);
  const caveat = !alone && evaluator.caveat?.(model.summary);
  if (caveat) warn(caveat);
  const { resampling, bootstrap } = planResampling(evaluated, options, warn);

  const figures = await measure(whole, scoreKind, resampling);
  const subgroups: object[] = [];
  for (const { members, ...subgroup } of evaluated.subgroups)
    subgroups.push({
      ...subgroup,
      ...(await measure(selectEvaluationRows(whole, members), scoreKind, resampling)),
    });
  const result: object = {
    kind: (alone && scoreKind === 'ranking' && evaluator.ranking?.resultKind) || outcome.kind,
    ...evaluator.fields.evaluate,
    rows: weights.length,
    leftOut,
    warnings,
    ...(scoreKind && { scoreKind }),
    ...(bootstrap && { bootstrap }),
    ...figures,
    ...(options.by !== undefined && { subgroups }),
  };
  return result as Evaluation;
}
