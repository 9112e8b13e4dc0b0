// Specs and sums to and from their files; docs/reference/file-formats.md has the layout.

import { ElrError } from '../../core/errors.js';
import type { Rows } from '../../data/rows.js';
import { featureCount } from '../../engine/network.js';
import { type Container, readContainer, writeContainer } from '../../io/container.js';
import { LEARNERS } from '../learners.js';
import { bytesOf, freeze } from '../model.js';
import { corruptFile, effectiveRowsOf, setupOf } from './setup.js';
import type { ProblemSums, Saved, Spec, SpecHeader, SpecParts, Sums, SumsParts } from './types.js';

const PARTS = Symbol.for('extreme-logistic.parts');
const SAMPLE = ['values', 'targets', 'weights', 'groups'] as const;

type Counts = Omit<ProblemSums, 'triangles' | 'sample'>;
/** A file calls the spec's header `plan`, and its `pilotRankLimit` `lent`. */
type FileMeta = Omit<SumsParts, 'header' | 'arrays' | 'problems'> & {
  type: string;
  plan: SpecHeader;
  problems: readonly Counts[];
};

/** The fields keep their order, since the fingerprint is a hash of the file. */
const renameField = (header: SpecHeader, from: string, to: string): SpecHeader =>
  Object.fromEntries(
    Object.entries(header).map(([name, value]) => [name === from ? to : name, value]),
  ) as SpecHeader;
const toPlan = (header: SpecHeader): SpecHeader => renameField(header, 'pilotRankLimit', 'lent');

export const isSums = (parts: SpecParts): parts is SumsParts => 'problems' in parts;

/** Whether a container's header starts as a spec's or as sums' does. */
export const isStep = (bytes: Uint8Array): boolean =>
  /\{"meta":\{"type":"(spec|sums)"/.test(String.fromCharCode(...bytes.subarray(0, 64)));

export const specContainer = ({ header, arrays }: SpecParts): Container => ({
  meta: { type: 'spec', plan: toPlan(header) },
  arrays,
});

function sumsContainer({ header, arrays, problems, ...rest }: SumsParts): Container {
  const counts = problems.map(({ classRows, classWeights, foldRows }) => ({
    classRows,
    classWeights,
    foldRows,
  }));
  const own = problems.flatMap(({ triangles, sample }, k) => [
    ...triangles.map((triangle, fold) => [`${k}/fold/${fold}`, triangle]),
    ...SAMPLE.map((name) => [`${k}/sample/${name}`, sample[name]]),
  ]);
  const meta: FileMeta = { type: 'sums', plan: toPlan(header), ...rest, problems: counts };
  return { meta, arrays: { ...arrays, ...Object.fromEntries(own) } };
}

function fromContainer({ meta, arrays: all }: Container): SpecParts | SumsParts {
  const { type, plan, problems, ...rest } = meta as FileMeta;
  const header = renameField(plan, 'lent', 'pilotRankLimit');
  const arrays = Object.fromEntries(Object.entries(all).filter(([name]) => !/^\d/.test(name)));
  if (type === 'spec') return { header, arrays };
  const problemOf = (counts: Counts, k: number): ProblemSums => {
    const [values, targets, weights, groups] = SAMPLE.map((name) => all[`${k}/sample/${name}`]);
    return {
      ...counts,
      triangles: counts.foldRows.map((_, fold) => all[`${k}/fold/${fold}`]),
      sample: { count: weights.length, values, targets, weights, groups },
    };
  };
  return { header, ...rest, arrays, problems: problems.map(problemOf) };
}

/** A checksum catches accidents only. This keeps an edited file from reaching the kernels. */
function isSound(parts: SpecParts): boolean {
  const { header } = parts;
  const { spec, problems, classes, length } = setupOf(parts);
  const outputs = header.targetRanges.length || 1;
  const soundSample = ({ count, values, targets, groups }: Rows): boolean =>
    values.length === count * header.inputs.length &&
    targets.length === count * outputs &&
    groups.length === count;
  const soundProblem = ({ classRows, classWeights, triangles, sample }: ProblemSums): boolean =>
    classRows.length === (classes?.length ?? 1) &&
    classWeights.length === classRows.length &&
    triangles.length === header.folds &&
    triangles.every((triangle) => triangle.length === length) &&
    soundSample(sample);
  return (
    spec.variants.every(({ penalties }) => penalties.length === featureCount(spec.layer)) &&
    (!isSums(parts) || (parts.problems.length === problems && parts.problems.every(soundProblem)))
  );
}

function read(bytes: Uint8Array, kind: string): SpecParts {
  try {
    const container = readContainer(bytes, kind);
    const { type, plan } = container.meta as FileMeta;
    if (type === 'model')
      throw new ElrError('BAD_MODEL', `This is a model, not a ${kind} file. A model keeps no sums.`);
    if (!['spec', 'sums'].includes(type) || !LEARNERS[plan.learner]?.leastSquares)
      throw new ElrError(
        'UNSUPPORTED_MODEL',
        `This release cannot read the ${kind} file. Update extreme-logistic.`,
      );
    const parts = fromContainer(container);
    if (isSound(parts)) return parts;
  } catch (cause) {
    throw cause instanceof ElrError ? cause : corruptFile(kind, cause);
  }
  throw corruptFile(kind);
}

/** The parts of a spec or of sums. `kind` is what is expected, for messages. */
export function partsOf(saved: Saved<Spec | Sums>, kind = 'spec'): SpecParts {
  if (PARTS in Object(saved)) return (saved as unknown as Record<symbol, () => SpecParts>)[PARTS]();
  if ('byteLength' in Object(saved)) return read(bytesOf(saved), kind);
  const maker = kind === 'spec' ? 'specify' : 'accumulate or merge';
  throw new ElrError('BAD_OPTION', `The ${kind} must come from ${maker}, or be the bytes of such a file.`);
}

export function sumsPartsOf(saved: Saved<Sums>): SumsParts {
  const parts = partsOf(saved, 'sums');
  if (isSums(parts)) return parts;
  throw new ElrError('BAD_MODEL', 'This is a spec, not a sums file. Accumulate some rows with it first.');
}

export function toSpec(parts: SpecParts): Spec {
  const { fingerprint, inputs } = parts.header;
  return Object.freeze({
    kind: 'spec',
    fingerprint,
    inputs: freeze(inputs),
    holdsRows: false,
    toBytes: () => writeContainer(specContainer(parts)),
    [PARTS]: () => parts,
  });
}

export function toSums(parts: SumsParts): Sums {
  const { header, inputs, holdsRows, rows, leftOut, shards } = parts;
  return Object.freeze({
    kind: 'sums',
    fingerprint: header.fingerprint,
    inputs: freeze(inputs),
    holdsRows,
    rows,
    effectiveRows: effectiveRowsOf(parts),
    leftOut: freeze(leftOut),
    shards: shards.length,
    toBytes: () => writeContainer(sumsContainer(parts)),
    [PARTS]: () => parts,
  });
}
