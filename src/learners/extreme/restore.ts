// The saved form of every model with a hidden layer. This is all that `/score` takes from the learners.
import { createDesign, type Design } from '../../data/design.js';
import type { FeatureSpec } from '../../engine/network.js';
import { featureCount, type Precision, SCALING_FIELDS } from '../../engine/network.js';
import { createScorer, type Scorer } from '../../engine/scorer.js';
import type { NamedArrays } from '../../features/block.js';
import { restoreLayer } from '../../features/layer.js';
import { outputCount } from '../../tasks/scoring.js';
import { checkSaved, type Restore } from '../contract.js';

export interface NetworkState {
  /** The inputs that have a column for being blank. */
  readonly flagged: readonly number[];
  /** The arithmetic of scoring. */
  readonly precision: Precision;
}

/** A scorer of values, from a scorer of design rows. */
export function throughDesign(design: Design, scorer: Scorer): Scorer {
  if (design.plain) return scorer;
  let buffer = new Float64Array(0);
  return {
    engine: scorer.engine,
    score(values, rows, out) {
      if (buffer.length < rows * design.columns) buffer = new Float64Array(rows * design.columns);
      design.expand(values, rows, buffer);
      return scorer.score(buffer, rows, out);
    },
  };
}

/** The features that a file's arrays describe, or nothing if they do not fit the design. */
export function restoreFeatures(
  arrays: NamedArrays,
  { columns }: Design,
  precision: Precision,
): FeatureSpec | undefined {
  const { scaling } = arrays;
  const layer = restoreLayer(arrays, columns);
  return layer && scaling.length === columns * SCALING_FIELDS ? { scaling, layer, precision } : undefined;
}

export const restoreNetwork: Restore = ({ state, arrays }, inputs, outcome) => {
  const { flagged, precision } = state as NetworkState;
  const { coefficients, intercepts } = arrays;
  const design = createDesign(inputs, flagged);
  const spec = restoreFeatures(arrays, design, precision);
  checkSaved(
    spec !== undefined &&
      intercepts.length === outputCount(outcome) &&
      coefficients.length === intercepts.length * featureCount(spec.layer),
  );
  return throughDesign(design, createScorer(spec, { coefficients, intercepts }));
};
