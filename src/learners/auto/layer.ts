// The hidden layer of `auto`: the mixed layer, steered by the trees, with cosine units where the rows are few.

import { createRandom } from '../../core/random.js';
import { designWidth } from '../../data/design.js';
import { concatenate } from '../../data/rows.js';
import { learnEncoding } from '../../data/scaling.js';
import type { Steps } from '../../engine/steps.js';
import { drawCosines } from '../../features/cosine.js';
import { drawSample, logUniform } from '../../features/sample.js';
import { NO_WHITENING, whiten } from '../../features/whitening.js';
import { sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Run } from '../contract.js';
import type { LayerContext, Relevance } from '../extreme/mixed-layer.js';
import { drawMixed, evenRelevance, tempered } from '../extreme/mixed-layer.js';
import type { LayerSpec } from '../extreme/spec.js';
import { shortened } from '../extreme/specify.js';

const MIXED_UNITS = 300;
/**
 * There are `timesRows` / rows cosine units, within `least` and `most`. Small tables gain most from them, and pay
 * least.
 */
const COSINES = { timesRows: 250_000, least: 100, most: 1000 };
const COSINE_FALLOFF = [0.15, 1.5];
const COSINE_PENALTY = 30;
const SAMPLE_ROWS = 2000;
/** On fewer rows the trees' choice of inputs is mostly chance, and following it loses accuracy. */
const RELEVANCE_ROWS = 2000;
/** The units follow the trees' importances to this power. */
const RELEVANCE_POWER = 0.5;
/** Added to an input's variance, so that a rare level does not dominate the distances. */
const VARIANCE_FLOOR = 0.05;

/** Spreads each input's importance over its columns. */
function relevanceOf(
  importance: Float64Array,
  { inputs }: Dataset,
  { encoding, sample }: LayerContext,
): Relevance {
  const { variances } = sample;
  const perVariance = new Float64Array(variances.length);
  let first = 0;
  inputs.forEach((input, j) => {
    const end = first + designWidth(input);
    perVariance.fill(importance[j] / (sum(variances.subarray(first, end)) + VARIANCE_FLOOR), first, end);
    first = end;
  });
  for (const j of encoding.flagged) perVariance[first++] = importance[j] / 2;
  return {
    ...evenRelevance(variances.length),
    metricWeights: tempered(perVariance, RELEVANCE_POWER),
    chances: tempered(
      perVariance.map((weight, k) => weight * variances[k]),
      RELEVANCE_POWER,
    ),
  };
}

/**
 * Draws the layer. Variant 0 has all the features, and variant 1 only the inputs. Without `importance`, no hidden
 * units are drawn.
 */
export function* drawLayer(data: Dataset, importance: Float64Array | undefined, run: Run): Steps<LayerSpec> {
  const encoding = yield* learnEncoding(data, {}, true);
  yield;
  const random = createRandom(run.seed + 1);
  const sample = drawSample(data, encoding, SAMPLE_ROWS, random);
  const { cols } = sample.x;
  if (!importance)
    return drawMixed({ encoding, sample, whitening: NO_WHITENING }, evenRelevance(cols), 0, run.precision);

  const context = { encoding, sample, whitening: whiten(sample.x, encoding.continuous) };
  yield;
  const relevance =
    data.rows >= RELEVANCE_ROWS ? relevanceOf(importance, data, context) : evenRelevance(cols);
  const mixed = drawMixed(context, relevance, MIXED_UNITS, run.precision);
  yield;
  const pairs = Math.min(COSINES.most, Math.max(COSINES.least, COSINES.timesRows / data.rows)) >> 1;
  const falloffs = new Float64Array(pairs).map(() => logUniform(random, COSINE_FALLOFF));
  const blocks = mixed.layer.blocks.toSpliced(-1, 0, drawCosines(sample, falloffs, relevance.metricWeights));
  const cosinePenalties = new Float64Array(2 * pairs).fill(COSINE_PENALTY);
  return shortened({
    ...mixed,
    layer: { inputs: cols, blocks },
    variants: mixed.variants.map(({ first, penalties }) => ({
      first: first && first + 2 * pairs,
      penalties: concatenate([
        penalties.subarray(0, MIXED_UNITS),
        cosinePenalties,
        penalties.subarray(MIXED_UNITS),
      ]),
    })),
  });
}
