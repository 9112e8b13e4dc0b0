import { expect, test } from 'vitest';
import { evaluate, fit, recalibrate } from '../../src/index.ts';
import { patients } from '../support/data.js';
import { range } from '../support/plain.js';

const rows = patients(400);

test.each([
  ['two', (row) => row.died],
  ['three', (row, i) => (i % 5 ? row.died : 'unknown')],
])('levelOnly gives each of %s classes its share, and keeps the odds ratios', async (_, labelOf) => {
  const labelled = rows.map((row, i) => ({ ...row, died: labelOf(row, i) }));
  const model = await fit(labelled, { target: 'died', model: 'logistic' });
  const site = labelled.filter(({ died }, i) => died !== 'no' || i % 3 === 0);
  const moved = await recalibrate(model, site, { levelOnly: true });
  for (const k of range(model.classes.length)) {
    const expected = site.reduce((total, row) => total + moved.probabilities(row)[k], 0);
    expect(expected).toBeCloseTo(site.filter(({ died }) => died === model.classes[k]).length, 5);
  }
  const odds = (one, row) => one.probabilities(row)[1] / one.probabilities(row)[0];
  const ratio = (one) => odds(one, rows[0]) / odds(one, rows[1]);
  expect(ratio(moved) / ratio(model)).toBeCloseTo(1, 9);
});

test('evaluate counts the rows with an impossible age or a new level', async () => {
  const wide = rows.map((row, i) => ({ ...row, age: 20 + (i % 81) }));
  const model = await fit(wide, { target: 'died', model: 'logistic' });
  const odd = wide.with(0, { ...wide[0], age: 150 }).with(1, { ...wide[1], age: 101, stage: 'IX' });
  expect((await evaluate(model, odd)).warnings).toMatchObject([
    { code: 'out-of-range', column: 'age', message: expect.stringMatching(/in 2 rows.*150/) },
    { code: 'unseen-level', column: 'stage', message: expect.stringMatching(/in 1 row/) },
  ]);
});
