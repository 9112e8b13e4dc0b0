// The two ways to the same least-squares model: by features (primal) and by rows (dual).
import type { Dataset } from '../../data/dataset.js';
import { designRows } from '../../data/design.js';
import type { Rows } from '../../data/rows.js';
import { type Matrix, multiply, zeros } from '../../engine/dense.js';
import { featureCount, type Readout } from '../../engine/network.js';
import { featureMatrix, gramMatrix, scoreMatrix } from '../../engine/whole.js';
import { sum, transpose } from '../../linalg/matrix.js';
import type { Run } from '../contract.js';
import { type DualSolution, dualScores, solveDual, weightShare } from '../dual.js';
import { FoldSample, foldDealer } from '../tuning/folds.js';
import { tunableInMemory } from '../tuning/in-memory.js';
import { foldByFold, type Setting, type Tunable } from '../tuning/tune.js';
import { accumulate } from './accumulate.js';
import { solveEq14 } from './eq14.js';
import { solveRidge } from './solve.js';
import { narrow, type Spec } from './specify.js';
import { BIAS, type Targets } from './targets.js';

export interface Problem {
  readonly data: Dataset;
  readonly spec: Spec;
  readonly targets: Targets;
  /** The ridge is this over γ. */
  readonly ridgeFactor: number;
  readonly freeBias: boolean;
  readonly folds: number;
}

export interface Form extends Tunable {
  /** The model on all the rows, in the features of the setting's variant. */
  solve(setting: Setting): Readout;
}

export function designMatrix({ encoding: { design } }: Spec, rows: Rows): Matrix {
  return { data: designRows(design, rows.values, rows.count), rows: rows.count, cols: design.columns };
}

/** One pass over the data, each block with its rows' folds. */
export async function* dealtBlocks(
  data: Dataset,
  folds: number,
  seed: number,
  sample?: FoldSample,
): AsyncGenerator<[Rows, Uint8Array]> {
  const deal = foldDealer(data, folds, seed);
  for await (const rows of data.blocks()) {
    const dealt = deal(rows);
    sample?.offer(rows, dealt);
    yield [rows, dealt];
  }
}

export async function primalForm(problem: Problem, eq14: boolean, run: Run): Promise<Form> {
  const { data, spec, targets, folds } = problem;
  const sample = folds > 1 ? new FoldSample(data, folds, run.seed) : undefined;
  const pass = {
    blocks: dealtBlocks(data, folds, run.seed, sample),
    folds,
    totalWeight: sum(data.classWeights),
    onRows: (rows: number) => run.report('training', rows, data.rows),
  };
  const sums = await accumulate(spec, targets, pass, run.crew(data.rows * featureCount(spec.layer) ** 2));
  const rows = sample?.take() ?? [];
  const solve = ({ gamma, variant }: Setting, without?: number): Readout => {
    const system = {
      spec,
      sums,
      targets,
      variant: spec.variants[variant],
      ridge: problem.ridgeFactor / gamma,
      without,
    };
    return eq14
      ? solveEq14(system, without === undefined ? run.warn : undefined)
      : solveRidge(system, problem.freeBias);
  };
  return {
    variants: spec.variants.length,
    rows,
    solve,
    heldOut: foldByFold((setting, fold) => {
      const used = narrow(spec, setting.variant);
      return scoreMatrix(used, solve(setting, fold), designMatrix(spec, rows[fold])).data;
    }),
  };
}

export function targetMatrix(targets: Targets, rows: Rows): Matrix {
  const outputs = targets.offsets.length;
  const matrix = zeros(rows.count, outputs);
  for (let at = 0; at < matrix.data.length; at++)
    matrix.data[at] = targets.value(rows, Math.floor(at / outputs), at % outputs);
  return matrix;
}

/** Needs all the rows in the sample. Its sums are small, so they are f64 whatever the precision. */
export function dualForm({ data, spec, targets, ridgeFactor, freeBias, folds }: Problem, run: Run): Form {
  const { sample } = data;
  const hidden = spec.layer.biases.length;
  const lift = freeBias ? 0 : BIAS;
  const phi = transpose(featureMatrix(spec, designMatrix(spec, sample)));
  for (let at = 0; at < hidden * phi.cols; at++) phi.data[at] += lift;
  const kernels = spec.variants.map(({ first, penalties }) => {
    const used = { data: phi.data.subarray(first * phi.cols), rows: phi.rows - first, cols: phi.cols };
    return gramMatrix(
      used,
      'f64',
      penalties.slice(first).map((penalty) => 1 / penalty),
    );
  });
  const wanted = targetMatrix(targets, sample);
  const solve = ({ gamma, variant }: Setting, rows: number[]): DualSolution => {
    const ridge = (ridgeFactor / gamma) * weightShare(sample.weights, rows);
    const solution = solveDual({
      kernel: kernels[variant],
      rows,
      targets: wanted,
      weights: sample.weights,
      ridge,
      freeBias,
    });
    return { ...solution, intercepts: solution.intercepts.map((value, k) => value + targets.offsets[k]) };
  };
  return {
    ...tunableInMemory(data, folds, run.seed, kernels.length, (setting, train, test) =>
      dualScores(kernels[setting.variant], test, solve(setting, train)),
    ),
    solve(setting) {
      const { first, penalties } = spec.variants[setting.variant];
      const { alpha, intercepts } = solve(setting, [...sample.weights.keys()]);
      const whole = transpose(multiply(phi, alpha)).data.map((value, at) => value / penalties[at % phi.rows]);
      const lifted = (k: number): number =>
        lift * sum(whole.subarray(k * phi.rows + first, k * phi.rows + hidden));
      return {
        coefficients: whole.filter((_, at) => at % phi.rows >= first),
        intercepts: intercepts.map((value, k) => value + lifted(k)),
      };
    },
  };
}
