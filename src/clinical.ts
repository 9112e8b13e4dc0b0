export type { CmlPatient } from './clinical/cml/measurements.js';
export {
  type CmlScore,
  type CmlScores,
  cmlScores,
  elts,
  eutos,
  hasford,
  sokal,
} from './clinical/cml/scores.js';
export {
  type Claim,
  type ComorbidityOptions,
  type ConfirmationOptions,
  comorbidities,
  comorbidityScore,
  confirmedComorbidities,
} from './clinical/codes/comorbidities.js';
export { codeGroups } from './clinical/codes/groups.js';
