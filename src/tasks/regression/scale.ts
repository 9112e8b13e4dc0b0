// Numbers are fitted in units of their own spread, and skewed amounts with a logarithmic link.

import type { Labelled } from '../loss.js';
import type { FittingScale } from '../scale.js';
import type { OutcomeFacts } from '../task.js';
import { poissonLoss, squaredLoss, targetMeans } from './loss.js';

/** Targets that are never negative get the logarithmic link from this skewness on. */
const SKEWED = 1.5;

function spreadAndSkew({ count, targets, weights }: Labelled, k: number, mean: number): [number, number] {
  const outputs = targets.length / count;
  let [total, second, third] = [0, 0, 0];
  for (let row = 0; row < count; row++) {
    const gap = targets[row * outputs + k] - mean;
    total += weights[row];
    second += weights[row] * gap * gap;
  }
  const spread = Math.sqrt(second / total) || 1;
  for (let row = 0; row < count; row++)
    third += weights[row] * ((targets[row * outputs + k] - mean) / spread) ** 3;
  return [spread, third / total];
}

export function numberScale(rows: Labelled, ranges: OutcomeFacts['targetRanges']): FittingScale {
  const means = targetMeans(rows);
  const outputs = means.length;
  const shapes = [...means].map((mean, k) => spreadAndSkew(rows, k, mean));
  const logarithmic = shapes.every(([, skew], k) => ranges[k][0] >= 0 && skew >= SKEWED);
  const spreads = Float64Array.from(shapes, ([spread]) => spread);
  const encodeOne = (value: number, k: number): number =>
    logarithmic ? value / means[k] : (value - means[k]) / spreads[k];
  return {
    loss: (logarithmic ? poissonLoss : squaredLoss)(outputs),
    encode: (some) => ({ ...some, targets: some.targets.map((value, at) => encodeOne(value, at % outputs)) }),
    units: logarithmic ? spreads.map(() => 1) : spreads,
    offsets: logarithmic ? means.map(Math.log) : means,
    logarithmic,
  };
}
