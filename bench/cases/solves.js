import { near } from '../harness/checks.js';
import { count } from '../harness/format.js';
import { createRandom, referenceJob, transpose } from '../simulate.js';

/** A random system and its solution. For Cholesky it is made symmetric and positive definite. */
function system(size, definite) {
  const { normal } = createRandom(1);
  const a = { data: new Float64Array(size * size).map(normal), rows: size, cols: size };
  if (definite) {
    const lift = (at) => (at % (size + 1) ? 0 : 4 * Math.sqrt(size));
    a.data = transpose(a).data.map((value, at) => value + a.data[at] + lift(at));
  }
  const x = new Float64Array(size).map(normal);
  return {
    input: { a, b: x.map((_, i) => x.reduce((sum, value, j) => sum + a.data[i * size + j] * value, 0)) },
    x,
  };
}

const solveBy =
  (task, title) =>
  ({ quick }) => {
    const size = referenceJob(quick).hidden;
    const { input, x } = system(size, task === 'cholesky');
    const check = near(x, { worst: 1e-8 }, '|Δx|');
    const contestant = (library, name = library) => ({ name, library, task, input, check });
    const work = `${title} solve, p = ${count(size)}`;
    return {
      size: `${count(size)} × ${count(size)}`,
      rounds: 5,
      contestants: [
        contestant('ours'),
        contestant('NumPy', 'LAPACK'),
        contestant('numpy-ts'),
        contestant('ml-matrix'),
      ],
      rows: [
        { work, peers: ['ml-matrix'] },
        { work, peers: ['numpy-ts'] },
        { work, peers: ['LAPACK'], measure: 'time' },
      ],
    };
  };

export const cholesky = solveBy('cholesky', 'Cholesky');
export const lu = solveBy('lu', 'LU');
