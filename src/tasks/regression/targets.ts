// Numbers as targets of least squares.

import { FAST_SCALE } from '../../engine/panel.js';
import type { TargetScale, Targets } from '../targets.js';
import { BIAS } from '../targets.js';

/** Numbers, less their offsets. Each takes two columns, its 12 bits and what they leave, so it keeps 24. */
export function numberTargets({ ranges, offsets }: TargetScale): Targets {
  const outputs = ranges.length;
  const middles = ranges.map(([low, high]) => (low + high) / 2);
  const spans = ranges.map(([low, high]) => high - low || 1);
  return {
    columns: 1 + 2 * outputs,
    mixes: offsets.map((offset, k) => [
      (middles[k] - offset) / BIAS,
      ...spans.flatMap((span, l) => (l === k ? [span, span / FAST_SCALE] : [0, 0])),
    ]),
    offsets,
    value: (rows, row, k) => rows.targets[row * outputs + k] - offsets[k],
    write(rows, row, scale, out, at) {
      out[at] = BIAS;
      for (let k = 0; k < outputs; k++) {
        const counts = ((rows.targets[row * outputs + k] - middles[k]) / spans[k]) * scale * FAST_SCALE;
        out[at + 1 + 2 * k] = Math.round(counts) / (scale * FAST_SCALE);
        out[at + 2 + 2 * k] = (counts - Math.round(counts)) / scale;
      }
    },
  };
}
