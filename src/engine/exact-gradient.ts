// The gradient of `GradientPasses` in f64 throughout. The features are made again on each pass.
import { FeatureMap, GROUP_ROWS } from './feature-map.js';
import type { FeatureSpec } from './network.js';
import { differentiateRow, LOSS_FIELDS, type PassModels, type PassRows } from './pass-loss.js';
import { withArena } from './train-arena.js';

export function exactGradient(
  spec: FeatureSpec,
  models: PassModels,
  theta: Float64Array,
  rows: PassRows,
): Float64Array {
  return withArena((arena) => {
    const map = new FeatureMap(arena, spec);
    const { features, stride } = map;
    const width = theta.length / (features + 1);
    const [weights, sums] = [arena.allocate(width * stride), arena.allocate(width * stride)];
    const residuals = arena.allocate(GROUP_ROWS * width * 8);
    const { f64, kernels } = arena;
    for (let k = 0; k < width; k++)
      f64.set(theta.subarray(k * (features + 1)).subarray(0, features), (weights + k * stride) / 8);

    const result = new Float64Array(theta.length + LOSS_FIELDS);
    const losses = result.subarray(theta.length);
    const [scores, hessians] = [new Float64Array(width), new Float64Array(width)];
    for (let first = 0; first < rows.weights.length; first += GROUP_ROWS) {
      const count = Math.min(GROUP_ROWS, rows.weights.length - first);
      map.load(rows.x, first, count);
      map.activate(0, count);
      f64.fill(0, residuals / 8, residuals / 8 + GROUP_ROWS * width);
      kernels.readoutExact(map.phi, count, stride, weights, width, residuals);
      for (let row = 0, at = residuals / 8; row < count; row++, at += width) {
        for (let k = 0; k < width; k++) scores[k] = f64[at + k] + theta[k * (features + 1) + features];
        differentiateRow(models, rows, first + row, scores, hessians, losses);
        for (let k = 0; k < width; k++) {
          f64[at + k] = scores[k];
          result[k * (features + 1) + features] += scores[k];
        }
      }
      kernels.gradientExact(map.phi, stride, residuals, width, sums);
    }
    for (let k = 0; k < width; k++)
      result.set(f64.subarray((sums + k * stride) / 8).subarray(0, features), k * (features + 1));
    return result;
  });
}
