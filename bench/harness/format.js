// Results as text, for the terminal, the page and the docs.
import { spread } from './rows.js';

const digits = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 4 });
export const count = (value) => value.toLocaleString('en-US');
export const jobSize = ({ rows, cols, hidden }) => `${count(rows)} × ${cols}, ${count(hidden)} units`;

function duration(seconds) {
  if (seconds >= 1) return `${digits(seconds)} s`;
  return seconds >= 1e-3 ? `${digits(seconds * 1e3)} ms` : `${digits(seconds * 1e6)} µs`;
}

/** A contestant's median: a rate where it has a unit, or else a time. */
export function figure({ seconds, amount = 1, unit, megabytes, scoring }) {
  const each = spread(seconds).median / amount;
  const memory = megabytes ? `, ${Math.round(spread(megabytes).median)} MB` : '';
  const scores = scoring ? `, and ${duration(spread(scoring).median)} to score a row` : '';
  return (unit ? `${digits(1 / each)} ${unit}/s` : duration(each)) + memory + scores;
}

const WORDS = {
  speed: ' as fast',
  scoring: ' as fast',
  share: ' of its speed',
  time: ' the time',
  memory: ' the memory',
  bytes: ' a row',
};

function amountOf(measure, value) {
  if (measure === 'share') return `${Math.round(100 * value)}%`;
  if (measure === 'seconds') return duration(value);
  if (measure === 'bytes') return `${digits(value)} B`;
  return measure === 'megabytes' ? `${Math.round(value)} MB` : `${digits(value)}×`;
}

export const HEADINGS = ['Work', 'Beside', 'Result', 'Range'];

/** A row's cells, under `HEADINGS`. */
export function cells({ work, peer = '', bestOf, measure, median, low, high }) {
  const show = (value) => amountOf(measure, value);
  return [
    work,
    bestOf > 1 ? `${peer} (best of ${bestOf})` : peer,
    show(median) + (WORDS[measure] ?? ''),
    low < high ? `${show(low)} to ${show(high)}` : 'one round',
  ];
}

function aligned(lines) {
  const width = (column) => Math.max(...lines.map((line) => line[column].length));
  return lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(width(column)))
      .join('  ')
      .trimEnd(),
  );
}

export const rowsText = (rows) => (rows.length ? aligned([HEADINGS, ...rows.map(cells)]) : []);

export const remarks = ({ checked, note }) => [checked, note].filter(Boolean).join('; ');

export function caseText({ name, size, contestants, rows, skipped, failed, elapsed }) {
  const lines = [
    ...aligned(contestants.map((contestant) => [contestant.name, figure(contestant), remarks(contestant)])),
    ...skipped.map(({ name, install }) => `Skipped ${name}. To install it: ${install}`),
    ...(failed ? [`FAILED: ${failed}`] : rowsText(rows)),
  ];
  return [`${name}${size ? `: ${size}` : ''} (${Math.round(elapsed)} s)`, ...lines].join('\n  ');
}
