export { type CoxBaseline, type CoxFit, type CoxOptions, cox } from './censoring/cox.js';
export {
  type CurveOptions,
  type KaplanMeier,
  kaplanMeier,
  type NelsonAalen,
  nelsonAalen,
} from './censoring/curves.js';
export {
  type SurvivalMetrics,
  type SurvivalOptions,
  survivalMetrics,
  timeDependentAuc,
  timeDependentBrier,
  unoConcordance,
} from './censoring/metrics.js';
export type { RiskGroup } from './censoring/risk-groups.js';
export { type CensoringOptions, type CensoringWeights, censoringWeights } from './censoring/weights.js';
export { type Concordance, concordance } from './metrics/concordance.js';
