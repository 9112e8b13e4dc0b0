// Learns how each column of the design is filled, clipped and scaled.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { OptionValues } from '../core/options.js';
import { BOOLEAN, oneOf, option, withDefaults } from '../core/options.js';
import type { Matrix } from '../engine/dense.js';
import { encodeMatrix } from '../engine/matrix-kernels.js';
import { SCALING_FIELDS, type Scaling } from '../engine/network.js';
import { encodeValue } from '../engine/plain-scorer.js';
import type { Steps } from '../engine/steps.js';
import { dot, evenlySpaced, pickRows, sum } from '../linalg/matrix.js';
import { createDesign, type Design, designRows, designWidth } from './design.js';
import { quantiles } from './quantiles.js';
import { differOnlyByRounding } from './rounding.js';
import type { NumberInput } from './schema.js';
import type { SurveyedRows } from './survey.js';

export const MAX_COLUMNS = 4000;
/** An input that is blank in this share of the rows, and at least this often, gets a column that says so. */
const FLAG_SHARE = 0.01;
const FLAG_ROWS = 5;
/** Even unclipped values stop this many spreads from the centre, so that no square overflows. */
const FAR = 1e12;
/** On a logarithmic scale, values below this share of the typical one count as about 0. */
const LOG_KNEE = 0.1;
/** That scale is chosen if it lowers the skewness by this much. */
const LOG_MARGIN = 0.2;
/** Rows that the means and variances come from, and values that a column's shape is judged from. */
const MOMENT_ROWS = 5000;
const SHAPE_ROWS = 2000;

export const SCALING_OPTIONS = {
  scale: option(
    oneOf(true, false, 'standard'),
    'How numeric inputs are scaled. By default their long tails are compressed and they are then standardised; standard only standardises them.',
    true,
  ),
  clip: option(BOOLEAN, 'Limits each numeric input to the range between its 0.1% and 99.9% quantiles.', true),
};
export type ScalingOptions = OptionValues<typeof SCALING_OPTIONS>;

export interface EncodingOptions extends ScalingOptions {
  /** Rows that the survey never saw will be summed too, so every column gets bounds that its features fit within. */
  readonly openEnded?: boolean;
}

/** How one column is to be encoded. */
interface ColumnPlan {
  readonly fill: number;
  readonly range: readonly [number, number];
  readonly bounds?: readonly [number, number];
  readonly centre: number;
  /** 0 silences the column. */
  readonly spread: number;
  readonly squash?: boolean;
  /** A factor after the asinh. */
  readonly stretch?: number;
  /** Whether it is then brought to mean 0 and variance 1. Sparse columns are not, so their zeros stay zeros. */
  readonly standardise?: boolean;
}

export interface Encoding {
  readonly design: Design;
  /** The inputs that have a column for being blank. */
  readonly flagged: readonly number[];
  readonly scaling: Scaling;
  /** The columns of numbers that take many values. */
  readonly continuous: readonly number[];
  /** For each column, the largest encoded magnitude in training. */
  readonly extents: Float64Array;
}

const indicator = (share: number): ColumnPlan => ({ fill: share, range: [0, 1], centre: 0, spread: 1 });

