export { type FitOptions, fit } from './api/fit.js';
export { load } from './api/learners.js';
export { openTable, type ReadRowsOptions, readRows } from './api/open-table.js';
export { type ClassifierPool, createPool, type RegressorPool, type SurvivalPool } from './api/pool.js';
export type { Progress } from './api/run.js';
export { type AccumulateOptions, accumulate } from './api/sums/accumulate.js';
export { merge } from './api/sums/merge.js';
export { type SolveOptions, solve } from './api/sums/solve.js';
export { type SpecifyOptions, specify } from './api/sums/specify.js';
export type { Spec, Sums } from './api/sums/types.js';
export type { Classifier, Model, Regressor, Summary, SurvivalModel } from './api/types.js';
export { ElrError, type ErrorCode, type Warning } from './core/errors.js';
export type { Data } from './data/memory-table.js';
export type { Row } from './data/row-reader.js';
export type { RowBatch } from './data/row-scorer.js';
export type { Input } from './data/schema.js';
export type { Table } from './data/table.js';
export type { Label } from './data/values.js';
export type { ReadOptions } from './io/source.js';
export type { ThresholdRule } from './stats/threshold.js';
export {
  type Comparison,
  compare,
  type RegressorComparison,
  type SurvivalComparison,
} from './validation/compare/compare.js';
export type { Loss } from './validation/compare/losses.js';
export type { CompareOptions } from './validation/compare/options.js';
export {
  type ClassifierValidation,
  type CrossValidateOptions,
  crossValidate,
  type RegressorValidation,
  type SurvivalValidation,
  type Validation,
} from './validation/cross-validate.js';
export { type Drift, type DriftOptions, drift } from './validation/drift/drift.js';
export { type Effects, type EffectsOptions, effects } from './validation/effects.js';
export {
  type ClassifierEvaluation,
  type EvaluateOptions,
  type Evaluation,
  evaluate,
  type RankingEvaluation,
  type RegressorEvaluation,
  type SurvivalEvaluation,
} from './validation/evaluate.js';
export { type ExplainOptions, type Explanation, explain } from './validation/explain.js';
export { type Importance, type ImportanceOptions, importance } from './validation/importance.js';
export { type RecalibrateOptions, recalibrate } from './validation/recalibrate.js';
