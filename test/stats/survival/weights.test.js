import { expect, test } from 'vitest';
import { censoringWeights, kaplanMeier } from '../../../src/survival.ts';
import { expectThrow } from '../../support/refusal.js';
import { expectNear, repeated, simulated, small, total } from './support.js';

const meanRisk = ({ weights, labels }) => total(weights.map((w, i) => w * labels[i])) / total(weights);

test('at a tie, events come before censorings', () => {
  const { weights, labels, effectiveSampleSize, warnings } = censoringWeights([1, 2, 3, 3], [1, 0, 1, 0], 3);
  expectNear(weights, [1, 0, 1.5, 1.5], 1e-15);
  expect([[...labels], warnings]).toEqual([[1, 0, 1, 0], []]);
  expectNear(effectiveSampleSize, 16 / 5.5, 1e-12);
});

test('rows censored exactly at the horizon are survivors of weight 1', () => {
  for (const options of [{}, { x: [[1], [2], [4], [3]] }, { weighting: 'paper' }]) {
    const { weights, labels } = censoringWeights([30, 120, 120, 120], [1, 0, 1, 0], 120, options);
    expect([[...weights], [...labels]]).toEqual([
      [1, 1, 1, 1],
      [1, 0, 1, 0],
    ]);
  }
});

test('where censoring depends on age, only the conditional weights recover the true mean risk', () => {
  const { x, time, event, risk } = simulated(20_000);
  const truth = total(risk) / risk.length;
  const conditional = censoringWeights(time, event, 1, { x, truncate: Infinity });
  expectNear(meanRisk(conditional), truth, 0.01);
  expect(meanRisk(censoringWeights(time, event, 1))).toBeLessThan(truth - 0.025);
  const { labels, weights } = conditional;
  const asSurvivors = total(labels) / labels.length;
  const leftOut = meanRisk({ labels, weights: weights.map(Math.sign) });
  expect(asSurvivors).toBeLessThan(truth - 0.1);
  expect(leftOut).toBeGreaterThan(truth + 0.025);
  expect(meanRisk(censoringWeights(time, event, 1, { x, weighting: 'paper' }))).toBeLessThan(truth - 0.1);
});

test("the paper's variant weights the censored rows by Nelson-Aalen, and warns", () => {
  const { weights, labels, warnings } = censoringWeights([1, 2, 3, 4, 6], [0, 1, 0, 0, 0], 5, {
    weighting: 'paper',
  });
  expectNear(weights, [1, 1, Math.exp(1 / 5), Math.exp(1 / 5 + 1 / 3), 1], 1e-15);
  expect([...labels]).toEqual([0, 1, 0, 0, 0]);
  expect(warnings).toMatchObject([{ code: 'censored-as-survivors', value: 3 }]);
});

test('extreme weights are cut, with a warning', () => {
  const time = Array.from({ length: 50 }, (_, i) => i + 1);
  const cut = (truncate) =>
    censoringWeights(
      time,
      time.map((t) => t === 49),
      49.5,
      { truncate },
    );
  expectNear(cut().weights.subarray(47), [0, 20, 20], 0);
  expect(cut().warnings).toMatchObject([
    { code: 'truncated-weights', value: 2, message: expect.stringMatching(/25.*20/) },
  ]);
  expectNear(cut(Infinity).weights.subarray(47), [0, 25, 25], 1e-12);
  expect(cut(Infinity).warnings).toEqual([]);
});

test('whole row weights equal repeated rows', () => {
  const { time, event, a } = small;
  const counts = [2, 1, 3, 0, 1, 2, 1, 4, 1, 1, 2, 0];
  for (const x of [undefined, a.map((value) => [value, 1, 2 * value])]) {
    const { weights, warnings } = censoringWeights(time, event, 8.5, { x, weights: counts });
    const copies = censoringWeights(repeated(time, counts), repeated(event, counts), 8.5, {
      x: x && repeated(x, counts),
    });
    expectNear(
      repeated(
        counts.map((count, i) => weights[i] / count),
        counts,
      ),
      copies.weights,
      1e-8,
    );
    expect(warnings).toEqual([]);
  }
  const risk = meanRisk(censoringWeights(time, event, 8.5, { weights: counts }));
  expectNear(risk, 1 - kaplanMeier(time, event, { weights: counts }).at(8.5), 1e-14);
});

test('a group that is never censored keeps weight 1', () => {
  const x = [[0], [1], [0], [1], [0], [1]];
  const { weights, warnings } = censoringWeights([1, 2, 3, 4, 5, 6], [0, 1, 1, 1, 0, 1], 4.5, { x });
  expectNear(weights, [0, 1, Math.exp(1 / 3), 1, Math.exp(1 / 3), 1], 1e-6);
  expect(warnings).toEqual([]);
});

test('bad input is refused with its cause', () => {
  const call = (horizon, options) => () => censoringWeights([1, 2, 9.5], [1, 1, 0], horizon, options);
  expectThrow(call(10), 'BAD_OPTION', /10.*beyond all follow-up.*9\.5/);
  expectThrow(call(5, { weights: [1, 1, 0] }), 'BAD_OPTION', /the longest is 2/);
  for (const horizon of [0, -1, NaN, '5', undefined])
    expectThrow(call(horizon), 'BAD_OPTION', /`horizon` must be/);
  expectThrow(call(5, { x: [[1]] }), 'BAD_DATA', /x has 1 rows/);
  expectThrow(call(5, { truncate: 0.99 }), 'BAD_OPTION', /truncate/);
});
