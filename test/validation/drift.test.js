import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { coreOf } from '../../src/api/model.ts';
import { createRandom } from '../../src/core/random.ts';
import { binCount, countInto, histogramOf } from '../../src/data/histogram.ts';
import { accumulate, drift, fit, load, recalibrate, solve, specify } from '../../src/index.ts';
import { readContainer, writeContainer } from '../../src/io/container.ts';
import * as scoring from '../../src/score.ts';
import { measureShift } from '../../src/stats/shift.ts';
import { readPage } from '../report/support.js';
import { projectPath, toCsv } from '../support/data.js';
import { range, sigmoid } from '../support/plain.js';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';

const day = (days) => new Date(Date.UTC(2023, 0, 1 + days)).toISOString().slice(0, 10);

/** Simulated payments. Most have no refund, and fraud grows with the amount and, by `trend`, with time. */
function payments(count, seed, trend = 0) {
  const { normal, uniform, integer } = createRandom(seed);
  return range(count).map((id) => {
    const [size, days] = [normal(), integer(300)];
    return {
      id,
      amount: Math.exp(4 + size),
      refund: uniform() < 0.08 ? Math.exp(3 + 0.7 * normal()) : 0,
      city: ['Oslo', 'Lima', 'Pune'][integer(3)],
      when: day(days),
      fraud: Number(uniform() < sigmoid(1.5 * size - 1 + trend * (days / 150 - 1))),
    };
  });
}

const FIT = { target: 'fraud', ignore: ['id'], effort: 'quick' };
const [training, fresh] = [payments(2500, 1), payments(2000, 2)];
const changed = (change, rows = fresh) => rows.map((row, i) => ({ ...row, ...change(row, i) }));
const tripled = changed(({ amount }) => ({ amount: 3 * amount }));
const withStatus = ({ byInput, byOutput }, wanted = 'drifted') =>
  [...byInput, ...byOutput].filter(({ status }) => status === wanted).map(({ name }) => name);
const profileOf = (fitted) => coreOf(fitted).meta.profile;
const model = await fit(training, FIT);

test('the index and the p value are those of the textbook formulas', async () => {
  // scipy.stats.chi2_contingency([[50, 30, 20], [60, 60, 80]], lambda_='log-likelihood')
  const { shift, p } = await measureShift([50, 30, 20, 0], [60, 60, 80, 0]);
  expect(shift).toBeCloseTo(0.2 * Math.log(5 / 3) + 0.2 * Math.log(2), 12);
  expect(p).toBeCloseTo(0.000394963676, 10);
});

