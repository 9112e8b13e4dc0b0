// A result is presented once, as a document: a list of blocks, in which every string is plain text. The document is then
// laid out (layout.ts) and rendered for a terminal, as Markdown (both in text.ts) or as a page (html.ts).
//
// Where small counts are hidden, a block that has a digit in it is left out, unless it is inside `revealing`,
// `twoForms` or `withoutCounts`. So a presenter that says nothing about its counts gives none away.
import type { Warning } from '../core/errors.js';
import type { Chart } from './chart.js';
import type { Count } from './shown-counts.js';

export type Rows = readonly (readonly string[])[];

/** The first row is the head, and a row that starts with a space is indented. Numbers are aligned on the right. */
export interface TableBlock {
  readonly table: Rows;
  readonly align?: 'left';
  /** How to read the table. Only a page shows it. */
  readonly caption?: string;
}

/** A caution. It may quote a message of the library, so the options that it names are respelled for the reader. */
export interface Notice {
  readonly notice: string;
}

/** A name, and what is said of it. */
export type Fact = readonly [name: string, ...values: (string | TableBlock | Notice)[]];

/** The blocks that are rendered. A string is a paragraph, which must not start with a user's text. */
export type Content =
  | string
  | TableBlock
  | Notice
  | { readonly heading: string }
  /** Short statements, one on each line. */
  | { readonly lines: readonly string[] }
  | { readonly code: string }
  | { readonly facts: readonly Fact[] }
  /** Names with short values. */
  | { readonly figures: Rows; readonly title?: string }
  /** The few figures that matter most, each with a name, a value and perhaps an interval. Text skips them. */
  | { readonly tiles: Rows; readonly caption?: string }
  /** What a page opens with, in a sentence or two. Text skips it. */
  | { readonly conclusion: readonly string[] }
  /** Text shows a confusion matrix as a table, and skips the other charts. */
  | { readonly charts: readonly Chart[] }
  /** The top of a page. `kind` is "Training report", for example. */
  | { readonly header: Readonly<Record<'kind' | 'title' | 'summary', string>> };

/** A value, or a function that works it out only if it is needed. */
export type Lazy<Value> = Value | (() => Value | Promise<Value>);

/** Whether these counts may be shown beside all that the page has shown so far. If so, they count as shown. */
export type MayShow = (counts: readonly Count[]) => boolean;

type MakeForm = (coarse: boolean, mayShow: MayShow) => readonly Block[] | Promise<readonly Block[]>;

export type Block =
  | Content
  | { readonly warnings: readonly Warning[] }
  | { readonly onPage: Lazy<readonly Block[]>; readonly inText: readonly Block[] }
  | {
      readonly counts: Lazy<readonly Count[]>;
      readonly blocks: readonly Block[];
      readonly instead: readonly Block[];
    }
  | { readonly twoForms: MakeForm }
  | { readonly rowLevel: readonly Block[]; readonly instead: readonly Block[] };

/**
 * Blocks that only a page has, and those that text has in their place. Blocks that are costly, or need the rows again,
 * are given as a function.
 */
export const onPage = (blocks: Lazy<readonly Block[]>, inText: readonly Block[] = []): Block => ({
  onPage: blocks,
  inText,
});

/**
 * Blocks from which a reader could work out these counts of rows. Where small counts are hidden, the page has `instead`
 * if one of these is small, or gives a small count together with those that the page has shown before.
 */
export const revealing = (
  counts: Lazy<readonly Count[]>,
  blocks: readonly Block[],
  instead: readonly Block[] = [],
): Block => ({ counts, blocks, instead });

/** Stands for counts that cannot be listed, so that they are always taken to be small. */
export const ANY_COUNT: readonly number[] = [1];

/** Blocks whose numbers tell nothing about how many rows there are of any kind, such as a seed or a published table. */
export const withoutCounts = (blocks: readonly Block[]): Block => revealing([], blocks);

/**
 * Blocks of a page that have a second, coarser form, which is used wherever small counts are hidden. A table whose
 * lines are shown or pooled one by one asks `mayShow` about each line.
 */
export const twoForms = (make: MakeForm): Block => ({ twoForms: make });

/** Blocks that show the values of single rows. They are printed, but a page is passed around, so it has `instead`. */
export const rowLevel = (blocks: readonly Block[], instead: readonly Block[]): Block => ({
  rowLevel: blocks,
  instead,
});

/** A function that does its work on the first call only, for blocks that need the same rows. */
export function once<Value>(work: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => {
    result ??= { value: work() };
    return result.value;
  };
}
