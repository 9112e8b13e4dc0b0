import { createRandom } from '../../src/core/random.js';

export const LEARNERS = {
  auto: { effort: 'quick' },
  trees: { model: 'trees', effort: 'quick' },
  'ls-elr': { model: 'ls-elr', hidden: 30 },
  'irls-elr': { model: 'irls-elr', hidden: 30 },
  elm: { model: 'elm', hidden: 30 },
};
export const REGRESSION = { task: 'regression', target: 'y', threads: 1 };

/** Rows of two normal inputs. `target` gets a row and a source of random numbers. */
export function simulate(count, target, seed = 1) {
  const random = createRandom(seed);
  return Array.from({ length: count }, () => {
    const row = { a: random.normal(), b: random.normal() };
    return { ...row, y: target(row, random) };
  });
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
