import { pickFrom } from '../../data/rows.js';
import { scoreMatrix } from '../../engine/matrix-kernels.js';
import type { Precision, Readout } from '../../engine/network.js';
import { hiddenCount } from '../../engine/network.js';
import { saveLayer } from '../../features/layer.js';
import { evenlySpaced, sum } from '../../linalg/matrix.js';
import { probabilitiesOf } from '../../tasks/classification/scoring.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Link } from '../../tasks/link.js';
import type { SavedParts, Trained } from '../contract.js';
import type { Details } from '../details.js';
import type { Tuned } from '../tuning/tune.js';
import type { NetworkState } from './restore.js';
import { designMatrix, type LayerSpec } from './spec.js';

const PROBE_ROWS = 128;
/** Half of the promised mean difference from f64, in probability or as a share of a target's range. */
const TOLERANCE = 5e-4;

/** Rows to try the scoring on. */
export type Probes = Pick<Dataset, 'sample' | 'targetRanges'>;

/** Large output weights magnify the 16-bit projection's rounding. Such a model scores in f64. */
function scoringPrecision(
  spec: LayerSpec,
  readout: Readout,
  link: Link | undefined,
  { sample, targetRanges }: Probes,
): Precision {
  if (spec.precision === 'f64') return 'f64';
  const x = designMatrix(spec, pickFrom(sample, evenlySpaced(sample.count, PROBE_ROWS)));
  const [fast, exact] = (['fast', 'f64'] as const).map((precision) => {
    const { data } = scoreMatrix({ ...spec, precision }, readout, x);
    if (!link) return data;
    if (link.length > 0) return probabilitiesOf(link, 0, data);
    const spans = targetRanges.map(([low, high]) => high - low || 1);
    return data.map((value, at) => value / spans[at % spans.length]);
  });
  return sum(fast.map((value, at) => Math.abs(value - exact[at]))) / fast.length <= TOLERANCE
    ? 'fast'
    : 'f64';
}

/** `link` is absent where the scores are logarithms, whose errors are shares already. */
export function saveWeights(
  data: Probes,
  spec: LayerSpec,
  readout: Readout,
  link?: Link,
): SavedParts & { state: NetworkState } {
  return {
    state: { flagged: spec.encoding.flagged, precision: scoringPrecision(spec, readout, link, data) },
    arrays: { scaling: spec.scaling, ...saveLayer(spec.layer), ...readout },
  };
}

export const saveNetwork = (
  data: Probes,
  spec: LayerSpec,
  tuned: Tuned,
  readout: Readout,
  details: Partial<Details>,
): Trained => ({
  ...saveWeights(data, spec, readout, tuned.link),
  link: tuned.link,
  heldOut: tuned.heldOut,
  details: { holdsRows: false, hidden: hiddenCount(spec.layer), ...tuned.details, ...details },
});
