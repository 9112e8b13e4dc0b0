// The last step of every fit with a hidden layer: choose γ, solve for the output weights, calibrate and save.

import { optionName } from '../../core/option-names.js';
import { pauseIfDue } from '../../engine/host.js';
import type { Readout } from '../../engine/network.js';
import { hiddenCount } from '../../engine/network.js';
import { trainingOf } from '../../tasks/index.js';
import type { Totals } from '../../tasks/task.js';
import type { Run, Trained } from '../contract.js';
import type { Details } from '../details.js';
import type { Setting } from '../tuning/search.js';
import { search } from '../tuning/search.js';
import type { Tunable, Tuned, TuningOptions } from '../tuning/tune.js';
import { calibrates, tune } from '../tuning/tune.js';
import type { Probes } from './save.js';
import { saveNetwork } from './save.js';
import type { LayerSpec } from './spec.js';
import { variantSpec } from './spec.js';

/** Widening goes on while it lowers the out-of-fold loss by this share. */
const WORTHWHILE = 0.003;

/** Solves for the output weights of one hidden layer. */
export interface Solver extends Tunable {
  /** Present where `rows` are no sample of the training rows: the out-of-fold loss, worked out from the sums alone. */
  lossFromSums?(setting: Setting): number;
  /** The model on all the rows, in the features of the setting's variant. */
  finish(setting: Setting): Promise<{ readout: Readout; details: Partial<Details> }>;
}

export interface NetworkProblem {
  readonly totals: Totals;
  readonly probes: Probes;
  /** What turns a raw score into a logit where there is no calibration. */
  readonly rawSlope: number;
  /** The counts of the rows to calibrate on, where those are not the training rows. */
  readonly calibrationTotals?: Totals;
  /** The layers to try, narrowest first. Each is drawn and summed only when it is asked for. */
  readonly layers: readonly (() => Promise<{ spec: LayerSpec; solver: Solver }>)[];
}

async function tuneSolver(
  solver: Solver,
  problem: NetworkProblem,
  options: TuningOptions,
  run: Run,
): Promise<Tuned> {
  const { totals, calibrationTotals, rawSlope } = problem;
  const { lossFromSums } = solver;
  if (!lossFromSums) return tune(solver, totals, options, rawSlope, run);

  const fixed = typeof options.gamma === 'number' ? options.gamma : undefined;
  let tried = 0;
  const { best, gammaPath } = await search(solver, totals, fixed, async (setting) => {
    await run.report('tuning', tried++);
    return { loss: fixed ? 0 : lossFromSums(setting) };
  });
  const { setting } = best;
  const chosen = { setting, details: { gamma: setting.gamma, gammaPath } };
  if (calibrationTotals) {
    // One site's rows set the probabilities, but the choice of γ is better made on everyone's.
    const heldOut: Solver['heldOut'] = (_, folds, pause) => solver.heldOut(setting, folds, pause);
    const local = { ...options, gamma: setting.gamma };
    return { ...(await tune({ ...solver, heldOut }, calibrationTotals, local, rawSlope, run)), ...chosen };
  }
  if (calibrates(totals, options)) {
    const way = `Calibrate on rows of your own: solve with ${optionName('calibrateOn')}, or recalibrate the model.`;
    run.warn({
      code: 'uncalibrated',
      message: `The sums keep no rows, so the probabilities are not calibrated, and will be too close to the middle of their range. ${way}`,
    });
  }
  return { ...chosen, link: trainingOf(totals.outcome).rawLink(rawSlope) };
}

/** The model, and the width of the layer that was chosen for it. */
export async function solveNetwork(
  problem: NetworkProblem,
  options: TuningOptions,
  run: Run,
): Promise<{ trained: Trained; units: number }> {
  let best: { spec: LayerSpec; solver: Solver; tuned: Tuned } | undefined;
  for (const prepare of problem.layers) {
    const { spec, solver } = await prepare();
    // A wider layer has only the narrower one to beat, and starts from its γ.
    const tunable = best
      ? { ...solver, variants: 1, start: best.tuned.setting.gamma, searchRows: 0 }
      : solver;
    const tuned = await tuneSolver(tunable, problem, options, run);
    const gain = best ? 1 - Number(tuned.loss) / Number(best.tuned.loss) : 1;
    if (gain > 0) best = { spec, solver, tuned };
    if (!(gain >= WORTHWHILE) || tuned.setting.variant > 0) break;
  }
  const { spec, solver, tuned } = best as NonNullable<typeof best>;
  await pauseIfDue();
  const { readout, details } = await solver.finish(tuned.setting);
  await pauseIfDue();
  return {
    trained: saveNetwork(problem.probes, variantSpec(spec, tuned.setting.variant), tuned, readout, details),
    units: hiddenCount(spec.layer),
  };
}