function planNumber(
  { range, fill }: NumberInput,
  twoValued: boolean,
  values: Float64Array,
  options: ScalingOptions,
): ColumnPlan {
  const { scale, clip } = withDefaults(options, SCALING_OPTIONS);
  const [least, most] = range;
  if (least === most) return { fill, range, centre: least, spread: scale === false ? 1 : 0 };
  if (twoValued && scale !== 'standard') return { fill, range, centre: fill, spread: most - least };
  const squash = scale === true;
  const shape = pickRows(values, 1, evenlySpaced(values.length, SHAPE_ROWS));
  const differs = (value: number): boolean => !differOnlyByRounding(fill, value);
  const { differing, distance } = deviationsFrom(fill, shape);
  if (differing <= shape.length / 2) {
    // Mostly one value, usually 0. Clipping could erase the few others, so they set the scale instead.
    const others = values.filter(differs).map((value) => Math.abs(value - fill));
    const typical = others.length > 0 ? quantiles(others, [0.5])[0] : most - least;
    if (!squash) return { fill, range, centre: fill, spread: typical, standardise: scale === 'standard' };
    const spread = LOG_KNEE * typical;
    const logs = (others.length > 0 ? others : Float64Array.of(typical)).map((other) =>
      Math.asinh(other / spread),
    );
    return {
      fill,
      range,
      centre: fill,
      spread,
      squash,
      stretch: 2 / Math.sqrt(dot(logs, logs) / logs.length),
    };
  }
  const plan = { fill, range, centre: fill, spread: distance, standardise: true };
  if (!clip && !squash) return plan;
  const [low, lowerQuartile, upperQuartile, high] = quantiles(values, [0.001, 0.25, 0.75, 0.999]);
  const spread = (upperQuartile - lowerQuartile) / 1.35 || plan.spread;
  const bounds = clip ? ([low, high] as const) : undefined;
  // Amounts often look better on a logarithmic scale. It starts at their low end, so that adding a constant changes nothing.
  const knee = LOG_KNEE * (fill - low);
  const skewToBeat =
    squash && differs(low) ? skewAfterAsinh(shape, [low, high], fill, spread) - LOG_MARGIN : 0;
  const logarithmic = skewToBeat > 0 && skewAfterAsinh(shape, [low, high], low, knee) < skewToBeat;
  return logarithmic
    ? { ...plan, bounds, squash, centre: low, spread: knee }
    : { ...plan, bounds, squash, spread };
}

/** A column with no bounds gets them one width of its range beyond each end. */
function withHeadroom(plan: ColumnPlan): ColumnPlan {
  const [low, high] = plan.range;
  const range = [2 * low - high, 2 * high - low] as const;
  return { ...plan, range, bounds: plan.bounds ?? range };
}

/** The size of the values' skewness once they are clipped to `bounds`, centred, divided by `knee` and put through asinh. */
function skewAfterAsinh(
  values: Float64Array,
  bounds: readonly number[],
  centre: number,
  knee: number,
): number {
  const scaling = Float64Array.of(centre, bounds[0], bounds[1], centre, 1 / knee, 1, 1, 0);
  const { data } = encodeMatrix(scaling, { data: values, rows: values.length, cols: 1 });
  const mean = sum(data) / data.length;
  let [second, third] = [0, 0];
  for (let i = 0; i < data.length; i++) {
    const deviation = data[i] - mean;
    second += deviation * deviation;
    third += deviation * deviation * deviation;
  }
  return Math.abs(third / data.length) / (second / data.length) ** 1.5;
}

/** How many values differ from `fill`, and their mean distance from it. */
function deviationsFrom(fill: number, values: Float64Array): { differing: number; distance: number } {
  let [differing, total] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    if (!differOnlyByRounding(fill, values[i])) differing++;
    total += Math.abs(values[i] - fill);
  }
  return { differing, distance: total / values.length };
}

/** The mean and standard deviation of each encoded column, over the rows in which it is not missing. */
function moments(raw: Float64Array, { data, cols }: Matrix): [number, number][] {
  const [counts, sums, squares] = [0, 1, 2].map(() => new Float64Array(cols));
  for (let at = 0; at < data.length; ) {
    for (let k = 0; k < cols; k++, at++) {
      if (Number.isNaN(raw[at])) continue;
      counts[k]++;
      sums[k] += data[at];
      squares[k] += data[at] * data[at];
    }
  }
  return Array.from(counts, (count, k) => {
    const mean = sums[k] / count || 0;
    return [mean, Math.sqrt(squares[k] / count - mean * mean) || 1];
  });
}

/**
 * With `scale: false` the columns are still brought to a common size, which 16-bit arithmetic needs; whoever
 * makes the hidden layer undoes that with `affineParts`. Without `flagBlanks`, numbers map to columns one to one.
 */
