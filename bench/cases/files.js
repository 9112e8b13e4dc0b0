// The command line on large CSV files. Whole processes are timed, start-up included.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fit, load } from 'extreme-logistic';
import { openFile } from 'extreme-logistic/node';
import { near } from '../harness/checks.js';
import { ELR } from '../harness/elr.js';
import { count, jobSize } from '../harness/format.js';
import { inBench } from '../harness/machine.js';
import { referenceJob, simulate } from '../simulate.js';
import { learns, nearExact, plainOptions, scoringModels } from './problems.js';

const PART_ROWS = 2000;
const part = (job, index) => simulate({ ...job, rows: PART_ROWS, seed: 100 + index });
const largeJob = (quick) => ({ ...referenceJob(quick), rows: quick ? 20_000 : 1_000_000 });
const inputNames = ({ cols }) => Array.from({ length: cols }, (_, k) => `x${k}`);

/** The job's rows as a file, which is written once a run. */
function simulatedCsv(folder, job) {
  const path = join(folder, `${job.rows}-${job.cols}.csv`);
  if (existsSync(path)) return path;
  writeFileSync(path, `${inputNames(job)},y\n`);
  for (let index = 0; index * PART_ROWS < job.rows; index++) {
    const { x, y } = part(job, index);
    const line = (outcome, i) => `${x.data.subarray(i * x.cols, (i + 1) * x.cols).join()},${outcome}\n`;
    appendFileSync(path, Array.from(y, line).join(''));
  }
  return path;
}

/** Reads a command's output file and removes it, so that no later run is judged by it. */
function take(path) {
  const bytes = readFileSync(path);
  rmSync(path);
  return bytes;
}

/** The last rows' probabilities, if the file has a line for every row. */
function lastProbabilities(path, rows) {
  const lines = take(path).toString().trimEnd().split(/\r?\n/);
  if (lines[0] !== 'label,p_0,p_1') throw new Error(`The header is ${lines[0]}.`);
  if (lines.length !== rows + 1) throw new Error(`${lines.length - 1} rows came out, not ${rows}.`);
  return lines.slice(-PART_ROWS).map((line) => Number(line.split(',')[2]));
}

export async function predict({ quick, folder }) {
  const job = largeJob(quick);
  const { model, exact, network } = await scoringModels(job);
  const [saved, weights, out] = ['model.elr', 'network.json', 'scored.csv'].map((name) => join(folder, name));
  const { layer, beta, intercept } = network;
  const arrays = { weights: [...layer.weights.data], biases: [...layer.biases], beta: [...beta] };
  writeFileSync(saved, model.toBytes());
  writeFileSync(weights, JSON.stringify({ names: inputNames(job), ...arrays, intercept }));
  const csv = simulatedCsv(folder, job);
  const shared = {
    cold: true,
    read: () => ({ output: lastProbabilities(out, job.rows) }),
    check: nearExact(exact, part(job, job.rows / PART_ROWS - 1).x),
  };
  const ours = (name, threads) => ({
    ...shared,
    name,
    library: 'ours',
    args: [ELR, 'predict', saved, csv, '--out', out, '--threads', threads],
  });
  const peer = (library) => ({
    ...shared,
    name: `${library} with NumPy`,
    library,
    args: [inBench('python/predict_csv.py'), library, weights, csv, out],
  });
  const peers = ['pandas', 'polars'].map(peer);
  const work = `elr predict, ${count(job.rows)} rows`;
  return {
    size: jobSize(job),
    rounds: 3,
    contestants: [ours('ours on two threads', '2'), ours('ours on one thread', '1'), ...peers],
    rows: [
      ...peers.map(({ name }) => ({
        work: `${work}, one thread`,
        ours: 'ours on one thread',
        peers: [name],
      })),
      { work: `${work}, two threads`, ours: 'ours on two threads', peers: ['ours on one thread'] },
    ],
  };
}

