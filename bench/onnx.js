// Compares exported models, run by Python's onnxruntime, with the models themselves on the arena's test rows.
// Usage: node bench/onnx.js [TABLE or TABLE:LEARNER]...
// It needs ELR_SHARED, and a `python` on PATH that has onnx and onnxruntime.
import { fit } from 'extreme-logistic';
import { toOnnx } from 'extreme-logistic/onnx';
import { answersOf, columnsOf, runOnnx } from '../test/export/runtime.js';
import { arenaPath, arenaTables, readObjects, splitsOf, TARGET } from './arena.js';

const USUAL = [
  'adult',
  'hotel',
  'jobs',
  'diamonds',
  'adult:ls-elr',
  'leaves:ls-elr',
  'jobs:irls-elr',
  'concrete:elm',
  'hotel:ls-klr',
  'telco:logistic',
];

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const kilobytes = (bytes) => Math.round(bytes.length / 1000);

function standardDeviation(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

printRow(
  'Table',
  'Learner',
  'Mean gap',
  'Worst gap',
  '.elr, kB',
  '.onnx, kB',
  'Ours, µs a row',
  'onnxruntime, µs a row',
);
for (const given of process.argv.length > 2 ? process.argv.slice(2) : USUAL) {
  const [name, learner = 'auto'] = given.split(':');
  const isRegression = arenaTables()[name].task === 'regression';
  const [{ train, test }] = splitsOf(await readObjects(arenaPath(`${name}.csv.gz`)));
  const model = await fit(train, {
    target: TARGET,
    task: isRegression ? 'regression' : undefined,
    model: learner,
    threads: 1,
  });
  const bytes = toOnnx(model);
  const [{ error, all, seconds }] = runOnnx([{ bytes, columns: columnsOf(model.inputs, test) }]);
  if (error) throw new Error(error);
  const own = answersOf(model, test);
  const start = process.cpuUsage();
  answersOf(model, test);
  const { user, system } = process.cpuUsage(start);
  // A regression's gaps are in standard deviations of its target.
  const unit = isRegression ? standardDeviation(train.map((row) => row[TARGET])) : 1;
  const gaps = Object.values(all)[0].values.map((value, i) => Math.abs(value - own[i]) / unit);
  printRow(
    name,
    learner,
    ...[mean(gaps), gaps.reduce((a, b) => Math.max(a, b))].map((gap) => gap.toExponential(0)),
    ...[model.toBytes(), bytes].map(kilobytes),
    ...[user + system, 1e6 * seconds].map((time) => (time / test.length).toFixed(1)),
  );
}
