// Cox's partial likelihood and its derivatives.
//
// With rᵢ = wᵢ·exp(xᵢβ), each event divides by S = Σ r over the rows at risk. Among d tied events, Efron's rule
// takes from the l-th divisor l/d of the tied rows' own sum. If eᵢ is the number of events that row i is expected
// to have had, the gradient is Xᵀ(observed − e) and the information is Xᵀdiag(e)X − Σ m·mᵀ, where m is the mean
// row at risk at each event. Both terms are Gram matrices, so neither is updated event by event.
// Time runs backwards, so a row joins the sums at its own time and, with late entry, is taken out at its entry.
// If that leaves only a small share of a sum, too few of its digits are right, so the sums restart from the rows left.
import { type Matrix, zeros } from '../../engine/dense.js';
import { gramMatrix } from '../../engine/matrix-kernels.js';
import { sum } from '../../linalg/matrix.js';
import type { Buckets } from './check.js';
import type { CoxDesign } from './cox-design.js';

/** Means that are gathered for one call of the Gram kernel. */
const MEAN_ROWS = 2048;

/** The sums restart when what is left of S is less than this share of the most that it has been. */
const RESTART_SHARE = 1e-3;

/** The rows that stay at risk across a restart, and their r in the units of its time. */
interface Restart {
  readonly rows: readonly number[];
  readonly risks: readonly number[];
}

/** The likelihood at one β. Sums at event time k are in units of exp(peaks[k]), so that no β overflows them. */
export interface CoxPoint {
  readonly logLikelihood: number;
  /** The highest score among the rows that have been in the sums since they started. */
  readonly peaks: Float64Array;
  /** Each row's r, in the units of the last event time at which it is at risk. */
  readonly risks: Float64Array;
  /** With late entry, minus each row's r, in the units of the first event time at which it is at risk. */
  readonly removals: Float64Array;
  /** By the number of their event time. There are none without late entry. */
  readonly restarts: ReadonlyMap<number, Restart>;
  /** The baseline hazard summed back in time as far as the next restart, in units of exp(−peaks[k]). */
  readonly hazards: Float64Array;
  readonly expected: Float64Array;
  /** Over a time's events, Σ w/S² times 1, l/d and (l/d)². */
  readonly curvatures: Float64Array;
}

/** X·β. */
export function scoresOf({ data, rows, cols }: Matrix, beta: Float64Array): Float64Array {
  const scores = new Float64Array(rows);
  // Two rows at a time share each load of β, and their additions overlap.
  for (let i = 0; i < rows; i += 2) {
    const next = Math.min(i + 1, rows - 1);
    let first = 0;
    let second = 0;
    for (let j = 0, a = i * cols, b = next * cols; j < cols; j++) {
      first += data[a + j] * beta[j];
      second += data[b + j] * beta[j];
    }
    scores[i] = first;
    scores[next] = second;
  }
  return scores;
}

