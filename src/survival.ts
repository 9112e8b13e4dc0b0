export { type AalenJohansen, aalenJohansen } from './stats/survival/aalen-johansen.js';
export { type Concordance, concordance } from './stats/survival/concordance.js';
export { type CoxBaseline, type CoxFit, type CoxOptions, cox } from './stats/survival/cox.js';
export {
  type CurveOptions,
  type KaplanMeier,
  kaplanMeier,
  type NelsonAalen,
  nelsonAalen,
} from './stats/survival/curves.js';
export {
  type SurvivalMetrics,
  type SurvivalOptions,
  survivalMetrics,
  timeDependentAuc,
  timeDependentBrier,
  unoConcordance,
} from './stats/survival/metrics.js';
export type { RiskGroup } from './stats/survival/risk-groups.js';
export { type CensoringOptions, type CensoringWeights, censoringWeights } from './stats/survival/weights.js';
