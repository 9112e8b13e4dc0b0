import { describe, expect, test } from 'vitest';
import { partsOf } from '../../src/api/sums/files.ts';
import { createRandom } from '../../src/core/random.ts';
import { accumulate, evaluate, fit, merge, recalibrate, solve, specify } from '../../src/index.ts';
import { censoringWeights } from '../../src/survival.ts';
import { atHorizon, censoringCurve } from '../../src/tasks/survival/censoring-curve.ts';
import { wdbc } from '../support/data.js';
import { largestGap, range } from '../support/plain.js';
import { expectRejection } from '../support/refusal.js';
import { cohort, mean, trueRisk } from '../survival/support.js';
import { QUICK, registry, sumsOf, warned, withIds } from './support.js';

const FOLLOW_UP = { id: 'id', time: 'months', event: 'died', horizon: [6, 24], hidden: 30 };
const fresh = registry(4000, 9);

test.each([
  { model: 'ls-elr' },
  { model: 'ls-elr', solver: 'eq14' },
  { model: 'elm', classWeights: { malignant: 3 } },
])('the three steps give what fit gives: %o', async (own) => {
  const { x, y } = wdbc();
  const options = { ...own, hidden: 20, layer: 'sigmoid', gamma: 10, calibration: 'none', precision: 'f64' };
  const spec = await specify({ x, y }, options);
  const halves = [0, 300].map((at) =>
    accumulate(spec, { x: x.slice(at, at + 300), y: y.slice(at, at + 300) }),
  );
  const model = await solve(merge(await Promise.all(halves)));
  expect(largestGap(model.scoresBatch(x), (await fit({ x, y }, options)).scoresBatch(x))).toBeLessThan(1e-6);
});

test('after merging, γ is chosen and the probabilities are calibrated as well as by fit', async () => {
  const shards = [1, 2, 3].map((seed) => registry(1500, seed));
  const spec = await specify(shards[0], { ...QUICK, hidden: 40, threshold: { sensitivity: 0.9 } });
  const model = await solve(merge(await Promise.all(shards.map((shard) => accumulate(spec, shard)))));
  const figures = await evaluate(model, fresh);
  const direct = await evaluate(
    await fit(shards.flat(), { target: 'died', ignore: ['id'], hidden: 40 }),
    fresh,
  );
  expect(model.summary).toMatchObject({ rows: 4500, tuning: { folds: 5 }, holdsRows: false });
  expect(model.summary.gammaPath.length).toBeGreaterThan(2);
  expect(model.inputs[1].missing).toBe(shards.flat().filter(({ marker }) => marker === null).length);
  expect(figures.logLoss).toBeLessThan(direct.logLoss + 0.01);
  expect(Math.abs(figures.calibrationSlope - 1)).toBeLessThan(0.1);
  expect(Math.abs(figures.sensitivity - 0.9)).toBeLessThan(0.025);
});

describe('rows beyond the sample', () => {
  const line = (x) => ({ x, y: 3 * x + 1 });
  const regression = { target: 'y', model: 'elm', task: 'regression', hidden: 10, scale: 'standard' };
  const sample = range(100).map((i) => line(i / 100));

  test('are learned from up to a width of its range away, and clipped with a warning beyond', async () => {
    const spec = await specify(sample, regression);
    const wider = range(600).map((i) => line(i / 200 - 1));
    expect((await solve(await accumulate(spec, wider))).predict({ x: 1.9 })).toBeCloseTo(6.7, 1);
    const wild = [...wider, ...range(600).map(() => ({ x: 1e9, y: 7 }))];
    expect(await warned((options) => accumulate(spec, wild, options))).toEqual(['out-of-range']);
    expect((await solve(await accumulate(spec, wild))).predict({ x: 0.5 })).toBeCloseTo(2.5, 1);
  });

  test('are refused for a far target or a new class, and warned of for a new level or a column that wakes', async () => {
    await expectRejection(
      accumulate(await specify(sample, regression), [line(0), line(900)]),
      'BAD_VALUE',
      /"y" on row 1 is 2701/,
    );
    const rows = registry(100).map((row) => ({ ...row, flag: 0 }));
    const spec = await specify(rows, QUICK);
    await expectRejection(accumulate(spec, [{ ...rows[1], died: 'maybe' }]), 'BAD_VALUE', /"maybe"/);
    await expectRejection(
      accumulate(spec, [{ ...rows[1], id: null }]),
      'BAD_VALUE',
      /"id" is blank on row 0/,
    );
    const later = [{ ...rows[1], stage: 'IV', flag: 1 }];
    expect(await warned((options) => accumulate(spec, later, options))).toEqual([
      'unseen-level',
      'constant-column',
    ]);
  });
});

