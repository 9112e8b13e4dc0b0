import { accumulate, specify } from '../../src/index.ts';
import { patients } from '../support/data.js';

export const withIds = (rows, prefix = 'P') => rows.map((row, i) => ({ id: `${prefix}${i}`, ...row }));

/** Simulated patients with ids and some blanks. */
export const registry = (count, seed = 1) =>
  withIds(patients(count, seed), `${seed}-`).map((row, i) => (i % 13 ? row : { ...row, marker: null }));

export const QUICK = { target: 'died', id: 'id', hidden: 16 };

export const sumsOf = async (rows, options = QUICK) => accumulate(await specify(rows, options), rows);

/** The codes of the warnings that `work` gives to the options that it is handed. */
export async function warned(work) {
  const codes = [];
  await work({ onWarning: ({ code }) => codes.push(code) });
  return codes;
}
