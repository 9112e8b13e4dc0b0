// LS-ELR and ELM: specify, accumulate, solve.

import { ElrError } from '../../core/errors.js';
import { oneOf } from '../../core/options.js';
import type { Dataset } from '../../data/dataset.js';
import { type Outcome, outputCount } from '../../data/schema.js';
import type { Learner, Run, Trained } from '../contract.js';
import { TUNING_RULES, type TuningOptions } from '../tuning/tune.js';
import { dualForm } from './dual.js';
import { type Form, fitNetwork } from './fit.js';
import { primalForm } from './primal.js';
import { restoreNetwork } from './restore.js';
import type { Spec } from './spec.js';
import { LAYER_RULES, type LayerOptions, MAX_HIDDEN } from './specify.js';
import { classTargets, numberTargets, targetMeans } from './targets.js';

export interface LeastSquaresOptions extends LayerOptions, TuningOptions {
  /**
   * `'auto'` solves the dual system when rows are fewer than units and the primal one otherwise; both give the
   * same model. `'eq14'` is the paper's large-scale system as printed, for `ls-elr` alone.
   */
  readonly solver?: 'auto' | 'primal' | 'dual' | 'eq14';
  /** `'paper'` is `ls-elr` to the letter: standardised inputs, uniform sigmoid weights, Eq 14, raw probabilities. */
  readonly preset?: 'paper';
}

const PAPER: LeastSquaresOptions = {
  scale: 'standard',
  clip: false,
  layer: 'uniform',
  solver: 'eq14',
  calibration: 'none',
};

/** A number follows its inputs into their tails, where a probability levels off. */
const REGRESSION: LeastSquaresOptions = { clip: false };

interface Method {
  /** Classes are regressed on ± this, with a ridge of `ridgeFactor`/γ. */
  readonly targetSize: number;
  readonly ridgeFactor: number;
  readonly freeBias: boolean;
}

export const METHODS = {
  'ls-elr': { targetSize: 2, ridgeFactor: 4, freeBias: true },
  elm: { targetSize: 1, ridgeFactor: 1, freeBias: false },
} satisfies Record<string, Method>;

export const withPresets = <Given extends LeastSquaresOptions>(given: Given, outcome: Outcome): Given => ({
  ...(given.preset && PAPER),
  ...(outcome.kind === 'regressor' && REGRESSION),
  ...given,
});

/** What is taken off each target of a regression: its mean, unless the user asks for Eq 15 to the letter. */
export const targetOffsets = (data: Dataset, { scale, layer = 'mixed' }: LayerOptions): number[] =>
  scale !== false || layer === 'mixed' ? targetMeans(data) : data.targetRanges.map(() => 0);

/** Scores of ±2 are logits for two classes; with more, each class's own score makes half of a difference. */
export const rawSlopeOf = ({ targetSize }: Method, outcome: Outcome): number =>
  (outputCount(outcome) === 1 ? 2 : 1) / targetSize;

async function fitMethod(
  method: Method,
  data: Dataset,
  given: LeastSquaresOptions,
  run: Run,
): Promise<Trained> {
  const options = withPresets(given, data.outcome);
  const { outcome, rows } = data;
  const { solver = 'auto' } = options;
  const inMemory = rows === data.sample.count && rows <= MAX_HIDDEN;
  if (solver === 'dual' && !inMemory) {
    throw new ElrError(
      'LIMIT',
      `The dual solver takes at most ${Math.min(MAX_HIDDEN, data.sample.count)} rows, and the data has ${rows}.`,
    );
  }
  const targets =
    outcome.kind === 'classifier'
      ? classTargets(outcome, method.targetSize)
      : numberTargets(data.targetRanges, targetOffsets(data, options));
  async function prepare(spec: Spec, folds: number): Promise<Form> {
    const problem = { ...method, data, spec, targets, folds };
    const dual = solver === 'dual' || (solver === 'auto' && inMemory && rows < spec.layer.biases.length);
    return dual ? dualForm(problem, run) : primalForm(problem, solver === 'eq14', run);
  }
  return fitNetwork(
    { rawSlope: rawSlopeOf(method, outcome), hasDual: solver === 'auto' || solver === 'dual', prepare },
    data,
    options,
    run,
  );
}

export const lsElr: Learner<LeastSquaresOptions> = {
  rules: {
    ...LAYER_RULES,
    ...TUNING_RULES,
    solver: oneOf('auto', 'primal', 'dual', 'eq14'),
    preset: oneOf('paper'),
  },
  fit: (data, options, run) => fitMethod(METHODS['ls-elr'], data, options, run),
  restore: restoreNetwork,
};

export const elm: Learner<LeastSquaresOptions> = {
  rules: {
    ...LAYER_RULES,
    ...TUNING_RULES,
    solver: oneOf('auto', 'primal', 'dual'),
    task: oneOf('classification', 'regression'),
  },
  fit: (data, options, run) => fitMethod(METHODS.elm, data, options, run),
  restore: restoreNetwork,
};
