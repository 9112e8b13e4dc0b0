// What `auto` does with a fitted ensemble of trees.
import type { Ensemble } from '../../engine/trees/ensemble.js';

/** The ensemble whose scores are multiplied by `factors`, and then have `shifts` added, output by output. */
export const scaleEnsemble = (
  ensemble: Ensemble,
  factors: Float64Array,
  shifts?: Float64Array,
): Ensemble => ({
  ...ensemble,
  intercepts: ensemble.intercepts.map((value, k) => value * factors[k] + (shifts?.[k] ?? 0)),
  scales: ensemble.scales.map((value, k) => value * factors[k]),
});

/** For each input, the mean squared difference between the leaves on the two sides of a split, added over its splits. */
export function inputImportance(
  { depths, splitFeatures, columns, leaves, scales }: Ensemble,
  inputs: number,
): Float64Array {
  const importance = new Float64Array(inputs);
  const outputs = scales.length;
  for (let tree = 0, split = 0, first = 0; tree < depths.length; first += outputs << depths[tree++]) {
    for (let level = 0; level < depths[tree]; level++, split++) {
      let squares = 0;
      for (let leaf = 0; leaf < 1 << depths[tree]; leaf++) {
        if (leaf & (1 << level)) continue;
        for (let k = 0, at = first + leaf * outputs; k < outputs; k++, at++)
          squares += (scales[k] * (leaves[at + (outputs << level)] - leaves[at])) ** 2;
      }
      importance[columns[splitFeatures[split]]] += squares / (1 << depths[tree]);
    }
  }
  return importance;
}
