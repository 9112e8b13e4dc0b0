// The least and greatest targets of a regression as the rows go by, and a warning for those far from all the others.

import { quote, type Warning } from '../../core/errors.js';
import type { Batch } from '../../data/table.js';
import type { Range } from './limits.js';

/** So many values at each end can be found to be wild, as long as they are at most one row in ROWS_PER_WILD. */
const MOST_WILD = 5;
const ROWS_PER_WILD = 20;
/** Values are wild if the gap between them and the others is more than this many times the range of the others. */
const WILD_GAP = 5;

interface Extreme {
  readonly value: number;
  readonly batch: Batch;
  readonly row: number;
}

/** Keeps a list of the greatest values, greatest first. */
function offer(greatest: Extreme[], value: number, batch: Batch, row: number): void {
  if (greatest.length > MOST_WILD && value <= greatest[MOST_WILD].value) return;
  let at = Math.min(greatest.length, MOST_WILD);
  for (; at > 0 && greatest[at - 1].value < value; at--) greatest[at] = greatest[at - 1];
  greatest[at] = { value, batch, row };
}

/** The wild values at one end. `opposite` has those of the other end, whose signs are reversed. */
function wildAmong(greatest: readonly Extreme[], opposite: readonly Extreme[], most: number): Extreme[] {
  for (let count = most; count > 0; count--) {
    const range = greatest[count].value + opposite[most].value;
    if (range > 0 && greatest[count - 1].value - greatest[count].value > WILD_GAP * range)
      return greatest.slice(0, count);
  }
  return [];
}

export class TargetExtremes {
  private readonly names: readonly string[];
  /** For each target, its greatest values, and its least ones with their signs reversed. */
  private readonly ends: readonly Record<'above' | 'below', Extreme[]>[];
  private rows = 0;

  constructor(names: readonly string[]) {
    this.names = names;
    this.ends = names.map(() => ({ above: [], below: [] }));
  }

  /** `targets` are those of the batch, row by row. */
  add(batch: Batch, targets: Float64Array): void {
    this.ends.forEach(({ above, below }, k, { length }) => {
      for (let row = 0; row < batch.rows; row++) {
        offer(above, targets[row * length + k], batch, row);
        offer(below, -targets[row * length + k], batch, row);
      }
    });
    this.rows += batch.rows;
  }

  /** Before the first row, a range is empty: from Infinity to -Infinity. */
  ranges(): Range[] {
    return this.ends.map(({ above, below }) =>
      this.rows > 0 ? [-below[0].value, above[0].value] : [Infinity, -Infinity],
    );
  }

  /** They name the rows but not the values, because a model keeps its warnings. */
  warnings(): Warning[] {
    const most = Math.min(MOST_WILD, Math.floor(this.rows / ROWS_PER_WILD));
    return this.ends.flatMap(({ above, below }, k) =>
      Object.entries({ above: wildAmong(above, below, most), below: wildAmong(below, above, most) })
        .filter(([, wild]) => wild.length > 0)
        .map(([side, wild]) => {
          const places = wild.map(({ batch, row }) => batch.place(row)).join(', ');
          const found = `The target ${quote(this.names[k])} is far ${side} all its other values on ${places}`;
          const message = `${found}. One such value can spoil every prediction: if it is a mistake or a code for "unknown", correct it or leave it blank.`;
          return { code: 'wild-target', column: this.names[k], message };
        }),
    );
  }
}
