// Measures the coverage and width of intervals, and whether a skewed target's prediction is its mean.
// Usage: node bench/intervals.js [arena] [spread] [skewed] [confidence]. The arena needs ELR_SHARED.
import { fit } from 'extreme-logistic';
import { arenaPath, arenaTables, readObjects, splitsOf, TARGET } from './arena.js';

const LEVEL = 0.9;
const REGRESSION = { target: TARGET, task: 'regression', threads: 1 };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (values) => `${(100 * mean(values)).toFixed(1)}%`;
const short = (value) => Number(value.toPrecision(3));
const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

let state = 1;
function uniform() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}
const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

function poisson(rate) {
  let count = 0;
  for (let product = uniform(); product > Math.exp(-rate); product *= uniform()) count++;
  return count;
}

/** Rows of five normal inputs, with the columns that `outcome` gives them. */
function simulate(count, outcome) {
  return Array.from({ length: count }, () => {
    const row = { a: normal(), b: normal(), c: normal(), d: normal(), e: normal() };
    return { ...row, ...outcome(row) };
  });
}
const SIMULATED = { features: ['a', 'b', 'c', 'd', 'e'], threads: 1 };

function measure(model, rows) {
  return rows.map((row) => {
    const [low, high] = model.predictionInterval(row, LEVEL);
    const error = Math.abs(row[TARGET] - model.predict(row));
    return { row, covered: low <= row[TARGET] && row[TARGET] <= high, width: high - low, error };
  });
}

/** The coverage overall and in each third by `key`, the mean width, and the one width that would cover as many. */
function figures(results, key) {
  const coverage = (some) => percent(some.map(({ covered }) => covered));
  const sorted = results.toSorted((a, b) => key(a) - key(b));
  const thirds = [0, 1, 2].map((k) => sorted.slice((k * sorted.length) / 3, ((k + 1) * sorted.length) / 3));
  const errors = results.map(({ error }) => error).sort((a, b) => a - b);
  const constant = 2 * errors[results.filter(({ covered }) => covered).length - 1];
  const width = mean(results.map((result) => result.width));
  return [coverage(results), thirds.map(coverage).join(', '), short(width), short(constant)];
}

async function arena() {
  printRow('Table', 'Coverage', 'By third of the width', 'Mean width', 'Constant width');
  for (const [name, { task }] of Object.entries(arenaTables())) {
    if (task !== 'regression') continue;
    const results = [];
    for (const { train, test } of splitsOf(await readObjects(arenaPath(`${name}.csv.gz`))))
      results.push(...measure(await fit(train, REGRESSION), test));
    printRow(name, ...figures(results, ({ width }) => width));
  }
}

async function spread() {
  const outcome = ({ a, b, c }) => {
    const sd = 0.5 * Math.exp(0.6 * c);
    return { sd, y: 2 * a + Math.sin(2 * b) + sd * normal() };
  };
  printRow('Learner', 'Rows', 'Coverage', 'By third of the true spread', 'Mean width', 'Constant width');
  for (const [learner, count, repeats] of [
    [{ model: 'auto' }, 300, 4],
    [{ model: 'auto' }, 3000, 2],
    [{ model: 'ls-elr', hidden: 200 }, 3000, 2],
  ]) {
    const results = [];
    for (let repeat = 0; repeat < repeats; repeat++) {
      const model = await fit(simulate(count, outcome), { ...REGRESSION, ...SIMULATED, ...learner });
      results.push(...measure(model, simulate(3000, outcome)));
    }
    printRow(learner.model, count, ...figures(results, ({ row }) => row.sd));
  }
}

/** Each gives a row's true mean and its target. */
const SKEWED = {
  'Log-normal costs': ({ a, b, c }) => {
    const truth = 1000 * Math.exp(0.6 * a + 0.5 * (b > 0.5) + 0.3 * Math.sin(2 * c));
    return { truth, y: truth * Math.exp(normal() - 0.5) };
  },
  'Costs, mostly 0': ({ a, b, c }) => {
    const [chance, size] = [sigmoid(b - 1), 1000 * Math.exp(0.5 * a + 0.3 * (c > 0))];
    return { truth: chance * size, y: uniform() < chance ? size * Math.exp(0.8 * normal() - 0.32) : 0 };
  },
  Counts: ({ a, b, c }) => {
    const truth = Math.exp(0.7 * a + 0.4 * Math.abs(b) - 0.3 * c - 0.5);
    return { truth, y: poisson(truth) };
  },
  'Costs that add': ({ a, b, c }) => {
    const truth = 500 + 400 * Math.abs(a) + 3000 * (b > 1.3) + 300 * c * c;
    return { truth, y: truth * Math.exp(0.6 * normal() - 0.18) };
  },
};

