// Classes as targets of least squares.

import type { Rows } from '../../data/rows.js';
import type { ClassOutcome } from '../outcome.js';
import type { Targets } from '../targets.js';
import { BIAS } from '../targets.js';
import { classScoring } from './scoring.js';

/** ±`size` for each output's class against the rest. */
export function classTargets(outcome: ClassOutcome, size: number): Targets {
  const outputs = classScoring(outcome).outputs;
  const sign = (rows: Rows, row: number, k: number): number =>
    rows.targets[row] === (outputs === 1 ? outcome.positive : k) ? 1 : -1;
  return {
    columns: 1 + outputs,
    mixes: Array.from({ length: outputs }, (_, k) =>
      Array.from({ length: 1 + outputs }, (_, e) => (e === k + 1 ? 2 * size : 0)),
    ),
    offsets: new Array(outputs).fill(0),
    value: (rows, row, k) => size * sign(rows, row, k),
    write(rows, row, _scale, out, at) {
      out[at] = BIAS;
      for (let k = 0; k < outputs; k++) out[at + 1 + k] = 0.5 * sign(rows, row, k);
    },
  };
}
