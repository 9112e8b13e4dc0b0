// Counts how often a drift check raises an alarm for a fresh sample, and how often it flags a tripled amount.
import { drift, fit } from 'extreme-logistic';
import { createRandom } from './simulate.js';

const INPUTS = [10, 100];
const TRAINING_ROWS = [60, 400, 3000];
const NEW_ROWS = [30, 200, 2000];
const MODELS = 5;
const SAMPLES = 10;

const { uniform, normal } = createRandom(1);
/** A number, a category, a rare flag and a number with blanks. */
const KINDS = [
  normal,
  () => 'abcde'[Math.floor(5 * uniform() ** 2)],
  () => Number(uniform() < 0.1),
  () => (uniform() < 0.2 ? null : uniform()),
];

function simulate(count, inputs) {
  return Array.from({ length: count }, () => {
    const row = { amount: Math.exp(4 + normal()) };
    for (let j = 0; j < inputs - 1; j++) row[`x${j}`] = KINDS[j % KINDS.length]();
    row.y = Number(uniform() < 1 / (1 + Math.exp(4 - Math.log(row.amount) - row.x0)));
    return row;
  });
}

async function check(model, rows) {
  const fresh = await drift(model, rows);
  for (const row of rows) row.amount *= 3;
  const { status } = (await drift(model, rows)).byInput.find(({ name }) => name === 'amount');
  return { alarm: fresh.drifted, flagged: status === 'drifted' };
}

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
printRow(
  'Training rows',
  'New rows',
  'Checks',
  'Fresh samples that raised an alarm',
  'Tripled amounts flagged',
);
for (const trainingRows of TRAINING_ROWS) {
  const results = NEW_ROWS.map(() => []);
  for (const inputs of INPUTS.flatMap((count) => Array(MODELS).fill(count))) {
    const model = await fit(simulate(trainingRows, inputs), { target: 'y', effort: 'quick' });
    for (const [at, rows] of NEW_ROWS.entries())
      for (let k = 0; k < SAMPLES; k++) results[at].push(await check(model, simulate(rows, inputs)));
  }
  for (const [at, found] of results.entries()) {
    const count = (field) => found.filter((result) => result[field]).length;
    printRow(trainingRows, NEW_ROWS[at], found.length, count('alarm'), count('flagged'));
  }
}
