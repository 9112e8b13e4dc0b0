// The table of losses, from which a worker thread rebuilds one.

import { logLossOf } from './classification/loss.js';
import type { Loss, LossSpec } from './loss.js';
import { poissonLoss, squaredLoss } from './regression/loss.js';
import { hazardLoss } from './survival/loss.js';

const LOSSES: Record<LossSpec['name'], (spec: LossSpec) => Loss> = {
  logistic: logLossOf,
  softmax: logLossOf,
  squared: ({ outputs }) => squaredLoss(outputs),
  poisson: ({ outputs }) => poissonLoss(outputs),
  hazard: hazardLoss,
};

export const createLoss = (spec: LossSpec): Loss => LOSSES[spec.name](spec);

/** The loss without its functions, which cannot be sent to a worker. */
export const specOfLoss = (loss: Loss): LossSpec =>
  Object.fromEntries(Object.entries(loss).filter(([, value]) => typeof value !== 'function')) as LossSpec;
