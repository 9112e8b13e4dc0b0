// The exact Hessian of IRLS-ELR: a Gram matrix with each row weighted by the loss's curvature there.

import type { Rows } from '../../data/rows.js';
import { choleskyFactor, type Matrix, zeros } from '../../engine/dense.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Readout } from '../../engine/network.js';
import { triangleRow } from '../../engine/panel.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import { outputCount } from '../../tasks/scoring.js';
import { BIAS, BIAS_ALONE } from '../../tasks/targets.js';
import type { Run } from '../contract.js';
import { sumPass } from './accumulate.js';
import type { FoldedRows } from './panels.js';
import { designMatrix, type LayerSpec } from './spec.js';

export interface HessianAt {
  readonly data: Dataset;

  readonly spec: LayerSpec;
  /** The outputs of one model or of several, whose curvatures are averaged. */
  readonly readout: Readout;
  readonly ridge: number;
}

function weighByCurvature({ data, spec, readout }: HessianAt, rows: Rows, output: number): FoldedRows {
  const { loss } = trainingOf(data.outcome);
  const { outputs } = loss;
  const { data: p, cols } = scoreMatrix(spec, readout, designMatrix(spec, rows));
  const hessians = new Float64Array(p.length);
  const weights = rows.weights.map((weight, row) => {
    let curvature = 1e-12;
    for (let at = row * cols; at < (row + 1) * cols; at += outputs) {
      loss.differentiate(rows.targets, row, p, at, hessians);
      curvature += hessians[at + output];
    }
    return (weight * curvature * outputs) / cols;
  });
  return [{ ...rows, weights }, new Uint8Array(rows.count)];
}

/** The Cholesky factor of one output's Hessian in [coefficients, intercept]. */
async function hessianFactor(at: HessianAt, output: number, run: Run): Promise<Matrix> {
  const { data, spec, ridge } = at;
  const onRows = (rows: number): Promise<void> => run.report('training', rows, data.rows);
  async function* blocks(): AsyncGenerator<FoldedRows> {
    for await (const rows of data.blocks()) yield weighByCurvature(at, rows, output);
  }
  const pass = { blocks: blocks(), folds: 1, totalWeight: sum(data.classWeights) / 4, onRows };
  const { total, unit } = await sumPass(spec, BIAS_ALONE, pass, run.workers(0));
  const { penalties } = spec.variants[0];
  const size = penalties.length + 1;
  const hessian = zeros(size, size);
  for (let i = 0; i < size; i++) {
    const gain = (i + 1 < size ? 1 : 1 / BIAS) / unit;
    for (let j = 0, from = triangleRow(i); j <= i; j++) hessian.data[i * size + j] = gain * total[from + j];
    const diagonal = i * (size + 1);
    hessian.data[diagonal] =
      i + 1 < size ? hessian.data[diagonal] + ridge * penalties[i] : hessian.data[diagonal] / BIAS;
    // Keeps it definite where the ridge is lost in rounding.
    hessian.data[diagonal] *= 1 + 1e-11;
  }
  return choleskyFactor(hessian);
}

export async function hessianFactors(at: HessianAt, run: Run): Promise<Matrix[]> {
  const factors: Matrix[] = [];
  for (let k = 0; k < outputCount(at.data.outcome); k++) factors.push(await hessianFactor(at, k, run));
  return factors;
}