/** `emphasis` multiplies each event time's part in the derivatives, for the test of proportional hazards. */
export function coxPoint(
  { weights, ends, tied, notEntered }: CoxDesign,
  scores: Float64Array,
  efron: boolean,
  emphasis?: Float64Array,
): CoxPoint {
  const removals = new Float64Array(notEntered ? scores.length : 0);
  const [peaks, hazards, spared] = [0, 1, 2].map(() => new Float64Array(ends.length));
  const [risks, expected] = [0, 1].map(() => new Float64Array(scores.length));
  const curvatures = new Float64Array(3 * ends.length);
  let logLikelihood = 0;
  const restarts = new Map<number, Restart>();
  // The rows that were at risk at the last restart, and the first row that joined after it.
  let carried: number[] = [];
  let joined = 0;
  for (let k = 0, row = 0, atRisk = 0, most = 0, peak = scores[0]; k < ends.length; k++) {
    if (notEntered) {
      most = Math.max(most, atRisk);
      for (let at = notEntered.starts[k]; at < notEntered.starts[k + 1]; at++) {
        const i = notEntered.order[at];
        removals[i] = -weights[i] * Math.exp(scores[i] - peak);
        atRisk += removals[i];
      }
      if (atRisk < RESTART_SHARE * most) {
        for (; joined < row; joined++) carried.push(joined);
        const rows = carried.filter((i) => notEntered.bucketOf[i] > k);
        peak = scores.subarray(row, ends[k]).reduce((a, b) => Math.max(a, b));
        for (const i of rows) peak = Math.max(peak, scores[i]);
        const highest = peak;
        const restart = { rows, risks: rows.map((i) => weights[i] * Math.exp(scores[i] - highest)) };
        restarts.set(k, restart);
        carried = rows.slice();
        atRisk = sum(restart.risks);
        most = 0;
      }
    }
    const before = peak;
    for (let i = row; i < ends[k]; i++) peak = Math.max(peak, scores[i]);
    if (peak > before) {
      atRisk *= Math.exp(before - peak);
      most *= Math.exp(before - peak);
    }
    peaks[k] = peak;
    let own = 0;
    let weight = 0;
    for (; row < ends[k]; row++) {
      risks[row] = weights[row] * Math.exp(scores[row] - peak);
      atRisk += risks[row];
      if (row < ends[k] - tied[k]) continue;
      own += risks[row];
      weight += weights[row];
      logLikelihood += weights[row] * (scores[row] - peak);
    }
    if (emphasis) weight *= emphasis[k];
    const steps = efron ? tied[k] : 1;
    for (let l = 0; l < steps; l++) {
      const gone = l / steps;
      const divisor = atRisk - gone * own;
      const hazard = weight / steps / divisor;
      logLikelihood -= (weight / steps) * Math.log(divisor);
      hazards[k] += hazard;
      spared[k] += gone * hazard;
      curvatures[3 * k] += hazard / divisor;
      curvatures[3 * k + 1] += (gone * hazard) / divisor;
      curvatures[3 * k + 2] += (gone * gone * hazard) / divisor;
    }
  }
  for (let k = ends.length - 1; k >= 0; k--) {
    if (k + 1 < ends.length && !(notEntered && restarts.has(k + 1)))
      hazards[k] += hazards[k + 1] * Math.exp(peaks[k] - peaks[k + 1]);
    for (let row = k > 0 ? ends[k - 1] : 0; row < ends[k]; row++) {
      expected[row] = risks[row] * (hazards[k] - (row < ends[k] - tied[k] ? 0 : spared[k]));
    }
  }
  const point = { logLikelihood, peaks, risks, removals, restarts, hazards, expected, curvatures };
  if (notEntered) allowForEntry(point, notEntered);
  return point;
}

/** Corrects the expected events, which so far count each row as at risk back to the next restart. */
function allowForEntry(
  { peaks, removals, restarts, hazards, expected }: CoxPoint,
  { order, starts }: Buckets,
): void {
  for (let k = 1; k < peaks.length; k++) {
    const restart = restarts.get(k);
    if (restart) {
      for (const [at, row] of restart.rows.entries()) expected[row] += restart.risks[at] * hazards[k];
      continue;
    }
    const hazard = hazards[k] * Math.exp(peaks[k - 1] - peaks[k]);
    for (let at = starts[k]; at < starts[k + 1]; at++) {
      expected[order[at]] = Math.max(0, expected[order[at]] + removals[order[at]] * hazard);
    }
  }
}

/** The logarithm of the baseline cumulative hazard at each event time, from the earliest. */
export function logBaseline({ peaks, hazards, restarts }: CoxPoint): number[] {
  const logs: number[] = [];
  for (let k = peaks.length - 1, earlier = -Infinity; k >= 0; k--) {
    const own = Math.log(hazards[k]) - peaks[k];
    logs.push(
      earlier === -Infinity ? own : Math.max(own, earlier) + Math.log1p(Math.exp(-Math.abs(own - earlier))),
    );
    if (restarts.has(k)) earlier = logs[logs.length - 1];
  }
  return logs;
}

