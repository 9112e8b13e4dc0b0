// The saved form of every model with a hidden layer. This is all that `/score` takes from the learners.
import { createDesign, type Design } from '../../data/design.js';
import { outputCount } from '../../data/schema.js';
import {
  featureCount,
  type Layer,
  type Precision,
  type Readout,
  SCALING_FIELDS,
  type Scaling,
} from '../../engine/network.js';
import { createScorer, type Scorer } from '../../engine/scorer.js';
import { checkSaved, type Restore } from '../contract.js';

export interface NetworkState {
  /** The inputs that have a column for being blank. */
  readonly flagged: readonly number[];
  /** The arithmetic of scoring. */
  readonly precision: Precision;
}

export type NetworkArrays = Layer & Readout & { readonly scaling: Scaling };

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

export const fitsDesign = (scaling: Scaling, layer: Layer, { columns }: Design): boolean =>
  scaling.length === columns * SCALING_FIELDS &&
  layer.diagonal.length === columns &&
  layer.weights.length === layer.biases.length * columns &&
  layer.falloffs.length <= layer.biases.length &&
  layer.axes.length % columns === 0 &&
  [0, columns].includes(layer.linearGains.length);

export const restoreNetwork: Restore = ({ state, arrays }, inputs, outcome) => {
  const { flagged, precision } = state as NetworkState;
  const network = arrays as unknown as NetworkArrays;
  const design = createDesign(inputs, flagged);
  checkSaved(
    fitsDesign(network.scaling, network, design) &&
      network.intercepts.length === outputCount(outcome) &&
      network.coefficients.length === network.intercepts.length * featureCount(network),
  );
  return throughDesign(
    design,
    createScorer({ scaling: network.scaling, layer: network, precision }, network),
  );
};
