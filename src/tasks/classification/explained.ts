// What `explain` explains of a classifier.

import type { Link } from '../link.js';
import { logitOf } from '../link.js';
import type { ClassOutcome } from '../outcome.js';
import type { Explained } from '../task.js';
import { findClass } from './read.js';

/** The log-odds of class `k` against the rest. They come from the logits, since a probability near 1 has lost digits. */
function logOdds(positive: number, link: Link, scores: Float64Array, k: number): Float64Array {
  if (link.length === 1) return scores.map((score) => (k === positive ? 1 : -1) * logitOf(link[0], score));
  return new Float64Array(scores.length / link.length).map((_, row) => {
    const logits = link.map((curve, other) => logitOf(curve, scores[row * link.length + other]));
    const [own] = logits.splice(k, 1);
    const largest = Math.max(...logits);
    return own - largest - Math.log(logits.reduce((total, logit) => total + Math.exp(logit - largest), 0));
  });
}

export const classExplained = ({ classes, positive }: ClassOutcome): Explained => ({
  units: 'log-odds',
  outputs: classes,
  find(output, probabilities) {
    if (output !== undefined) return findClass(classes, output, 'the output');
    return classes.length === 2 ? positive : probabilities.indexOf(Math.max(...probabilities));
  },
  values: (link, scores, k) => logOdds(positive, link, scores, k),
});
