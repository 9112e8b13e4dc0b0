import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { partsOf } from '../../src/api/sums/files.ts';
import { accumulate, merge, solve, specify } from '../../src/index.ts';
import { range } from '../support/plain.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { cohort } from '../survival/support.js';
import { QUICK, registry, warned, withIds } from './support.js';

const rows = registry(400);
const bytesOf = async (sums) => Buffer.from((await solve(sums)).toBytes()).toString('base64');

/** With a sample of 60 rows a class, so that sums of a few hundred rows must choose among them. */
async function smallSpec(data, options) {
  const spec = await specify(data.slice(0, 300), options);
  partsOf(spec).header.quota = 60;
  return spec.toBytes();
}

describe.each([
  ['two classes', rows, QUICK],
  ['three classes', rows, { ...QUICK, target: 'stage', model: 'elm' }],
  ['a regression', rows, { ...QUICK, target: 'age', model: 'elm', task: 'regression' }],
  ['repeated rows', rows.map(({ id, stage, died }, i) => ({ id, stage, flag: i % 2, died })), QUICK],
  [
    'weights',
    rows.map((row, i) => ({ ...row, w: 0.3 + (i % 7) })),
    { ...QUICK, weights: 'w', classWeights: 'balanced' },
  ],
  [
    'follow-up',
    withIds(cohort(400)),
    { id: 'id', hidden: 16, time: 'months', event: 'died', horizon: [6, 12] },
  ],
])('with ids, and %s', (_, data, options) => {
  test('any sharding and any order of merging give the model of one run, bit for bit', async () => {
    const spec = await smallSpec(data, options);
    const expected = await bytesOf(await accumulate(spec, data));
    const dealings = fc.array(fc.nat(4), { minLength: data.length, maxLength: data.length });
    const picks = fc.array(fc.nat(), { minLength: 8, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(dealings, picks, fc.boolean(), async (shardOf, choices, reversed) => {
        const shards = range(5).map((shard) => data.filter((_, i) => shardOf[i] === shard));
        const pool = [];
        for (const shard of shards.filter(({ length }) => length > 0))
          pool.push(await accumulate(spec, reversed ? shard.toReversed() : shard));
        const left = [...choices];
        const take = () => pool.splice(left.pop() % pool.length, 1)[0];
        while (pool.length > 1) pool.push(merge([take().toBytes(), take()]));
        expect(await bytesOf(pool[0])).toBe(expected);
      }),
      { seed: 1, numRuns: 6 },
    );
  });
});

describe('one spec', () => {
  let spec;
  let first;
  beforeAll(async () => {
    spec = await smallSpec(rows, QUICK);
    first = await accumulate(spec, rows.slice(0, 250));
  });

  test('gives the same sums on two threads', async () => {
    const many = registry(3000);
    const [one, two] = await Promise.all([1, 2].map((threads) => accumulate(spec, many, { threads })));
    expect(Buffer.compare(one.toBytes(), two.toBytes())).toBe(0);
  });

  test('keeps a bounded sample, in which a rare class has all its rows', async () => {
    const rare = rows.map((row, i) => ({ ...row, died: i < 20 ? 'yes' : 'no' }));
    const plain = await smallSpec(rare, { ...QUICK, layer: 'sigmoid' });
    const { targets } = partsOf(await accumulate(plain, rare)).problems[0].sample;
    expect([0, 1].map((label) => targets.filter((other) => other === label).length)).toEqual([60, 20]);
  });

  test('an update equals one run over all the rows, even with no ids', async () => {
    const anonymous = await smallSpec(rows, { target: 'died', ignore: ['id'], hidden: 16 });
    const updated = await accumulate(await accumulate(anonymous, rows.slice(0, 150)), rows.slice(150));
    expect([updated.rows, updated.shards]).toEqual([400, 2]);
    expect(await bytesOf(updated)).toBe(await bytesOf(await accumulate(anonymous, rows)));
  });

  test("equal rows are spread over the folds, and one patient's rows are not", async () => {
    const foldRows = async (data) => partsOf(await accumulate(spec, data)).problems[0].foldRows;
    expect(Math.min(...(await foldRows(rows.map(({ id }) => ({ ...rows[1], id })))))).toBeGreaterThan(55);
    expect(Math.max(...(await foldRows(rows.map((row) => ({ ...row, id: 'one' })))))).toBe(400);
  });

  test('a shard is caught the second time, in any order and however deep in earlier merges', async () => {
    const both = merge([first, await accumulate(spec, rows.slice(250))]);
    const again = await accumulate(spec, rows.slice(0, 250).toReversed());
    expectThrow(() => merge([both, again]), 'BAD_DATA', /same shard \(250 rows\).*count twice/);
    await expectRejection(
      accumulate(both, rows.slice(250)),
      'BAD_DATA',
      /150 rows up to row 149 are in the sums/,
    );
  });

  test('a table of the old rows and then the new is refused, and any other overlap warns', async () => {
    await expectRejection(accumulate(first, rows), 'BAD_DATA', /250 rows up to row 249 .* only the new rows/);
    expect(await warned((options) => accumulate(first, rows.slice(100), options))).toEqual([
      'overlapping-shards',
    ]);
    expect(await warned((options) => accumulate(first, rows.slice(250), options))).toEqual([]);
  });

  test('shards that look the same merge once they have names', async () => {
    const anonymous = await specify(rows, { target: 'died', ignore: ['id'], hidden: 4 });
    const named = (shard) => accumulate(anonymous, rows.slice(0, 3), { shard });
    const [plain, north, south] = [await named(), await named('north'), await named('south')];
    expectThrow(() => merge([plain, plain]), 'BAD_DATA', /give .* each shard a name/);
    expect(merge([north, south]).rows).toBe(6);
  });

  test('sums of another spec refuse to merge', async () => {
    const other = await accumulate(await specify(rows, { ...QUICK, seed: 2 }), rows.slice(250));
    expectThrow(
      () => merge([first, other]),
      'BAD_DATA',
      new RegExp(`${first.fingerprint}.*${other.fingerprint}`),
    );
  });
});