/** A target with its sign reversed gets the squared loss, which is how the two losses are compared. */
async function skewed() {
  printRow('Target', 'Loss', 'Predicted / true mean', 'In the top tenth', 'RMSE', 'With the squared loss');
  for (const [name, outcome] of Object.entries(SKEWED)) {
    const results = [];
    const losses = new Set();
    for (let repeat = 0; repeat < 3; repeat++) {
      const train = simulate(2000, outcome);
      const reversed = train.map((row) => ({ ...row, y: -row.y }));
      const model = await fit(train, { ...REGRESSION, ...SIMULATED });
      const squared = await fit(reversed, { ...REGRESSION, ...SIMULATED });
      losses.add(model.summary.loss);
      for (const row of simulate(3000, outcome))
        results.push({ truth: row.truth, own: model.predict(row), squared: -squared.predict(row) });
    }
    const ratio = (some) => short(mean(some.map(({ own }) => own)) / mean(some.map(({ truth }) => truth)));
    const top = results.toSorted((a, b) => b.own - a.own).slice(0, results.length / 10);
    const rmse = (key) => short(Math.sqrt(mean(results.map((result) => (result[key] - result.truth) ** 2))));
    printRow(name, [...losses].join(', '), ratio(results), ratio(top), rmse('own'), rmse('squared'));
  }
}

function diagnosis({ a, b, c }) {
  const truth = sigmoid(a - 0.7 * b + 0.4 * c - 0.5);
  return { truth, y: Number(uniform() < truth) };
}

function followUp({ a, b }) {
  const rate = 0.4 * Math.exp(0.6 * a - 0.4 * b);
  const [death, end] = [-Math.log(uniform()) / rate, 3 * uniform()];
  return { truth: 1 - Math.exp(-rate), time: Math.min(death, end), died: Number(death < end) };
}

/** "Mean fit" is the mean log-odds of the other repeats: what the learner gives on average, with its bias. */
async function confidence() {
  const survival = { time: 'time', event: 'died', horizon: 1 };
  printRow('Learner', 'Samples', 'Covers the mean fit', 'Covers the true risk', 'Mean width');
  for (const [name, outcome, options, repeats] of [
    ['logistic', diagnosis, { target: TARGET, model: 'logistic' }, 40],
    ['cox', followUp, { ...survival, model: 'cox' }, 40],
    ['ls-elr, 50 units', diagnosis, { target: TARGET, hidden: 50 }, 15],
    ['auto, quick', diagnosis, { target: TARGET, effort: 'quick' }, 15],
    ['auto, quick, survival', followUp, { ...survival, effort: 'quick' }, 15],
  ]) {
    const test = simulate(200, outcome);
    const fits = [];
    for (let seed = 1; seed <= repeats; seed++) {
      const settings = { ...SIMULATED, ...options, seed, confidenceIntervals: true };
      const model = await fit(simulate(500, outcome), settings);
      const riskOf = (row) => (model.risk ? model.risk(row) : model.probabilities(row)[1]);
      fits.push(test.map((row) => ({ risk: riskOf(row), ends: model.confidenceInterval(row).at(-1) })));
    }
    const meanFit = (i, without) =>
      sigmoid(
        mean(fits.filter((one) => one !== without).map((one) => Math.log(one[i].risk / (1 - one[i].risk)))),
      );
    const covers = (value) =>
      percent(
        fits.flatMap((one) => one.map(({ ends }, i) => ends[0] <= value(i, one) && value(i, one) <= ends[1])),
      );
    const width = mean(fits.flat().map(({ ends }) => ends[1] - ends[0]));
    printRow(
      name,
      repeats,
      covers(meanFit),
      covers((i) => test[i].truth),
      short(width),
    );
  }
}

const wanted = process.argv.slice(2);
for (const [name, run] of Object.entries({ arena, spread, skewed, confidence })) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  state = 1;
  await run();
  console.log();
}
