// A simulated problem for each task, for the checks that every learner must pass. The outcome is always in `died`.
import { expect } from 'vitest';
import { patients } from '../support/data.js';
import { largestGap } from '../support/plain.js';
import { COLUMNS, cohort, mean, trueRisk } from '../survival/support.js';

function expectConsistentClasses(model, fresh) {
  const totals = fresh.map((row) => model.probabilities(row).reduce((sum, p) => sum + p));
  expect(
    largestGap(
      totals,
      totals.map(() => 1),
    ),
  ).toBeLessThan(1e-12);
  expect(model.predictBatch(fresh)).toEqual(fresh.map(model.predict));
  expect([...model.scoresBatch(fresh)]).toEqual(fresh.flatMap(model.scores));
}

const CLASSES = {
  task: 'classification',
  options: { target: 'died' },
  method: 'probabilities',
  one: (model, row) => model.probabilities(row),
  bounds: [0, 1],
};

export const PROBLEMS = [
  {
    ...CLASSES,
    title: 'two classes',
    draw: patients,
    expectLearned(model, fresh, { auc }) {
      expect(model).toMatchObject({ kind: 'classifier', classes: ['no', 'yes'], positive: 'yes' });
      expect(auc).toBeGreaterThan(0.75);
      expectConsistentClasses(model, fresh);
    },
  },
  {
    ...CLASSES,
    title: 'three classes',
    quick: { gamma: 10, width: 2, epochs: 100 },
    draw: (count, seed) =>
      patients(count, seed).map((row) => ({ ...row, died: row.age < 55 ? 'a' : row.age < 65 ? 'b' : 'c' })),
    expectLearned(model, fresh, { accuracy }) {
      expect(model).toMatchObject({ classes: ['a', 'b', 'c'], positive: undefined, threshold: undefined });
      expect(accuracy).toBeGreaterThan(0.7);
      const probabilities = model.probabilities(fresh[0]);
      expect(model.predict(fresh[0])).toBe(model.classes[probabilities.indexOf(Math.max(...probabilities))]);
      expectConsistentClasses(model, fresh);
    },
  },
  {
    task: 'regression',
    title: 'a number',
    options: { target: 'died', task: 'regression' },
    method: 'predict',
    one: (model, row) => [model.predict(row)],
    bounds: [-Number.MAX_VALUE, Number.MAX_VALUE],
    draw: (count, seed) =>
      patients(count, seed).map((row) => ({
        ...row,
        died: row.age + 5 * row.marker ** 2 + 3 * (row.died === 'yes'),
      })),
    expectLearned(model, _, { byTarget }) {
      expect(model).toMatchObject({ kind: 'regressor', targets: ['died'] });
      expect(byTarget[0].r2).toBeGreaterThan(0.8);
    },
  },
  {
    task: 'survival',
    title: 'follow-up',
    options: { ...COLUMNS, horizon: [24, 6, 12] },
    quick: { gamma: 10, width: 2, epochs: 30 },
    method: 'risk',
    one: (model, row) => model.horizons.map((horizon) => model.risk(row, horizon)),
    bounds: [0, 1],
    draw: cohort,
    rows: 300,
    expectLearned(model, fresh, { byHorizon }) {
      expect(model).toMatchObject({ kind: 'survival', horizons: [6, 12, 24], ...COLUMNS });
      const risks = fresh.map((row) => model.horizons.map((horizon) => model.risk(row, horizon)));
      expect(risks.filter(([a, b, c]) => !(a >= 0 && a <= b && b <= c && c <= 1))).toEqual([]);
      expect([...model.riskBatch(fresh, { horizon: 12 })]).toEqual(risks.map(([, middle]) => middle));
      // These two are not calibrated, and wander on so few rows.
      const slack = ['mlp', 'part'].includes(model.learner) ? 0.2 : 0.09;
      for (const [k, horizon] of model.horizons.entries())
        expect(Math.abs(mean(fresh.map((row, i) => risks[i][k] - trueRisk(row, horizon))))).toBeLessThan(
          slack,
        );
      expect(byHorizon[1].concordance).toBeGreaterThan(0.65);
    },
  },
];
