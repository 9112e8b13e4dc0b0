// What a chart is made of. It holds only what it draws, and never the rows that it was drawn from.
import { count } from './format.js';

export interface Axis {
  readonly label: string;
  readonly domain?: readonly [number, number];
  readonly percent?: boolean;
  readonly log?: boolean;
}

/** An estimate, perhaps with the ends of its interval. */
export type Point = readonly [x: number, y: number, low?: number, high?: number];

/** A page has this many colours for lines. Further lines repeat the colours, with dashes and then with dots. */
export const COLOURS = 6;

export interface Series {
  /** A series with an empty name is left out of the legend. */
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
  /** Whether the cells are sums of weights, and not counts of rows. */
  readonly weighted: boolean;
}

/** A confusion matrix as a plain table. */
export const matrixRows = ({ labels, cells, weighted }: ConfusionChart): string[][] => [
  [`actual \\ predicted${weighted ? ' (weighted)' : ''}`, ...labels],
  ...cells.map((row, k) => [labels[k], ...row.map(count)]),
];

export type Chart = { readonly title: string; readonly caption: string } & (Drawing | ConfusionChart);
