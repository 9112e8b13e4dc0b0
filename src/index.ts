export { type FitOptions, fit } from './api/fit.js';
export { load } from './api/learners.js';
export type { Progress } from './api/run.js';
export type { Classifier, Model, Regressor, Summary } from './api/types.js';
export type { Data } from './data/memory-table.js';
export type { Input } from './data/schema.js';
export type { Label } from './data/values.js';
export { ElrError, type ErrorCode, type Warning } from './errors.js';
export { type EvaluateOptions, type Evaluation, evaluate } from './validation/evaluate.js';
