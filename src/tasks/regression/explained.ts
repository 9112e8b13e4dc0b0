// What `explain` explains of a regressor.

import { ElrError, quote } from '../../core/errors.js';
import { columnOf } from '../../linalg/matrix.js';
import type { NumberOutcome } from '../outcome.js';
import type { Explained } from '../task.js';

export const numberExplained = ({ targets: names }: NumberOutcome): Explained => ({
  units: 'target',
  outputs: names,
  find(output) {
    const index = output === undefined ? 0 : names.indexOf(String(output));
    if (index >= 0) return index;
    throw new ElrError(
      'BAD_OPTION',
      `${quote(output)} is not among the targets: ${names.map(quote).join(', ')}.`,
    );
  },
  values: (_link, scores, k) => columnOf(scores, k, names.length),
});
