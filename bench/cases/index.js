// Every case, by the name that a filter matches. A case is a function from the host to a contest:
// its contestants, each with a check, and the rows that compare them.
import * as plainFit from './plain-fit.js';
import * as scoring from './scoring.js';

export const CASES = {
  'fit-numpy': plainFit.besideNumpy,
  'fit-javascript': plainFit.besideJavaScript,
  'score-2': scoring.batch(2),
  'score-36': scoring.batch(36),
  'score-236': scoring.batch(236),
  'score-flags': scoring.flags,
  'score-row': scoring.oneRow,
  'score-default': scoring.defaultModel,
};
