import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sumsPartsOf } from '../../src/api/sums/files.ts';
import { accumulate, drift, merge, solve, specify } from '../../src/index.ts';
import { projectPath, toCsv } from '../support/data.js';
import { largestGap, range } from '../support/plain.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';
import { QUICK, registry, warned } from './support.js';

const [old, recent, later] = [registry(1500, 1), registry(600, 2), registry(400, 3)];
const spec = await specify(old, QUICK);
const sums = await accumulate(spec, old);
const at = scratchFolder();
const RAW = { gamma: 1, calibration: 'none' };
const probabilities = async (some) => (await solve(some, RAW)).probabilitiesBatch(later);

describe('a half-life', () => {
  test.each(['fast', 'f64'])('gives the model of lower weights on the old rows, in %s', async (precision) => {
    const own = await specify(old, { ...QUICK, precision });
    const faded = await accumulate(await accumulate(own, old), recent, { halfLife: 20, elapsed: 30 });
    const weights = [...old.map(() => 2 ** -1.5), ...recent.map(() => 1)];
    const expected = await probabilities(await accumulate(own, [...old, ...recent], { weights }));
    expect(largestGap(await probabilities(faded), expected)).toBeLessThan(precision === 'fast' ? 1e-3 : 1e-9);
    expect(faded.rows).toBe(2100);
    expect(faded.effectiveRows).toBeCloseTo(1500 * 2 ** -1.5 + 600, 2);
  });

  test('leaves sums that still merge to the same bytes in any order', async () => {
    const faded = await accumulate(sums, recent, { halfLife: 3 });
    const [a, b] = await Promise.all([later, registry(300, 4)].map((rows) => accumulate(spec, rows)));
    expect(merge([faded.toBytes(), a, b]).toBytes()).toEqual(merge([b, a, faded]).toBytes());
    expect(merge([a, faded]).effectiveRows).toBe(faded.effectiveRows + 400);
  });

  test('changes nothing if no time has passed, or if there are no earlier rows', async () => {
    const plain = await accumulate(sums, recent);
    expect((await accumulate(sums, recent, { halfLife: 3, elapsed: 0 })).toBytes()).toEqual(plain.toBytes());
    expect((await accumulate(spec, old, { halfLife: 3 })).toBytes()).toEqual(sums.toBytes());
    await expectRejection(accumulate(sums, recent, { elapsed: 3 }), 'BAD_OPTION', /without `halfLife`/);
  });

  test('still refuses a shard that has faded, and warns of an overlap with the last one', async () => {
    const faded = await accumulate(sums, recent, { halfLife: 1 });
    await expectRejection(accumulate(faded, old, { halfLife: 1 }), 'BAD_DATA', /count twice/);
    const overlapping = [...later, ...recent.slice(0, 20)];
    expect(await warned((options) => accumulate(faded, overlapping, { ...options, halfLife: 1 }))).toContain(
      'overlapping-shards',
    );
  });

  test('makes the calibration and the profile follow a population that has changed', async () => {
    // The patients are now 12 years older, and age no longer raises their risk but lowers it.
    const month = (seed) => registry(500, seed).map((row) => ({ ...row, age: 132 - row.age }));
    let faded = sums;
    for (const seed of range(4)) faded = await accumulate(faded, month(10 + seed), { halfLife: 0.5 });
    const kept = sumsPartsOf(faded).problems[0].sample.count;
    expect(Math.abs(kept / faded.effectiveRows - 1)).toBeLessThan(0.1);
    const [model, fresh] = [await solve(faded), month(20)];
    const right = fresh.filter((row) => model.predict(row) === row.died).length;
    expect(right / fresh.length).toBeGreaterThan(0.72);
    expect((await drift(model, fresh)).drifted).toBe(false);
    expect((await drift(model, old)).byInput[0]).toMatchObject({ name: 'age', status: 'drifted' });
  });

  test('can be so short that a class is left with no weight to speak of', async () => {
    const survivors = recent.filter(({ died }) => died === 'no');
    const model = await solve(await accumulate(sums, survivors, { halfLife: 1e-9 }));
    expect(Math.max(...later.map((row) => model.probabilities(row)[1]))).toBeLessThan(0.1);
  });

  test('does not let old rows cover for a few new ones in sums that are to be shared', async () => {
    const shared = await accumulate(spec, old, { keepRows: false });
    expect((await accumulate(shared, recent.slice(0, 20))).rows).toBe(1520);
    await expectRejection(accumulate(shared, recent.slice(0, 20), { halfLife: 1 }), 'BAD_DATA', /A fold/);
  });

  test('fades saved sums of either format, and faded sums that were saved still solve', async () => {
    const read = (name) => readFileSync(projectPath(`test/fixtures/${name}`));
    for (const name of ['format-1', 'format-2']) {
      const rows = JSON.parse(read(`${name}.sums.json`)).later;
      const before = merge([read(`${name}.sums`)]);
      expect((await accumulate(before, rows, { halfLife: 1 })).effectiveRows).toBe(
        before.rows / 2 + rows.length,
      );
    }
    const { later: rows, probabilities: saved } = JSON.parse(read('format-2.faded.sums.json'));
    const model = await solve(read('format-2.faded.sums'), { gamma: 10 });
    expect(largestGap(model.probabilitiesBatch(rows), saved)).toBeLessThan(1e-3);
  });
});

describe('levels that the spec has never seen', () => {
  const stageOf = (i) => (i < 200 ? 'IV' : i < 203 ? '0' : 'I');
  const rows = recent.map((row, i) => ({ ...row, stage: stageOf(i) }));

  test('are counted, with advice, and the model warns once they are a tenth of what the rows count as', async () => {
    const warnings = [];
    const plain = await accumulate(sums, rows, { onWarning: (warning) => warnings.push(warning) });
    expect(warnings).toMatchObject([{ code: 'unseen-level', column: 'stage', value: 'IV' }]);
    expect(warnings[0].message).toMatch(/"IV" in 200, "0" in 3 of the 600 rows\..*make a new spec/);
    expect(await warned((options) => solve(plain, { ...RAW, ...options }))).toEqual([]);
    const model = await solve(await accumulate(sums, rows, { halfLife: 1 }), RAW);
    expect(model.summary.warnings).toMatchObject([{ code: 'outgrown-spec', column: 'stage', value: 203 }]);
    expect(model.summary.warnings[0].message).toMatch(/^In 15% of the rows/);
  });

  test('are in the JSON of elr update, which takes the half-life too', () => {
    writeFileSync(at('all.sums'), sums.toBytes());
    writeFileSync(at('new.csv'), toCsv(rows));
    const run = (line) => elr(line.split(' '), { cwd: at() });
    const { stdout, stderr } = run(
      'update all.sums new.csv --half-life 14 --elapsed 28 --out new.elr --json',
    );
    expect(JSON.parse(stdout).update).toMatchObject({
      addedRows: 600,
      effectiveRows: 1500 / 4 + 600,
      warnings: [{ code: 'unseen-level', column: 'stage' }],
    });
    expect(stderr).toContain('make a new spec');
    expect(run('inspect all.sums').stdout).toContain('the 2,100 rows count as 975');
  });
});
