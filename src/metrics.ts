export { type CalibrationMetrics, calibrationMetrics } from './stats/calibration.js';
export {
  type ClassificationMetrics,
  type ClassificationOptions,
  type ClassMetrics,
  classificationMetrics,
} from './stats/classification.js';
export { brier, logLoss } from './stats/losses.js';
export { type PaperCandidate, type PaperChoice, paperChoice } from './stats/paper-choice.js';
export { auc, averagePrecision } from './stats/ranking.js';
export { type RegressionMetrics, regressionMetrics } from './stats/regression.js';
