// How near each kernel comes to its own tile, and to this CPU's 128-bit peak.
import { readFileSync } from 'node:fs';
import { near } from '../harness/checks.js';
import { count } from '../harness/format.js';
import { inBench } from '../harness/machine.js';
import { createRandom, referenceJob, simulate } from '../simulate.js';
import { nearExact, scoringModels } from './problems.js';

const PANEL_STEPS = 256;
const PEAK_STEPS = 100_000;
const TILE_CALLS = 1000;
const CHAINS = 12;
/** These ratios lie near 1, so the machine is given little time to drift within a round. */
const SHORT_TURNS = { rounds: 61, turnSeconds: 0.02 };

async function compilePeak() {
  const { default: asc } = await import('assemblyscript/asc');
  const options = { runtime: 'stub', enable: ['simd'], optimizeLevel: 3, shrinkLevel: 0 };
  const source = { 'peak.ts': readFileSync(inBench('ours/peak.ts'), 'utf8') };
  const { error, binary, stderr } = await asc.compileString(source, options);
  if (error) throw new Error(stderr.toString());
  return Buffer.from(binary).toString('base64');
}

const kernel = (name, task, input, operations, expected) => ({
  name,
  library: 'kernels',
  task,
  input,
  amount: operations / 1e9,
  unit: 'GFLOP',
  check: near(expected, { worst: 1e-9 * Math.abs(expected[0]) }, '|Δ|'),
});

/** What one lane of the peak loop comes to, which shows that no step was optimised away. */
function peakAnswer(fast, k) {
  const step = fast
    ? (c) => (((c << 16) >> 16) * (k & 0xffff) + (c >> 16) * (k >> 16) + k) | 0
    : (c) => c * k + k;
  let total = 0;
  for (let chain = 0; chain < CHAINS; chain++) {
    let c = 1 + chain * k;
    for (let i = 0; i < PEAK_STEPS; i++) c = step(c);
    total += c;
  }
  return fast ? total | 0 : total;
}

/** The peak, the tile and φᵀφ in one precision. A multiply and an add count as two operations. */
async function products(fast, cols) {
  const binary = await compilePeak();
  const rows = PANEL_STEPS * (fast ? 2 : 1);
  const { uniform } = createRandom(1);
  const data = new Float64Array(rows * cols).map(() => Math.round(4094 * (uniform() - 0.5)));
  const input = { binary, fast, phi: { data, rows, cols } };
  function product(j, k) {
    let sum = 0;
    for (let at = 0; at < data.length; at += cols) sum += data[at + j] * data[at + k];
    return sum;
  }
  const perVector = fast ? 16 : 4;
  const factor = fast ? 0x0035_0071 : 0.999999;
  const peak = { binary, fast, steps: PEAK_STEPS, factor };
  const lastRow = Array.from({ length: cols }, (_, k) => product(cols - 1, k));
  return [
    kernel('128-bit peak', 'peak', peak, PEAK_STEPS * CHAINS * perVector, [peakAnswer(fast, factor)]),
    kernel(
      'its tile in cache',
      'tile',
      { ...input, times: TILE_CALLS },
      TILE_CALLS * PANEL_STEPS * 8 * perVector,
      [product(0, 8)],
    ),
    kernel('φᵀφ', 'gram', input, rows * cols * cols, lastRow),
  ];
}

const ofPeak = (ours, work) => ({ work, ours, peers: ['128-bit peak'], measure: 'share' });

const gramRows = (precision) => [
  {
    work: `φᵀφ, ${precision}`,
    ours: 'φᵀφ',
    peers: ['its tile in cache'],
    measure: 'share',
  },
  ofPeak('φᵀφ', `φᵀφ, ${precision}`),
];

/** Only the projection's operations are counted, so the activation shows as a loss. */
async function scoring(job) {
  const { model, exact } = await scoringModels(job);
  const { x } = simulate(job);
  return {
    name: `Batch scoring, d = ${job.cols}`,
    library: 'ours',
    task: 'score',
    input: { x, model: model.toJSON() },
    amount: (2 * job.rows * job.cols * job.hidden) / 1e9,
    unit: 'GFLOP',
    check: nearExact(exact, x),
  };
}

export async function integers({ quick }) {
  const job = { ...referenceJob(quick), rows: 4096 };
  const scorers = [await scoring(job), await scoring({ ...job, cols: 236 })];
  return {
    size: `${count(job.hidden)} units`,
    ...SHORT_TURNS,
    contestants: [...(await products(true, job.hidden)), ...scorers],
    rows: [...gramRows('12-bit'), ...scorers.map(({ name }) => ofPeak(name, name))],
  };
}

export async function doubles({ quick }) {
  const size = referenceJob(quick).hidden;
  // The factors of ρ^|i − j| are known: after the first, each pivot is 1 − ρ².
  const rho = 0.99;
  const data = new Float64Array(size * size).map(
    (_, at) => rho ** Math.abs(Math.floor(at / size) - (at % size)),
  );
  const input = { a: { data, rows: size, cols: size } };
  const pivots = Array.from({ length: size }, (_, i) => (i ? 1 - rho ** 2 : 1));
  return {
    size: `${count(size)} units`,
    ...SHORT_TURNS,
    contestants: [
      ...(await products(false, size)),
      kernel('Cholesky', 'cholesky', input, size ** 3 / 3, pivots.map(Math.sqrt)),
      kernel('LU', 'lu', input, (2 * size ** 3) / 3, pivots),
    ],
    rows: [...gramRows('f64'), ofPeak('Cholesky', 'Cholesky kernel'), ofPeak('LU', 'LU kernel')],
  };
}
