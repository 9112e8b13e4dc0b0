import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { effects, fit, importance } from '../../src/index.js';
import { toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';

const { normal, uniform, integer } = createRandom(1);
const rows = Array.from({ length: 400 }, (_, i) => {
  const [a, b, site] = [normal(), normal(), i < 6 ? 'tiny-site' : ['north', 'south'][integer(2)]];
  const amount = 3 * a + (site === 'north') + 0.3 * normal();
  const time = -Math.log(uniform()) / Math.exp(0.7 * a);
  return {
    a,
    b,
    flag: +(i % 100 === 0),
    site,
    amount,
    y: +(amount + 3 * normal() > 0),
    time,
    died: +(i % 4 > 0),
    w: 1 + (a > 0) * 9,
  };
});
const BASE = { features: ['a', 'b', 'flag', 'site'], threads: 1, hidden: 10 };
const TASKS = [
  [{ target: 'y' }, ['p_0', 'p_1'], 'probabilitiesBatch'],
  [{ target: 'amount', task: 'regression' }, ['predicted_amount'], 'predictBatch'],
  [
    { time: 'time', event: 'died', horizon: [0.5, 1], model: 'cox', hidden: undefined },
    ['risk_0.5', 'risk_1'],
    'riskBatch',
  ],
];

test.each(TASKS)(
  'a point is the weighted mean answer with that value in every row: %o',
  async (options, outputs, method) => {
    const model = await fit(rows, { ...BASE, ...options });
    const unlabelled = rows.map(({ a, b, flag, site, w }) => ({ a, b, flag, site, w }));
    const found = await effects(model, unlabelled, { weights: 'w' });
    expect(found).toMatchObject({ outputs, rows: 400, sampled: 400 });
    expect(found.byInput[0].name).toBe('a');
    const total = rows.reduce((sum, { w }) => sum + w, 0);
    for (const { name, points } of found.byInput) {
      expect(points.reduce((sum, point) => sum + point.rows, 0)).toBe(400);
      for (const { value, means } of points) {
        const answers = model[method](rows.map((row) => ({ ...row, [name]: value })));
        const mean =
          rows.reduce((sum, { w }, i) => sum + w * answers[(i + 1) * outputs.length - 1], 0) / total;
        expect(means.at(-1)).toBeCloseTo(mean, 9);
      }
    }
    const valuesOf = (input) =>
      found.byInput.find(({ name }) => name === input).points.map(({ value }) => value);
    expect(valuesOf('flag')).toEqual([0, 1]);
    expect(valuesOf('site')).toEqual(['north', 'south', 'tiny-site']);
    // The weights move the median of a from 0 to about 0.6.
    expect(Math.abs(valuesOf('a')[5] - 0.6)).toBeLessThan(0.21);
    await expectRejection(effects(model, rows, { weights: rows.map(() => 0) }), 'BAD_DATA', /no rows/);
  },
);

const at = scratchFolder();

test('the command prints the curves, and a report draws them without rare levels if it hides small counts', async () => {
  const model = await fit(rows, { ...BASE, target: 'y' });
  writeFileSync(at('model.elr'), model.toBytes());
  writeFileSync(at('rows.csv'), toCsv(rows));
  const run = (command, ...flags) => elr([command, at('model.elr'), at('rows.csv'), ...flags]);
  expect(JSON.parse(run('explain', '--effects', '--json').stdout)).toEqual(await effects(model, rows));
  expect(run('explain', '--effects').stdout).toMatch(/site +north +0\.\d{4}/);
  expect(run('explain', '--effects', '--repeats', '2').stderr).toContain(
    '--repeats cannot be used with --effects',
  );
  run('evaluate', '--report', at('hidden.html'), '--hide-small-counts');
  const page = readFileSync(at('hidden.html'), 'utf8');
  expect(page).toContain('Effect of site');
  expect(page).not.toContain('tiny-site');
});

test("a wide table's importances, from a part of the rows in each repeat, are those of a linear model", async () => {
  const x = Array.from({ length: 3000 }, () => Array.from({ length: 100 }, normal));
  const data = { x, y: x.map((row) => 2 * row[7] + row[3] + normal()) };
  const model = await fit(data, { task: 'regression', effort: 'quick', threads: 1 });
  const { baseline, byInput } = await importance(model, data, { repeats: 3 });
  expect(byInput.slice(0, 2).map(({ name }) => name)).toEqual([7, 3].map((j) => model.inputs[j].name));
  // Shuffling an input with the slope s adds 2s² to the mean squared error.
  for (const [k, slope] of [2, 1].entries())
    expect(Math.abs(baseline + byInput[k].mean - Math.sqrt(baseline ** 2 + 2 * slope ** 2))).toBeLessThan(
      0.12,
    );
  expect(byInput[2].mean).toBeLessThan(0.02);
});
