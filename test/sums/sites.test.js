import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { accumulate, load, merge, solve, specify } from '../../src/index.ts';
import { toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection, expectThrow } from '../support/refusal.js';
import { cohort } from '../survival/support.js';
import { QUICK, registry, warned, withIds } from './support.js';

const scratch = scratchFolder();
const POOLED = { ...QUICK, keepRows: false };
const [north, south] = [1, 2].map((seed) => registry(400, seed));

describe('sums without rows warn of what can be worked out from them', () => {
  const plain = withIds(
    Array.from({ length: 600 }, (_, i) => ({
      age: 50 + (i % 37),
      flag: +(i % 3 === 0),
      ward: 'ab'[i % 2],
      died: +(i % 5 < 2),
    })),
  );
  async function messages(rows, keepRows = false) {
    const found = [];
    const spec = await specify(rows, { ...POOLED, keepRows });
    await accumulate(spec, rows, { onWarning: ({ code, message }) => found.push(`${code}: ${message}`) });
    return found;
  }

  test.each([
    ['flag', 1, 0, /"flag" differs from its median in only 1 /],
    ['ward', 'c', undefined, /"ward" is "c" in only 1 /],
    ['died', 2, undefined, /the outcome is 2 in only 1 /],
  ])('a lone %s', async (name, rare, usual, message) => {
    const rows = plain.map((row, i) => ({ ...row, [name]: i === 7 ? rare : (usual ?? row[name]) }));
    expect(await messages(rows)).toEqual([expect.stringMatching(message)]);
    expect(await messages(rows, true)).toEqual([]);
  });

  test('nothing that is common, but an update of one row', async () => {
    expect(await messages(plain)).toEqual([]);
    const sums = await accumulate(await specify(plain, POOLED), plain.slice(1));
    expect(await warned((options) => accumulate(sums, plain.slice(0, 1), options))).toEqual(['rare-in-sums']);
  });
});

test('an update takes the weights that earlier rows had', async () => {
  const [first, later] = [north, south].map((rows) => rows.map((row, i) => ({ ...row, w: 1 + (i % 4) })));
  const spec = await specify(north, QUICK);
  const saved = (await accumulate(spec, first, { weights: 'w' })).toBytes();
  const once = await accumulate(spec, [...first, ...later], { weights: 'w' });
  expect((await solve(await accumulate(saved, later))).toBytes()).toEqual((await solve(once)).toBytes());
  await expectRejection(accumulate(saved, south), 'MISSING_COLUMN', /"w"/);
});

test('rows with ids are not new under a new name', async () => {
  const spec = await specify(north, POOLED);
  const [march, april] = await Promise.all(
    ['march', 'april'].map((shard) => accumulate(spec, north, { shard })),
  );
  expectThrow(() => merge([march, april]), 'BAD_DATA', /count twice/);
  await expectRejection(accumulate(march, north, { shard: 'april' }), 'BAD_DATA', /count twice/);
});

test('empty sums without rows do not drop the kept rows in silence', async () => {
  const spec = await specify(north, QUICK);
  const empty = await accumulate(spec, [{ ...north[0], died: null }], { keepRows: false });
  const full = await accumulate(spec, north);
  expect(await warned((options) => merge([full, empty], options))).toEqual(['rows-dropped']);
});

test('a site that was followed for less long is told so when it calibrates', async () => {
  const rows = withIds(cohort(1500));
  const spec = await specify(rows, {
    id: 'id',
    time: 'months',
    event: 'died',
    horizon: 12,
    hidden: 8,
    keepRows: false,
  });
  const sums = await accumulate(spec, rows);
  const recent = rows.map((row, i) => (i % 2 && row.months > 3 ? { ...row, months: 3, died: 0 } : row));
  const codes = (calibrateOn) => warned((options) => solve(sums, { ...options, calibrateOn }));
  expect(await codes(rows)).not.toContain('censoring-drift');
  expect(await codes(recent)).toContain('censoring-drift');
});

test('a site with another name for its ids calibrates as it solves and as it updates', async () => {
  const spec = await specify(north, POOLED);
  const [first, both] = [await accumulate(spec, north), await accumulate(spec, [...north, ...south])];
  const [sums, data, out] = ['pool.sums', 'south.csv', 'south.elr'].map((name) => scratch(name));
  writeFileSync(sums, first.toBytes());
  writeFileSync(data, toCsv(south.map(({ id, ...row }) => ({ mrn: id, ...row }))));
  const expected = (await solve(both, { calibrateOn: south })).probabilities(north[1]);
  for (const call of [
    ['update', sums, data],
    ['solve', sums],
  ]) {
    expect(elr([...call, '--id', 'mrn', '--calibrate-on', data, '--out', out]).status).toBe(0);
    expect(load(readFileSync(out)).probabilities(north[1])).toEqual(expected);
  }
  await expectRejection(solve(both, { id: 'mrn' }), 'BAD_OPTION', /calibrateOn/);
  const swapped = elr(['accumulate', sums, out, '--out', scratch('none')]);
  expect(swapped.stderr).toMatch(/south.elr is a saved model, spec or sums, but a table/);
  expect(existsSync(scratch('none'))).toBe(false);
});
