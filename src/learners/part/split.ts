// C4.5's choice of a test for a node (Quinlan 1993, chapters 2 and 3, with the charge for a cut of Quinlan 1996).
import { sum } from '../../linalg/matrix.js';
import { type CaseColumn, type Cases, MISSING } from './cases.js';
import { Tally } from './tally.js';

/** Weights, and bits of information, that differ by less than this are equal: the first candidate wins. */
export const TIE = 1e-6;
/** How far below the average a test's gain may be. */
const GAIN_SLACK = 1e-3;
/** Each side of a cut needs a tenth of the mean class's weight, but never more than this. */
const LARGEST_SIDE = 25;
/** A category with this many levels for each row has a gain too flattering to count towards the average. */
const MANY_LEVELS = 0.3;

export interface NodeTest {
  readonly input: number;
  /** For a number, branch 0 takes the values up to this and branch 1 the others. A category has a branch a level. */
  readonly cut: number;
}

/** A split and its merit. The cut lies between the values `below` and `above`. */
interface Candidate {
  readonly input: number;
  readonly gain: number;
  readonly ratio: number;
  readonly below: number;
  readonly above: number;
}

const TABLED = 4096;
const TABLE = /* @__PURE__ */ new Float64Array(TABLED).map((_, x) => x && x * Math.log(x) * Math.LOG2E);

/** x·log₂ x. Most weights are small whole numbers. */
function xLogX(x: number): number {
  const whole = x & (TABLED - 1);
  if (whole === x) return TABLE[whole];
  return x < TIE ? 0 : x * Math.log(x) * Math.LOG2E;
}

/** The entropy of some classes' weights in bits, times their total. */
export function information(weights: Float64Array): number {
  let total = 0;
  let terms = 0;
  for (let k = 0; k < weights.length; k++) {
    total += weights[k];
    terms += xLogX(weights[k]);
  }
  return xLogX(total) - terms;
}

/** The greatest training value up to midway between two, so that a rule names a value that occurs. */
function cutBetween({ sorted, resolution }: CaseColumn, below: number, above: number): number {
  const middle = below / 2 + above / 2 + resolution / 10;
  let low = 0;
  for (let high = sorted.length; high - low > 1; ) {
    const at = (low + high) >>> 1;
    if (sorted[at] <= middle && sorted[at] < above) low = at;
    else high = at;
  }
  return sorted[low];
}

export class Splitter {
  private readonly cases: Cases;
  private readonly minRows: number;
  /** Whether each input's gain counts towards the average. */
  private readonly averaged: readonly boolean[];
  private readonly left: Float64Array;
  private readonly right: Float64Array;
  /** Each class's x·log x on the left plus that on the right. */
  private readonly terms: Float64Array;
  private readonly tally: Tally;

  constructor(cases: Cases, minRows: number) {
    const { columns, classes, weights } = cases;
    this.cases = cases;
    this.minRows = minRows;
    const many = MANY_LEVELS * sum(weights);
    const few = columns.map(({ levels }) => levels === 0 || levels < many - TIE);
    this.averaged = few.includes(true) ? few : few.map(() => true);
    this.left = new Float64Array(classes);
    this.right = new Float64Array(classes);
    this.terms = new Float64Array(classes);
    this.tally = new Tally(cases);
  }

  /** Of the tests with at least the average gain on the first `count` rows, the one with the best gain ratio. */
  choose(count: number, classWeights: Float64Array, total: number): NodeTest | undefined {
    const { columns } = this.cases;
    this.tally.fill(count);
    const candidates: Candidate[] = [];
    let gains = 0;
    let counted = 0;
    for (let input = 0; input < columns.length; input++) {
      const candidate =
        columns[input].levels > 0
          ? this.byLevel(input, total)
          : this.byCut(input, count, classWeights, total);
      if (!candidate) continue;
      candidates.push(candidate);
      if (!this.averaged[input]) continue;
      gains += candidate.gain;
      counted++;
    }
    if (counted === 0) return undefined;
    let best: Candidate | undefined;
    for (const candidate of candidates) {
      if (candidate.gain >= gains / counted - GAIN_SLACK && candidate.ratio > (best?.ratio ?? 0) + TIE)
        best = candidate;
    }
    if (!best) return undefined;
    const column = columns[best.input];
    return { input: best.input, cut: column.levels > 0 ? 0 : cutBetween(column, best.below, best.above) };
  }

