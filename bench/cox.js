// `cox` beside R's coxph on the same simulated rows: node bench/cox.js [--json] [--quick] [--flags] [--months]
// --flags makes the inputs sparse indicators, as claims are. --months rounds the times, so that many tie.
// Each side fits once, cold, on one thread, from a matrix in memory to coefficients and standard errors.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { cox } from 'extreme-logistic/survival';
import { createRandom, simulate } from './simulate.js';

const INSTALL = 'apt-get install r-cran-survival';
/** How many times as fast ours has to be. */
const MUST = 3;
/** coxph stops sooner than we do, so its coefficients are only this near to the maximum. */
const TOLERANCE = { coefficients: 1e-6, standardErrors: 1e-5, logLikelihood: 1e-9 };

/** Exponential times of death under proportional hazards, with up to 120 months of follow-up. */
function cohort({ quick, flags, months }) {
  const [rows, cols] = quick ? [3000, 60] : [105_000, 236];
  const density = flags ? 0.05 : undefined;
  const { x } = simulate({ rows, cols, density });
  const { uniform, normal } = createRandom(2);
  const slopes = Array.from({ length: cols }, () => normal() / Math.sqrt(cols * (density ?? 1)));
  const [time, event] = [new Float64Array(rows), new Float64Array(rows)];
  for (let i = 0; i < rows; i++) {
    const score = slopes.reduce((sum, slope, j) => sum + slope * x.data[i * cols + j], 0);
    const death = (-250 * Math.log(uniform())) / Math.exp(score);
    const end = 120 * uniform();
    // coxph merges times that differ by about 1e-8 of their size, so none is given that close.
    const ticks = months ? 1 : 1e4;
    time[i] = Math.ceil(Math.min(death, end) * ticks) / ticks;
    event[i] = Number(death <= end);
  }
  return { x, time, event };
}

function fitOurs({ x, time, event }) {
  const [started, used] = [performance.now(), process.cpuUsage()];
  const { coefficients, standardErrors, logLikelihood, iterations } = cox(x, time, event);
  const { user, system } = process.cpuUsage(used);
  const seconds = (performance.now() - started) / 1000;
  return {
    seconds,
    cpuSeconds: (user + system) / 1e6,
    iterations,
    logLikelihood,
    coefficients,
    standardErrors,
  };
}

function fitTheirs({ x, time, event }) {
  const folder = mkdtempSync(join(tmpdir(), 'elr-cox-'));
  try {
    const file = join(folder, 'cohort.f64');
    for (const values of [time, event, x.data]) writeFileSync(file, values, { flag: 'a' });
    const script = fileURLToPath(new URL('cox.R', import.meta.url));
    const env = { ...process.env, OPENBLAS_NUM_THREADS: '1' };
    const run = spawnSync('Rscript', [script, file, x.rows, x.cols], { encoding: 'utf8', env });
    if (run.status !== 0) throw new Error(`R failed: ${run.stderr}`);
    return JSON.parse(run.stdout);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function compare(options) {
  const data = cohort(options);
  const [ours, theirs] = [fitOurs(data), fitTheirs(data)];
  const worst = (name, gap) =>
    Math.max(...ours[name].map((value, j) => Math.abs(gap(value, theirs[name][j]))));
  const differences = {
    coefficients: worst('coefficients', (a, b) => a - b),
    standardErrors: worst('standardErrors', (a, b) => a / b - 1),
    logLikelihood: Math.abs(ours.logLikelihood / theirs.logLikelihood - 1),
  };
  const timing = ({ seconds, cpuSeconds, iterations }) => ({ seconds, cpuSeconds, iterations });
  return {
    machine: `${cpus()[0]?.model}, Node ${process.version}`,
    rows: data.x.rows,
    cols: data.x.cols,
    events: data.event.reduce((a, b) => a + b),
    ours: timing(ours),
    peer: { name: theirs.name, ...timing(theirs) },
    // On a busy machine the clock and the processor time disagree; the less flattering one counts.
    speedup: Math.min(theirs.seconds / ours.seconds, theirs.cpuSeconds / ours.cpuSeconds),
    must: options.quick ? undefined : MUST,
    differences,
    agrees: Object.keys(TOLERANCE).every((name) => differences[name] <= TOLERANCE[name]),
  };
}

function describe({ machine, rows, cols, events, ours, peer, speedup, must, differences, agrees }) {
  const line = (name, { seconds, cpuSeconds, iterations }) =>
    `${name}: ${seconds.toFixed(2)} s (${cpuSeconds.toFixed(2)} s of processor time), ${iterations} steps`;
  const gaps = Object.entries(differences).map(([name, gap]) => `${name} ${gap.toExponential(0)}`);
  return [
    `Cox on ${rows} × ${cols} simulated rows with ${events} events. ${machine}`,
    line('cox', ours),
    line(peer.name, peer),
    `${speedup.toFixed(1)}× as fast${must ? `; the target is ${must}×` : ''}.`,
    `The fits ${agrees ? 'agree' : 'DISAGREE'}: ${gaps.join(', ')}.`,
  ].join('\n');
}

const flag = { type: 'boolean' };
const { values: options } = parseArgs({ options: { json: flag, quick: flag, flags: flag, months: flag } });
if (spawnSync('Rscript', ['-e', 'stopifnot(nzchar(system.file(package = "survival")))']).status === 0) {
  const result = compare(options);
  console.log(options.json ? JSON.stringify(result, null, 2) : describe(result));
  if (!result.agrees || result.speedup < (result.must ?? 0)) process.exitCode = 1;
} else {
  const skipped = `R with its survival package was not found. To install it: ${INSTALL}`;
  console.log(options.json ? JSON.stringify({ skipped }) : `Skipped. ${skipped}`);
}
