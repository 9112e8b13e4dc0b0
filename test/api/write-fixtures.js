// Adds a saved model and its scores for each learner and kind that has none yet. It never replaces one.
// It does the same for a spec and sums of the present format. The patients are simulated.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { accumulate, fit, merge, openTable, solve, specify } from 'extreme-logistic';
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

async function writeModel(name, data, options, scored) {
  const path = (extension) => new URL(`../fixtures/learners/${name}.${extension}`, import.meta.url);
  if (existsSync(path('elr'))) return;
  const model = await fit(data, options);
  const scores = [...(model.probabilitiesBatch ?? model.riskBatch ?? model.predictBatch)(scored)];
  const trainingRows = model.summary.rows;
  writeFileSync(path('elr'), model.toBytes());
  writeFileSync(path('json'), `${JSON.stringify({ rows: scored, scores, trainingRows })}\n`);
}

for (const [name, options] of fixtures)
  await writeModel(name, rows, { ...options, features: ['age', 'marker', 'stage'] }, probes);

/** A table with a large category, timestamps, a flag, decimal commas, two causes and an effect that fades with time. */
const visits = Array.from({ length: 2400 }, (_, i) => {
  const [ward, hour, smoker, dose] = [i % 300, Math.floor(24 * uniform()), i % 7 < 3 ? 1 : 0, 5 * uniform()];
  const risk = (ward % 2) + (hour < 6) + dose / 5;
  const stay = (-Math.log(uniform()) * Math.exp(1 - risk)) ** (smoker ? 2 : 0.7);
  return {
    ward: `ward ${ward}`,
    seen: new Date(Date.UTC(2024, 0, 1 + (i % 350), hour)).toISOString(),
    smoker,
    dose: i % 11 ? dose.toFixed(2).replace('.', ',') : 'n.d.',
    entered: i % 5 ? 0 : Number((stay / 4).toFixed(3)),
    stay: Number((stay + 0.01).toFixed(3)),
    cause: ['relapse', 'other', 'relapse', 'alive'][Math.floor(4 * uniform())],
    cost: Math.round(100 * Math.exp(risk + normal())),
  };
});
const features = ['ward', 'seen', 'smoker', 'dose'];
const csv = [Object.keys(visits[0]), ...visits.map(Object.values)].map((cells) => cells.join(';')).join('\n');
const table = await openTable(new TextEncoder().encode(csv), { missing: ['n.d.'] });
const visitProbes = visits
  .slice(0, 6)
  .map((row) => Object.fromEntries(features.map((name) => [name, row[name]])));
const CAUSES = {
  time: 'stay',
  event: 'cause',
  positive: 'relapse',
  competing: ['other'],
  entry: 'entered',
  horizon: [1, 3],
};
await writeModel('auto.causes', table, { features, ...CAUSES }, visitProbes);
await writeModel('cox.causes', table, { model: 'cox', features: ['smoker', 'dose'], ...CAUSES }, visitProbes);
await writeModel('auto.skewed', table, { features, task: 'regression', target: 'cost' }, visitProbes);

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
