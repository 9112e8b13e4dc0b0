import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { fit } from '../../src/index.ts';
import { saveModel } from '../../src/node.ts';
import { patients, projectPath } from '../support/data.js';
import { scratchFolder } from '../support/process.js';

const file = scratchFolder()('model.elr');

test('the example service scores, names bad input, takes a new model and survives a broken one', async () => {
  const [first, second] = await Promise.all(
    [1, 2].map((seed) => fit(patients(100, seed), { target: 'died', hidden: 8 })),
  );
  await saveModel(first, file);
  const server = spawn(process.execPath, [projectPath('examples/service/server.js'), file, '0']);
  onTestFinished(() => server.kill());
  const lines = createInterface(server.stdout);
  const [url] = await once(lines, 'line');
  const post = async (body) => {
    const response = await fetch(url, { method: 'POST', body });
    return [response.status, await response.json()];
  };
  const row = { age: 70, marker: null, stage: 'II' };
  const answerOf = (model) => [
    200,
    {
      prediction: model.predict(row),
      probabilities: model.probabilities(row),
      warnings: ['"marker" is missing.'],
    },
  ];

  expect(await post(JSON.stringify(row))).toEqual(answerOf(first));
  expect(await post('{"age":70}')).toMatchObject([400, { code: 'MISSING_COLUMN' }]);
  expect(await post('{')).toMatchObject([400, { error: expect.stringMatching(/JSON/) }]);

  await Promise.all([once(lines, 'line'), saveModel(second, file)]);
  expect(await post(JSON.stringify(row))).toEqual(answerOf(second));
  const complaint = once(server.stderr, 'data');
  writeFileSync(file, 'not a model');
  expect(String(await complaint)).toMatch(/The old model stays/);
  expect(await post(JSON.stringify(row))).toEqual(answerOf(second));
});