/** Adds the rows from `first` up to `end` to `sum`, each times its factor. */
function addRows(x: Matrix, first: number, end: number, factors: Float64Array, sum: Float64Array): void {
  const { data, cols } = x;
  let row = first;
  for (; row + 4 <= end; row += 4) {
    const a = factors[row];
    const b = factors[row + 1];
    const c = factors[row + 2];
    const d = factors[row + 3];
    for (let j = 0, at = row * cols; j < cols; j++, at++) {
      sum[j] += a * data[at] + b * data[at + cols] + (c * data[at + 2 * cols] + d * data[at + 3 * cols]);
    }
  }
  for (; row < end; row++) {
    for (let j = 0, at = row * cols, factor = factors[row]; j < cols; j++) sum[j] += factor * data[at + j];
  }
}

export function coxGradient(
  { x, weights, ends, tied }: CoxDesign,
  { expected }: CoxPoint,
  emphasis?: Float64Array,
): Float64Array {
  const residuals = expected.map((count) => -count);
  for (let k = 0; k < ends.length; k++) {
    const factor = emphasis ? emphasis[k] : 1;
    for (let row = ends[k] - tied[k]; row < ends[k]; row++) residuals[row] += factor * weights[row];
  }
  const gradient = new Float64Array(x.cols);
  addRows(x, 0, x.rows, residuals, gradient);
  return gradient;
}

/** Minus the Hessian of the log-likelihood. */
export function coxInformation({ x, ends, tied, notEntered }: CoxDesign, point: CoxPoint): Matrix {
  const { cols } = x;
  const { peaks, risks, curvatures } = point;
  const information = gramMatrix(x, 'f64', point.expected);
  const means = zeros(Math.min(MEAN_ROWS, 2 * ends.length), cols).data;
  const [atRisk, own] = [0, 1].map(() => new Float64Array(cols));
  let rows = 0;
  function subtract(): void {
    const { data } = gramMatrix({ data: means, rows, cols }, 'f64');
    for (let at = 0; at < data.length; at++) information.data[at] -= data[at];
    rows = 0;
  }
  function gather(ofAtRisk: number, ofOwn: number): void {
    if (rows === MEAN_ROWS) subtract();
    for (let j = 0, at = rows * cols; j < cols; j++) means[at + j] = ofAtRisk * atRisk[j] + ofOwn * own[j];
    rows++;
  }
  for (let k = 0; k < ends.length; k++) {
    const restart = notEntered && point.restarts.get(k);
    if (restart) {
      atRisk.fill(0);
      for (const [at, row] of restart.rows.entries()) {
        for (let j = 0; j < cols; j++) atRisk[j] += restart.risks[at] * x.data[row * cols + j];
      }
    } else if (notEntered) {
      for (let at = notEntered.starts[k]; at < notEntered.starts[k + 1]; at++) {
        addRows(x, notEntered.order[at], notEntered.order[at] + 1, point.removals, atRisk);
      }
    }
    if (!restart && k > 0 && peaks[k] > peaks[k - 1]) {
      for (let j = 0, unit = Math.exp(peaks[k - 1] - peaks[k]); j < cols; j++) atRisk[j] *= unit;
    }
    addRows(x, k > 0 ? ends[k - 1] : 0, ends[k], risks, atRisk);
    const root = Math.sqrt(curvatures[3 * k]);
    const cross = curvatures[3 * k + 1] / root;
    // However many events tie, their means lie in one plane, so two rows have the same Gram matrix as all of them.
    if (cross > 0) {
      addRows(x, ends[k] - tied[k], ends[k], risks, own.fill(0));
      gather(0, Math.sqrt(Math.max(0, curvatures[3 * k + 2] - cross * cross)));
    }
    gather(root, -cross);
  }
  subtract();
  return information;
}
