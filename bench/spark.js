// Spark on one and two executors beside the plain command: node bench/spark.js [ROWS] [--ratio]
// --ratio runs only training on two executors and on two threads, which gives the figures of docs/guides/spark.md.
// Without it, one executor and scoring are timed too. Each time is one cold run, from starting the process to its end.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  createReadStream,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { crc32 } from 'node:zlib';
import { auc } from 'extreme-logistic/metrics';
import { hasSpark, INSTALL_SPARK, lastLine, submit } from '../test/spark/submit.js';
import { ELR } from './harness/elr.js';
import { count } from './harness/format.js';
import { referenceJob, simulate } from './simulate.js';

const { cols, hidden } = referenceJob(false);
const CHUNK_ROWS = 50_000;
/** `train` and a spec draw different layers, so their models are only this near. */
const AUC_TOLERANCE = 0.01;
/** What the projection assumes. The last two are the job's own settings. */
const PROJECTED = { rows: 1e9, cores: 64, dollarsPerCoreHour: 0.05, partitionBytes: 2 ** 30, fanIn: 8 };

const script = (name) => fileURLToPath(new URL(`../spark/${name}`, import.meta.url));
const brief = (value) => count(Number(value.toPrecision(2)));
const size = (bytes) => (bytes < 1e9 ? `${brief(bytes / 1e6)} MB` : `${brief(bytes / 1e9)} GB`);
const seconds = (value) => `${value.toFixed(value < 10 ? 1 : 0)} s`;

function check(holds, fault) {
  if (!holds) throw new Error(fault);
}

function markdown(rows) {
  const widths = rows[0].map((_, j) => Math.max(...rows.map((row) => row[j].length)));
  const line = (row) => `| ${row.map((cell, j) => cell.padEnd(widths[j])).join(' | ')} |`;
  return [rows[0], widths.map((width) => '-'.repeat(width)), ...rows.slice(1)].map(line).join('\n');
}

function writeRows(path, rows, firstSeed) {
  appendFileSync(path, `id,${Array.from({ length: cols }, (_, j) => `x${j}`)},y\n`);
  for (let first = 0; first < rows; first += CHUNK_ROWS) {
    const seed = firstSeed + first / CHUNK_ROWS;
    const { x, y } = simulate({ rows: Math.min(CHUNK_ROWS, rows - first), cols, seed });
    const line = (label, i) => `${first + i},${x.data.subarray(i * cols, (i + 1) * cols)},${label}\n`;
    appendFileSync(path, Array.from(y, line).join(''));
  }
}

function timed(what, start) {
  const started = performance.now();
  const { status, stdout, stderr } = start();
  const elapsed = (performance.now() - started) / 1000;
  check(status === 0, `${what} failed:\n${stdout}${stderr}`);
  console.error(`${what}: ${seconds(elapsed)}`);
  return { elapsed, stdout };
}

const elr = (...args) =>
  timed(`elr ${args[0]}`, () =>
    spawnSync(process.execPath, [ELR, ...args.map(String)], { encoding: 'utf8', maxBuffer: 2 ** 26 }),
  );

function spark(executors, name, ...args) {
  const { elapsed, stdout } = timed(`${name} on ${executors} executor(s)`, () =>
    submit(`local-cluster[${executors},1,1024]`, [script(name), ...args, '--json']),
  );
  return { elapsed, ...JSON.parse(lastLine(stdout)) };
}

function heldOutAuc(model) {
  const lines = elr('predict', model, 'new.csv', '--keep', 'y').stdout.trim().split('\n').slice(1);
  const column = (at) => lines.map((line) => Number(line.split(',').at(at)));
  return auc(column(0), column(-1));
}

/** A checksum of the scores that does not depend on their order. */
async function checksum(paths) {
  let total = 0n;
  for (const path of paths)
    for await (const line of createInterface({ input: createReadStream(path) }))
      if (!line.startsWith('id,')) total += BigInt(crc32(line));
  return total;
}

function measureTraining(rows, cores) {
  const fit = ['data.csv', '--target', 'y', '--hidden', String(hidden)];
  const plain = elr('train', ...fit, '--ignore', 'id', '--threads', cores, '--out', 'plain.elr');
  const outputs = ['--out', `spark-${cores}.elr`, '--save-spec', 'spark.spec'];
  const job = spark(cores, 'train.py', ...fit, '--id', 'id', ...outputs);
  check(job.rows === rows, `Spark read ${job.rows} rows.`);
  const [plainAuc, sparkAuc] = ['plain.elr', `spark-${cores}.elr`].map(heldOutAuc);
  check(Math.abs(plainAuc - sparkAuc) < AUC_TOLERANCE, `The AUCs are ${plainAuc} and ${sparkAuc}.`);
  return { plain, job, plainAuc, sparkAuc };
}

async function measure(rows, cores) {
  const training = measureTraining(rows, cores);
  const scoring = [`spark-${cores}.elr`, 'data.csv', '--keep', 'id', '--out'];
  const predict = elr('predict', ...scoring, 'scored.csv', '--threads', cores);
  const score = spark(cores, 'score.py', ...scoring, 'scored');
  const parts = readdirSync('scored').flatMap((name) => (name.startsWith('part-') ? `scored/${name}` : []));
  check((await checksum(parts)) === (await checksum(['scored.csv'])), 'The scores differ.');
  rmSync('scored', { recursive: true });
  return { ...training, predict, score };
}

