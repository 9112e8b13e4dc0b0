// The table of the tasks' scoring parts. `/score` imports this, and not the whole tasks.
import { classScoring } from './classification/scoring.js';
import type { Link } from './link.js';
import type { Outcome } from './outcome.js';
import { numberScoring } from './regression/scoring.js';
import { survivalScoring } from './survival/scoring.js';
import type { Scoring } from './task.js';

const SCORING = { classifier: classScoring, regressor: numberScoring, survival: survivalScoring };

export const scoringOf = (outcome: Outcome): Scoring => SCORING[outcome.kind](outcome as never);

/** Raw scores for each row: one for two classes, and otherwise one for each class, target, horizon or log hazard ratio. */
export const outputCount = (outcome: Outcome): number => scoringOf(outcome).outputs;

/** Each row's probabilities, predictions or risks, row by row. The scores are left as they are. */
export function answersOf(
  { outcome, link }: { outcome: Outcome; link: Link },
  scores: Float64Array,
): Float64Array {
  const { outputs, answers, answer } = scoringOf(outcome);
  const rows = scores.length / outputs;
  const out = new Float64Array(rows * answers);
  answer(link, scores.slice(), rows, out, 0);
  return out;
}
