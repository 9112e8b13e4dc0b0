// Tables for tests: the real example, and simulated ones.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createRandom } from '../../src/core/random.ts';
import { range, sigmoid } from './plain.js';

export const projectPath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A CSV file of numbers whose last column is the label. */
export function readLabelled(path) {
  const [names, ...lines] = readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const x = lines.map((cells) => cells.slice(0, -1).map(Number));
  return { names: names.slice(0, -1), x, y: lines.map((cells) => cells.at(-1)) };
}

export const wdbc = () => readLabelled(projectPath('examples/wdbc.csv'));

/** Simulated patients, whose risk is not linear in their inputs. */
export function patients(count, seed = 1) {
  const random = createRandom(seed);
  return range(count).map(() => {
    const [age, marker] = [random.normal(), random.normal()];
    const stage = random.integer(3);
    const risk = sigmoid(2 * age + 1.5 * (marker ** 2 - 1) + stage - 1);
    const died = random.uniform() < risk ? 'yes' : 'no';
    return { age: 60 + 10 * age, marker, stage: ['I', 'II', 'III'][stage], died };
  });
}

export const toCsv = (rows) =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`;
