import { expect, test } from 'vitest';
import { fit, openTable } from '../../src/index.ts';

test('notMissing keeps NA as a level among codes, and as a blank among numbers', async () => {
  const text = 'code,size,y\n007,1,a\n07,2,b\n7,NA,a\nNA,4,b\nNA,5,a\n007,6,b\n';
  const { inputs } = await fit(await openTable(text, { notMissing: ['NA'] }), {
    target: 'y',
    model: 'naive-bayes',
  });
  expect(inputs).toMatchObject([
    { levels: expect.arrayContaining(['007', 'NA']), missing: 0 },
    { type: 'number', missing: 1 },
  ]);
});
