// Every model is built from its saved form, so one that was just fitted and one that was loaded are the same.
// Models are frozen objects of closures: that keeps their weights private, and works behind a Proxy.

import { ElrError } from '../core/errors.js';
import { type Row, valueWarning } from '../data/row-reader.js';
import { type ClassOutcome, type Input, type Outcome, outputCount } from '../data/schema.js';
import type { Label } from '../data/values.js';
import { fromBase64, toBase64 } from '../engine/base64.js';
import type { Scorer } from '../engine/scorer.js';
import { type Container, readContainer } from '../io/container.js';
import { checkSaved, type Restore } from '../learners/contract.js';
import { applyLink, type Link } from '../learners/link.js';
import { isList } from '../linalg/matrix.js';
import { createRowScorer, outputArray, type RowScorer } from './batch.js';
import { riskMethods } from './risk.js';
import type { Model, ModelJson, RowBatch, Summary } from './types.js';

/** The header of a model file. */
export interface Meta {
  readonly type: 'model';
  readonly learner: string;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;
  readonly link: Link;
  readonly threshold: number;
  readonly summary: Summary;
  readonly state: unknown;
}

/** What the rest of the package may see of a model. */
export interface Core {
  readonly meta: Meta;
  /** Scores values (see schema.ts). */
  readonly scorer: Scorer;
  /** The model's own weights: not to be changed. */
  readonly arrays: Container['arrays'];
}

/** What `load` takes: a model file's bytes, or what `JSON.parse` makes of a stringified model. */
export type SavedModel = Uint8Array | ArrayBuffer | ModelJson;

const CORE = Symbol.for('extreme-logistic.core');

export function coreOf(model: Model): Core {
  const core = (model as unknown as Record<symbol, (() => Core) | undefined> | undefined)?.[CORE];
  if (core) return core();
  throw new ElrError('BAD_OPTION', 'The model must come from fit or load.');
}

export function freeze<T>(value: T): T {
  for (const member of Array.isArray(value) ? value : Object.values(value as object))
    if (typeof member === 'object' && member !== null) freeze(member);
  return Object.freeze(value);
}

/** The index of the class that a row's probabilities, from `at` on, decide for. */
export function decide(
  { classes, positive }: ClassOutcome,
  threshold: number,
  probabilities: ArrayLike<number>,
  at: number,
): number {
  if (classes.length === 2) return probabilities[at + positive] >= threshold ? positive : 1 - positive;
  let best = 0;
  for (let k = 1; k < classes.length; k++) if (probabilities[at + k] > probabilities[at + best]) best = k;
  return best;
}

function rawScores(rows: RowScorer, outputs: number, x: RowBatch): Float64Array {
  let out = new Float64Array(0);
  rows.many(x, (total) => {
    out = new Float64Array(total * outputs);
    return (scores, first, count) => out.set(scores.subarray(0, count * outputs), first * outputs);
  });
  return out;
}

function classifierMethods(meta: Meta, outcome: ClassOutcome, rows: RowScorer) {
  const { threshold } = meta;
  const { classes, positive, target } = outcome;
  // Frozen arrays are slower to read.
  const link = meta.link.map((curve) => [...curve] as const);
  const single = new Float64Array(classes.length);
  const one = (row: Row): Float64Array => {
    applyLink(link, positive, rows.one(row), 1, single, 0);
    return single;
  };
  const toArray = (values: Float64Array): number[] => {
    const array: number[] = [];
    for (let k = 0; k < values.length; k++) array.push(values[k]);
    return array;
  };
  function probabilitiesBatch(
    x: RowBatch,
    options?: { out?: Float32Array | Float64Array },
  ): Float32Array | Float64Array {
    let out: Float32Array | Float64Array = single;
    rows.many(x, (total) => {
      out = outputArray(total * classes.length, options);
      return (scores, first, count) => applyLink(link, positive, scores, count, out, first * classes.length);
    });
    return out;
  }
  return {
    target,
    classes,
    positive: classes.length === 2 ? classes[positive] : undefined,
    threshold: classes.length === 2 ? threshold : undefined,
    predict: (row: Row): Label => classes[decide(outcome, threshold, one(row), 0)],
    predictBatch(x: RowBatch): Label[] {
      const all = probabilitiesBatch(x);
      return Array.from(
        { length: all.length / classes.length },
        (_, i) => classes[decide(outcome, threshold, all, i * classes.length)],
      );
    },
    probabilities: (row: Row): number[] => toArray(one(row)),
    probabilitiesBatch,
    scores: (row: Row): number[] => toArray(rows.one(row)),
    scoresBatch: (x: RowBatch): Float64Array => rawScores(rows, link.length, x),
  };
}

