// Kernel logistic regression, by least squares (Eq 12) or by maximum likelihood (Eq 10 and 11).

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { either, oneOf, option, POSITIVE, wholeNumber, withDefaults } from '../../core/options.js';
import { encodeRows, inRawUnits, learnEncoding, SCALING_OPTIONS } from '../../data/scaling.js';
import { type Matrix, multiply } from '../../engine/dense.js';
import { runWithPauses } from '../../engine/steps.js';
import { sum, transpose } from '../../linalg/matrix.js';
import { columnVariances } from '../../linalg/statistics.js';
import { classTargets } from '../../tasks/classification/targets.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import { targetMatrix } from '../../tasks/targets.js';
import type { Learner, Run, Trained } from '../contract.js';
import { type DualSolution, dualScores, solveDual, weightShare } from '../dual.js';
import { warnIfUnconverged } from '../extreme/irls.js';
import { tunableInMemory } from '../tuning/in-memory.js';
import { planTuningFolds, type Setting, TUNING_OPTIONS, tune } from '../tuning/tune.js';
import {
  KERNELS,
  type Kernel,
  type KernelArrays,
  type KernelState,
  kernelValue,
  restoreKernel,
} from './kernels.js';
import { type NewtonResult, solveKernelNewton } from './newton.js';

/** Time grows as the cube of the rows and memory as their square. */
const MAX_ROWS = 5000;
/** The automatic RBF widths, as multiples of √(D/2), where D is the sum of the inputs' variances. */
const WIDTHS = [1, 0.5, 2, 4];

const KERNEL_OPTIONS = {
  ...TUNING_OPTIONS,
  ...SCALING_OPTIONS,
  kernel: option(oneOf(...KERNELS), 'The kernel function.', 'rbf'),
  width: option(
    either(oneOf('auto'), POSITIVE),
    "The kernel's width. auto sets it from the spread of the inputs, and for rbf refines it by cross-validation.",
    'auto',
  ),
  degree: option(wholeNumber(1, 10), "The polynomial kernel's degree.", 3),
};
type KernelOptions = OptionValues<typeof KERNEL_OPTIONS>;

function candidates(options: KernelOptions, x: Matrix): Kernel[] {
  const { kernel: name, width } = withDefaults(options, KERNEL_OPTIONS);
  const { degree } = options;
  if ((degree !== undefined && name !== 'polynomial') || (width !== 'auto' && name === 'linear')) {
    throw new ElrError(
      'BAD_OPTION',
      `The ${name} kernel has no ${degree === undefined ? 'width' : 'degree'}.`,
    );
  }
  const spread = Math.sqrt(sum(columnVariances(x)) || 1);
  const automatic = name === 'rbf' ? WIDTHS.map((factor) => factor * spread * Math.SQRT1_2) : [spread];
  return (width === 'auto' ? automatic : [width]).map((value) => ({
    name,
    width: value,
    degree: degree ?? KERNEL_OPTIONS.degree.default,
  }));
}

function checkRows(rows: number, limit = MAX_ROWS): void {
  if (rows <= limit) return;
  const way = `Use ${optionName('model', 'ls-elr')}, which has no limit.`;
  throw new ElrError('LIMIT', `A kernel model takes at most ${limit} rows, and the data has more. ${way}`);
}

async function fitKernel(
  iterate: boolean,
  data: Dataset,
  options: KernelOptions,
  run: Run,
): Promise<Trained> {
  const { sample } = data;
  const outcome = data.outcome as ClassOutcome;
  checkRows(data.rows, Math.min(MAX_ROWS, sample.count));
  const folds = planTuningFolds(data, options, run);
  const learned = await runWithPauses(learnEncoding(data, options, true));
  const encoding = options.scale === false ? inRawUnits(learned) : learned;
  const x = encodeRows(encoding, sample.values, sample.count);
  const kernels = candidates(options, x);
  const targets = targetMatrix(classTargets(outcome, 2), sample);

  let current: { variant: number; matrix: Matrix } | undefined;
  function kernelMatrix(variant: number): Matrix {
    if (current?.variant === variant) return current.matrix;
    const matrix = multiply(x, x, 'second');
    const { data: entries, rows } = matrix;
    const squares = new Float64Array(rows).map((_, i) => entries[i * (rows + 1)]);
    for (let i = 0, at = 0; i < rows; i++) {
      for (let j = 0; j < rows; j++, at++)
        entries[at] = kernelValue(kernels[variant], entries[at], squares[i] + squares[j]);
    }
    current = { variant, matrix };
    return matrix;
  }

  async function solve(
    { gamma, variant }: Setting,
    rows: number[],
    pause: () => Promise<void>,
  ): Promise<DualSolution & Partial<NewtonResult>> {
    const ridge = ((iterate ? 1 : 4) / gamma) * weightShare(sample.weights, rows);
    const system = {
      kernel: kernelMatrix(variant),
      rows,
      targets,
      weights: sample.weights,
      ridge,
      freeBias: true,
    };
    // Newton's method converges quadratically, so the error left is about the square of the last move.
    return iterate
      ? solveKernelNewton(system, rows.length < sample.count ? 0.1 : 1e-6, pause)
      : solveDual(system);
  }

  const tunable = tunableInMemory(
    data,
    folds,
    run.seed,
    kernels.length,
    async (setting, train, test, pause) =>
      dualScores(kernelMatrix(setting.variant), test, await solve(setting, train, pause)),
  );
  const tuned = await tune(
    { ...tunable, searchRows: 200 },
    data,
    options,
    outputCount(outcome) === 1 ? 1 : 0.5,
    run,
  );
  const report = (): Promise<void> => run.report('training', data.rows, data.rows);
  await report();
  const { alpha, intercepts, convergence } = await solve(tuned.setting, [...sample.weights.keys()], report);
  if (convergence) warnIfUnconverged(convergence, run);
  const kernel = kernels[tuned.setting.variant];
  const state: KernelState = { ...kernel, flagged: encoding.flagged };
  const arrays: KernelArrays = {
    scaling: encoding.scaling,
    rows: x.data,
    coefficients: transpose(alpha).data,
    intercepts,
  };
  const details = {
    holdsRows: true,
    ...tuned.details,
    convergence,
    kernel: kernel.name,
    width: kernel.name === 'linear' ? undefined : kernel.width,
  };
  return { state, arrays: { ...arrays }, link: tuned.link, heldOut: tuned.heldOut, details };
}

const kernelLearner = (iterate: boolean): Learner<KernelOptions> => ({
  options: KERNEL_OPTIONS,
  tasks: ['classification'],
  checkRows,
  fit: (data, options, run) => fitKernel(iterate, data, options, run),
  restore: restoreKernel,
});

export const lsKlr = kernelLearner(false);
export const irlsKlr = kernelLearner(true);
