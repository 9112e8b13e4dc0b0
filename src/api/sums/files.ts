// Specs and sums to and from their files; docs/file-formats.md has the layout.

import { ElrError } from '../../core/errors.js';
import type { Rows } from '../../data/rows.js';
import { featureCount } from '../../engine/network.js';
import { type Container, readContainer, writeContainer } from '../../io/container.js';
import { METHODS } from '../../learners/extreme/least-squares.js';
import { fitsDesign } from '../../learners/extreme/restore.js';
import { bytesOf, freeze } from '../model.js';
import { setupOf } from './plan.js';
import type { Problem, Saved, Spec, SpecParts, Sums, SumsParts } from './types.js';

const PARTS = Symbol.for('extreme-logistic.parts');
const SAMPLE = ['values', 'targets', 'weights', 'groups'] as const;

type Counts = Omit<Problem, 'triangles' | 'sample'>;
type Header = { type: string } & Omit<SumsParts, 'arrays' | 'problems'> & { problems: readonly Counts[] };

export const isSums = (parts: SpecParts): parts is SumsParts => 'problems' in parts;

/** Whether a container's header starts as a spec's or as sums' does. */
export const isStep = (bytes: Uint8Array): boolean =>
  /\{"meta":\{"type":"(spec|sums)"/.test(String.fromCharCode(...bytes.subarray(0, 64)));

export const specContainer = ({ plan, arrays }: SpecParts): Container => ({
  meta: { type: 'spec', plan },
  arrays,
});

function sumsContainer({ arrays, problems, ...rest }: SumsParts): Container {
  const counts = problems.map(({ classRows, classWeights, foldRows }) => ({
    classRows,
    classWeights,
    foldRows,
  }));
  const own = problems.flatMap(({ triangles, sample }, k) => [
    ...triangles.map((triangle, fold) => [`${k}/fold/${fold}`, triangle]),
    ...SAMPLE.map((name) => [`${k}/sample/${name}`, sample[name]]),
  ]);
  const meta: Header = { type: 'sums', ...rest, problems: counts };
  return { meta, arrays: { ...arrays, ...Object.fromEntries(own) } };
}

function fromContainer({ meta, arrays: all }: Container): SpecParts | SumsParts {
  const { type, problems, ...rest } = meta as Header;
  const arrays = Object.fromEntries(Object.entries(all).filter(([name]) => !/^\d/.test(name)));
  if (type === 'spec') return { plan: rest.plan, arrays };
  const problemOf = (counts: Counts, k: number): Problem => {
    const [values, targets, weights, groups] = SAMPLE.map((name) => all[`${k}/sample/${name}`]);
    return {
      ...counts,
      triangles: counts.foldRows.map((_, fold) => all[`${k}/fold/${fold}`]),
      sample: { count: weights.length, values, targets, weights, groups },
    };
  };
  return { ...rest, arrays, problems: problems.map(problemOf) };
}

/** A checksum catches accidents only. This keeps an edited file from reaching the kernels. */
function isSound(parts: SpecParts): boolean {
  const { plan } = parts;
  const { spec, outcome, problems, classes, length } = setupOf(parts);
  const outputs = outcome.kind === 'regressor' ? outcome.targets.length : 1;
  const soundSample = ({ count, values, targets, groups }: Rows): boolean =>
    values.length === count * plan.inputs.length &&
    targets.length === count * outputs &&
    groups.length === count;
  const soundProblem = ({ classRows, classWeights, triangles, sample }: Problem): boolean =>
    classRows.length === classes &&
    classWeights.length === classes &&
    triangles.length === plan.folds &&
    triangles.every((triangle) => triangle.length === length) &&
    soundSample(sample);
  return (
    fitsDesign(spec.scaling, spec.layer, spec.encoding.design) &&
    spec.variants.every(({ penalties }) => penalties.length === featureCount(spec.layer)) &&
    (!isSums(parts) || (parts.problems.length === problems && parts.problems.every(soundProblem)))
  );
}

function read(bytes: Uint8Array, kind: string): SpecParts {
  const corrupt = `The ${kind} file is corrupt: its parts do not fit together.`;
  try {
    const container = readContainer(bytes, kind);
    const { type, plan } = container.meta as Header;
    if (type === 'model')
      throw new ElrError('BAD_MODEL', `This is a model, not a ${kind} file. A model keeps no sums.`);
    if (!['spec', 'sums'].includes(type) || !Object.hasOwn(METHODS, plan.learner))
      throw new ElrError(
        'UNSUPPORTED_MODEL',
        `This release cannot read the ${kind} file. Update extreme-logistic.`,
      );
    const parts = fromContainer(container);
    if (isSound(parts)) return parts;
  } catch (cause) {
    throw cause instanceof ElrError ? cause : new ElrError('BAD_MODEL', corrupt, { cause });
  }
  throw new ElrError('BAD_MODEL', corrupt);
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
  const { fingerprint, inputs } = parts.plan;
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
  const { plan, inputs, holdsRows, rows, leftOut, shards } = parts;
  return Object.freeze({
    kind: 'sums',
    fingerprint: plan.fingerprint,
    inputs: freeze(inputs),
    holdsRows,
    rows,
    leftOut: freeze(leftOut),
    shards: shards.length,
    toBytes: () => writeContainer(sumsContainer(parts)),
    [PARTS]: () => parts,
  });
}
