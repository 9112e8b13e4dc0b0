// Rows in bands of like score. Every curve of a score is drawn from the same bands, so that no two can be
// subtracted to give a smaller group of rows than a band.
import { sum } from '../linalg/matrix.js';
import { descendingOrder } from '../stats/order.js';
import { mergeNeighbours } from './small-counts.js';

/** About as many as a curve can show. */
const BANDS = 200;

export const [NO_EVENT, EVENT, CENSORED] = [0, 1, 2];

export interface Scored {
  readonly scores: Float64Array;
  /** `NO_EVENT`, `EVENT` or `CENSORED`. */
  readonly states: ArrayLike<number>;
  /** What each row counts for in a rate: under censoring, 0 for a censored row. */
  readonly weights: Float64Array;
}

export interface Band {
  readonly rows: number[];
  /** Its rows, and those of the bands before it, are those whose score is at least this. */
  readonly cut: number;
}

/** The roundest number above `below` and at most `least`, which unlike them is no patient's own score. */
function cutBetween(below: number, least: number): number {
  for (let digits = 1; digits < 16; digits++) {
    const cut = Number(((below + least) / 2).toPrecision(digits));
    if (cut > below && cut <= least) return cut;
  }
  return least;
}

const stateCounts = (states: ArrayLike<number>, rows: readonly number[]): number[] =>
  [NO_EVENT, EVENT, CENSORED].map((state) => rows.filter((row) => states[row] === state).length);

/** From the highest scores down. Equal scores share a band, and no band spans `threshold`. */
export function bandsOf({ scores, states }: Scored, coarse: boolean, threshold = -Infinity): Band[] {
  const sides: number[][][] = [[], []];
  for (const row of descendingOrder(scores)) {
    const side = sides[Number(scores[row] < threshold)];
    const last = side.at(-1);
    if (last && (last.length < scores.length / BANDS || scores[last[last.length - 1]] === scores[row]))
      last.push(row);
    else side.push([row]);
  }
  const merged = (side: number[][]): number[][] =>
    mergeNeighbours(side.map((rows) => stateCounts(states, rows))).map(({ parts }) =>
      parts.flatMap((at) => side[at]),
    );
  const bands = sides.flatMap((side) => (coarse ? merged(side) : side));
  return bands.map((rows, at) => ({
    rows,
    cut:
      at + 1 < bands.length ? cutBetween(scores[bands[at + 1][0]], scores[rows[rows.length - 1]]) : -Infinity,
  }));
}

/** Whole bands, joined into at most `count` groups of about equal size, lowest score first. */
export function riskGroups(bands: readonly Band[], count: number): number[][] {
  const total = sum(bands.map(({ rows }) => rows.length));
  const groups = Array.from({ length: count }, (): number[][] => []);
  let above = 0;
  for (const { rows } of bands) {
    groups[Math.floor((count * (above + rows.length / 2)) / total)].push(rows);
    above += rows.length;
  }
  return groups
    .map((group) => group.flat())
    .filter((rows) => rows.length > 0)
    .reverse();
}
