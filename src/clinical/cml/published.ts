// The results that Olaniyan et al. print, errors included, for their 1,640 patients. Those patients' data is not public.
import type { PaperCandidate } from '../../stats/paper-choice.js';

/** Their Table 4.1, in percent and seconds: correctly classified, time, kappa, sensitivity and specificity. */
export const PUBLISHED_TABLE = [
  {
    learner: 'bayes-net',
    holdout: [93.37, 0.13, 86.65, 94.8, 92.2],
    crossValidation: [95.43, 0.15, 90.82, 96.17, 94.78],
  },
  {
    learner: 'mlp',
    holdout: [96.95, 1.83, 93.88, 99.99, 94.48],
    crossValidation: [98.78, 1.18, 97.55, 98.94, 98.64],
  },
  {
    learner: 'part',
    holdout: [99.64, 0.09, 99.64, 99.6, 99.99],
    crossValidation: [99.58, 0.09, 99.82, 99.47, 99.55],
  },
  {
    learner: 'logistic',
    holdout: [99.82, 0.02, 99.57, 99.2, 99.99],
    crossValidation: [99.76, 0.02, 99.71, 99.47, 99.98],
  },
] as const;

/** Their section 4.2: low risk, then high. */
export const PUBLISHED_SHARES = [46.2, 53.8];
export const PUBLISHED_COUNTS: readonly PaperCandidate[] = [
  { learner: 'logistic', method: 'holdout', correct: [259, 308], rows: 558 },
  { learner: 'part', method: 'holdout', correct: [249, 308], rows: 558 },
  { learner: 'logistic', method: 'cross-validation', correct: [754, 882], rows: 1640 },
  { learner: 'part', method: 'cross-validation', correct: [754, 878], rows: 1640 },
];
