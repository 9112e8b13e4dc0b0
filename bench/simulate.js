// Seeded, simulated data. Every contestant of a case gets the same numbers.

/** Uniform and normal draws from a 32-bit counter (SplitMix32). */
export function createRandom(seed) {
  let state = Math.imul(seed, 0x632be5ab);
  function uniform() {
    state = (state + 0x9e3779b9) | 0;
    let z = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return (((z ^ (z >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  }
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

/** The reference job. `--quick` shrinks it, to test the benchmark itself. */
export const referenceJob = (quick) =>
  quick
    ? { rows: 3000, cols: 36, hidden: 200, gamma: 1 }
    : { rows: 105_000, cols: 36, hidden: 1000, gamma: 1 };

/**
 * Rows `x` and outcomes `y` of 0 or 1, whose log-odds have a linear part, a product and a wave.
 * Inputs are normal with three decimals or, given `density`, flags of which that share is set.
 * Given `distinct`, later rows repeat that many first ones, with outcomes of their own.
 */
export function simulate({ rows, cols, density, distinct = rows, seed = 1 }) {
  const truth = createRandom(cols);
  const slopes = Array.from({ length: cols }, () => truth.normal() / Math.sqrt(cols * (density ?? 1)));
  const { uniform, normal } = createRandom(1000 + seed);
  const draw = density ? () => Number(uniform() < density) : () => Math.round(normal() * 1000) / 1000;
  const data = new Float64Array(rows * cols);
  const y = new Float64Array(rows);
  for (let i = 0, at = 0; i < rows; i++) {
    const copied = i < distinct ? undefined : Math.floor(uniform() * distinct) * cols;
    let logit = -0.5;
    for (let k = 0; k < cols; k++, at++) {
      data[at] = copied === undefined ? draw() : data[copied + k];
      logit += slopes[k] * data[at];
    }
    const [a, b] = [data[i * cols], data[i * cols + 1]];
    y[i] = Number(uniform() < 1 / (1 + Math.exp(-(logit + a * b + Math.sin(2 * a)))));
  }
  return { x: { data, rows, cols }, y };
}

/** Sigmoid units, one row of weights each, scaled to the inputs that `simulate` draws. */
export function simulateLayer({ hidden, cols, density = 1 }) {
  const { normal } = createRandom(7);
  const scale = 2 / Math.sqrt(cols * density);
  const data = new Float64Array(hidden * cols).map(() => Math.fround(scale * normal()));
  const biases = new Float64Array(hidden).map(() => Math.fround(normal()));
  return { weights: { data, rows: hidden, cols }, biases };
}

/** Rows `first` to `first + count` of a matrix, or as many as there are. It shares their memory. */
export function rowsOf({ data, rows, cols }, first, count) {
  const taken = Math.min(count, rows - first);
  return { data: data.subarray(first * cols, (first + taken) * cols), rows: taken, cols };
}

export function transpose({ data, rows, cols }) {
  const turned = data.map((_, at) => data[(at % rows) * cols + Math.floor(at / rows)]);
  return { data: turned, rows: cols, cols: rows };
}

export const toSingle = (matrix) => ({ ...matrix, data: new Float32Array(matrix.data) });
