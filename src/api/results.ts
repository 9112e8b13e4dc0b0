// Raw scores as the columns that a scored table gains.
import type { Cell } from '../data/table.js';
import { probabilitiesOf } from '../learners/link.js';
import { columnOf } from '../linalg/matrix.js';
import { decide, type Meta } from './model.js';
import { risksOf } from './risk.js';

/** Columns of output. */
export type Columns = ArrayLike<Cell>[];

export const riskNames = (horizons: readonly number[]): string[] =>
  horizons.length === 1 ? ['risk'] : horizons.map((horizon) => `risk_${horizon}`);

export function resultNames({ outcome }: Meta): string[] {
  if (outcome.kind === 'survival') return riskNames(outcome.horizons);
  if (outcome.kind === 'regressor') return outcome.targets.map((target) => `predicted_${target}`);
  return ['label', ...outcome.classes.map((label) => `p_${label}`)];
}

export function resultColumns(
  { outcome, link, threshold }: Meta,
  scores: Float64Array,
  rows: number,
): Columns {
  let values = scores;
  if (outcome.kind === 'classifier') values = probabilitiesOf(link, outcome.positive, scores);
  if (outcome.kind === 'survival') values = risksOf(link, scores);
  const width = values.length / rows;
  const numbers = Array.from({ length: width }, (_, k) => columnOf(values, k, width));
  if (outcome.kind !== 'classifier') return numbers;
  return [
    Array.from(
      { length: rows },
      (_, row) => outcome.classes[decide(outcome, threshold, values, row * width)],
    ),
    ...numbers,
  ];
}
