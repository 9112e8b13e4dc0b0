import { readFileSync, writeFileSync } from 'node:fs';
import { parquetReadObjects } from 'hyparquet';
import { beforeAll, expect, test } from 'vitest';
import { fit } from '../../src/index.ts';
import { toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';

const at = scratchFolder();
const predict = (...flags) => elr(['predict', 'model.elr', 'new.csv', ...flags], { cwd: at() }).stdout;
const training = Array.from({ length: 60 }, (_, i) => ({
  age: 20 + i,
  city: ['Oslo', 'Lima'][i % 2],
  seen: `2024-01-${10 + (i % 20)}`,
  paid: i % 3 === 0,
}));
const rows = [
  { age: 30, city: 'Oslo', seen: '2024-01-15' },
  { age: 130, city: '=Rome', seen: '2024-01-15' },
  { age: null, city: 'Lima', seen: '2025-06-01' },
];
let expected;
beforeAll(async () => {
  const model = await fit(training, { target: 'paid', model: 'logistic' });
  writeFileSync(at('model.elr'), model.toBytes());
  writeFileSync(at('new.csv'), toCsv(rows));
  const messages = (row) => model.check(row).map(({ message }) => message);
  expected = rows.map((row) => messages(row).join(' ') || null);
});

test('--notes adds a last column to the same scores, which is blank for a row in order', () => {
  const [plain, noted] = [predict(), predict('--notes')].map((text) => text.trimEnd().split('\n'));
  expect(noted.slice(0, 2)).toEqual([`${plain[0]},notes`, `${plain[1]},`]);
  expect(noted[2]).toBe(
    `${plain[2]},"""age"" is 130, outside the training range of 20 to 79. ` +
      '""city"" is ""=Rome"", which was not seen in training, or too rare there."',
  );
});

test('the notes are the warnings of model.check, in JSON and in Parquet', async () => {
  expect(expected[2]).toMatch(/^"age" is missing\. "seen" is 2025-06-01, outside/);
  const lines = predict('--notes', '--json').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line).notes)).toEqual(expected);
  predict('--notes', '--out', 'scored.parquet');
  const saved = await parquetReadObjects({ file: new Uint8Array(readFileSync(at('scored.parquet'))).buffer });
  expect(saved.map(({ notes }) => notes)).toEqual(expected);
});
