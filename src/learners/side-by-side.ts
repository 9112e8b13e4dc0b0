// One two-class model for each horizon, saved and scored as one. Networks have a shorter form: see shared-layer.ts.
import { horizonClasses } from '../data/horizon-view.js';
import { checkSaved, type Parts, type Restore } from './contract.js';

/** The states become a list, and each array's name starts with its model's number. */
export const joinSideBySide = (fits: readonly Parts[]): Parts => ({
  state: fits.map(({ state }) => state ?? null),
  arrays: Object.fromEntries(
    fits.flatMap(({ arrays }, k) => Object.entries(arrays).map(([name, values]) => [`${k}/${name}`, values])),
  ),
});

/** A classifier's `restore`, made to read survival models too. */
export const restoreSideBySide =
  (restore: Restore): Restore =>
  (parts, inputs, outcome) => {
    if (outcome.kind !== 'survival') return restore(parts, inputs, outcome);
    const states = parts.state as unknown[];
    checkSaved(Array.isArray(states) && states.length === outcome.horizons.length);
    const scorers = states.map((state, k) => {
      const prefix = `${k}/`;
      const own = Object.entries(parts.arrays).filter(([name]) => name.startsWith(prefix));
      const arrays = Object.fromEntries(own.map(([name, values]) => [name.slice(prefix.length), values]));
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
