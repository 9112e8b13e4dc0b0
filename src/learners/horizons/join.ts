// How the two-class models of the horizons are saved and scored as one.
import { horizonClasses } from '../../tasks/survival/horizon-view.js';
import type { Trained } from '../contract.js';
import { arraysUnder, checkSaved, type Restore, type SavedParts, withPrefix } from '../contract.js';

export interface Joined extends SavedParts {
  readonly hidden?: number;
}

export interface HorizonStorage {
  /** Options that let the horizons' fits share some of their work. */
  share(): object;
  join(fits: readonly Trained[]): Joined;
  /** Turns a classifier's `restore` into one that reads what `join` wrote, too. */
  restore(restore: Restore): Restore;
}

/** The states become a list, and each array's name starts with its model's number. */
const joinSideBySide = (fits: readonly SavedParts[]): SavedParts => ({
  state: fits.map(({ state }) => state ?? null),
  arrays: Object.assign({}, ...fits.map(({ arrays }, k) => withPrefix(`${k}/`, arrays))),
});

const restoreSideBySide =
  (restore: Restore): Restore =>
  (parts, inputs, outcome) => {
    if (outcome.kind !== 'survival') return restore(parts, inputs, outcome);
    const states = parts.state as unknown[];
    checkSaved(Array.isArray(states) && states.length === outcome.horizons.length);
    const scorers = states.map((state, k) => {
      const arrays = arraysUnder(`${k}/`, parts.arrays);
      return restore({ state, arrays }, inputs, horizonClasses(outcome.event));
    });
    let column = new Float64Array(0);
    return {
      engine: scorers[0].engine,
      score(values, rows, out) {
        if (column.length < rows) column = new Float64Array(rows);
        return scorers.every((scorer, k) => {
          const finite = scorer.score(values, rows, column);
          for (let row = 0; row < rows; row++) out[row * scorers.length + k] = column[row];
          return finite;
        });
      },
    };
  };

/** For any learner: the models are kept whole, one after another. */
export const SEPARATE_MODELS: HorizonStorage = {
  share: () => ({}),
  join: joinSideBySide,
  restore: restoreSideBySide,
};
