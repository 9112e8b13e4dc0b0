// Merges sums. The result has the same bits whatever the order of merging.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { checkOptions, FUNCTION } from '../../core/options.js';
import type { Input } from '../../data/schema.js';
import { addTriangles } from '../../learners/extreme/accumulate.js';
import type { Range } from '../../tasks/regression/limits.js';
import { fade } from './fade.js';
import { sumsPartsOf, toSums } from './files.js';
import { NO_ROWS, RankedSample } from './ranks.js';
import { effectiveRowsOf } from './setup.js';
import type { ProblemSums, Saved, Sums, SumsParts } from './types.js';

type Warn = (warning: Warning) => void;
/** What messages call the two sides. */
type Names = readonly [string, string];

const plus = (a: readonly number[], b: readonly number[]): number[] => a.map((value, k) => value + b[k]);

function checkAddable(a: SumsParts, b: SumsParts, [first, second]: Names): void {
  if (a.header.fingerprint !== b.header.fingerprint) {
    const found = `${a.header.fingerprint} for ${first}, and ${b.header.fingerprint} for ${second}`;
    throw new ElrError(
      'BAD_DATA',
      `The specs differ (${found}). Accumulate every shard with the same spec file.`,
    );
  }
  const digests = new Set(a.shards.map(({ digest }) => digest));
  const twice = b.shards.find(({ digest }) => digests.has(digest));
  if (!twice) return;
  const shard = `The same shard (${twice.name === undefined ? '' : `${quote(twice.name)}, `}${twice.rows} rows)`;
  const way = b.id
    ? ''
    : ` If they are different patients, give the rows an ${optionName('id')} or each shard a name with ${optionName('shard')}.`;
  throw new ElrError(
    'BAD_DATA',
    `${shard} is in ${first} and again in ${second}, and would count twice.${way}`,
  );
}

function doubts(a: SumsParts, b: SumsParts, [first, second]: Names): Warning[] {
  const found: Warning[] = [];
  if (a.rows > 0 && b.rows > 0 && Boolean(a.id) !== Boolean(b.id)) {
    const message = `Only ${a.id ? first : second} had ids, so one patient's rows may lie in different folds. That makes cross-validation too optimistic. Accumulate every part with ${optionName('id')}.`;
    found.push({ code: 'mixed-ids', message });
  }
  if (a.holdsRows !== b.holdsRows && (a.holdsRows ? a : b).rows > 0) {
    const message = `No rows were kept for ${a.holdsRows ? second : first}, so the result keeps none, and cannot calibrate. Solve it with ${optionName('calibrateOn')} to get calibrated probabilities.`;
    found.push({ code: 'rows-dropped', message });
  }
  const ranks = new Set(a.id && b.id ? a.problems[0].sample.groups : []);
  const shared = b.problems[0].sample.groups.filter((rank) => ranks.has(rank)).length;
  const message = `At least ${shared} rows of ${second} are in ${first} too, with the same id and values. They now count twice. Remove them from one table and accumulate it again.`;
  return shared > 0 ? [...found, { code: 'overlapping-shards', value: shared, message }] : found;
}

const joinRanges = (a: Range, b: Range): Range => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

function addInput(a: Input, b: Input): Input {
  const missing = a.missing + b.missing;
  if (a.type !== 'number' || b.type !== 'number') return { ...a, missing };
  return { ...a, missing, range: joinRanges(a.range, b.range) };
}

/** The weights of the `earlier` rows are multiplied by `factor`. */
export function addSums(earlier: SumsParts, b: SumsParts, warn: Warn, names: Names, factor = 1): SumsParts {
  checkAddable(earlier, b, names);
  doubts(earlier, b, names).forEach(warn);
  const a = fade(earlier, factor);
  const { header, arrays } = a;
  const holdsRows = a.holdsRows && b.holdsRows;
  const addProblem = (one: ProblemSums, k: number): ProblemSums => {
    const other = b.problems[k];
    const sample = new RankedSample(header, one.classRows.length);
    for (const { sample: rows } of [one, other]) sample.offer(holdsRows ? rows : NO_ROWS);
    return {
      classRows: plus(one.classRows, other.classRows),
      classWeights: plus(one.classWeights, other.classWeights),
      foldRows: plus(one.foldRows, other.foldRows),
      triangles: one.triangles.map((triangle, fold) =>
        addTriangles([triangle, other.triangles[fold]], triangle.length),
      ),
      sample: sample.take(),
    };
  };
  const others = b.targetRanges;
  const inputs = a.inputs.map((input, j) => addInput(input, b.inputs[j]));
  return {
    header,
    arrays,
    shards: [...a.shards, ...b.shards].sort((one, other) => (one.digest < other.digest ? -1 : 1)),
    id: a.id ?? b.id,
    weights: a.weights ?? b.weights,
    holdsRows,
    rows: a.rows + b.rows,
    effectiveRows: (a.effectiveRows ?? b.effectiveRows) && effectiveRowsOf(a) + effectiveRowsOf(b),
    weight: a.weight + b.weight,
    leftOut: {
      missingTarget: a.leftOut.missingTarget + b.leftOut.missingTarget,
      zeroWeight: a.leftOut.zeroWeight + b.leftOut.zeroWeight,
    },
    // A least or greatest value is some patient's.
    inputs: holdsRows ? inputs : header.inputs.map((input, j) => ({ ...input, missing: inputs[j].missing })),
    targetRanges: others && a.targetRanges?.map((range, k) => joinRanges(range, others[k])),
    outside: inputs.map((_, j) => (a.outside?.[j] ?? 0) + (b.outside?.[j] ?? 0)),
    problems: a.problems.map(addProblem),
  };
}

/** Adds sums that share a spec. It refuses a shard that it is given twice. */
export function merge(all: Iterable<Saved<Sums>>, options: { readonly onWarning?: Warn } = {}): Sums {
  checkOptions(options, { onWarning: FUNCTION }, 'merge');
  const refusal = new ElrError('BAD_OPTION', 'merge takes an array of sums, with at least one in it.');
  if (!(Symbol.iterator in Object(all)) || ArrayBuffer.isView(all)) throw refusal;
  let total: SumsParts | undefined;
  let index = 0;
  for (const saved of all) {
    const parts = sumsPartsOf(saved);
    total = total
      ? addSums(total, parts, options.onWarning ?? (() => {}), ['the earlier sums', `sums ${index}`])
      : parts;
    index++;
  }
  if (!total) throw refusal;
  return toSums(total);
}
