import { describe, expect, test } from 'vitest';
import { PUBLISHED_COUNTS, PUBLISHED_SHARES } from '../../src/clinical/cml/published.js';
import { paperChoice } from '../../src/metrics.js';
import { costLosses, ROW_LOSSES } from '../../src/stats/row-losses.js';
import { correctedTTest, mcnemarTest, pairedTTest } from '../../src/stats/significance.js';
import { expectThrow } from '../support/refusal.js';

const expectNear = (found, wanted) => expect(found / wanted).toBeCloseTo(1, 9);

describe('p-values are those of SciPy 1.18.1', () => {
  const gaps = [0.02, -0.01, 0.035, 0.01, 0.04, 0, 0.025, 0.015, -0.005, 0.03];
  const ones = new Float64Array(10).fill(1);

  test('the corrected resampled t-test', async () => {
    const { t, p } = await correctedTTest(gaps, 1 / 9);
    expectNear(t, 2.033216981009658);
    expectNear(p, 0.07255628478937777);
    expectNear(
      (
        await correctedTTest(
          gaps.map((gap) => gap + 0.2),
          1 / 9,
        )
      ).p,
      5.484210671653411e-10,
    );
  });

  test('the paired t-test, of rows and of groups', async () => {
    expectNear((await pairedTTest(new Float64Array(gaps), ones)).p, 0.016110716531911613);
    const pairs = ones.map((_, row) => row >> 1);
    expectNear((await pairedTTest(new Float64Array(gaps), ones, pairs)).p, 0.007665844187473172);
  });

  test.each([
    [1, 2, 1],
    [0, 0, 1],
    [0, 6, 0.03125],
    [5, 15, 0.04138946533203125],
    [40, 12, 0.0001275387838557407],
    [4900, 5100, 0.04658552770494645],
    [0, 200, 1.2446030555722283e-60],
  ])("McNemar's test of %i against %i", async (first, second, p) => {
    expectNear((await mcnemarTest(first, second)).p, p);
  });
});

test('differences with no variance get the sign test, and one difference no test', async () => {
  expect(await correctedTTest([0.1, 0.1, 0.1], 0.5)).toEqual({ test: 'sign', p: 0.25 });
  expect((await correctedTTest([0, 0, 0], 0.5)).p).toBe(1);
  expect((await correctedTTest([0.1], 0.5)).p).toBeNaN();
});

test('each loss follows its formula', () => {
  const decided = {
    classes: 2,
    positive: 1,
    actual: Int32Array.of(1, 1, 0, 0),
    decisions: Int32Array.of(1, 0, 1, 1),
    probabilities: Float64Array.of(0.1, 0.9, 0.6, 0.4, 0.2, 0.8, 0, 1),
  };
  const clipped = -Math.log(Number.EPSILON);
  const wanted = {
    'zero-one': [0, 1, 1, 1],
    log: [-Math.log(0.9), -Math.log(0.4), -Math.log(0.2), clipped],
    brier: [0.01, 0.36, 0.64, 1],
    hinge: [0, 1 + Math.log(1.5), 1 + Math.log(4), 1 + clipped],
    squared: [0.01, 0.36, 0.64, 1],
    absolute: [0.1, 0.6, 0.8, 1],
  };
  for (const [name, loss] of Object.entries(ROW_LOSSES))
    expect([...loss(decided)], name).toEqual(wanted[name].map((value) => expect.closeTo(value, 12)));
  expect([...costLosses(decided, { falsePositiveCost: 2, falseNegativeCost: 5 })]).toEqual([0, 5, 2, 2]);
});

describe("the paper's choice", () => {
  test('gives its eight printed values and its winner, and warns of its counts', () => {
    const { candidates, winner, fallback, warnings } = paperChoice(PUBLISHED_COUNTS, PUBLISHED_SHARES);
    expect(candidates.flatMap(({ losses }) => losses)).toEqual([
      0.22, 1.4, -1.58, 1.4, -0.22, -0.02, -0.22, -0.26,
    ]);
    expect([winner.learner, winner.method, fallback]).toEqual(['logistic', 'holdout', false]);
    expect(warnings).toEqual([
      { code: 'counts-exceed-rows', message: expect.stringContaining('259 + 308 exceeds the 558') },
    ]);
  });

  test('keeps the two most accurate, and falls back when both are discarded', () => {
    const others = [{ learner: 'mlp', correct: [750, 870], rows: 1640 }];
    const choice = paperChoice([...others, ...PUBLISHED_COUNTS.slice(2)], PUBLISHED_SHARES);
    expect(choice).toMatchObject({
      finalists: ['logistic', 'part'],
      fallback: true,
      winner: { learner: 'logistic' },
    });
    expect(choice.candidates.map(({ mean }) => mean)).toEqual([0.12, 0.24]);
    expect(choice.warnings.map(({ code }) => code)).toEqual(['none-survives']);
  });

  test('refuses shares that are no percentages, and counts that do not fit them', () => {
    expectThrow(() => paperChoice(PUBLISHED_COUNTS, [0.462, 0.538]), 'BAD_OPTION', /percentage/);
    expectThrow(
      () => paperChoice([{ learner: 'a', correct: [1], rows: 2 }], [50, 50]),
      'BAD_OPTION',
      /2 counts/,
    );
    expectThrow(() => paperChoice([{ learner: 'a', correct: [1, 1] }], [50, 50]), 'BAD_OPTION', /"rows"/);
  });
});
