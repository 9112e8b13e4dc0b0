import { expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { fit, load, recalibrate, specify } from '../../src/index.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const logit = (p) => Math.log(p / (1 - p));
const widthOf = ([low, high]) => logit(high) - logit(low);
const BASE = { confidenceIntervals: true, features: ['a', 'b'], threads: 1 };
const LOGISTIC = { ...BASE, target: 'y', model: 'logistic' };

function simulate(count) {
  const { normal, uniform } = createRandom(count);
  return Array.from({ length: count }, (_, id) => {
    const [a, b] = [normal(), normal()];
    const [death, end] = [-Math.log(uniform()) / Math.exp(0.5 * a), 3 * uniform()];
    return { id, a, b, y: +(logit(uniform()) < a), time: Math.min(death, end), died: +(death < end) };
  });
}
const rows = simulate(600);

test("a logistic regression's interval is near Wald's, and its answers are unchanged", async () => {
  const model = await fit(rows, LOGISTIC);
  const [no, yes] = model.confidenceInterval([0, 0]);
  // At the origin the log-odds are the intercept. Ten splits estimate a standard error to about a quarter.
  const ratio = widthOf(yes) / (2 * 1.96 * model.summary.coefficients[0].standardError);
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(2);
  expect(no[0]).toBeCloseTo(1 - yes[1], 3);
  expect(widthOf(model.confidenceInterval([2, 2])[1])).toBeGreaterThan(1.3 * widthOf(yes));
  expect(widthOf(model.confidenceInterval([0, 0], 0.5)[1]) / widthOf(yes)).toBeCloseTo(0.7 / 2.228, 2);
  expect(model.summary.intervals).toEqual({ rows: 600, refits: 20 });

  const plain = await fit(rows, { ...LOGISTIC, confidenceIntervals: false });
  expect(model.probabilitiesBatch(rows)).toEqual(plain.probabilitiesBatch(rows));
  expectThrow(() => plain.confidenceInterval([0, 0]), 'BAD_OPTION', /confidenceIntervals/);
});

test("copies of a patient's row do not narrow the interval if they are grouped", async () => {
  const few = rows.slice(0, 150);
  const copies = few.flatMap((row) => new Array(9).fill(row));
  const width = async (data, options) =>
    widthOf((await fit(data, { ...LOGISTIC, ...options })).confidenceInterval([0, 0])[1]);
  const once = await width(few, { group: 'id' });
  expect((await width(copies, { group: 'id' })) / once).toBeCloseTo(1, 0);
  expect((await width(copies)) / once).toBeLessThan(0.6);
});

test.each([{ model: 'cox' }, { hidden: 10 }, { effort: 'quick' }])(
  'risks have intervals with %o',
  async (options) => {
    const model = await fit(rows.slice(0, 300), {
      ...BASE,
      time: 'time',
      event: 'died',
      horizon: [0.5, 1],
      ...options,
    });
    const pairs = model.confidenceInterval(rows[0]);
    expect(pairs).toHaveLength(2);
    pairs.forEach(([low, high], k) => {
      const risk = model.risk(rows[0], model.horizons[k]);
      expect(low < risk && risk < high && high - low > 0.03 && high - low < 0.6).toBe(true);
    });
    expect([...load(model.toBytes()).confidenceIntervalBatch([rows[0]])]).toEqual(pairs.flat());
  },
);

test('a class that some halves lack gets a wide interval', async () => {
  const data = rows.slice(0, 200).map((row, i) => ({ ...row, y: i < 2 ? 'a rare one' : `class ${row.y}` }));
  const model = await fit(data, { ...BASE, target: 'y', model: 'trees', effort: 'quick' });
  const [rare, ...common] = model.confidenceInterval([0, 0]).map(widthOf);
  expect(rare).toBeGreaterThan(2 * Math.max(...common));
});

test('recalibration drops the intervals, and says so', async () => {
  const model = await recalibrate(await fit(rows, LOGISTIC), simulate(300));
  expect(model.summary.warnings.map(({ code }) => code)).toContain('intervals-dropped');
  expect(model.summary.intervals).toBeUndefined();
  expectThrow(() => model.confidenceInterval([0, 0]), 'BAD_OPTION', /no intervals/);
});

test('intervals are refused where they cannot be had, and can be aborted', async () => {
  await expectRejection(
    fit(rows, { ...BASE, target: 'time', task: 'regression' }),
    'BAD_OPTION',
    /prediction intervals/,
  );
  await expectRejection(specify(rows, { ...BASE, target: 'y' }), 'BAD_OPTION', /confidenceIntervals/);
  const oneEvent = rows.slice(0, 40).map((row, i) => ({ ...row, y: +(i === 0) }));
  await expectRejection(
    fit(oneEvent, LOGISTIC),
    'BAD_DATA',
    /halves of the rows, and most of those fits failed/,
  );
  const stop = new AbortController();
  const onProgress = ({ done, total }) => total === 20 && done === 3 && stop.abort();
  await expectRejection(fit(rows, { ...LOGISTIC, signal: stop.signal, onProgress }), 'ABORTED');
});
