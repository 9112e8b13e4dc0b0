// Decides whether a column has drifted, from its counts in training and in the new rows.
import { LEAST_COUNT } from '../../data/histogram.js';
import { sum } from '../../linalg/matrix.js';
import { measureShift, type Shift } from '../../stats/shift.js';
import type { Tally } from './count.js';

/**
 * - `'drifted'`: the shift reaches the limit, and is more than chance would give.
 * - `'moved-on'`: a date has only become later, or a prediction has shifted only for that reason.
 * - `'uncertain'`: the shift reaches the limit, but the rows are too few to rule out chance.
 * - `'stable'`: the shift is below the limit.
 */
export type DriftStatus = 'drifted' | 'moved-on' | 'uncertain' | 'stable';

export interface Verdict extends Shift {
  readonly status: DriftStatus;
}

/** A column has drifted if its shift is at least `limit`, and its p is below `significance`. */
export interface Rule {
  readonly limit: number;
  readonly significance: number;
  /** The share of the training rows that the profile lacks. */
  readonly censored: number;
}

/**
 * Rows that were censored early may differ from the others, so they are put in the bins where the new rows outnumber
 * the profile's. A bin that was empty stays empty, so that new levels and blanks are still found.
 */
function withCensored(counts: number[], current: Float64Array, censored: number): number[] {
  const total = sum(counts);
  const scale = total / sum(current);
  const known = counts.map((count) => count * (1 - censored));
  const gaps = known.map((count, bin) => (count > 0 ? Math.max(0, scale * current[bin] - count) : 0));
  const filled = Math.min(1, (censored * total) / sum(gaps));
  return known.map((count, bin) => count + filled * gaps[bin]);
}

/** The training counts. Each hidden one is given the value nearest to the new rows, so that it raises no false alarm. */
function trainingCounts({ histogram, counts: current }: Tally, { censored }: Rule): number[] {
  const counts = histogram.counts.map((count) => count ?? 0);
  const largest = counts.indexOf(Math.max(...counts));
  const scale = sum(counts) / sum(current);
  for (const [bin, count] of histogram.counts.entries()) {
    if (count !== null) continue;
    counts[bin] = Math.min(LEAST_COUNT - 1, scale * current[bin], counts[largest] / 2);
    counts[largest] -= counts[bin];
  }
  return censored > 0 ? withCensored(counts, current, censored) : counts;
}

async function judgeCounts(training: number[], current: number[], rule: Rule): Promise<Verdict> {
  const { shift, p } = await measureShift(training, current);
  return {
    status: shift < rule.limit ? 'stable' : p < rule.significance ? 'drifted' : 'uncertain',
    shift,
    p,
  };
}

export const judge = (tally: Tally, rule: Rule): Promise<Verdict> =>
  judgeCounts(trainingCounts(tally, rule), [...tally.counts], rule);

/**
 * Where an amount is mostly blank or mostly 0, even a large change in the other rows moves few of all the rows. So
 * those rows are also compared alone.
 */
export async function judgeNumber(tally: Tally, rule: Rule): Promise<Verdict> {
  const verdict = await judge(tally, rule);
  if (verdict.status === 'drifted') return verdict;
  const training = trainingCounts(tally, rule);
  const present = sum(training.slice(0, -1));
  const isKept = (_: number, bin: number): boolean =>
    bin < training.length - 1 && training[bin] <= present / 2;
  const [before, now] = [training.filter(isKept), [...tally.counts].filter(isKept)];
  if (sum(before) > sum(training) / 2 || sum(before) < 2 * LEAST_COUNT || sum(now) === 0) return verdict;
  const others = await judgeCounts(before, now, rule);
  return others.status === 'drifted' ? others : verdict;
}

/** A date has merely moved on if it has become later, with no more early dates than before and about as many blanks. */
export async function judgeDate(tally: Tally, rule: Rule): Promise<Verdict> {
  const verdict = await judge(tally, rule);
  if (verdict.status !== 'drifted') return verdict;
  const both = [trainingCounts(tally, rule), [...tally.counts]];
  const dated = both.map((counts) => counts.slice(0, -1));
  /** The rows in the bins before `bin`, and those from it on, in training and in the new rows. */
  const split = (sides: number[][], bin: number): number[][] =>
    sides.map((counts) => [sum(counts.slice(0, bin)), sum(counts.slice(bin))]);
  const hasDrifted = async ([training, current]: number[][]): Promise<boolean> =>
    (await judgeCounts(training, current, rule)).status === 'drifted';

  if (await hasDrifted(split(both, dated[0].length))) return verdict;
  let lateness = 0;
  for (let bin = 1; bin < dated[0].length; bin++) {
    const halves = split(dated, bin);
    const [before, now] = halves.map(([early, late]) => early / (early + late));
    if (now > before && (await hasDrifted(halves))) return verdict;
    lateness += before - now;
  }
  return lateness > 0 ? { ...verdict, status: 'moved-on' } : verdict;
}

export const STATUS_ORDER: readonly DriftStatus[] = ['drifted', 'moved-on', 'uncertain', 'stable'];

/**
 * A model is too sure of its own training rows, and its out-of-fold scores come from other, noisier models. New rows
 * may resemble either, so predictions are compared with whichever histogram they are closer to.
 */
export async function judgeOutput(
  tallies: readonly Tally[],
  rule: Rule,
): Promise<Verdict & { tally: Tally }> {
  const verdicts = await Promise.all(
    tallies.map(async (tally) => ({ ...(await judge(tally, rule)), tally })),
  );
  const mildness = ({ status }: Verdict): number => STATUS_ORDER.indexOf(status);
  return verdicts.sort((a, b) => mildness(b) - mildness(a) || a.shift - b.shift)[0];
}
