import type { Dataset } from '../../data/dataset.js';
import { pickFrom } from '../../data/rows.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Precision, Readout } from '../../engine/network.js';
import { evenlySpaced, sum } from '../../linalg/matrix.js';
import type { Details, Trained } from '../contract.js';
import { type Link, probabilitiesOf } from '../link.js';
import type { Tuned } from '../tuning/tune.js';
import type { NetworkArrays, NetworkState } from './restore.js';
import { designMatrix, type Spec } from './spec.js';

const PROBE_ROWS = 128;
/** Half of the promised mean difference from f64, in probability or as a share of a target's range. */
const TOLERANCE = 5e-4;

type Probes = Pick<Dataset, 'sample' | 'targetRanges'>;

/** Large output weights magnify the 16-bit projection's rounding. Such a model scores in f64. */
function scoringPrecision(
  spec: Spec,
  readout: Readout,
  link: Link,
  { sample, targetRanges }: Probes,
): Precision {
  if (spec.precision === 'f64') return 'f64';
  const x = designMatrix(spec, pickFrom(sample, evenlySpaced(sample.count, PROBE_ROWS)));
  const [fast, exact] = (['fast', 'f64'] as const).map((precision) => {
    const { data } = scoreMatrix({ ...spec, precision }, readout, x);
    if (link.length > 0) return probabilitiesOf(link, 0, data);
    const spans = targetRanges.map(([low, high]) => high - low || 1);
    return data.map((value, at) => value / spans[at % spans.length]);
  });
  return sum(fast.map((value, at) => Math.abs(value - exact[at]))) / fast.length <= TOLERANCE
    ? 'fast'
    : 'f64';
}

export function saveNetwork(
  data: Probes,
  spec: Spec,
  tuned: Tuned,
  readout: Readout,
  details: Partial<Details>,
): Trained {
  const state: NetworkState = {
    flagged: spec.encoding.flagged,
    precision: scoringPrecision(spec, readout, tuned.link, data),
  };
  const arrays: NetworkArrays = { scaling: spec.scaling, ...spec.layer, ...readout };
  return {
    state,
    arrays: { ...arrays },
    link: tuned.link,
    heldOut: tuned.heldOut,
    details: { holdsRows: false, hidden: spec.layer.biases.length, ...tuned.details, ...details },
  };
}
