// Several two-class fits on one hidden layer, saved as one network with an output for each.
import type { Dataset } from '../../data/dataset.js';
import { concatenate } from '../../data/rows.js';
import { featureCount } from '../../engine/network.js';
import type { Parts, Run } from '../contract.js';
import type { NetworkArrays, NetworkState } from './restore.js';
import type { Spec } from './spec.js';
import { type LayerOptions, prepareLayer, type Specifier } from './specify.js';

/** Lends every fit that is given it the encoding and the units of the first. */
export class SharedLayer {
  private specifier?: Specifier;
  private readonly specs = new Map<number, Spec>();
  /** The width that the first fit settled on. */
  units?: number;

  async specify(data: Dataset, options: LayerOptions, run: Run): Promise<Specifier> {
    this.specifier ??= await prepareLayer(data, options, run);
    const { draw, lent } = this.specifier;
    return {
      lent,
      draw: (units) => {
        const spec = this.specs.get(units) ?? draw(units);
        this.specs.set(units, spec);
        return spec;
      },
    };
  }
}

/** A fit that chose the inputs alone gets zeros for the hidden units. */
export function joinNetworks(fits: readonly Parts[]): Parts {
  const states = fits.map(({ state }) => state as NetworkState);
  const networks = fits.map(({ arrays }) => arrays as unknown as NetworkArrays);
  const widest = networks.reduce((a, b) => (featureCount(b) > featureCount(a) ? b : a));
  const padded = networks.flatMap(({ coefficients }) => [
    new Float64Array(featureCount(widest) - coefficients.length),
    coefficients,
  ]);
  return {
    state: states.find(({ precision }) => precision === 'f64') ?? states[0],
    arrays: {
      ...widest,
      coefficients: concatenate(padded),
      intercepts: concatenate(networks.map(({ intercepts }) => intercepts)),
    },
  };
}
