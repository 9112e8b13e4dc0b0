import { optionsNamedIn } from './option-names.js';

/** What went wrong, for programs. A code never changes its meaning. */
export type ErrorCode =
  /** An option or argument is unknown, of the wrong type or out of range. */
  | 'BAD_OPTION'
  /** A named column or input is not in the data. */
  | 'MISSING_COLUMN'
  /** A cell holds something that its column cannot take. */
  | 'BAD_VALUE'
  /** The data as a whole cannot be used: no rows, one class, the wrong shape. */
  | 'BAD_DATA'
  /** A data file is malformed, or can be read in more than one way. */
  | 'BAD_FILE'
  /** A model file is not one, or is truncated or corrupt. */
  | 'BAD_MODEL'
  /** A model file needs a newer release, or another entry point. */
  | 'UNSUPPORTED_MODEL'
  /** A matrix is singular, or not positive definite. */
  | 'SINGULAR'
  /** A stated limit was passed. */
  | 'LIMIT'
  /** A file could not be read or written. */
  | 'IO'
  /** WebAssembly, memory or a worker thread failed. */
  | 'ENGINE'
  /** The caller's `signal` fired. */
  | 'ABORTED';

const BRAND = Symbol.for('extreme-logistic.error');

/** Where in the user's data something was found. */
export interface Place {
  /** The file's name, and the line in it, counting from 1. */
  readonly file?: string;
  readonly line?: number;
  /** For data that has no lines: the row, counting from 0. */
  readonly row?: number;
  readonly column?: string;
}

/** The one error class that this package throws. */
export class ElrError extends Error {
  /** A program may hold several copies of this class: from `import`, from `require` and from a script tag. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a user's subclass keeps the usual meaning
    return this === ElrError ? BRAND in Object(value) : super[Symbol.hasInstance](value);
  }

  override readonly name = 'ElrError';
  readonly code: ErrorCode;
  /** The options that the message names, as the cause or as the remedy. */
  readonly options: readonly string[];
  /** Where in the data the fault is, if it is in one place. */
  readonly place?: Place;

  constructor(code: ErrorCode, message: string, details?: ErrorOptions & { readonly place?: Place }) {
    super(message, details);
    this.code = code;
    this.options = optionsNamedIn(message);
    this.place = details?.place;
    Object.defineProperty(this, BRAND, {});
  }
}

/** Something that a user should know, but that does not stop the work. */
export interface Warning {
  /** Stable, for programs: `'constant-column'`, `'unseen-level'` and so on. */
  readonly code: string;
  readonly message: string;
  readonly column?: string;
  readonly value?: string | number;
}

/** Shows a user's value in a message: quoted, escaped and cut short. */
export function quote(value: unknown): string {
  if (typeof value !== 'string') return typeof value === 'object' && value ? 'an object' : String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}
