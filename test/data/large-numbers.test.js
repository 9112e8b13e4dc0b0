// Large whole numbers that are no measurements: times since 1970, and ids.
import { expect, test } from 'vitest';
import { fit, openTable, readRows } from '../../src/index.ts';
import { toCsv } from '../support/data.js';
import { range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const rows = range(40).map((i) => ({ seen: new Date(Date.UTC(2024, 0, 1 + i)), x: i % 7, y: i % 3 === 0 }));
const OPTIONS = { target: 'y', model: 'logistic' };

test('an input of dates takes days since 1970, and refuses seconds and milliseconds', async () => {
  const model = await fit(rows, OPTIONS);
  const milliseconds = +rows[5].seen;
  expect(model.probabilities({ seen: milliseconds / 864e5, x: 1 })).toEqual(
    model.probabilities({ ...rows[5], x: 1 }),
  );
  for (const seen of [milliseconds, milliseconds / 1000]) {
    expectThrow(() => model.predict({ seen, x: 1 }), 'BAD_VALUE', /"seen", which takes a date/);
    expectThrow(
      () => model.predictBatch({ data: Float64Array.of(seen, 1), rows: 1, cols: 2 }),
      'BAD_VALUE',
      /"seen"/,
    );
    await expectRejection(
      readRows(model, await openTable(toCsv([{ seen, x: 1 }]))),
      'BAD_VALUE',
      /"seen" on line 2/,
    );
  }
});

test('ids that are too long for a double are left out, and not called constant', async () => {
  const withIds = rows.map(({ x, y }, i) => ({ id: 2n ** 60n + BigInt(100 * i), x, y }));
  const { inputs, summary } = await fit(await openTable(toCsv(withIds)), OPTIONS);
  expect(inputs.map(({ name }) => name)).toEqual(['x']);
  expect(summary.warnings).toMatchObject([{ code: 'id-column', column: 'id' }]);
});
