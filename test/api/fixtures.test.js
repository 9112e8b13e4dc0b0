// Models saved by a release. Every later one must open them whole.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { load } from '../../src/index.ts';
import { projectPath } from '../support/data.js';
import { largestGap } from '../support/plain.js';

const names = readdirSync(projectPath('test/fixtures/learners')).flatMap(
  (file) => file.match(/.*(?=\.elr$)/) ?? [],
);
const read = (name, extension) => readFileSync(projectPath(`test/fixtures/learners/${name}.${extension}`));

test('every learner has one', () => {
  expect(new Set(names.map((name) => name.split('.')[0]))).toEqual(new Set(Object.keys(LEARNERS)));
});

test.each(names)('%s scores as it did when it was saved', (name) => {
  const model = load(read(name, 'elr'));
  const { rows, scores, trainingRows = 60 } = JSON.parse(read(name, 'json'));
  const score = model.probabilitiesBatch ?? model.riskBatch ?? model.predictBatch;
  expect(model).toMatchObject({ learner: name.split('.')[0], summary: { rows: trainingRows } });
  expect(largestGap(score(rows), scores)).toBeLessThan(1e-3 * Math.max(...scores));
  expect(new Set(scores).size).toBeGreaterThan(2);
});
