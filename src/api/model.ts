// Every model is built from its saved form, so one that was just fitted and one that was loaded are the same.
// Models are frozen objects of closures: that keeps their weights private, and works behind a Proxy.

import { ElrError } from '../core/errors.js';
import { createRowReader, type Row, valueWarning } from '../data/row-reader.js';
import { createRowScorer, type Unwrap } from '../data/row-scorer.js';
import type { Input } from '../data/schema.js';
import { isSoundInput } from '../data/schema.js';
import { fromBase64, toBase64 } from '../engine/base64.js';
import type { Scorer } from '../engine/scorer.js';
import { type Container, readContainer } from '../io/container.js';
import { checkSaved, type Restore } from '../learners/contract.js';
import type { Outcome } from '../tasks/outcome.js';
import { scoringOf } from '../tasks/scoring.js';
import type { SavedTask, Scoring } from '../tasks/task.js';
import type { Profile } from './profile.js';
import type { Model, ModelJson, Summary } from './types.js';

/** The header of a model file. */
export interface Meta extends SavedTask {
  readonly type: 'model';
  readonly learner: string;
  readonly inputs: readonly Input[];
  readonly outcome: Outcome;

  readonly summary: Summary;
  readonly state: unknown;
  /** Only `drift` reads it, and checks it. */
  readonly profile?: Profile;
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

/** A checksum catches accidents only. This keeps an edited header from giving a model that fails in use. */
function isSound(meta: Meta, scoring: Scoring): boolean {
  const { type, inputs, summary } = meta;
  return (
    type === 'model' &&
    inputs.length > 0 &&
    inputs.every(isSoundInput) &&
    summary.rows > 0 &&
    scoring.isSound(meta)
  );
}

/** What `/score` has no room for: more forms of batch, and the methods for one row's intervals and for a batch's. */
export interface Extras {
  readonly unwrap?: Unwrap;
  readonly intervals?: (core: Core, unwrap?: Unwrap) => readonly [one: unknown, batch: unknown];
}

function refuseIntervals(): never {
  throw new ElrError(
    'UNSUPPORTED_MODEL',
    "/score has no intervals. Load the model with `import { load } from 'extreme-logistic'`.",
  );
}

/** `bytes` gives the container's file, which the model must own. */
export function buildModel(
  container: Container,
  bytes: () => Uint8Array,
  restorer: (learner: string) => Restore,
  { unwrap, intervals }: Extras = {},
): Model {
  const meta = freeze(container.meta as Meta);
  const { learner, inputs, outcome, summary, state } = meta;
  if (['spec', 'sums'].includes(meta.type))
    throw new ElrError('BAD_MODEL', `This is a ${meta.type} file. A model comes from solving sums.`);
  // First, since a newer learner's header may be one that this release does not know.
  const restore = restorer(learner);
  const scoring = scoringOf(outcome);
  checkSaved(
    isSound(meta, scoring) && !Object.values(container.arrays).some((values) => values.includes(NaN)),
  );
  const scorer = restore({ state, arrays: container.arrays }, inputs, outcome);

  const rows = createRowScorer(inputs, scorer, scoring.outputs, unwrap);
  const core = { meta, scorer, arrays: container.arrays };
  const interval = scoring.limit ? 'predictionInterval' : 'confidenceInterval';
  const [one, batch] = intervals?.(core, unwrap) ?? [refuseIntervals, refuseIntervals];
  const cells: unknown[] = [];
  const readChecked = createRowReader(inputs, cells);
  return Object.freeze({
    kind: outcome.kind,
    learner,
    inputs,
    summary,
    engine: scorer.engine,
    ...scoring.members(meta, rows),
    [interval]: one,
    [`${interval}Batch`]: batch,
    check(row: Row) {
      const values = new Float64Array(inputs.length);
      readChecked(row, values, 0);
      return inputs.flatMap((input, j) => valueWarning(input, values[j], cells[j]) ?? []);
    },
    toBytes: () => bytes().slice(),
    toJSON: (): ModelJson => ({ format: 'extreme-logistic', bytes: toBase64(bytes()) }),
    [CORE]: (): Core => core,
  }) as unknown as Model;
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

export function restoreModel(
  saved: SavedModel,
  restorer: (learner: string) => Restore,
  extras?: Extras,
): Model {
  try {
    const bytes = bytesOf(saved);
    return buildModel(readContainer(bytes), () => bytes, restorer, extras);
  } catch (cause) {
    if (cause instanceof ElrError) throw cause;
    throw new ElrError('BAD_MODEL', 'The model file is corrupt: its contents cannot be read.', { cause });
  }
}
