import { beforeAll, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { createPool, fit } from '../../src/index.js';

const QUICK = { hidden: 40, gamma: 10, calibration: 'none' };

function matrix(rows, seed = rows) {
  return { data: new Float32Array(rows * 3).map(createRandom(seed).normal), rows, cols: 3 };
}

let model;
beforeAll(async () => {
  const x = matrix(150);
  model = await fit(
    { x, y: Array.from({ length: 150 }, (_, i) => Math.floor(Math.abs(x.data[3 * i]) * 2) % 3) },
    QUICK,
  );
});

test.each([1, 2, 3])(
  "on %i threads, overlapping batches of any size equal the model's own",
  async (threads) => {
    const pool = createPool(model, { threads });
    const batches = [0, 1, 2048, 30_001].map((rows) => matrix(rows));
    const results = await Promise.all(batches.map(pool.probabilitiesBatch));
    for (const [i, x] of batches.entries())
      expect(Buffer.from(results[i].buffer).equals(Buffer.from(model.probabilitiesBatch(x).buffer))).toBe(
        true,
      );
  },
);

test('a stream comes back in order, reads only a little ahead, and is closed when its consumer stops', async () => {
  let made = 0;
  let closed;
  const whenClosed = new Promise((resolve) => {
    closed = resolve;
  });
  function* endless() {
    try {
      for (;;) yield matrix(500, made++);
    } finally {
      closed(true);
    }
  }
  let taken = 0;
  for await (const result of createPool(model, { threads: 2 }).probabilitiesStream(endless())) {
    expect(result).toEqual(model.probabilitiesBatch(matrix(500, taken++)));
    expect(made - taken).toBeLessThan(16);
    if (taken === 60) break;
  }
  expect(await whenClosed).toBe(true);
});

test('a source that waits for each answer gets it', async () => {
  let answered;
  async function* conversation() {
    for (let turn = 0; turn < 3; turn++) {
      const answer = new Promise((resolve) => {
        answered = resolve;
      });
      yield [[turn, 0, 0]];
      await answer;
    }
  }
  const answers = [];
  for await (const result of createPool(model, { threads: 2 }).probabilitiesStream(conversation())) {
    answers.push([...result]);
    answered();
  }
  expect(answers).toEqual([0, 1, 2].map((turn) => model.probabilities([turn, 0, 0])));
});

test('a bad row is named, and the pool goes on working', async () => {
  const pool = createPool(model, { threads: 2 });
  const x = matrix(9000);
  x.data[3 * 7000 + 1] = Infinity;
  await expect(pool.probabilitiesBatch(x)).rejects.toThrow('Row 7000 has Infinity for "x1"');
  await expect(pool.probabilitiesBatch([{ x0: 1, x1: 2 }])).rejects.toThrow('lacks the input "x2"');
  expect(await pool.probabilitiesBatch(matrix(5))).toEqual(model.probabilitiesBatch(matrix(5)));
});

test('regressors, categories and learners without a hidden layer score through it too', async () => {
  const rows = Array.from({ length: 60 }, (_, i) => ({
    a: Math.sin(i),
    site: 'abc'[i % 3],
    size: i % 7,
    sick: i % 7 > 3,
  }));
  const regressor = await fit(rows, { ...QUICK, model: 'elm', task: 'regression', target: 'size' });
  expect(await createPool(regressor, { threads: 2 }).predictBatch(rows)).toEqual(
    regressor.predictBatch(rows),
  );
  const kernel = await fit(rows, { model: 'ls-klr', gamma: 1, target: 'sick' });
  expect(await createPool(kernel, { threads: 2 }).probabilitiesBatch(rows)).toEqual(
    kernel.probabilitiesBatch(rows),
  );
});