function checkSameModels() {
  elr('accumulate', 'spark.spec', 'data.csv', '--out', 'alone.sums');
  elr('solve', 'alone.sums', '--out', 'alone.elr');
  for (const model of ['spark-1.elr', 'spark-2.elr'])
    check(readFileSync(model).equals(readFileSync('alone.elr')), `${model} is not the model of one machine.`);
}

function timesTable(runs) {
  const row = (name, pick) => [name, ...runs.map((run) => seconds(pick(run)))];
  const stages = ({ job }) => Object.values(job.seconds).reduce((a, b) => a + b);
  return markdown([
    ['Work', 'One thread or executor', 'Two'],
    row('`elr train`', ({ plain }) => plain.elapsed),
    row('`train.py`', ({ job }) => job.elapsed),
    row('… starting and stopping Spark', (run) => run.job.elapsed - stages(run)),
    row('… counting and sampling', ({ job }) => job.seconds.survey),
    row('… summing', ({ job }) => job.seconds.accumulate),
    row('… the spec and the solve', ({ job }) => job.seconds.spec + job.seconds.solve),
    row('`elr predict`', ({ predict }) => predict.elapsed),
    row('`score.py`', ({ score }) => score.elapsed),
  ]);
}

/** Scales the run on two executors, which had no spare core. */
function projectionTable({ job }, rows, bytes) {
  const { cores, dollarsPerCoreHour, partitionBytes, fanIn } = PROJECTED;
  const scale = PROJECTED.rows / rows;
  const work = 2 * (job.seconds.survey + job.seconds.accumulate);
  const fixed = job.elapsed - work / 2;
  const partitions = Math.ceil((bytes * scale) / partitionBytes);
  const each = job.bytes.sums / job.partitions;
  let [last, sent] = [partitions, partitions];
  while (last > fanIn) {
    last = Math.ceil(last / fanIn);
    sent += last;
  }
  const elapsed = fixed + (Math.ceil(partitions / cores) * work * scale) / partitions;
  const toDriver = (files) => size(files * each + job.bytes.sample);
  return markdown([
    ['Training', `Measured: ${count(rows)} rows, 2 cores`, `Projected: a billion rows, ${cores} cores`],
    ['CSV, read three times', size(bytes), size(bytes * scale)],
    ['Partitions', count(job.partitions), count(partitions)],
    [`Sums sent, ${size(each)} each`, size(job.bytes.sums), size(sent * each)],
    ['To the driver, with the sample', toDriver(job.partitions), toDriver(last)],
    ['Time', seconds(job.elapsed), `${brief(elapsed / 60)} min`],
    [
      `Cost at $${dollarsPerCoreHour} a core-hour`,
      '',
      `$${(((elapsed * cores) / 3600) * dollarsPerCoreHour).toFixed(2)}`,
    ],
  ]);
}

function ratioLine({ plain, job }, rows) {
  const stages = Object.entries(job.seconds).map(([stage, time]) => `${stage} ${seconds(time)}`);
  return (
    `On ${count(rows)} rows, two executors train at ${(plain.elapsed / job.elapsed).toFixed(2)}× the speed of two threads: ` +
    `${seconds(job.elapsed)} (${stages.join(', ')}) against ${seconds(plain.elapsed)}.`
  );
}

async function main(rows, ratioOnly) {
  writeRows('data.csv', rows, 2);
  writeRows('new.csv', CHUNK_ROWS, 1);
  const runs = ratioOnly ? [measureTraining(rows, 2)] : [await measure(rows, 1), await measure(rows, 2)];
  if (!ratioOnly) checkSameModels();
  const onTwo = runs.at(-1);
  const { stdout, stderr } = spawnSync('spark-submit', ['--version'], { encoding: 'utf8' });
  const versions = `Node ${process.versions.node}, Spark ${/version (\S+)/.exec(stdout + stderr)?.[1]}`;
  const { plainAuc, sparkAuc } = onTwo;
  const text = [
    `${count(rows)} simulated rows × ${cols} inputs, ${count(hidden)} units. ${cpus()[0].model.trim()}, ${availableParallelism()} cores; ${versions}.`,
    ...(ratioOnly ? [] : [timesTable(runs)]),
    ratioLine(onTwo, rows),
    `AUC on ${count(CHUNK_ROWS)} new rows: ${plainAuc.toFixed(4)} from \`elr train\`, ${sparkAuc.toFixed(4)} from Spark.`,
    projectionTable(onTwo, rows, statSync('data.csv').size),
  ];
  console.log(text.join('\n\n'));
}

if (hasSpark) {
  const { values, positionals } = parseArgs({
    options: { ratio: { type: 'boolean' } },
    allowPositionals: true,
  });
  const rows = Number(positionals[0] ?? 5e6);
  check(Number.isInteger(rows) && rows >= CHUNK_ROWS, `ROWS must be a whole number from ${CHUNK_ROWS}.`);
  const folder = mkdtempSync(join(tmpdir(), 'elr-spark-'));
  process.chdir(folder);
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  process.on('SIGINT', () => process.exit(130));
  await main(rows, values.ratio);
} else console.log(`Skipped: spark-submit is not on PATH. Install it: ${INSTALL_SPARK}`);
