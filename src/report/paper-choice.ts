// The CML paper's own loss, and its choice of a learner in two stages.
import type { Label } from '../data/values.js';
import type { PaperChoice } from '../stats/paper-choice.js';
import { ANY_COUNT, type Block, revealing } from './blocks.js';
import { count } from './format.js';

export function paperBlocks(choice: PaperChoice, classes: readonly Label[]): Block[] {
  const { shares, finalists, candidates, winner, fallback } = choice;
  const level = candidates.filter(
    ({ mean, discarded }) => discarded === fallback && Math.abs(mean - winner.mean) < 1e-9,
  );
  const table = [
    [
      'candidate',
      'correct',
      'of',
      ...classes.map((label, k) => `${label} (${shares[k].toFixed(2)}%)`),
      'mean size',
      'negative',
    ],
    ...candidates.map(({ learner, method, correct, rows, losses, mean, discarded }) => [
      `${learner}, ${method}`,
      correct.map(count).join(' + '),
      count(rows),
      ...[...losses, mean].map((loss) => loss.toFixed(2)),
      discarded ? 'yes' : 'no',
    ]),
  ];
  const rule = fallback
    ? 'Every candidate has a negative loss, so the rule chooses none. By least mean size'
    : 'Least loss that is not negative';
  return [
    `Most accurate: ${finalists.join(', ')}. A class's loss is its correct rows as a percentage of all tested, minus its share of the cohort.`,
    {
      table,
      caption:
        'The column "correct" has the rows of each class that were classified rightly. The columns that are named after the classes have their losses.',
    },
    `${rule}: ${level.map(({ learner, method }) => `${learner} (${method})`).join(', level with ')}.`,
  ];
}

const CAVEAT =
  'This loss mostly measures how the classes fell into the test set, and can discard a perfect classifier. Choose by empirical risk.';

/** This loss is made of counts of right labels. */
export const paperSection = (heading: string, choice: PaperChoice, classes: readonly Label[]): Block =>
  revealing(ANY_COUNT, [{ heading }, ...paperBlocks(choice, classes), CAVEAT]);