/** One table, written in four ways. It has an id, eight columns of numbers and four of text. */
export function quoted({ quick, folder }) {
  const job = { rows: quick ? 5000 : 200_000, cols: 12 };
  const { x } = simulate(job);
  const isText = Array.from({ length: 1 + job.cols }, (_, column) => column === 0 || column > 8);
  function contestant(name, { quote = '', lineEnd = '\n', town = 'Zurich' }, index) {
    const towns = [town, 'New York', 'Oslo'];
    const rows = Array.from({ length: job.rows }, (_, row) => {
      const values = [...x.data.subarray(row * job.cols, (row + 1) * job.cols)];
      const texts = values.slice(8).map((value) => towns[Math.floor(Math.abs(value) * 100) % towns.length]);
      return [`p${row}`, ...values.slice(0, 8), ...texts];
    });
    const line = (cells) =>
      cells.map((cell) => (typeof cell === 'string' ? quote + cell + quote : cell)) + lineEnd;
    const path = join(folder, `written-${index}.csv`);
    writeFileSync(path, [['id', ...inputNames(job)], ...rows].map(line).join(''));
    const totals = isText.map((text, j) =>
      rows.reduce((sum, row) => sum + (text ? row[j].length : row[j]), 0),
    );
    const check = near(totals, { worst: 1e-9 }, "|Δ| of the columns' totals");
    return {
      name,
      library: 'reader',
      task: 'read',
      input: { path, isText },
      amount: job.rows,
      unit: 'rows',
      check,
    };
  }
  const [plain, ...others] = Object.entries({
    'no quotes': {},
    'text in quotes': { quote: '"' },
    'quotes and CRLF': { quote: '"', lineEnd: '\r\n' },
    'quotes and accents': { quote: '"', town: 'Zürich' },
  }).map(([name, style], index) => contestant(name, style, index));
  return {
    size: `${count(job.rows)} × ${isText.length}`,
    rounds: 5,
    contestants: [plain, ...others],
    rows: others.map(({ name }) => ({ work: `Reading CSV, ${name}`, ours: name, peers: [plain.name] })),
  };
}

/** Permutation importance of a default model, for two widths of table. */
export async function explain({ quick, folder }) {
  async function contestant(cols) {
    const job = { rows: PART_ROWS, cols };
    const csv = simulatedCsv(folder, job);
    const saved = join(folder, `explained-${cols}.elr`);
    writeFileSync(saved, (await fit(await openFile(csv), { target: 'y' })).toBytes());
    function check(importances) {
      const most = Math.max(...importances);
      if (importances.length !== cols || !(most > 0)) throw new Error(`The importances are ${importances}.`);
      return `the greatest importance is ${most.toFixed(3)}`;
    }
    return {
      name: `${cols} columns`,
      library: 'ours',
      cold: true,
      args: [ELR, 'explain', saved, csv, '--json'],
      read: (stdout) => ({ output: JSON.parse(stdout).byInput.map(({ mean }) => mean) }),
      check,
    };
  }
  const [narrow, wide] = [await contestant(20), await contestant(quick ? 40 : 200)];
  return {
    size: `${count(PART_ROWS)} rows`,
    rounds: 2,
    contestants: [narrow, wide],
    rows: [{ work: `elr explain, ${wide.name}`, ours: wide.name, peers: [narrow.name], measure: 'time' }],
  };
}

export function train({ quick, folder }) {
  const job = largeJob(quick);
  const held = simulate({ ...job, rows: 1000, seed: 2 });
  const saved = join(folder, 'trained.elr');
  const options = { ...plainOptions(job, 2), target: 'y', out: saved };
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const preload = new URL('../ours/peak-memory.js', import.meta.url).href;
  const contestant = (rows) => ({
    name: `${count(rows)} rows`,
    library: 'ours',
    cold: true,
    args: ['--import', preload, ELR, 'train', simulatedCsv(folder, { ...job, rows }), ...flags],
    read(stdout) {
      const model = load(take(saved));
      if (model.summary.rows !== rows) throw new Error(`${model.summary.rows} rows were used, not ${rows}.`);
      return {
        output: model.scoresBatch(held.x),
        megabytes: (stdout.match(/peak kB: (\d+)/)[1] * 1024) / 1e6,
      };
    },
    check: learns(held.y),
  });
  const [small, large] = [job.rows / 10, job.rows].map(contestant);
  const row = { work: `elr train, ${large.name}`, ours: large.name };
  return {
    size: `${jobSize(job)}, plain fit on two threads`,
    rounds: 2,
    contestants: [small, large],
    rows: [
      { ...row, peers: [small.name], measure: 'time' },
      { ...row, peers: [small.name], measure: 'memory' },
      { ...row, work: `${row.work}, peak memory`, measure: 'megabytes' },
    ],
  };
}
