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
