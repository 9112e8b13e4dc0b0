import { coreOf } from '../api/model.js';
import { checkAbort, RUN_OPTIONS } from '../api/run.js';
import type { Classifier, Model, Regressor, SurvivalModel } from '../api/types.js';
import { ElrError, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import {
  BOOLEAN,
  checkOptions,
  either,
  LABEL,
  LIST,
  NAME,
  NAMES,
  oneOf,
  type Rule,
  rule,
} from '../core/options.js';
import type { Data } from '../data/memory-table.js';
import { ROLE_OPTIONS } from '../data/roles.js';
import type { Label } from '../data/values.js';
import { LEVEL } from '../stats/bootstrap.js';
import { type Domain, PROBABILITY } from '../stats/check.js';
import type { RankingMetrics } from '../stats/ranking.js';
import { checkTaskOptions, TASK_OPTIONS } from '../tasks/index.js';
import { outputCount } from '../tasks/scoring.js';
import { type Assessed, assess, RESAMPLES, type Resampling, resampleCount } from './assess.js';
import { type AllEvidence, type Evidence, type EvidenceOptions, narrow, readEvidence } from './evidence.js';
import {
  type ClassFigures,
  classFigures,
  type Forecast,
  type TargetFigures,
  targetFigures,
} from './figures.js';
import { type HorizonFigures, horizonFigures, horizonRanking, MARGINAL_JUDGING } from './horizon-figures.js';
import { pacer } from './pace.js';
import { rankingFigures, type ScoreKind } from './score-column.js';
import { LABEL_RULES } from './scored.js';
import type { Subgroup } from './subgroups.js';

/** The options of `evaluate`. `task`, `positive` and `horizon` are for a score column alone: a model knows its own. */
export interface EvaluateOptions extends EvidenceOptions {
  /** Resamples for percentile intervals; `true` is 1,000. Giving `group` or `level` also asks for them. */
  readonly bootstrap?: boolean | number;
  /** The intervals' coverage. The default is 0.95. */
  readonly level?: number;
  /** Decides the resamples. The default is 1. */
  readonly seed?: number;
}

interface Common<Body> {
  readonly rows: number;
  readonly leftOut: AllEvidence['leftOut'];
  readonly warnings: readonly Warning[];
  /** How the score column was read, if there is one. */
  readonly scoreKind?: ScoreKind;
  /** How the intervals were made. `groups` counts what was drawn, where that was not rows. */
  readonly bootstrap?: { readonly resamples: number; readonly level: number; readonly groups?: number };
  readonly subgroups?: readonly (Subgroup & { readonly rows: number } & Body)[];
}

interface Classes {
  readonly classes: readonly Label[];
  /** Of two classes, the positive one. */
  readonly positive?: Label;
}

interface Targets {
  readonly byTarget: readonly (Assessed<TargetFigures> & { readonly target: string })[];
}

interface Horizons {
  /** A score column that only ranks the rows has only the concordances and the AUC. */
  readonly byHorizon: readonly (Assessed<HorizonFigures> & { readonly horizon: number })[];
}

type Whole<Kind, Body> = { readonly kind: Kind } & Common<Body> & Body;

export type ClassifierEvaluation = Whole<'classifier', Assessed<ClassFigures>> & Classes;
export type RegressorEvaluation = Whole<'regressor', Targets>;
export type SurvivalEvaluation = Whole<'survival', Horizons>;
/** Of a score column that only ranks the rows. */
export type RankingEvaluation = Whole<'ranking', Assessed<RankingMetrics>> & Classes;

/** What `evaluate` found; `kind` tells which. */
export type Evaluation = ClassifierEvaluation | RegressorEvaluation | SurvivalEvaluation | RankingEvaluation;

/** With fewer groups or rows to draw from, percentile intervals are clearly too narrow. */
const FEW_UNITS = 20;

const numberIn = ({ words, has }: Domain): Rule =>
  rule(words, (value) => typeof value === 'number' && has(value));

const RULES = {
  ...LABEL_RULES,
  group: ROLE_OPTIONS.group,
  seed: RUN_OPTIONS.seed,
  signal: RUN_OPTIONS.signal,
  onProgress: RUN_OPTIONS.onProgress,
  bootstrap: RESAMPLES,
  level: numberIn(LEVEL),
  by: either(NAME, NAMES),
  caseSensitive: BOOLEAN,
  scoreKind: oneOf('probability', 'ranking'),
  threshold: numberIn(PROBABILITY),
};

function checkEvaluateOptions(options: EvaluateOptions, alone: boolean): void {
  if (alone) {
    const own = {
      task: oneOf('classification', 'regression'),
      positive: LABEL,
      horizon: TASK_OPTIONS.horizon,
    };
    checkOptions(options, { ...RULES, ...own }, 'evaluate, given a score column,');
    checkTaskOptions(options);
    return;
  }
  checkOptions(options, { ...RULES, score: either(NAME, LIST) }, 'evaluate');
  if (options.scoreKind !== undefined && options.score === undefined)
    throw new ElrError('BAD_OPTION', `${optionName('scoreKind')} needs ${optionName('score')}.`);
}

async function judge(evidence: Evidence, kind?: ScoreKind, resampling?: Resampling): Promise<object> {
  const { truth, groups, model, score } = evidence;
  const { outcome } = truth;
  const units = { rows: truth.weights.length, groups };
  const assessOutput = (k: number): Promise<object> => {
    const figuresOf = (forecast: Forecast) => {
      if (outcome.kind === 'regressor') return targetFigures(truth, forecast, k);
      const ranks = forecast === score && kind === 'ranking';
      if (outcome.kind === 'survival') return (ranks ? horizonRanking : horizonFigures)(truth, forecast, k);
      return (ranks ? rankingFigures : classFigures)(truth, forecast);
    };
    const [main, rival] = [model, score].flatMap((forecast) => (forecast ? [figuresOf(forecast)] : []));
    return assess<object>(main, rival, units, resampling);
  };
  if (outcome.kind === 'classifier') return { rows: units.rows, ...(await assessOutput(0)) };
  if (outcome.kind === 'survival') {
    const byHorizon: object[] = [];
    for (const [k, horizon] of outcome.horizons.entries())
      byHorizon.push({ horizon, ...(await assessOutput(k)) });
    return { rows: units.rows, byHorizon };
  }
  const byTarget: object[] = [];
  for (const [k, target] of outcome.targets.entries()) byTarget.push({ target, ...(await assessOutput(k)) });
  return { rows: units.rows, byTarget };
}

function planResampling(
  { whole, subgroups }: AllEvidence,
  options: EvaluateOptions,
  warn: (warning: Warning) => void,
): { resampling?: Resampling; bootstrap?: Evaluation['bootstrap'] } {
  const {
    bootstrap = options.group !== undefined || options.level !== undefined,
    level = 0.95,
    seed = 1,
  } = options;
  if (!bootstrap) return {};
  const resamples = resampleCount(bootstrap);
  const { outcome, weights } = whole.truth;
  const groups = whole.groups && new Set(whole.groups).size;
  if ((groups ?? weights.length) < FEW_UNITS) {
    const found = `Only ${groups ?? weights.length} ${groups ? 'groups' : 'rows'} can be resampled`;
    warn({ code: 'few-to-resample', message: `${found}, so the intervals are too narrow.` });
  }
  const outputs = outcome.kind === 'classifier' ? 1 : outputCount(outcome);
  const step = pacer(resamples * outputs * (1 + subgroups.length), options);
  return {
    resampling: { resamples, level, seed, step },
    bootstrap: { resamples, level, ...(groups && { groups }) },
  };
}

function warnIfReversed(
  { truth, score }: Evidence,
  kind: ScoreKind | undefined,
  warn: (warning: Warning) => void,
): void {
  if (!score || kind === 'prediction') return;
  const survival = truth.outcome.kind === 'survival';
  const { auc } = (survival ? horizonRanking : kind === 'ranking' ? rankingFigures : classFigures)(
    truth,
    score,
    0,
  )();
  const message = `The score's AUC is ${auc.toFixed(2)}. A higher score is taken to mean ${survival ? 'an earlier event' : 'the positive class'}: is it the other way round?`;
  if (auc < 0.4) warn({ code: 'reversed-score', value: auc, message });
}

/** How well a model, or the score column of that name, does on labelled rows. */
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
export function evaluate(
  model: SurvivalModel,
  data: Data,
  options?: EvaluateOptions,
): Promise<SurvivalEvaluation>;
export function evaluate(
  model: Model,
  data: Data,
  options?: EvaluateOptions,
): Promise<Exclude<Evaluation, RankingEvaluation>>;
export function evaluate(model: Model | string, data: Data, options?: EvaluateOptions): Promise<Evaluation>;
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
  const evidence = alone
    ? await readEvidence(undefined, data, { ...options, score: model }, warn)
    : await readEvidence(coreOf(model), data, options, warn);
  const { whole, scoreKind, leftOut } = evidence;
  const { outcome, weights } = whole.truth;
  warnIfReversed(whole, scoreKind, warn);
  if (!alone && model.summary.censoring === 'conditional') warn(MARGINAL_JUDGING);
  const { resampling, bootstrap } = planResampling(evidence, options, warn);

  const figures = await judge(whole, scoreKind, resampling);
  const subgroups: object[] = [];
  for (const { members, ...subgroup } of evidence.subgroups)
    subgroups.push({ ...subgroup, ...(await judge(narrow(whole, members), scoreKind, resampling)) });
  const result: object = {
    kind: alone && scoreKind === 'ranking' && outcome.kind === 'classifier' ? 'ranking' : outcome.kind,
    ...(outcome.kind === 'classifier' && {
      classes: outcome.classes,
      ...(outcome.classes.length === 2 && { positive: outcome.classes[outcome.positive] }),
    }),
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
