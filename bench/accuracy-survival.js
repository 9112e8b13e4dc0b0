// Five-fold accuracy on real cohorts: the default model, the first release's default, and two peers in R on the same folds.
// Usage: node bench/accuracy-survival.js [filter] [--peers FOLDER] [--only NAME] [--seed N] [--json]
// --peers keeps R's results in that folder, and uses them again. RSCRIPT names the Rscript to run.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { crossValidate } from 'extreme-logistic';
import { openFile } from 'extreme-logistic/node';
import { survivalMetrics } from 'extreme-logistic/survival';

const TABLES = ['flchain', 'rotterdam', 'gbsg', 'prostate_byar', 'prostate_stagec', 'veteran'];
const FOLDS = 5;
const OURS = ['auto', 'ls-elr'];
const PEERS = { cox: 'Cox with splines (R)', forest: 'ranger (R)' };
const RSCRIPT = process.env.RSCRIPT ?? 'Rscript';

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: text, only: text, seed: { ...text, default: '1' }, json: { type: 'boolean' } },
});
const shared = process.env.ELR_SHARED;
if (!shared) {
  console.error('Set ELR_SHARED to the folder that holds data/ and reference/datasets.json.');
  process.exit(2);
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const print = (line) => flags.json || console.log(line);

/** The columns of a CSV file in which no cell is quoted but the names. */
function readColumns(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  return Object.fromEntries(names.map((name, j) => [name.replaceAll('"', ''), rows.map((row) => row[j])]));
}

async function runOurs({ path, horizon, inputs }, model) {
  const table = await openFile(path);
  const before = process.cpuUsage();
  const { predictions } = await crossValidate(table, {
    time: 'time',
    event: 'event',
    horizon,
    features: inputs,
    folds: FOLDS,
    seed: Number(flags.seed),
    threads: 1,
    model,
  });
  const { user, system } = process.cpuUsage(before);
  return { ...predictions[0], seconds: (user + system) / 1e6 / FOLDS };
}

let hasR;

/** Each peer's out-of-fold risks, or none if R or its packages are missing. */
function runPeers({ name, horizon, inputs, columns }, fold, folder) {
  const [given, saved] = ['rows', 'risks'].map((kind) => join(folder, `${name}-${flags.seed}-${kind}.csv`));
  const names = ['time', 'event', ...inputs];
  const lines = Array.from(fold, (own, row) => [...names.map((column) => columns[column][row]), own]);
  const csv = `${[[...names, 'fold'], ...lines].join('\n')}\n`;
  if (!existsSync(saved) || readFileSync(given, 'utf8') !== csv) {
    hasR ??= spawnSync(RSCRIPT, ['-e', 'library(survival); library(ranger)']).status === 0;
    if (!hasR) return {};
    rmSync(saved, { force: true });
    writeFileSync(given, csv);
    const script = fileURLToPath(new URL('accuracy-survival.R', import.meta.url));
    const { status, stderr } = spawnSync(RSCRIPT, [script, given, horizon, saved], { encoding: 'utf8' });
    if (status !== 0) throw new Error(`R failed on ${name}: ${stderr}`);
  }
  const found = readColumns(saved);
  return Object.fromEntries(
    Object.keys(PEERS).map((peer) => [
      peer,
      { fold, risks: found[peer].map(Number), seconds: mean(found[`${peer}Seconds`].map(Number)) },
    ]),
  );
}

/** Concordance and the Brier score are means over the folds. Observed over expected risk is of all their rows together. */
function measure({ columns, horizon }, { fold, risks, seconds }) {
  const [time, event, age] = ['time', 'event', 'age'].map((name) => columns[name].map(Number));
  function figuresWhere(test) {
    const pick = (values) => Array.from(values).filter((_, row) => test(row));
    return survivalMetrics(pick(time), pick(event), pick(risks), horizon);
  }
  const byFold = Array.from({ length: FOLDS }, (_, at) => figuresWhere((row) => fold[row] === at + 1));
  const ages = age.filter(Boolean).sort((a, b) => a - b);
  const thirdOf = (row) => [1, 2].filter((k) => age[row] > ages[Math.floor((k * ages.length) / 3)]).length;
  return {
    concordance: mean(byFold.map(({ concordance }) => concordance)),
    brier: mean(byFold.map(({ brier }) => brier)),
    observedOverExpected: figuresWhere(() => true).observedOverExpected,
    byAge: [0, 1, 2].map((third) => figuresWhere((row) => thirdOf(row) === third).observedOverExpected),
    seconds,
  };
}

function show(cohort, learner, { concordance, brier, observedOverExpected, byAge, seconds }) {
  const ratios = [observedOverExpected?.toFixed(2), byAge?.map((ratio) => ratio.toFixed(2)).join(', ')];
  const cells = [
    cohort,
    PEERS[learner] ?? learner,
    concordance.toFixed(4),
    brier.toFixed(4),
    ...ratios,
    seconds.toFixed(2),
  ];
  print(`| ${cells.join(' | ')} |`);
}

function targetsOf(cohorts, means) {
  const peerBrier = (figures) => Math.min(figures.cox.brier, figures.forest.brier);
  const speed =
    means.forest &&
    Math.exp(mean(cohorts.map(({ auto, forest }) => Math.log(forest.seconds / auto.seconds))));
  return {
    'observed over expected risk from 0.9 to 1.1 on every cohort': cohorts.every(
      ({ auto }) => Math.abs(auto.observedOverExpected - 1) <= 0.1,
    ),
    "mean concordance no lower than ls-elr's": means.auto.concordance >= means['ls-elr'].concordance,
    ...(speed && {
      "mean Brier score within 0.5% of the better peer's": means.auto.brier <= 1.005 * peerBrier(means),
      'aim: the best Brier score on every cohort': cohorts.every(
        (figures) => figures.auto.brier <= peerBrier(figures),
      ),
      [`3 times as fast as the forest (geometric mean ${speed.toFixed(1)})`]: speed >= 3,
      'aim: 10 times as fast': speed >= 10,
    }),
  };
}

const { survival } = JSON.parse(readFileSync(join(shared, 'reference/datasets.json'), 'utf8'));
const names = TABLES.filter((name) => new RegExp(positionals[0] ?? '').test(name));
if (names.length === 0) process.exit(0);
const folder = flags.peers ?? mkdtempSync(join(tmpdir(), 'elr-survival-'));
mkdirSync(folder, { recursive: true });
print(
  '\n| Cohort | Learner | Concordance | Brier score | Observed / expected | By third of age | Processor seconds a fold |',
);
print('|---|---|---|---|---|---|---|');
const all = {};
for (const name of names) {
  const { file, horizon, features } = survival[name];
  const path = join(shared, 'data', file);
  // The reference lists a category as its indicators, such as sex=M.
  const inputs = [...new Set(features.map((feature) => feature.split('=')[0]))];
  const cohort = { name, path, horizon, inputs, columns: readColumns(path) };
  const runs = {};
  for (const learner of flags.only ? [flags.only] : OURS) runs[learner] = await runOurs(cohort, learner);
  if (!flags.only || flags.peers) Object.assign(runs, runPeers(cohort, Object.values(runs)[0].fold, folder));
  all[name] = Object.fromEntries(
    Object.entries(runs).map(([learner, run]) => [learner, measure(cohort, run)]),
  );
  for (const [learner, figures] of Object.entries(all[name])) show(name, learner, figures);
}
if (!flags.peers) rmSync(folder, { recursive: true });

const cohorts = Object.values(all);
const meansOf = (learner) =>
  Object.fromEntries(
    ['concordance', 'brier', 'seconds'].map((key) => [key, mean(cohorts.map((one) => one[learner][key]))]),
  );
const learners = Object.keys(cohorts[0]).filter((learner) => cohorts.every((one) => learner in one));
const means = Object.fromEntries(learners.map((learner) => [learner, meansOf(learner)]));
for (const [learner, figures] of Object.entries(means)) show('mean', learner, figures);
if (hasR === false)
  console.error(`\nThe peers were skipped: ${RSCRIPT} is missing, or lacks survival or ranger.`);
const targets = flags.only ? {} : targetsOf(cohorts, means);
print('');
for (const [target, met] of Object.entries(targets)) print(`${met ? 'met' : 'MISSED'}: ${target}`);
if (flags.json) console.log(JSON.stringify({ ...all, mean: means, targets }, null, 2));
