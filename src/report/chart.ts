// What a chart is made of. It holds only what it draws, and never the rows that it was drawn from.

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
export interface ConfusionChart {
  readonly labels: readonly string[];
  readonly cells: readonly (readonly number[])[];
}

export type Chart = { readonly title: string; readonly caption: string } & (Drawing | ConfusionChart);
