// Simulated customers with every kind of column, the models to export, and rows that are awkward to score.
import { readdirSync, readFileSync } from 'node:fs';
import { coreOf } from '../../src/api/model.ts';
import { createRandom } from '../../src/core/random.ts';
import { fit, load, openTable, recalibrate } from '../../src/index.ts';
import { projectPath, toCsv } from '../support/data.js';
import { range, sigmoid } from '../support/plain.js';

const DAY_MS = 86_400_000;
const PLAIN = ['age', 'amount', 'plan', 'member', 'grade'];
const ALL = [...PLAIN, 'joined', 'shop'];

export function customers(count, seed) {
  const { normal, uniform, integer } = createRandom(seed);
  const wait = (rate) => -Math.log(1 - uniform()) / rate;
  return range(count).map(() => {
    const [age, size, plan, shop] = [normal(), normal(), integer(4), Math.floor(400 * uniform() ** 3)];
    const joined = new Date(Math.round((19_000 + 900 * uniform()) * DAY_MS));
    const timing = (joined.getUTCDay() > 4) + (joined.getUTCMonth() < 4) + (joined.getUTCHours() > 17);
    const score = age ** 2 / 2 + (size > 0.3) + plan / 2 + (shop % 2) + timing - 3;
    const ends = {
      left: wait(Math.exp(score) / 20),
      died: 3 * wait(Math.exp(age) / 3) ** 2,
      stayed: wait(0.02),
    };
    const [end, months] = Object.entries(ends).reduce((a, b) => (b[1] < a[1] ? b : a));
    const noisy = score + normal() / 2;
    return {
      age: uniform() < 0.1 ? null : 50 + 10 * age,
      amount: Math.exp(3 + 2 * size),
      plan: uniform() < 0.1 ? null : ['basic', 'Plus', 'pro', 'é 4'][plan],
      member: uniform() < 0.5,
      grade: 1 + integer(3),
      joined,
      shop: `s${shop}`,
      left: uniform() < sigmoid(2 * score) ? 'yes' : 'no',
      band: noisy < -0.6 ? 'low' : noisy < 0.6 ? 'middle' : 'high',
      noisy,
      spent: Math.exp(1.5 * noisy),
      months,
      end,
      ended: Number(end === 'left'),
    };
  });
}

/** Follow-up in which the effect of `age` reverses with time, for each of two causes. */
function crossingHazards(count) {
  const { uniform } = createRandom(5);
  const weibull = (shape) => 10 * (-Math.log(1 - uniform())) ** (1 / shape);
  return range(count).map((i) => {
    const [left, died] = [weibull(i % 2 ? 0.6 : 4), 1.5 * weibull(i % 2 ? 3 : 1)];
    const [end, months] = left < died ? ['left', left] : ['died', died];
    return { age: 40 + 20 * (i % 2) + uniform(), end: i % 7 ? end : 'stayed', months };
  });
}

const FOLLOW_UP = { time: 'months', horizon: [3, 3.1, 12] };
const OUTCOMES = {
  two: { target: 'left' },
  'first of two': { target: 'left', positive: 'no', threshold: 0.3 },
  three: { target: 'band' },
  numbers: { target: ['noisy', 'months'], task: 'regression' },
  skewed: { target: 'spent', task: 'regression' },
  survival: { ...FOLLOW_UP, event: 'ended' },
  causes: { ...FOLLOW_UP, event: 'end', positive: 'left', competing: ['died'] },
};
const QUICK = { effort: 'quick', features: ALL };
const SMALL = { hidden: 40, gamma: 1 };

/** A learner, an outcome, and any more options. The saved fixtures have the plainer cases of every learner. */
const FITS = [
  ...['two', 'three', 'numbers', 'skewed', 'survival', 'causes'].map((outcome) => ['auto', outcome, QUICK]),
  ['auto', 'first of two', { features: ALL }],
  ['trees', 'three', QUICK],
  ['trees', 'skewed', QUICK],
  ['ls-elr', 'two', { hidden: 300, features: [...PLAIN, 'joined'] }],
  ['ls-elr', 'first of two', { preset: 'paper', ...SMALL }],
  ['ls-elr', 'three', { ...SMALL, layer: 'gaussian', clip: false }],
  ['ls-elr', 'survival', SMALL],
  ['irls-elr', 'causes', { ...SMALL, censoring: 'hazard' }],
  ['elm', 'numbers', { ...SMALL, scale: 'standard' }],
  ['ls-klr', 'three', { gamma: 1, width: 3 }],
  ['ls-klr', 'survival', { gamma: 1, kernel: 'polynomial' }],
  ['irls-klr', 'two', { gamma: 1, kernel: 'linear', calibration: 'none' }],
  ['logistic', 'first of two', { clip: true }],
  ['logistic', 'three', { gamma: 1 }],
  ['logistic', 'survival', {}],
  ['logistic', 'two', { features: ['plan'], categorical: undefined }],
  ['cox', 'survival', { splines: ['age', 'amount'], knots: 5, reference: { plan: 'pro', member: true } }],
  ['cox', 'causes', {}],
];

