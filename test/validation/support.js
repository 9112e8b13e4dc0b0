import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createRandom } from '../../src/core/random.js';

export const QUICK = { target: 'died', hidden: 12, gamma: 1, threads: 1 };

export const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
export const logit = (p) => Math.log(p / (1 - p));
export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

/** Simulated patients whose log-odds are `shift` + 1.5·a + 0.7·b + 0.8 in the north. `noise` has no effect. */
export function patients(count, seed = 1, shift = -1) {
  const random = createRandom(seed);
  return Array.from({ length: count }, () => {
    const [a, b, noise] = [random.normal(), random.normal(), random.normal()];
    const site = ['east', 'north', 'west'][random.integer(3)];
    const risk = sigmoid(shift + 1.5 * a + 0.7 * b + (site === 'north' ? 0.8 : 0));
    return { a, b, noise, site, died: random.uniform() < risk ? 'yes' : 'no' };
  });
}

export const toCsv = (rows) =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`;

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Runs the built command in `cwd`. Arguments are split at spaces. */
export const elr = (cwd, line) =>
  spawnSync(process.execPath, [CLI, ...line.split(' ')], { cwd, encoding: 'utf8' });
