import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { createRandom } from '../../../src/core/random.ts';

/** Each value is within `absolute` plus `relative` of its size. A null in `expected` stands for NaN. */
export function expectNear(actual, expected, absolute, relative = 0) {
  const [found, wanted] = [actual, expected].map((v) => (typeof v === 'object' && v ? [...v].flat() : [v]));
  expect(found.length).toBe(wanted.length);
  const misses = wanted.flatMap((value, at) => {
    const near =
      value === null
        ? Number.isNaN(found[at])
        : Math.abs(found[at] - value) <= absolute + relative * Math.abs(value);
    return near ? [] : [{ at, found: found[at], wanted: value }];
  });
  expect(misses.slice(0, 3)).toEqual([]);
}

/** The complete rows of a CSV file. A feature is a column, or `column=level` for an indicator. */
export function readCohort(path, features = []) {
  const [names, ...lines] = readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const terms = ['time', 'event', ...features].map((feature) => {
    const [name, ...level] = feature.split('=');
    return { column: names.indexOf(name), level: level.join('=') };
  });
  const rows = lines
    .filter((cells) => terms.every(({ column }) => !['', 'NA'].includes(cells[column])))
    .map((cells) =>
      terms.map(({ column, level }) => Number(level ? cells[column] === level : cells[column])),
    );
  return {
    time: rows.map((row) => row[0]),
    event: rows.map((row) => row[1]),
    x: rows.map((row) => row.slice(2)),
  };
}

/** Simulated patients. Age raises both the hazard of death and that of censoring; `risk` is the truth at time 1. */
export function simulated(count, seed = 1) {
  const random = createRandom(seed);
  const cohort = { x: [], time: [], event: [], risk: [], death: [] };
  for (let i = 0; i < count; i++) {
    const age = 60 + 30 * random.uniform();
    const hazard = 0.5 * Math.exp((age - 75) / 8);
    const death = -Math.log(random.uniform()) / hazard;
    const leaving = -Math.log(random.uniform()) / (0.6 * Math.exp((age - 75) / 12));
    cohort.x.push([age]);
    cohort.time.push(Math.min(death, leaving));
    cohort.event.push(death <= leaving);
    cohort.risk.push(1 - Math.exp(-hazard));
    cohort.death.push(death);
  }
  return cohort;
}

export const total = (values) => values.reduce((a, b) => a + b, 0);
export const repeated = (values, counts) => values.flatMap((value, i) => Array(counts[i]).fill(value));

/** Twelve invented patients, with ties of every kind. */
export const small = {
  time: [1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 9, 12],
  event: [1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1, 0],
  a: [2.1, 0.4, 1.3, 1.9, -0.2, 0.8, 0.1, 0.5, -1, 1.1, -0.7, -0.3],
  b: [1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 0, 1],
};