describe('the profile', () => {
  test('shows no small count, and its bins are those that new rows are counted into', () => {
    const cell = fc.oneof(fc.constantFrom(0, 0, 1, NaN), fc.double({ min: -1e9, max: 1e9, noNaN: true }));
    fc.assert(
      fc.property(fc.array(cell, { minLength: 22, maxLength: 300, size: 'max' }), (cells) => {
        const present = [0, ...cells.filter((value) => !Number.isNaN(value))];
        const input = { type: 'number', range: [Math.min(...present), Math.max(...present)] };
        const histogram = histogramOf(Float64Array.from(cells), input);
        const counts = new Float64Array(binCount(histogram));
        countInto(counts, histogram, input, Float64Array.from(cells));
        const largest = counts.indexOf(Math.max(...counts));
        expect(histogram.counts.reduce((total, count) => total + count, 0)).toBe(cells.length);
        expect(histogram.counts.toSpliced(largest, 1)).toEqual(
          [...counts].toSpliced(largest, 1).map((count) => (count > 0 && count < 11 ? null : count)),
        );
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("holds no row's value, and does not tell how often a rare level occurs", async () => {
    const withRare = (rare) =>
      changed((_, i) => ({ city: i < rare ? 'Bern' : 'Oslo' }), training.slice(0, 300));
    const [one, seven] = await Promise.all([1, 7].map((rare) => fit(withRare(rare), FIT)));
    expect(profileOf(one).inputs[2]).toEqual({ levels: [1], counts: [300, null, 0] });
    expect(profileOf(seven).inputs[2]).toEqual(profileOf(one).inputs[2]);
    const { cuts, median } = profileOf(one).inputs[0];
    expect(cuts).toHaveLength(9);
    expect(training.filter(({ amount }) => [...cuts, median].includes(amount))).toEqual([]);
    expect(withStatus(await drift(seven, withRare(9)))).toEqual([]);
    expect(withStatus(await drift(seven, withRare(150)))).toContain('city');
  });

  test('is the same on any number of threads, and survives /score and JSON', async () => {
    expect(profileOf(await fit(training, { ...FIT, threads: 2 }))).toEqual(profileOf(model));
    const again = load(JSON.parse(JSON.stringify(scoring.load(model.toBytes()))));
    expect(await drift(again, tripled)).toEqual(await drift(model, tripled));
  });

  test('of a saved fixture is still read', async () => {
    const saved = load(readFileSync(projectPath('test/fixtures/learners/auto.profile.elr')));
    const rows = range(60).map((i) => ({
      age: 150 + i,
      marker: (i - 30) / 20,
      stage: ['I', 'II', 'III'][i % 3],
    }));
    const { byInput, profileRows } = await drift(saved, rows);
    expect(profileRows).toBe(60);
    expect(byInput[0]).toMatchObject({ name: 'age', status: 'drifted', outside: 1 });
  });

  test('is missing from format 1 and from a tiny fit, and is refused if it was edited', async () => {
    const old = load(readFileSync(projectPath('test/fixtures/format-1.elr')));
    await expectRejection(drift(old, fresh), 'UNSUPPORTED_MODEL', /no profile.*format 1/);
    const tiny = await fit(training.slice(0, 21), FIT);
    await expectRejection(drift(tiny, fresh), 'UNSUPPORTED_MODEL', /at least 22 rows/);
    const container = readContainer(model.toBytes());
    container.meta.profile.inputs[0].counts.pop();
    await expectRejection(drift(load(writeContainer(container)), fresh), 'BAD_MODEL', /corrupt/);
  });
});

describe('drift', () => {
  test('passes fresh rows, large or small, that have no outcome', async () => {
    const unlabelled = fresh.map(({ fraud, ...row }) => row);
    const found = await drift(model, unlabelled);
    expect(found).toMatchObject({ drifted: false, rows: 2000, profileRows: 2000 });
    expect(withStatus(found, 'stable')).toHaveLength(5);
    const small = await Promise.all(
      range(40).map((k) => drift(model, unlabelled.slice(30 * k, 30 * k + 30))),
    );
    expect(small.filter(({ drifted }) => drifted).length).toBeLessThanOrEqual(1);
    expect(small[0].warnings.map(({ code }) => code)).toContain('few-to-compare');
    await expectRejection(drift(model, [], {}), 'BAD_DATA', /no rows/);
  });

  test('flags a tripled amount and the predictions, unless the limit is higher', async () => {
    const found = await drift(model, tripled);
    expect(withStatus(found)).toEqual(['amount', 'p_1']);
    const { median, bins } = found.byInput[0];
    expect(median.current / median.training).toBeCloseTo(3, 0);
    const top = bins.find(({ name }) => name.endsWith('and over'));
    const [cut, [, high]] = [Number.parseFloat(top.name), model.inputs[0].range];
    expect(top.current).toBe(tripled.filter(({ amount }) => amount >= cut && amount <= high).length / 2000);
    expect((await drift(model, tripled, { limit: 5 })).drifted).toBe(false);
  });

  test('flags a tripled amount that is mostly 0', async () => {
    const rows = changed(({ refund }) => ({ refund: 3 * refund }));
    expect(withStatus(await drift(model, rows))).toEqual(['refund']);
  });

  test('counts new levels and blanks', async () => {
    const rows = changed((row, i) => ({
      city: i % 10 ? (i === 1 ? 'Bern' : row.city) : 'Rome',
      refund: i % 4 ? row.refund : null,
    }));
    const levels = [
      { level: 'Rome', rows: 200 },
      { level: 'Bern', rows: 1 },
    ];
    expect((await drift(model, rows)).byInput.slice(0, 2)).toMatchObject([
      { name: 'refund', status: 'drifted', blank: { training: 0, current: 0.25 } },
      { name: 'city', status: 'drifted', unseen: { share: 201 / 2000, levels } },
    ]);
  });

  test('notes apart a date that moves on, and predictions that only follow it', async () => {
    const trending = await fit(payments(2500, 1, 1.5), FIT);
    const later = changed((_, i) => ({ when: day(300 + (i % 30)) }));
    const found = await drift(trending, later);
    expect(withStatus(found, 'moved-on')).toEqual(['when', 'p_1']);
    expect(found.drifted).toBe(false);
    expect(found.warnings.filter(({ column }) => column === 'when')).toEqual([]);
    const both = changed(({ amount }) => ({ amount: 3 * amount }), later);
    expect(withStatus(await drift(trending, both))).toEqual(['amount', 'p_1']);
  });

  test.each([
    ['goes back', (i) => day(-50 - (i % 30))],
    ['is reset in some rows', (i) => (i % 4 ? day(320) : '1970-01-01')],
    ['is often blank', (i) => (i % 4 ? day(320) : null)],
  ])('flags a date that %s', async (_, when) => {
    const rows = changed((_, i) => ({ when: when(i) }));
    expect(withStatus(await drift(model, rows))).toContain('when');
  });

  test('does not take an overfitted model for drift', async () => {
    const { normal, integer } = createRandom(3);
    const draw = (rows) => ({
      x: range(rows).map(() => range(40).map(normal)),
      y: range(rows).map(() => integer(2)),
    });
    const found = await drift(await fit(draw(130), { model: 'logistic' }), draw(1000));
    expect(found.drifted).toBe(false);
    expect(found.byOutput[0]).toMatchObject({ status: 'uncertain' });
  });

  test('finds the same after recalibration to another prevalence', async () => {
    const enriched = fresh.filter(({ fraud }, i) => fraud || i % 8 === 0);
    const twice = await recalibrate(await recalibrate(model, enriched), enriched.slice(200));
    expect(twice.probabilities(fresh[0])[1]).toBeGreaterThan(1.1 * model.probabilities(fresh[0])[1]);
    expect(await drift(twice, tripled)).toEqual(await drift(model, tripled));
  });

  test('works on a model from sums, if they keep rows or a site gives its own', async () => {
    const options = { target: 'fraud', id: 'id', hidden: 16, gamma: 1 };
    const sumsOf = async (keepRows) =>
      accumulate(await specify(training, { ...options, keepRows }), training);
    const pooled = await sumsOf(false);
    await expectRejection(
      drift(await solve(pooled), fresh),
      'UNSUPPORTED_MODEL',
      /keep no rows.*calibrateOn/,
    );
    for (const solved of [await solve(await sumsOf(true)), await solve(pooled, { calibrateOn: training })]) {
      expect(withStatus(await drift(solved, fresh))).toEqual([]);
      expect(withStatus(await drift(solved, tripled))).toEqual(['amount', 'p_1']);
    }
  });

  test('allows for the rows that sums of follow-up lack, which here are the latest', async () => {
    const followed = (rows) =>
      rows.map(({ when, fraud, ...row }, i) => {
        const entered = i % 10;
        return {
          ...row,
          entered,
          event: entered > 7 ? 0 : fraud,
          time: entered > 7 ? 3 : fraud ? 4 + (i % 5) : 20,
        };
      });
    const spec = await specify(followed(training), {
      time: 'time',
      event: 'event',
      horizon: 10,
      id: 'id',
      hidden: 16,
    });
    const solved = await solve(await accumulate(spec, followed(training)));
    expect(profileOf(solved).censored).toBe(0.2);
    expect(withStatus(await drift(solved, followed(fresh)))).toEqual([]);
    expect(withStatus(await drift(solved, followed(tripled)))).toContain('amount');
  });

  test('works on a model with confidence intervals', async () => {
    const options = { target: 'fraud', features: ['amount'], model: 'logistic', confidenceIntervals: true };
    const saved = (await fit(training.slice(0, 300), options)).toBytes();
    expect(withStatus(await drift(load(saved), tripled))).toEqual(['amount', 'p_1']);
  });
});

describe('elr drift', () => {
  const at = scratchFolder();
  const run = (line) => elr(['drift', 'model.elr', ...line.split(' ')], { cwd: at() });
  beforeAll(() => {
    writeFileSync(at('model.elr'), model.toBytes());
    writeFileSync(at('fresh.csv'), toCsv(fresh));
    const cityOf = (i, city) => (i === 0 ? 'Secret' : i < 6 ? 'Rome' : city);
    const rows = changed(({ city }, i) => ({ city: cityOf(i, city), when: day(310) }), tripled);
    writeFileSync(at('tripled.csv'), toCsv(rows));
  });

  test('exits with 3 only on request, and only for drift', () => {
    expect(run('fresh.csv --fail-on-drift').status).toBe(0);
    expect(run('absent.csv --fail-on-drift').status).toBe(1);
    const { status, stdout } = run('tripled.csv --json');
    expect([status, JSON.parse(stdout).drifted]).toEqual([0, true]);
  });

  test('writes its report before it exits, without a level that one row has', () => {
    const { status, stdout } = run('tripled.csv --fail-on-drift --report drift.html');
    expect(status).toBe(3);
    expect(stdout).toMatch(/Drift was found in "amount"\..*\namount +drifted.*"Secret".*\nwhen +moved on/s);
    const { html, text, plots } = readPage(at('drift.html'));
    expect(text).toContain('0.3% new levels, such as "Rome"');
    expect(html).not.toContain('Secret');
    const changes = plots['Change in amount'].estimates.map(({ value }) => value);
    expect(changes.reduce((total, value) => total + value)).toBeCloseTo(0, 10);
    expect(changes[0]).toBeLessThan(-0.08);
  });

  test('hides small counts on request', () => {
    run('tripled.csv --report hidden.html --hide-small-counts');
    const { text, rows, plots } = readPage(at('hidden.html'));
    expect(text).not.toMatch(/Rome|results are left out/);
    expect(rows).toContainEqual(['city', 'stable', 'hidden', '']);
    expect(plots['Change in city']).toBeUndefined();
    writeFileSync(at('fresh-copy.csv'), toCsv(fresh));
    run('fresh-copy.csv --report same.html');
    expect(readPage(at('same.html')).plots['Change in p_1'].x.domain).toEqual([-0.05, 0.05]);

    const moved = changed(({ city }, i) => ({ city: i < 5 ? 'Rome' : city === 'Lima' ? 'Oslo' : city }));
    writeFileSync(at('moved.csv'), toCsv(moved));
    run('moved.csv --report moved.html --hide-small-counts');
    const { estimates } = readPage(at('moved.html')).plots['Change in city'];
    expect(estimates.at(-1).name).toBe('Pune … (other levels)');
  });
});