describe('with no rows kept', () => {
  const sites = [1, 2].map((seed) => registry(1500, seed));
  const pool = async (options) => {
    const spec = await specify(sites[0], { ...QUICK, keepRows: false, ...options });
    return [spec, merge(await Promise.all(sites.map((site) => accumulate(spec, site))))];
  };

  test("no file has a patient's values, though ordinary sums do", async () => {
    const ages = sites.flat().map(({ age }) => Buffer.from(Float64Array.of(age).buffer));
    const found = (step) => {
      const bytes = Buffer.from(step.toBytes());
      return ages.filter((age) => bytes.includes(age)).length;
    };
    const [spec, sums] = await pool();
    // The median and the two clipping bounds are values that occur.
    expect([found(spec), found(sums), sums.holdsRows]).toEqual([3, 3, false]);
    const ordinary = await sumsOf(sites[0]);
    expect(found(ordinary)).toBeGreaterThan(700);
    expect(ordinary.holdsRows).toBe(true);
  });

  test('γ is chosen by the squared errors that fitting each fold apart gives', async () => {
    const options = { ...QUICK, layer: 'sigmoid', precision: 'f64', calibration: 'none' };
    const spec = await specify(sites[0], options);
    const rows = sites[0].slice(0, 300);
    const { gamma, gammaPath } = (await solve(await accumulate(spec, rows, { keepRows: false }))).summary;
    const folds = [];
    for (const row of rows)
      folds.push(partsOf(await accumulate(spec, [row])).problems[0].foldRows.indexOf(1));
    let error = 0;
    for (const fold of range(5)) {
      const train = rows.filter((_, i) => folds[i] !== fold);
      const model = await solve(await accumulate(spec, train), {
        gamma: (gamma * rows.length) / train.length,
      });
      for (const row of rows.filter((_, i) => folds[i] === fold))
        error += (model.scores(row)[0] - (row.died === 'yes' ? 2 : -2)) ** 2;
    }
    expect(Math.min(...gammaPath.map(({ loss }) => loss))).toBeCloseTo(error / rows.length, 8);
  });

  test('the model says that it is raw, and a site can calibrate it on its own rows either way', async () => {
    const [, sums] = await pool();
    const raw = await solve(sums);
    const slope = async (model) => (await evaluate(model, fresh)).calibrationSlope;
    expect(raw.summary.warnings.map(({ code }) => code)).toEqual(['uncalibrated']);
    expect(await slope(raw)).toBeGreaterThan(1.3);
    for (const model of [
      await solve(sums, { calibrateOn: sites[1] }),
      await recalibrate(raw, registry(1500, 5)),
    ]) {
      expect(Math.abs((await slope(model)) - 1)).toBeLessThan(0.15);
      expect(model.scores(fresh[1])).toEqual(raw.scores(fresh[1]));
      expect(model.summary.warnings).toEqual([]);
    }
  });

  test("a site's rows that are in the sums do not flatter the calibration", async () => {
    const random = createRandom(3);
    const noise = sites[0]
      .slice(0, 300)
      .map((row) => ({ ...row, died: random.uniform() < 0.5 ? 'yes' : 'no' }));
    const sums = await sumsOf(noise, { ...QUICK, hidden: 150, gamma: 1e4, keepRows: false });
    const sureness = (model) => mean(noise.map((row) => Math.abs(model.probabilities(row)[1] - 0.5)));
    expect(sureness(await solve(sums, { calibrateOn: noise }))).toBeLessThan(0.06);
    expect(sureness(await recalibrate(await solve(sums), noise))).toBeGreaterThan(0.15);
  });

  test('sums of a handful are refused, and those of fewer rows than features warn', async () => {
    const [spec] = await pool({ hidden: 100 });
    await expectRejection(accumulate(spec, sites[1].slice(0, 20)), 'BAD_DATA', /would reveal their values/);
    expect(await warned((options) => accumulate(spec, sites[1].slice(0, 200), options))).toEqual([
      'revealing-sums',
      'rare-in-sums',
    ]);
    await expectRejection(accumulate(spec, sites[1], { keepRows: true }), 'BAD_OPTION', /keep no rows/);
  });
});