export function* learnEncoding(
  data: SurveyedRows,
  options: EncodingOptions,
  flagBlanks: boolean,
): Steps<Encoding> {
  const { inputs, facts, sample, rows } = data;
  const often = Math.max(FLAG_ROWS, FLAG_SHARE * rows);
  const flagged = [...inputs.keys()].filter(
    (j) => flagBlanks && inputs[j].missing >= often && inputs[j].missing < rows,
  );
  const design = createDesign(inputs, flagged);
  if (design.columns > MAX_COLUMNS) {
    const way = inputs.length + flagged.length > MAX_COLUMNS ? 'trees' : 'auto';
    const found = `The inputs make ${design.columns} columns, counting one for each category`;
    throw new ElrError(
      'LIMIT',
      `${found}; the limit is ${MAX_COLUMNS}. Leave some out with ${optionName('ignore')}, or use ${optionName('model', way)}.`,
    );
  }
  const room = options.openEnded ? withHeadroom : (plan: ColumnPlan): ColumnPlan => plan;
  const plans: ColumnPlan[] = [];
  for (const [j, input] of inputs.entries()) {
    if (input.type === 'category') plans.push(...facts[j].shares.slice(-designWidth(input)).map(indicator));
    else plans.push(room(planNumber(input, facts[j].twoValued, facts[j].values, options)));
    yield;
  }
  plans.push(...flagged.map(() => indicator(0)));

  const scaling = new Float64Array(design.columns * SCALING_FIELDS);
  plans.forEach(({ fill, bounds, centre, spread, squash, stretch = 1 }, k) => {
    const [low, high] = bounds ?? [centre - FAR * spread, centre + FAR * spread];
    scaling.set(
      [fill, low, high, centre, spread ? 1 / spread : 0, squash ? 1 : 0, stretch, 0],
      k * SCALING_FIELDS,
    );
  });
  const chosen = evenlySpaced(sample.count, MOMENT_ROWS);
  const raw = designRows(design, pickRows(sample.values, inputs.length, chosen), chosen.length);
  moments(raw, encodeMatrix(scaling, { data: raw, rows: chosen.length, cols: design.columns })).forEach(
    ([mean, sd], k) => {
      if (plans[k].standardise) scaling.set([1 / sd, -mean / sd], (k + 1) * SCALING_FIELDS - 2);
    },
  );
  const extents = Float64Array.from(plans, ({ range }, k) =>
    Math.max(...range.map((value) => Math.abs(encodeValue(scaling, k, value)))),
  );
  const continuous = [...plans.keys()].filter((k) => plans[k].standardise);
  return { design, flagged, scaling, continuous, extents };
}

/** For a scaling with no asinh: the spread and centre with which a clipped raw value is spread·encoded + centre. */
export function affineParts(scaling: Scaling): { spread: Float64Array; centre: Float64Array } {
  const [spread, centre] = [0, 1].map(() => new Float64Array(scaling.length / SCALING_FIELDS));
  for (let k = 0; k < spread.length; k++) {
    const [, , , middle, gain, , stretch, shift] = scaling.subarray(k * SCALING_FIELDS);
    spread[k] = 1 / (gain * stretch);
    centre[k] = middle - shift * spread[k];
  }
  return { spread, centre };
}

/** For an encoding with no asinh: the one that only fills and clips. */
export function inRawUnits(encoding: Encoding): Encoding {
  const scaling = encoding.scaling.slice();
  for (let at = 0; at < scaling.length; at += SCALING_FIELDS) scaling.set([0, 1, 0, 1, 0], at + 3);
  return { ...encoding, scaling };
}

/** Rows' values as the hidden layer sees them. */
export function encodeRows({ design, scaling }: Encoding, values: Float64Array, rows: number): Matrix {
  return encodeMatrix(scaling, { data: designRows(design, values, rows), rows, cols: design.columns });
}
