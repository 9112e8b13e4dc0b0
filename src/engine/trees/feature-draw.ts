import type { Random } from '../../core/random.js';

/** Bounds on the features of one tree. The upper one also bounds the memory of its histograms. */
const [LEAST_FEATURES, MOST_FEATURES] = [4, 256];

/** What earlier draws have left behind. */
export interface DrawState {
  /** All the features, shuffled. */
  readonly order: number[];
  /** The feature of each split so far, in a table that is wide enough to need them. */
  readonly used: number[];
}

/** Draws the features that each tree may split on. */
export class FeatureDraw {
  readonly size: number;
  private readonly random: Random;
  state: DrawState;

  constructor(features: number, share: number, random: Random) {
    this.size = Math.min(features, MOST_FEATURES, Math.max(LEAST_FEATURES, Math.ceil(features * share)));
    this.random = random;
    this.state = { order: Array.from({ length: features }, (_, feature) => feature), used: [] };
  }

  noteUse(feature: number): void {
    if (this.size === MOST_FEATURES) this.state.used.push(feature);
  }

  next(): number[] {
    const { size, random } = this;
    const { order, used } = this.state;
    for (let i = 0; i < size; i++) {
      const other = i + random.integer(order.length - i);
      const feature = order[other];
      order[other] = order[i];
      order[i] = feature;
    }
    const drawn = order.slice(0, size);
    if (used.length === 0) return drawn;
    // In a very wide table, an even draw would seldom have the few features that matter.
    const reused = Array.from({ length: size / 2 }, () => used[random.integer(used.length)]);
    return [...new Set([...reused, ...drawn])].slice(0, size);
  }
}
