export { type CalibrationMetrics, calibrationMetrics } from './metrics/calibration.js';
export {
  type ClassificationMetrics,
  type ClassificationOptions,
  type ClassMetrics,
  classificationMetrics,
} from './metrics/classification.js';
export { brier, logLoss } from './metrics/losses.js';
export { type PaperCandidate, type PaperChoice, paperChoice } from './metrics/paper-choice.js';
export { auc, averagePrecision } from './metrics/ranking.js';
export { type RegressionMetrics, regressionMetrics } from './metrics/regression.js';
