import { createRandom } from '../../src/core/random.ts';
import { range } from '../support/plain.js';

export const COLUMNS = { time: 'months', event: 'died' };
export const QUICK = { ...COLUMNS, horizon: 12, hidden: 30 };

const hazard = ({ age, marker, stage }) =>
  Math.exp((age - 60) / 10 + 0.5 * (marker ** 2 - 1) + (stage === 'II' ? 0.5 : 0)) / 30;

export const trueRisk = (row, horizon) => 1 - Math.exp(-hazard(row) * horizon);

/** Simulated follow-up with known risks. The log of the rate of censoring rises by `byAge` for each ten years. */
export function cohort(count, seed = 1, byAge = 0) {
  const random = createRandom(seed);
  const wait = (rate) => -Math.log(1 - random.uniform()) / rate;
  return range(count).map(() => {
    const row = {
      age: 60 + 10 * random.normal(),
      marker: random.normal(),
      stage: ['I', 'II'][random.integer(2)],
    };
    const [death, loss] = [wait(hazard(row)), wait(Math.exp((byAge * (row.age - 60)) / 10) / 25)];
    return { ...row, months: Math.min(death, loss), died: Number(death <= loss) };
  });
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export const column = (rows, name) => rows.map((row) => row[name]);
export const codesOf = ({ summary }) => column(summary.warnings, 'code');

/** `draw` gives a row's inputs, and a time for each label of `died`. The earliest of them ends its follow-up. */
export function simulate(count, seed, draw) {
  const { uniform } = createRandom(seed);
  const wait = (rate) => -Math.log(1 - uniform()) / rate;
  return range(count).map(() => {
    const [row, times] = draw({ uniform, wait });
    const [died, months] = Object.entries(times).reduce((a, b) => (b[1] < a[1] ? b : a));
    return { ...row, months, died };
  });
}
