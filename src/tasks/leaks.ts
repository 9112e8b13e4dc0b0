// Looks for an input that gives the outcome away, such as a cause of death or the date of the last follow-up.

import { quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { presentValues } from '../data/quantiles.js';
import { numberBin } from '../engine/trees/ensemble.js';
import { columnOf, evenlySpaced, pickRows } from '../linalg/matrix.js';
import type { Dataset } from './dataset.js';

/** Each input is tried on about this many rows, and on no fewer than the least. */
const ROWS = { most: 600, least: 100, ofClass: 15 };
const BIN_ROWS = 10;
const MAX_BINS = 50;
/** The share of the outcome's variance that one input must explain. An honest input comes close to it more often with a number. */
const SUSPICIOUS = { classes: 0.9, number: 0.99 };
const MAX_WARNINGS = 3;

/** Some rows of the sample, with the indicators of their classes or the ranks of their numbers. */
interface Question {
  readonly rows: readonly number[];
  readonly answers: readonly Float64Array[];
  readonly suspicious: number;
}

/** A class is NaN where it is not known. A rare class keeps its rows, so that it counts about as much as a common one. */
function classQuestion(labels: Float64Array): Question[] {
  const members: number[][] = [];
  labels.forEach((label, row) => {
    if (label >= 0) members[label] ??= [];
    members[label]?.push(row);
  });
  const classes = members.filter(({ length }) => length >= ROWS.ofClass);
  if (classes.length < 2) return [];
  const most = Math.min(
    Math.ceil(ROWS.most / classes.length),
    6 * Math.min(...classes.map(({ length }) => length)),
  );
  const rows = classes.flatMap((own) => Array.from(evenlySpaced(own.length, most), (at) => own[at]));
  const answers = classes
    .slice(classes.length === 2 ? 1 : 0)
    .map(([first]) => Float64Array.from(rows, (row) => +(labels[row] === labels[first])));
  return [{ rows, answers, suspicious: SUSPICIOUS.classes }];
}

function numberQuestion(numbers: Float64Array): Question {
  const rows = [...evenlySpaced(numbers.length, ROWS.most)];
  const values = Float64Array.from(rows, (row) => numbers[row]);
  const sorted = values.toSorted();
  const ranks = values.map((value) => numberBin(value, sorted, 0, sorted.length));
  return { rows, answers: [ranks], suspicious: SUSPICIOUS.number };
}

function questionsOf({ sample: { targets }, outcome, followUp, targetRanges }: Dataset): Question[] {
  if (followUp && 'horizons' in outcome) {
    const { time, event } = followUp;
    const stateAt = (horizon: number): Float64Array =>
      targets.map((row) => (time[row] > horizon ? 0 : event[row] ? 1 : NaN));
    return [
      ...[targets.map((row) => +(event[row] > 0)), ...outcome.horizons.map(stateAt)].flatMap(classQuestion),
      numberQuestion(targets.map((row) => time[row])),
    ];
  }
  if (targetRanges.length === 0) return classQuestion(targets);
  return targetRanges.map((_, k, { length }) =>
    numberQuestion(Float64Array.from(columnOf(targets, k, length))),
  );
}

/** A cut after every `step` values, and around each value that fills a bin. */
function cutsOf(sorted: Float64Array, step: number): Float64Array {
  const cuts: number[] = [];
  for (let i = 0; i < sorted.length; i++) {
    const endsRun = i + 1 < sorted.length && sorted[i] < sorted[i + 1];
    const fillsBin = i + 1 >= step && sorted[i] === sorted[i + 1 - step];
    const nextFillsBin = i + step < sorted.length && sorted[i + 1] === sorted[i + step];
    if ((i % step === step - 1 || (endsRun && (fillsBin || nextFillsBin))) && sorted[i] !== cuts.at(-1))
      cuts.push(sorted[i]);
  }
  return new Float64Array(cuts);
}

/** Numbers the different values from 0 on, in place. With `binned`, neighbouring numbers share a group. Blanks have their own. */
function groupsOf(values: Float64Array, binned: boolean): Float64Array {
  const sorted = presentValues(values, 1, 0).sort();
  const cuts = cutsOf(sorted, binned ? Math.max(BIN_ROWS, Math.ceil(sorted.length / MAX_BINS)) : 1);
  for (let i = 0; i < values.length; i++) values[i] = numberBin(values[i], cuts, 0, cuts.length);
  return values;
}

/** The adjusted R² of predicting each answer by its mean in the row's group. */
function explainedShare(groups: Float64Array, answers: Question['answers']): number {
  const { length } = groups;
  const sizes = new Float64Array(length + 2);
  for (let i = 0; i < length; i++) sizes[groups[i]]++;
  const spare = length - sizes.filter(Boolean).length;
  if (spare < length / 2) return 0;
  let [within, overall] = [0, 0];
  for (const answer of answers) {
    const sums = new Float64Array(sizes.length);
    let [total, squares] = [0, 0];
    for (let i = 0; i < length; i++) {
      sums[groups[i]] += answer[i];
      total += answer[i];
      squares += answer[i] ** 2;
    }
    overall += squares - total ** 2 / length;
    within += squares;
    for (let group = 0; group < sums.length; group++)
      if (sizes[group]) within -= sums[group] ** 2 / sizes[group];
  }
  return overall > 0 ? 1 - within / spare / (overall / (length - 1)) : 0;
}

/** A table's only input is not suspected, since the user means to predict from it. */
export function warnOfLeaks(data: Dataset, warn: (warning: Warning) => void): void {
  const { inputs, sample } = data;
  if (inputs.length < 2) return;
  const questions = questionsOf(data).filter(({ rows }) => rows.length >= ROWS.least);
  const asked = questions.map(({ rows }) => pickRows(sample.values, inputs.length, new Int32Array(rows)));
  const found = inputs.flatMap(({ name: column, type }, j) => {
    const shares = questions.flatMap(({ answers, suspicious }, q) => {
      const values = columnOf(asked[q], j, inputs.length);
      const share = explainedShare(groupsOf(values, type === 'number'), answers);
      return share >= suspicious ? share : [];
    });
    return shares.length > 0 ? { column, value: Math.min(1, Math.max(...shares)) } : [];
  });
  for (const { column, value } of found.sort((a, b) => b.value - a.value).slice(0, MAX_WARNINGS)) {
    const message =
      `${quote(column)} alone predicts the outcome almost perfectly. If it is recorded only once the outcome is known, ` +
      `the model will fail on new rows: leave it out with ${optionName('ignore')}.`;
    warn({ code: 'outcome-leak', column, value, message });
  }
}
