// A fit with a hidden layer in one call: specify, accumulate the one table, and solve.
// api/sums offers the same three steps one at a time, for tables that lie in different places.

import { pauseIfDue } from '../../engine/host.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run, Trained } from '../contract.js';
import type { TuningOptions } from '../tuning/tune.js';
import { planTuningFolds } from '../tuning/tune.js';
import type { SharedLayer } from './shared-layer.js';
import type { Solver } from './solve.js';
import { solveNetwork } from './solve.js';
import type { LayerSpec } from './spec.js';
import type { LayerOptions } from './specify.js';
import { LAYER_OPTIONS, prepareLayer } from './specify.js';

const WIDTHS = [LAYER_OPTIONS.hidden.default as number, 2000, 4000];
/** With this few rows the dual system is small whatever the width, so the widest costs little more. */
const FEW_ROWS = 1500;

/** How a learner gets from a hidden layer to a solver. */
export interface NetworkMethod {
  /** What turns a raw score into a logit where there is no calibration. */
  readonly rawSlope: number;
  /** Whether it solves by rows when they are fewer than the units. */
  readonly hasDual?: boolean;
  accumulate(spec: LayerSpec, folds: number): Promise<Solver>;
}

export async function fitNetwork(
  { rawSlope, hasDual, accumulate }: NetworkMethod,
  data: Dataset,
  options: LayerOptions & TuningOptions & { readonly shared?: SharedLayer },
  run: Run,
): Promise<Trained> {
  const { shared } = options;
  const hidden = shared?.units ?? options.hidden ?? WIDTHS[0];
  const widths = hidden !== 'auto' ? [hidden] : hasDual && data.rows <= FEW_ROWS ? WIDTHS.slice(-1) : WIDTHS;
  const folds = planTuningFolds(data, options, {
    ...run,
    wantsHeldOut: run.wantsHeldOut || widths.length > 1,
  });
  // Workers boot while the layer is drawn. Their work is the Gram matrix, and about four solves a fold.
  if (data.rows >= widths[0]) run.workers((data.rows + (folds - 1) * widths[0]) * widths[0] ** 2);

  const { draw, pilotGroups } = await (shared
    ? shared.specify(data, options, run)
    : prepareLayer(data, options, run));
  const layers = widths.map((width) => async () => {
    await pauseIfDue();
    const spec = draw(width);
    await pauseIfDue();
    return { spec, solver: { ...(await accumulate(spec, folds)), pilotGroups } };
  });
  const { trained, units } = await solveNetwork(
    { totals: data, probes: data, rawSlope, layers },
    options,
    run,
  );
  if (shared) shared.units = units;
  return trained;
}
