// Several two-class fits on one hidden layer, saved as one network with an output for each.

import { concatenate } from '../../data/rows.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run, Trained } from '../contract.js';
import type { HorizonStorage, Joined } from '../horizons/join.js';
import type { NetworkState } from './restore.js';
import type { LayerSpec } from './spec.js';
import { type LayerOptions, prepareLayer, type Specifier } from './specify.js';

/** Gives every fit the encoding and the units of the first. */
export class SharedLayer {
  private specifier?: Specifier;
  private readonly specs = new Map<number, LayerSpec>();
  /** The width that the first fit settled on. */
  units?: number;

  async specify(data: Dataset, options: LayerOptions, run: Run): Promise<Specifier> {
    this.specifier ??= await prepareLayer(data, options, run);
    const { draw, pilotGroups } = this.specifier;
    return {
      pilotGroups,
      draw: (units) => {
        const spec = this.specs.get(units) ?? draw(units);
        this.specs.set(units, spec);
        return spec;
      },
    };
  }
}

/** A fit that chose the inputs alone gets zeros for the hidden units. */
function joinNetworks(fits: readonly Trained[]): Joined {
  const states = fits.map(({ state }) => state as NetworkState);
  const networks = fits.map(({ arrays }) => arrays);
  const widest = networks.reduce((a, b) => (b.coefficients.length > a.coefficients.length ? b : a));
  const padded = networks.flatMap(({ coefficients }) => [
    new Float64Array(widest.coefficients.length - coefficients.length),
    coefficients,
  ]);
  return {
    hidden: Math.max(...fits.map(({ details }) => details.hidden ?? 0)),
    state: states.find(({ precision }) => precision === 'f64') ?? states[0],
    arrays: {
      ...widest,
      coefficients: concatenate(padded),
      intercepts: concatenate(networks.map(({ intercepts }) => intercepts)),
    },
  };
}

/** A network has an output for each horizon, so its own `restore` reads survival models too. */
export const ONE_LAYER: HorizonStorage = {
  share: () => ({ shared: new SharedLayer() }),
  join: joinNetworks,
  restore: (restore) => restore,
};