/** The doubles on each side of a number. */
function neighbours(value) {
  const [bits] = new BigInt64Array(Float64Array.of(value).buffer);
  if (value === 0) return [-Number.MIN_VALUE, Number.MIN_VALUE];
  return [...new Float64Array(BigInt64Array.of(bits - 1n, bits + 1n).buffer)];
}

/** For each input, the cut points of a model's trees. */
function cutPoints(model) {
  const { arrays } = coreOf(model);
  const cuts = model.inputs.map(() => []);
  let start = 0;
  arrays['trees/tableLengths']?.forEach((length, feature) => {
    const table = arrays['trees/tables'].subarray(start, start + length);
    if (!arrays['trees/categorical'][feature]) cuts[arrays['trees/columns'][feature]]?.push(...table);
    start += length;
  });
  return cuts;
}

/** Each side of the start of every month, in leap years and others, before 1970 too, and times half a minute past. */
const DAYS = [1900, 1969, 2000, 2023, 2024, 2100]
  .flatMap((year) => range(12).map((month) => Date.UTC(year, month, 1) / DAY_MS))
  .flatMap((day) => [day, ...neighbours(day), day - 1 / DAY_MS, day - 1.5, day + 0.75 - 0.5 / 1440]);

function awkwardCells(input, cuts) {
  if (input.type === 'category') {
    const [first] = input.levels.map(String);
    return [null, 'NA', 'nan', 'never seen', first.toUpperCase(), first.toLowerCase(), '1.0', '0', 'True'];
  }
  const [low, high] = input.range;
  const edges = cuts.flatMap((cut) => [cut, ...neighbours(cut)]);
  const far = input.date ? DAYS : [low - 3 * (high - low), high + 3 * (high - low)];
  return [null, low, high, 0, ...far, ...edges];
}

/** The given rows, a blank one, and copies in which one cell is blank, unseen, extreme or on the edge of a split. */
export function withAwkwardRows(model, given) {
  const cuts = cutPoints(model);
  const rows = given.map((row) => ({ ...row, joined: row.joined / DAY_MS }));
  const changed = model.inputs.flatMap((input, j) =>
    awkwardCells(input, cuts[j]).map((cell, i) => ({ ...rows[i % rows.length], [input.name]: cell })),
  );
  return [...rows, Object.fromEntries(model.inputs.map(({ name }) => [name, null])), ...changed];
}

const training = customers(700, 1);
const fresh = customers(60, 2);

function fitted(model, outcome, options) {
  const rows = model.endsWith('klr') ? training.slice(0, 200) : training;
  return fit(rows, { model, features: PLAIN, categorical: ['grade'], ...OUTCOMES[outcome], ...options });
}

const read = (path) => readFileSync(projectPath(`test/fixtures/${path}`));
/** Some fixtures' rows are text as their file had it, which the caller of a graph must read first. */
const READERS = {
  seen: (text) => Date.parse(text) / 86_400_000,
  dose: (text) => (text === 'n.d.' ? null : Number(text.replace(',', '.'))),
};
const readRow = (row) =>
  Object.fromEntries(
    Object.entries(row).map(([name, cell]) => [name, READERS[name] ? READERS[name](cell) : cell]),
  );
const saved = (name) => async () => [
  load(read(`${name}.elr`)),
  JSON.parse(read(`${name}.json`)).rows.map(readRow),
];

const recalibrated = (...fitting) => [
  `recalibrated ${fitting[0]}, ${fitting[1]}`,
  async () => [await recalibrate(await fitted(...fitting), customers(500, 3)), fresh],
];

/** Columns whose names clash with the graph's, one that is always blank, and codes for a blank. */
async function oddColumns() {
  const rows = training.map(({ age, plan, amount, left }) => ({
    probabilities: age ?? -999,
    constant_1: plan ?? 'n.d.',
    'größe [0]': amount,
    unused: '',
    left,
  }));
  const table = await openTable(toCsv(rows), { missing: ['-999', 'n.d.'] });
  const model = await fit(table, { target: 'left', effort: 'quick' });
  return [model, rows.slice(0, 60).map((row, i) => ({ ...row, unused: i % 2 ? i : Infinity }))];
}

/** For each title, a function that gives a model and some rows for it. */
export const CASES = Object.fromEntries([
  ...FITS.map(([model, outcome, options]) => [
    `${model}, ${outcome}`,
    async () => [await fitted(model, outcome, options), fresh],
  ]),
  recalibrated('ls-elr', 'two', SMALL),
  recalibrated('logistic', 'three'),
  recalibrated('logistic', 'survival'),
  recalibrated('cox', 'causes'),
  ['odd columns', oddColumns],
  [
    'effects that change with time',
    async () => [await fit(crossingHazards(1500), OUTCOMES.causes), crossingHazards(40)],
  ],
  [
    'trees with nothing to split on',
    async () => {
      const rows = range(40).map((i) => ({ plan: i ? 'a' : 'b', age: i ? 1 : 2, left: i % 2 }));
      return [await fit(rows, { target: 'left', model: 'trees' }), rows];
    },
  ],
  ['saved format-1', saved('format-1')],
  ...readdirSync(projectPath('test/fixtures/learners'))
    .flatMap((file) => file.match(/^(?!naive-bayes|bayes-net|mlp|part).*(?=\.elr$)/) ?? [])
    .map((name) => [`saved ${name}`, saved(`learners/${name}`)]),
]);
