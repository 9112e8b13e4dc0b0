// Trains and scores on the real example through the command line, then times the large simulated job.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fit } from 'extreme-logistic';
import { auc } from 'extreme-logistic/metrics';
import { plainOptions } from './cases/problems.js';
import { ELR } from './harness/elr.js';
import { count } from './harness/format.js';
import { referenceJob, simulate } from './simulate.js';

const folder = mkdtempSync(join(tmpdir(), 'elr-demo-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

/** Shows a command, runs it, and prints the first lines of its output. */
function elr(command, shown = Infinity) {
  console.log(`\n$ elr ${command}`);
  const options = { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout } = spawnSync(process.execPath, [ELR, ...command.split(' ')], options);
  if (status !== 0) process.exit(status ?? 1);
  const lines = stdout.trimEnd().split('\n');
  console.log(lines.slice(0, shown).join('\n'));
  if (lines.length > shown) console.log(`… and ${lines.length - shown} more rows`);
}

async function timed(label, work) {
  const start = performance.now();
  const result = await work();
  console.log(`  ${label.padEnd(48)}${((performance.now() - start) / 1000).toFixed(2)} s`);
  return result;
}

const example = readFileSync(new URL('../examples/wdbc.csv', import.meta.url), 'utf8');
const [header, ...rows] = example.trimEnd().split(/\r?\n/);
const write = (name, keep) =>
  writeFileSync(join(folder, name), `${[header, ...rows.filter(keep)].join('\n')}\n`);
write('train.csv', (_, at) => at % 5 !== 0);
write('new.csv', (_, at) => at % 5 === 0);
console.log(
  `Real data: the ${rows.length} breast tumours of examples/wdbc.csv, with every fifth held out as new.csv.`,
);
elr('train train.csv --target class --out wdbc.elr');
elr('predict wdbc.elr new.csv --keep class', 6);
elr('evaluate wdbc.elr new.csv');

const job = referenceJob(false);
const data = simulate(job);
const held = simulate({ ...job, seed: 2 });
const { threads, ...plain } = plainOptions(job);
console.log(
  `\nSimulated data: ${count(job.rows)} rows of ${job.cols} columns, with ${count(job.hidden)} hidden units.`,
);
await timed('Plain fit (fixed γ, no calibration)', () => fit(data, plain));
const model = await timed('Default fit (γ by cross-validation, calibrated)', () =>
  fit(data, { hidden: job.hidden }),
);
const pairs = await timed(`Scoring ${count(job.rows)} new rows, on one thread`, () =>
  model.probabilitiesBatch(held.x),
);
const risks = pairs.filter((_, at) => at % 2);
console.log(`  AUC on the new rows: ${auc(held.y, risks).toFixed(3)}`);
console.log('\n"npm run bench" compares these times with other libraries.');
