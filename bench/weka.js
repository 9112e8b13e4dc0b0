// Build times of four learners beside Weka's, on the same folds, both warm: node bench/weka.js [--json] [--only NAME]
// Weka's is `buildClassifier`, on rows that it has already read as numbers. Ours runs from the moment when `fit` has
// read them so, to the finished model; the whole of `fit` is reported beside it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { fit } from 'extreme-logistic';
import { figure, rowsText } from './harness/format.js';
import { inBench } from './harness/machine.js';
import { spread } from './harness/rows.js';
import { timeTask } from './harness/time.js';
import { makeFolds } from './weka/folds.js';

const JAR = process.env.WEKA_JAR ?? '/usr/share/java/weka.jar';
const INSTALL = 'apt-get install weka default-jdk-headless (or set WEKA_JAR to the jar of Weka 3.6)';
const SHARED_SETS = ['iris', 'labor', 'vote', 'diabetes', 'ionosphere', 'credit-g', 'segment-challenge'];
const LARGE_SETS = ['dna', 'spam'];

/** `must` is how many times as fast ours has to be. Weka's perceptron takes seconds, so it gets one fold and no large set. */
const LEARNERS = [
  { model: 'logistic', peer: 'functions.Logistic', must: 1, folds: 5 },
  { model: 'bayes-net', peer: 'bayes.BayesNet', must: 1, folds: 5 },
  { model: 'part', peer: 'rules.PART', must: 1, folds: 5 },
  { model: 'mlp', peer: 'functions.MultilayerPerceptron', must: 5, folds: 1, warmOn: 1, without: LARGE_SETS },
];
/** Seconds that each side spends on a file to warm up, and on a fold. */
const [WARM, TURN] = [0.3, 0.04];
/** Ours fails the comparison if it gets this share fewer of the test rows right, and three rows besides. */
const ACCURACY_SLACK = 0.05;

function dataFiles() {
  const shared = process.env.ELR_SHARED;
  const files = shared ? SHARED_SETS.map((name) => [name, join(shared, 'data', `${name}.arff`)]) : [];
  const large = shared ? LARGE_SETS.map((name) => [name, join(shared, 'data', `${name}.csv`)]) : [];
  return [...files, ['wdbc', inBench('../examples/wdbc.csv')], ...large];
}

async function startWeka(folder) {
  const child = spawn('java', ['-cp', [JAR, folder].join(delimiter), 'Driver'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function answer() {
    const { value, done } = await lines.next();
    if (done) throw new Error('Weka ended without an answer.');
    return value;
  }
  return {
    version: await answer(),
    async time({ peer }, { files }, atLeast) {
      child.stdin.write(`${[`weka.classifiers.${peer}`, atLeast, ...files].join('\t')}\n`);
      const [seconds, correct] = (await answer()).split('\t').map(Number);
      return { seconds, correct };
    },
    stop() {
      child.stdin.end();
      return closed;
    },
  };
}

async function timeOurs({ model }, { table, x, labels }, atLeast) {
  let [readAt, building, calls] = [0, 0, 0];
  const onProgress = ({ stage }) => {
    if (stage === 'reading') readAt = performance.now();
  };
  async function run() {
    const fitted = await fit(table, { model, onProgress });
    building += performance.now() - readAt;
    calls++;
    return fitted;
  }
  const { seconds, output } = await timeTask({ run, read: (fitted) => fitted.predictBatch(x) }, atLeast);
  const correct = output.filter((label, row) => label === labels[row]).length;
  return { seconds: building / calls / 1000, whole: seconds, correct };
}

/** The sides take turns fold by fold, and each ratio is taken within a fold. */
async function contest(learner, { name, folds: all }, sides) {
  const folds = all.slice(0, learner.folds);
  const turns = sides.map(() => []);
  for (const [round, fold] of folds.entries()) {
    for (const side of round % 2 ? [1, 0] : [0, 1]) turns[side].push(await sides[side](learner, fold, TURN));
  }
  const [ours, weka] = turns.map((side) => ({
    seconds: spread(side.map(({ seconds }) => seconds)).median,
    correct: side.reduce((sum, { correct }) => sum + correct, 0),
  }));
  const tested = folds.reduce((sum, { labels }) => sum + labels.length, 0);
  if (ours.correct < weka.correct - ACCURACY_SLACK * tested - 3) {
    throw new Error(
      `${learner.model} on ${name}: ${ours.correct} of ${tested} right, against Weka's ${weka.correct}.`,
    );
  }
  const [speed, whole] = ['seconds', 'whole'].map((time) =>
    spread(turns[0].map((turn, round) => turns[1][round].seconds / turn[time])),
  );
  const { model, must } = learner;
  return {
    model,
    data: name,
    tested,
    ours,
    weka,
    ...speed,
    whole: whole.median,
    must,
    met: { must: speed.median >= must },
  };
}

async function race(learners, folder) {
  const sets = [];
  for (const [name, path] of dataFiles()) sets.push({ name, folds: await makeFolds(name, path, 5, folder) });
  const weka = await startWeka(folder);
  try {
    const sides = [timeOurs, weka.time];
    const rows = [];
    for (const learner of learners) {
      for (const { folds } of sets.filter(({ name }) => !LARGE_SETS.includes(name)).slice(0, learner.warmOn))
        for (const time of sides) await time(learner, folds[0], WARM);
      for (const set of sets.filter(({ name }) => !learner.without?.includes(name)))
        rows.push(await contest(learner, set, sides));
    }
    return { weka: weka.version, node: process.versions.node, rows };
  } finally {
    await weka.stop();
  }
}

function resultText({ skipped, weka, node, rows }) {
  if (skipped)
    return skipped.map(({ name, install }) => `Skipped ${name}. To install it: ${install}`).join('\n');
  const side = ({ seconds, correct }) => `${figure({ seconds: [seconds] })}, ${correct} right`;
  const lines = rows.map((row) => ({
    ...row,
    work: `${row.model} on ${row.data}: ${side(row.ours)}; all of fit ${row.whole.toPrecision(2)}× as fast`,
    peer: `Weka: ${side(row.weka)}`,
    measure: 'speed',
  }));
  return [`Node ${node}; Weka ${weka}.`, ...rowsText(lines)].join('\n');
}

const { values: flags } = parseArgs({ options: { json: { type: 'boolean' }, only: { type: 'string' } } });
const learners = LEARNERS.filter(({ model }) => (flags.only ?? model) === model);
if (learners.length === 0)
  throw new Error(`--only takes one of ${LEARNERS.map(({ model }) => model).join(', ')}.`);
const folder = mkdtempSync(join(tmpdir(), 'elr-weka-'));
try {
  const compiler =
    existsSync(JAR) && spawnSync('javac', ['-cp', JAR, '-d', folder, inBench('weka/Driver.java')]);
  if (compiler.status) throw new Error(`The driver does not compile against ${JAR}:\n${compiler.stderr}`);
  const result =
    compiler.status === 0 ? await race(learners, folder) : { skipped: [{ name: 'Weka', install: INSTALL }] };
  console.log(flags.json ? JSON.stringify(result, null, 2) : resultText(result));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
