// Adds a saved model and its scores for each learner and kind that has none yet. It never replaces one.
// It does the same for a spec and sums of the present format. The patients are simulated.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { accumulate, fit, merge, solve, specify } from 'extreme-logistic';
import { createRandom } from '../../bench/simulate.js';

const { uniform, normal } = createRandom(1);
const rows = Array.from({ length: 60 }, (_, i) => {
  const [age, marker, stage] = [normal(), normal(), i % 3];
  const months = Math.ceil(-30 * Math.log(uniform()) * Math.exp(-age - stage / 2));
  return {
    age: Math.round(60 + 10 * age),
    marker: i % 9 ? Number(marker.toFixed(2)) : null,
    stage: ['I', 'II', 'III'][stage],
    months,
    died: Number(uniform() < 0.8),
    early: months < 15 ? 'yes' : 'no',
    band: months < 8 ? 'short' : months < 30 ? 'middle' : 'long',
  };
});
const probes = [...rows.slice(0, 5), { age: 120, marker: null, stage: 'IV' }].map(
  ({ age, marker, stage }) => ({ age, marker, stage }),
);

const KINDS = {
  two: { target: 'early' },
  three: { target: 'band' },
  survival: { time: 'months', event: 'died', horizon: [10, 20] },
};
const NETWORK = { hidden: 8, gamma: 10 };
const LEARNERS = {
  'ls-elr': NETWORK,
  'irls-elr': NETWORK,
  elm: NETWORK,
  'ls-klr': {},
  'irls-klr': {},
  logistic: {},
  'naive-bayes': {},
  'bayes-net': { parents: 2 },
  mlp: {},
  part: {},
};
const fixtures = [
  ...Object.entries(LEARNERS).flatMap(([model, own]) =>
    Object.entries(KINDS).map(([kind, outcome]) => [`${model}.${kind}`, { model, ...own, ...outcome }]),
  ),
  ...['auto', 'trees'].flatMap((model) => [
    ...Object.entries(KINDS).map(([kind, outcome]) => [`${model}.${kind}`, { model, ...outcome }]),
    [`${model}.regression`, { model, task: 'regression', target: 'months' }],
  ]),
  ['irls-elr.hazard', { model: 'irls-elr', ...NETWORK, ...KINDS.survival, censoring: 'hazard' }],
  ['cox.splines', { model: 'cox', ...KINDS.survival, splines: ['age'] }],
  ['logistic.intervals', { model: 'logistic', ...KINDS.two, confidenceIntervals: true }],
  ['auto.profile', { model: 'auto', ...KINDS.two }],
  ['cox.survival', { model: 'cox', ...KINDS.survival }],
  ['elm.regression', { model: 'elm', task: 'regression', target: ['months', 'died'], ...NETWORK }],
];

for (const [name, options] of fixtures) {
  const path = (extension) => new URL(`../fixtures/learners/${name}.${extension}`, import.meta.url);
  if (existsSync(path('elr'))) continue;
  const model = await fit(rows, { ...options, features: ['age', 'marker', 'stage'] });
  const scores = [...(model.probabilitiesBatch ?? model.riskBatch ?? model.predictBatch)(probes)];
  writeFileSync(path('elr'), model.toBytes());
  writeFileSync(path('json'), `${JSON.stringify({ rows: probes, scores })}\n`);
}

const stepPath = (extension) => new URL(`../fixtures/format-2.${extension}`, import.meta.url);
if (!existsSync(stepPath('spec'))) {
  const all = [...rows, ...rows.map((row) => ({ ...row, age: row.age + 1 }))];
  const [earlier, later] = [all.slice(0, 100), all.slice(100)];
  const spec = await specify(earlier, { ...KINDS.two, hidden: 8, features: ['age', 'marker', 'stage'] });
  const sums = await accumulate(spec, earlier);
  const model = await solve(merge([sums, await accumulate(spec, later)]), { gamma: 10 });
  writeFileSync(stepPath('spec'), spec.toBytes());
  writeFileSync(stepPath('sums'), sums.toBytes());
  writeFileSync(
    stepPath('sums.json'),
    `${JSON.stringify({ later, probabilities: [...model.probabilitiesBatch(later)] })}\n`,
  );
}

if (!existsSync(stepPath('faded.sums'))) {
  const { later } = JSON.parse(readFileSync(stepPath('sums.json'), 'utf8'));
  const faded = await accumulate(readFileSync(stepPath('sums')), later, { halfLife: 2 });
  const probabilities = [...(await solve(faded, { gamma: 10 })).probabilitiesBatch(later)];
  writeFileSync(stepPath('faded.sums'), faded.toBytes());
  writeFileSync(stepPath('faded.sums.json'), `${JSON.stringify({ later, probabilities })}\n`);
}
