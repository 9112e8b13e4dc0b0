// From what a learner returns to a model.

import { ElrError, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { pauseIfDue } from '../engine/host.js';
import type { Run, Trained } from '../learners/contract.js';
import { tuningOf } from '../learners/details.js';
import type { ThresholdRule } from '../stats/threshold.js';
import { CLASS_OPTIONS } from '../tasks/classification/read.js';
import type { Dataset } from '../tasks/dataset.js';
import { taskOf } from '../tasks/index.js';
import type { Totals } from '../tasks/task.js';
import { fitPredictionIntervals } from './intervals/prediction.js';
import { createModel } from './learners.js';
import type { Meta } from './model.js';
import { type ProfileSample, planProfile } from './profile.js';
import type { Model } from './types.js';

function explainSingular(cause: unknown): never {
  if (!(cause instanceof ElrError && cause.code === 'SINGULAR')) throw cause;
  const likely = `Most likely ${optionName('gamma')} is extreme, unscaled inputs are huge, or a few rows hold nearly all the weight.`;
  throw new ElrError('SINGULAR', `The model's equations cannot be solved. ${likely} ${cause.message}`, {
    cause,
  });
}

/** `warnings` is read, and `profileSample` is called, once the fitting is done. */
export async function finishModel(
  { model: learner, threshold: rule }: { readonly model: string; readonly threshold?: ThresholdRule },
  data: Totals &
    Pick<Dataset, 'inputs' | 'leftOut' | 'classFactors'> &
    Partial<Pick<Dataset, 'targetRanges'>>,
  fitting: Promise<Trained>,
  run: Run,
  warnings: readonly Warning[],
  profileSample: () => ProfileSample,
): Promise<Model> {
  const trained = await fitting.catch(explainSingular);
  await pauseIfDue();
  const { inputs, rows, leftOut, targetRanges } = data;
  const outcome = (targetRanges && taskOf(data.outcome).training?.withLimits?.(targetRanges)) ?? data.outcome;
  const { link, details, state, arrays } = trained;
  const { threshold = CLASS_OPTIONS.threshold.default as number, summary: own } =
    taskOf(outcome).training?.summarise(data, trained, rule) ?? {};
  const intervals = await fitPredictionIntervals(inputs, outcome, trained, run);
  const checks = { tuning: tuningOf(data, trained), intervals: intervals?.summary, warnings };
  await pauseIfDue();
  const summary = { rows, leftOut, seed: run.seed, ...own, ...details, ...checks };
  const meta: Meta = {
    type: 'model',
    learner,
    inputs,
    outcome: trained.outcome ?? outcome,
    link,
    threshold,
    summary,
    state,
  };
  const heldOut = trained.heldOut
    ? { ...trained.heldOut, classSizes: data.classRows }
    : trained.heldOutHazards;
  const profile = planProfile(meta, profileSample(), heldOut, run.seed);
  return createModel(meta, { ...arrays, ...intervals?.arrays }, profile);
}
