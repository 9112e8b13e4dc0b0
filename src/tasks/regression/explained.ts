// What `explain` explains of a regressor.

import { ElrError, quote } from '../../core/errors.js';
import { columnOf } from '../../linalg/matrix.js';
import type { NumberOutcome } from '../outcome.js';
import { answersOf } from '../scoring.js';
import type { Explained } from '../task.js';

export const numberExplained = (outcome: NumberOutcome): Explained => ({
  units: 'target',
  outputs: outcome.targets,
  find(output) {
    const names = outcome.targets;
    const index = output === undefined ? 0 : names.indexOf(String(output));
    if (index >= 0) return index;
    throw new ElrError(
      'BAD_OPTION',
      `${quote(output)} is not among the targets: ${names.map(quote).join(', ')}.`,
    );
  },
  values: (link, scores, k) => columnOf(answersOf({ outcome, link }, scores), k, outcome.targets.length),
});