  private byLevel(input: number, total: number): Candidate | undefined {
    const { classes, columns } = this.cases;
    const { table, starts } = this.tally;
    const end = starts[input] + columns[input].levels * classes;
    const known = this.left;
    for (let k = 0; k < classes; k++) known[k] = 0;
    let large = 0;
    let cellTerms = 0;
    let branchTerms = 0;
    let knownTotal = 0;
    for (let at = starts[input]; at < end; at += classes) {
      let weight = 0;
      for (let k = 0; k < classes; k++) {
        weight += table[at + k];
        known[k] += table[at + k];
        cellTerms += xLogX(table[at + k]);
      }
      if (weight > this.minRows - TIE) large++;
      branchTerms += xLogX(weight);
      knownTotal += weight;
    }
    if (large < 2) return undefined;
    // Rows whose value is missing gain nothing, but count in the total.
    const gain = (information(known) - branchTerms + cellTerms) / total;
    return { input, gain, ratio: gainRatio(gain, branchTerms, knownTotal, total), below: 0, above: 0 };
  }

  private byCut(
    input: number,
    count: number,
    classWeights: Float64Array,
    total: number,
  ): Candidate | undefined {
    const { labels, weights, classes, columns } = this.cases;
    const { values, rows, resolution } = columns[input];
    const { left, right, terms, minRows } = this;
    for (let k = 0; k < classes; k++) right[k] = classWeights[k];
    let end = count;
    for (; end > 0 && values[rows[end - 1]] === MISSING; end--)
      right[labels[rows[end - 1]]] -= weights[rows[end - 1]];
    let known = 0;
    let classTerms = 0;
    for (let k = 0; k < classes; k++) {
      left[k] = 0;
      known += right[k];
      terms[k] = xLogX(right[k]);
      classTerms += terms[k];
    }
    const before = xLogX(known) - classTerms;
    const tenth = (0.1 * known) / classes;
    const least = (tenth < minRows + TIE ? minRows : Math.min(tenth, LARGEST_SIDE)) - TIE;

    let cuts = 0;
    let best = 0;
    let bestAt = 0;
    let bestWeight = 0;
    let leftWeight = 0;
    for (let i = 1; i < end; i++) {
      const row = rows[i - 1];
      const label = labels[row];
      const weight = weights[row];
      leftWeight += weight;
      if (known - leftWeight <= least) break;
      left[label] += weight;
      right[label] -= weight;
      const term = xLogX(left[label]) + xLogX(right[label]);
      classTerms += term - terms[label];
      terms[label] = term;
      if (leftWeight <= least || values[row] + resolution >= values[rows[i]]) continue;
      cuts++;
      const gain = (before + classTerms - xLogX(leftWeight) - xLogX(known - leftWeight)) / total;
      if (gain <= best + TIE) continue;
      best = gain;
      bestAt = i;
      bestWeight = leftWeight;
    }
    if (bestAt === 0) return undefined;
    // Naming one cut of many costs bits too.
    const gain = best - Math.log2(cuts) / total;
    if (gain < TIE) return undefined;
    const ratio = gainRatio(gain, xLogX(bestWeight) + xLogX(known - bestWeight), known, total);
    return { input, gain, ratio, below: values[rows[bestAt - 1]], above: values[rows[bestAt]] };
  }
}

/** The gain over the entropy of the branches' weights, in which the missing values are one more branch. */
function gainRatio(gain: number, branchTerms: number, known: number, total: number): number {
  const entropy = xLogX(total) - branchTerms - xLogX(total - known);
  return entropy < TIE ? 0 : (gain * total) / entropy;
}
