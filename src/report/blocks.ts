// What a page is made of. Every string is plain text, and a chart holds only what it draws.

export interface Axis {
  readonly label: string;
  readonly domain?: readonly [number, number];
  readonly percent?: boolean;
  readonly log?: boolean;
}

/** An estimate, perhaps with the ends of its interval. */
export type Point = readonly [x: number, y: number, low?: number, high?: number];

export interface Series {
  readonly name: string;
  /** A guide is a grey line to judge the others by. */
  readonly style: 'line' | 'steps' | 'dots' | 'guide';
  readonly points: readonly Point[];
}

export interface Estimate {
  readonly name: string;
  readonly value: number;
  readonly interval?: readonly [number, number];
  readonly marked?: boolean;
}

export type Drawing =
  | { readonly x: Axis; readonly y: Axis; readonly series: readonly Series[] }
  | { readonly x: Axis; readonly estimates: readonly Estimate[]; readonly bars?: boolean };

/** A confusion matrix: a row for each actual class, a column for each predicted one. */
export interface Matrix {
  readonly labels: readonly string[];
  readonly cells: readonly (readonly number[])[];
}

export type Chart = { readonly title: string; readonly caption: string } & (Drawing | Matrix);

export type Pairs = readonly (readonly string[])[];

/** A string is a paragraph. A table's first row is its head, and a row that starts with a space is indented. */
export type Block =
  | string
  | { readonly heading: string }
  | { readonly table: readonly (readonly string[])[] }
  | { readonly notice: string }
  | { readonly code: string }
  /** Names and their values. */
  | { readonly facts: Pairs }
  /** Names and short values, in columns. */
  | { readonly figures: Pairs }
  /** The few figures that matter most: a name, a value and perhaps a remark. */
  | { readonly tiles: Pairs }
  | { readonly charts: readonly Chart[] };