describe('censored follow-up', () => {
  test("the spec's curve gives its own rows their standard weights, ties included", () => {
    const rows = cohort(500);
    const time = Float64Array.from(rows, ({ months }) => Math.ceil(months));
    const event = Float64Array.from(rows, ({ died }) => died);
    const weights = time.map(() => 1);
    const targets = Float64Array.from([...time].flatMap((at, i) => [at, event[i], 0]));
    const weigh = (cells, horizon, k) =>
      atHorizon(
        { count: 500, values: time, groups: time, targets, weights },
        censoringCurve({ time, event, weights }, [6, 24], 20, cells),
        horizon,
        k,
      );
    [6, 24].forEach((horizon, k) => {
      const expected = censoringWeights(time, event, horizon);
      expect(weigh(undefined, horizon, k).weights).toEqual(expected.weights.filter((weight) => weight > 0));
      expect([...weigh(undefined, horizon, k).targets]).toEqual(
        [...expected.labels].filter((_, i) => expected.weights[i] > 0),
      );
      expect(
        mean([...weigh(50, horizon, k).weights]) / mean([...weigh(undefined, horizon, k).weights]),
      ).toBeCloseTo(1, 1);
    });
  });

  test('merged shards give the true mean risk at each horizon', async () => {
    const shards = [1, 2].map((seed) => withIds(cohort(3000, seed), `${seed}-`));
    const spec = await specify(shards[0], FOLLOW_UP);
    const model = await solve(merge(await Promise.all(shards.map((shard) => accumulate(spec, shard)))));
    const others = cohort(3000, 7);
    for (const horizon of [6, 24])
      expect(
        Math.abs(mean(others.map((row) => model.risk(row, horizon) - trueRisk(row, horizon)))),
      ).toBeLessThan(0.02);
    const events = shards.flat().filter(({ months, died }) => died && months <= 6).length;
    expect(model.summary).toMatchObject({
      byHorizon: [{ horizon: 6, events }, { horizon: 24 }],
      warnings: [],
    });
  });

  test('rows with shorter follow-up than the sample had are warned of', async () => {
    const rows = withIds(cohort(3000));
    const recent = rows.map((row, i) => (i % 2 && row.months > 3 ? { ...row, months: 3, died: 0 } : row));
    const sums = await accumulate(await specify(rows, FOLLOW_UP), recent);
    expect(await warned((options) => solve(sums, options))).toEqual(['censoring-drift', 'censoring-drift']);
  });
});

test('what cannot be summed or solved is refused by name', async () => {
  const rows = registry(100);
  await expectRejection(specify(rows, { ...QUICK, model: 'irls-elr' }), 'BAD_OPTION', /Only ls-elr and elm/);
  await expectRejection(
    specify(rows, { ...QUICK, hidden: 'auto' }),
    'BAD_OPTION',
    /`hidden` cannot be "auto"/,
  );
  await expectRejection(
    specify(cohort(99), { ...FOLLOW_UP, censoring: 'conditional' }),
    'BAD_OPTION',
    /conditional/,
  );
  const spec = await specify(rows, QUICK);
  await expectRejection(accumulate(spec, rows, { seed: 2 }), 'BAD_OPTION', /no option "seed"/);
  await expectRejection(solve(spec), 'BAD_MODEL', /a spec, not a sums file/);
  await expectRejection(
    solve(
      await accumulate(
        spec,
        rows.filter(({ died }) => died === 'no'),
      ),
    ),
    'BAD_DATA',
    /class "yes"/,
  );
  await expectRejection(
    solve(
      await accumulate(
        spec,
        rows.map((row) => ({ ...row, id: 1 })),
      ),
    ),
    'BAD_DATA',
    /one fold/,
  );
});
