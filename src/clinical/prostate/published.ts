// Tables 2 and 3 of Ngufor et al. (2014), on 105,000 men of SEER-Medicare. They are context: that data is not public.

/** By learner: its figure for M1 to M6, and its seconds for all six. */
export const PUBLISHED = {
  weightedAccuracy: {
    'ls-elr': { figures: [0.77, 0.75, 0.78, 0.75, 0.79, 0.76], seconds: 67.08 },
    elm: { figures: [0.76, 0.75, 0.78, 0.76, 0.79, 0.75], seconds: 66.15 },
    logistic: { figures: [0.61, 0.62, 0.62, 0.62, 0.61, 0.65], seconds: 188.12 },
    'naive-bayes': { figures: [0.67, 0.65, 0.66, 0.65, 0.67, 0.65], seconds: 909.38 },
    cox: { figures: [0.72, 0.72, 0.73, 0.73, 0.72, 0.73], seconds: 208.52 },
  },
  concordance: {
    'ls-elr': { figures: [0.69, 0.66, 0.73, 0.67, 0.75, 0.7], seconds: 95.5 },
    logistic: { figures: [0.67, 0.67, 0.7, 0.69, 0.7, 0.69], seconds: 223.05 },
    'naive-bayes': { figures: [0.68, 0.67, 0.69, 0.67, 0.7, 0.65], seconds: 1774.63 },
    cox: { figures: [0.71, 0.72, 0.75, 0.76, 0.75, 0.76], seconds: 207.39 },
  },
};
