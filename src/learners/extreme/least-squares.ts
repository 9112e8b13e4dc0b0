// LS-ELR and ELM: specify, accumulate, solve.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Options, OptionValues } from '../../core/options.js';
import { oneOf, option, withDefaults } from '../../core/options.js';
import { hiddenCount } from '../../engine/network.js';
import type { Dataset } from '../../tasks/dataset.js';
import { meanTargets } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { Outcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Learner, LeastSquaresMethod, Run, Trained } from '../contract.js';
import { TUNING_OPTIONS } from '../tuning/tune.js';
import { dualSolver } from './dual.js';
import { fitNetwork } from './fit.js';
import { iterativeSolver, suitsIteration } from './iterative.js';
import { primalSolver } from './primal.js';
import { restoreNetwork } from './restore.js';
import type { Solver } from './solve.js';
import type { LayerSpec } from './spec.js';
import { LAYER_OPTIONS, type LayerOptions, MAX_HIDDEN } from './specify.js';

const ELM_OPTIONS = {
  ...LAYER_OPTIONS,
  ...TUNING_OPTIONS,
  solver: option(
    oneOf('auto', 'primal', 'dual'),
    'How the equations are solved. auto uses the dual form when there are fewer rows than hidden units, and otherwise the primal form.',
    'auto',
  ),
};

const LS_ELR_OPTIONS = {
  ...ELM_OPTIONS,
  solver: option(
    oneOf('auto', 'primal', 'dual', 'eq14'),
    'How the equations are solved. auto uses the dual form when there are fewer rows than hidden units, and conjugate gradients for a large fit that needs no cross-validation. eq14 is Equation 14 of the ELR paper.',
    'auto',
  ),
  preset: option(
    oneOf('paper'),
    'Fits the model as the ELR paper does, with standardised inputs, uniform random weights, Equation 14 and no calibration.',
  ),
};
export type LeastSquaresOptions = OptionValues<typeof LS_ELR_OPTIONS>;

const PAPER: LeastSquaresOptions = {
  scale: 'standard',
  clip: false,
  layer: 'uniform',
  solver: 'eq14',
  calibration: 'none',
};

/** A number follows its inputs into their tails, where a probability levels off. */
const REGRESSION: LeastSquaresOptions = { clip: false };

export const withPresets = <Given extends LeastSquaresOptions>(
  given: Given,
  { targetRanges }: Dataset,
): Given => ({
  ...(given.preset && PAPER),
  ...(targetRanges.length > 0 && REGRESSION),
  ...given,
});

/** Whether the user asks for Eq 15 to the letter. A regression's targets are then not centred, nor its predictions limited. */
export const asksForEq15 = ({ scale, layer = 'mixed' }: Pick<LayerOptions, 'scale' | 'layer'>): boolean =>
  scale === false && layer !== 'mixed';

/** What is taken off each target of a regression. */
export const targetOffsets = (data: Dataset, options: LayerOptions): number[] =>
  asksForEq15(options) ? data.targetRanges.map(() => 0) : meanTargets(data);

/** Scores of ±2 are logits for two classes; with more, each class's own score makes half of a difference. */
export const rawSlopeOf = ({ targetSize }: LeastSquaresMethod, outcome: Outcome): number =>
  (outputCount(outcome) === 1 ? 2 : 1) / targetSize;

async function fitMethod(
  method: LeastSquaresMethod,
  data: Dataset,
  given: LeastSquaresOptions,
  run: Run,
): Promise<Trained> {
  const options = withPresets(given, data);
  const { outcome, rows } = data;
  const { solver } = withDefaults(options, LS_ELR_OPTIONS);
  const inMemory = rows === data.sample.count && rows <= MAX_HIDDEN;
  if (solver === 'dual' && !inMemory) {
    throw new ElrError(
      'LIMIT',
      `The dual solver takes at most ${Math.min(MAX_HIDDEN, data.sample.count)} rows, and the data has ${rows}. Use ${optionName('solver', 'auto')}.`,
    );
  }
  const targets = trainingOf(outcome).leastSquaresTargets({
    size: method.targetSize,
    ranges: data.targetRanges,
    offsets: targetOffsets(data, options),
  });

  async function accumulate(spec: LayerSpec, folds: number): Promise<Solver> {
    const problem = { ...method, data, spec, targets, folds };
    const dual = solver === 'dual' || (solver === 'auto' && inMemory && rows < hiddenCount(spec.layer));
    if (solver === 'auto' && suitsIteration(problem)) return iterativeSolver(problem, run);
    return dual ? dualSolver(problem, run) : primalSolver(problem, solver === 'eq14', run);
  }
  return fitNetwork(
    { rawSlope: rawSlopeOf(method, outcome), hasDual: solver === 'auto' || solver === 'dual', accumulate },
    data,
    options,
    run,
  );
}

const leastSquaresLearner = (method: LeastSquaresMethod, options: Options): Learner<LeastSquaresOptions> => ({
  options,
  tasks: ['classification', 'regression'],
  leastSquares: method,
  fit: (data, given, run) => fitMethod(method, data, given, run),
  restore: restoreNetwork,
});

export const lsElr = leastSquaresLearner({ targetSize: 2, ridgeFactor: 4, freeBias: true }, LS_ELR_OPTIONS);
export const elm = leastSquaresLearner({ targetSize: 1, ridgeFactor: 1, freeBias: false }, ELM_OPTIONS);
