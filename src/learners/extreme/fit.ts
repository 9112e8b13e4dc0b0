// What every learner with a hidden layer does around its own solver: specify, tune, widen and save.
import type { Dataset } from '../../data/dataset.js';
import type { Readout } from '../../engine/network.js';
import type { Details, Run, Trained } from '../contract.js';
import {
  planFolds,
  type Setting,
  type Tunable,
  type Tuned,
  type TuningOptions,
  tune,
} from '../tuning/tune.js';
import { saveNetwork } from './save.js';
import type { SharedLayer } from './shared-layer.js';
import { narrow, type Spec } from './spec.js';
import { DEFAULT_HIDDEN, type LayerOptions, prepareLayer } from './specify.js';

const WIDTHS = [DEFAULT_HIDDEN, 2000, 4000];
/** With this few rows the dual system is small whatever the width, so the widest costs little more. */
const FEW_ROWS = 1500;
/** Widening goes on while it lowers the out-of-fold loss by this share. */
const WORTHWHILE = 0.003;

/** A solver that is ready for one spec. */
export interface Form extends Tunable {
  /** The model on all the rows, in the features of the setting's variant. */
  finish(setting: Setting): Promise<{ readout: Readout; details: Partial<Details> }>;
}

export interface Solver {
  /** What turns a raw score into a logit where there is no calibration. */
  readonly rawSlope: number;
  /** Whether it solves by rows when they are fewer than the units. */
  readonly hasDual?: boolean;
  prepare(spec: Spec, folds: number): Promise<Form>;
}

export async function fitNetwork(
  solver: Solver,
  data: Dataset,
  options: LayerOptions & TuningOptions & { readonly shared?: SharedLayer },
  run: Run,
): Promise<Trained> {
  const { shared } = options;
  const hidden = shared?.units ?? options.hidden ?? DEFAULT_HIDDEN;
  const widths =
    hidden !== 'auto' ? [hidden] : solver.hasDual && data.rows <= FEW_ROWS ? WIDTHS.slice(-1) : WIDTHS;
  const folds = planFolds(data, options, { ...run, wantsHeldOut: run.wantsHeldOut || widths.length > 1 });
  // Workers boot while the layer is drawn. Their work is the Gram matrix, and about four solves a fold.
  if (data.rows >= widths[0]) run.workers((data.rows + (folds - 1) * widths[0]) * widths[0] ** 2);
  const { draw, lent } = await (shared
    ? shared.specify(data, options, run)
    : prepareLayer(data, options, run));

  let best: { spec: Spec; form: Form; tuned: Tuned } | undefined;
  for (const units of widths) {
    const spec = draw(units);
    const form = await solver.prepare(spec, folds);
    // A wider layer has only the narrower one to beat, and starts from its γ.
    const tunable = best ? { ...form, variants: 1, start: best.tuned.setting.gamma, searchRows: 0 } : form;
    const tuned = await tune({ ...tunable, lent }, data, options, solver.rawSlope, run);
    const gain = best ? 1 - Number(tuned.loss) / Number(best.tuned.loss) : 1;
    if (gain > 0) best = { spec, form, tuned };
    if (!(gain >= WORTHWHILE) || tuned.setting.variant > 0) break;
  }
  const { spec, form, tuned } = best as NonNullable<typeof best>;
  if (shared) shared.units = spec.layer.biases.length;
  const { readout, details } = await form.finish(tuned.setting);
  return saveNetwork(data, narrow(spec, tuned.setting.variant), tuned, readout, details);
}
