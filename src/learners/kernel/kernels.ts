// Kernel functions, and scoring with the training rows that a kernel model keeps.
import { createDesign } from '../../data/design.js';
import { type Readout, SCALING_FIELDS, type Scaling } from '../../engine/network.js';
import { encodeValue } from '../../engine/plain-scorer.js';
import { createScorer, type Scorer } from '../../engine/scorer.js';
import { toLayer } from '../../features/given-layer.js';
import { sum } from '../../linalg/matrix.js';
import { outputCount } from '../../tasks/scoring.js';
import { checkSaved, type Restore } from '../contract.js';
import { throughDesign } from '../extreme/restore.js';

export const KERNELS = ['rbf', 'polynomial', 'linear'] as const;

export interface Kernel {
  readonly name: (typeof KERNELS)[number];
  readonly width: number;
  readonly degree: number;
}

export interface KernelState extends Kernel {
  readonly flagged: readonly number[];
}

/** The encoded training rows, and a coefficient on each for every output. */
export type KernelArrays = Readout & { readonly scaling: Scaling; readonly rows: Float64Array };

/** K(a, b), from a·b and |a|² + |b|². */
export function kernelValue({ name, width, degree }: Kernel, product: number, squares: number): number {
  if (name === 'rbf') return Math.exp((2 * product - squares) / (2 * width * width));
  return name === 'linear' ? product : (1 + product / (width * width)) ** degree;
}

/** An RBF model is a layer of Gaussians, one on each row, so the scoring kernels serve it. */
function rbfScorer(
  { width }: Kernel,
  { scaling, rows, coefficients, intercepts }: KernelArrays,
  cols: number,
): Scorer {
  const count = rows.length / cols;
  const biases = new Float64Array(count).fill(1 / (2 * width * width));
  const layer = toLayer({ activation: 'gaussian', weights: { data: rows, rows: count, cols }, biases }, cols);
  const lifted = intercepts.map(
    (value, k) => value + sum(coefficients.subarray(k * count, (k + 1) * count)) / 2,
  );
  return createScorer({ scaling, layer, precision: 'f64' }, { coefficients, intercepts: lifted });
}

function productScorer(
  kernel: Kernel,
  { scaling, rows, coefficients, intercepts }: KernelArrays,
  cols: number,
): Scorer {
  const count = rows.length / cols;
  const x = new Float64Array(cols);
  return {
    engine: 'js',
    score(raw, total, out) {
      for (let row = 0; row < total; row++) {
        for (let k = 0; k < cols; k++) {
          if (Math.abs(raw[row * cols + k]) === Infinity) return false;
          x[k] = encodeValue(scaling, k, raw[row * cols + k]);
        }
        out.set(intercepts, row * intercepts.length);
        for (let i = 0; i < count; i++) {
          let product = 0;
          for (let k = 0; k < cols; k++) product += x[k] * rows[i * cols + k];
          const value = kernelValue(kernel, product, 0);
          for (let k = 0; k < intercepts.length; k++)
            out[row * intercepts.length + k] += coefficients[k * count + i] * value;
        }
      }
      return true;
    },
  };
}

export const restoreKernel: Restore = (parts, inputs, outcome) => {
  const state = parts.state as KernelState;
  const arrays = parts.arrays as unknown as KernelArrays;
  const design = createDesign(inputs, state.flagged);
  checkSaved(
    KERNELS.includes(state.name) &&
      state.width > 0 &&
      state.degree > 0 &&
      arrays.scaling.length === design.columns * SCALING_FIELDS &&
      arrays.rows.length % design.columns === 0 &&
      arrays.intercepts.length === outputCount(outcome) &&
      arrays.coefficients.length * design.columns === arrays.rows.length * arrays.intercepts.length,
  );
  return throughDesign(
    design,
    (state.name === 'rbf' ? rbfScorer : productScorer)(state, arrays, design.columns),
  );
};