const isNumbers = (values: readonly unknown[], length: number): boolean =>
  values.length === length && values.every(Number.isFinite);
const isLabels = (values: readonly unknown[]): boolean =>
  values.length > 0 && values.every((value) => typeof value !== 'object');

/** A checksum catches accidents only. This keeps an edited header from giving a model that fails in use. */
function isSound({ type, inputs, outcome, link, threshold, summary }: Meta): boolean {
  const soundInput = (input: Input): boolean =>
    typeof input.name === 'string' &&
    input.missing >= 0 &&
    (input.type === 'number'
      ? isNumbers([...input.range, input.fill], 3)
      : input.type === 'category' && isLabels(input.levels));
  return (
    type === 'model' &&
    inputs.length > 0 &&
    inputs.every(soundInput) &&
    summary.rows > 0 &&
    (outcome.kind === 'regressor'
      ? isLabels(outcome.targets)
      : (outcome.kind === 'survival'
          ? outcome.horizons.length > 0 && outcome.horizons.every((time, k, all) => time > (all[k - 1] ?? 0))
          : outcome.kind === 'classifier' &&
            isLabels(outcome.classes) &&
            outcome.classes.length > 1 &&
            [...outcome.classes.keys()].includes(outcome.positive) &&
            Number.isFinite(threshold)) &&
        link.length === outputCount(outcome) &&
        link.every((curve) => isNumbers(curve, 4)))
  );
}

/** `bytes` gives the container's file, which the model must own. */
export function buildModel(
  container: Container,
  bytes: () => Uint8Array,
  restorer: (learner: string) => Restore,
): Model {
  const meta = freeze(container.meta as Meta);
  const { learner, inputs, outcome, summary, state } = meta;
  if (['spec', 'sums'].includes(meta.type))
    throw new ElrError('BAD_MODEL', `This is a ${meta.type} file. A model comes from solving sums.`);
  // First, since a newer learner's header may be one that this release does not know.
  const restore = restorer(learner);
  checkSaved(isSound(meta) && !Object.values(container.arrays).some((values) => values.includes(NaN)));
  const scorer = restore({ state, arrays: container.arrays }, inputs, outcome);
  const outputs = outputCount(outcome);
  const rows = createRowScorer(inputs, scorer, outputs);
  return Object.freeze({
    kind: outcome.kind,
    learner,
    inputs,
    summary,
    engine: scorer.engine,
    ...(outcome.kind === 'classifier' && classifierMethods(meta, outcome, rows)),
    ...(outcome.kind === 'survival' && riskMethods(meta.link, outcome, rows)),
    ...(outcome.kind === 'regressor' && {
      targets: outcome.targets,
      predict: (row: Row) => (outputs === 1 ? rows.one(row)[0] : [...rows.one(row)]),
      predictBatch: (x: RowBatch) => rawScores(rows, outputs, x),
    }),
    check(row: Row) {
      const values = new Float64Array(inputs.length);
      rows.read(row, values, 0);
      const cell = (j: number): unknown => (row as Record<string, unknown>)[isList(row) ? j : inputs[j].name];
      return inputs.flatMap((input, j) => valueWarning(input, values[j], cell(j)) ?? []);
    },
    toBytes: () => bytes().slice(),
    toJSON: (): ModelJson => ({ format: 'extreme-logistic', bytes: toBase64(bytes()) }),
    [CORE]: (): Core => ({ meta, scorer, arrays: container.arrays }),
  }) as Model;
}

/** A private copy of a saved model's bytes. */
export function bytesOf(saved: unknown): Uint8Array<ArrayBuffer> {
  if (ArrayBuffer.isView(saved))
    return new Uint8Array(new Uint8Array(saved.buffer, saved.byteOffset, saved.byteLength));
  if ('byteLength' in Object(saved)) return bytesOf(new Uint8Array(saved as ArrayBuffer));
  if (Object(saved).format === 'extreme-logistic') return fromBase64((saved as ModelJson).bytes);
  // So that a page fetched as text is still named as one.
  if (typeof saved === 'string' && /^\s*</.test(saved)) return new TextEncoder().encode(saved.trim());
  throw new ElrError('BAD_MODEL', "load takes a model file's bytes, or the parsed JSON of a model.");
}

export function restoreModel(saved: SavedModel, restorer: (learner: string) => Restore): Model {
  try {
    const bytes = bytesOf(saved);
    return buildModel(readContainer(bytes), () => bytes, restorer);
  } catch (cause) {
    if (cause instanceof ElrError) throw cause;
    throw new ElrError('BAD_MODEL', 'The model file is corrupt: its contents cannot be read.', { cause });
  }
}
