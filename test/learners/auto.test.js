// The default learner. test/api/contract.test.js has what it shares with every other.
import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { accumulate, createPool, evaluate, fit, solve, specify } from '../../src/index.ts';
import { fitMix } from '../../src/learners/auto/mix.ts';
import { logLossOf } from '../../src/tasks/classification/loss.ts';
import { createLoss } from '../../src/tasks/losses.ts';
import { patients } from '../support/data.js';
import { largestGap, range, sigmoid } from '../support/plain.js';

const rows = patients(300);
const weightsOf = ({ summary }) =>
  Object.fromEntries(summary.parts.map(({ name, weight }) => [name, weight]));

/** Simulated rows of four normal inputs, whose log-odds are `logit` of them. */
function simulate(count, seed, logit) {
  const random = createRandom(seed);
  const x = range(count).map(() => range(4).map(random.normal));
  return { x, y: x.map((row) => random.uniform() < sigmoid(logit(row))) };
}

describe('the choice of the default', () => {
  test('is auto, with every field of the summary that ls-elr has', async () => {
    const [model, old] = [
      await fit(rows, { target: 'died' }),
      await fit(rows, { target: 'died', hidden: 20 }),
    ];
    expect(model.learner).toBe('auto');
    expect(Object.keys(model)).toEqual(Object.keys(old));
    expect(Object.keys(model.summary)).toEqual(expect.arrayContaining(Object.keys(old.summary)));
  });

  test.each([
    { hidden: 10 },
    { gamma: 'auto' },
    { layer: 'sigmoid' },
    { solver: 'auto' },
    { calibration: 'auto' },
    { preset: 'paper' },
    { scale: true },
    { clip: false },
  ])('is ls-elr with %o', async (given) => {
    const few = rows.slice(0, 40);
    expect((await fit(few, { target: 'died', gamma: given.gamma, ...given })).learner).toBe('ls-elr');
  });

  test('is ls-elr for a spec', async () => {
    const few = rows.slice(0, 60);
    const spec = await specify(few, { target: 'died', hidden: undefined });
    expect((await solve(await accumulate(spec, few), { gamma: 1 })).learner).toBe('ls-elr');
  });
});

describe('the mix', () => {
  test('leans on the trees where the truth has steps, and on the network where it is smooth', async () => {
    const steps = await fit(
      simulate(1500, 1, ([a, b]) => (Math.floor(3 * a) % 2 === 0 ? 2 : -2) * Math.sign(b)),
    );
    const smooth = await fit(simulate(1500, 1, ([a, b, c, d]) => 3 * Math.sin(a + b - c + d)));
    expect(weightsOf(steps).trees).toBeGreaterThan(0.8);
    expect(weightsOf(smooth).hidden).toBeGreaterThan(weightsOf(smooth).trees);
  });

  test('recovers the weights that made the outcome, and drops a part that is noise', async () => {
    const { x, y } = simulate(20_000, 2, ([a, b]) => 0.3 * a + 1.2 * b - 1);
    const labelled = {
      count: y.length,
      targets: Float64Array.from(y),
      weights: new Float64Array(y.length).fill(1),
    };
    const parts = range(3).map((j) => Float64Array.from(x, (row) => row[j]));
    const { weights, intercepts } = await fitMix(logLossOf({ outputs: 1 }), labelled, parts, [0.4, 0.3, 0.3]);
    expect(largestGap([...weights, ...intercepts], [0.3, 1.2, 0, -1])).toBeLessThan(0.05);
    expect(weights[2]).toBe(0);
  });

  test('is calibrated on new rows, also when events are rare', async () => {
    const logit = ([a, b, c]) => a + 0.5 * b * c + (c > 1 ? 1 : 0) - 4;
    const model = await fit(simulate(12_000, 3, logit), { effort: 'quick' });
    const { calibrationSlope, observedOverExpected } = await evaluate(model, simulate(40_000, 4, logit));
    expect(Math.abs(calibrationSlope - 1)).toBeLessThan(0.1);
    expect(Math.abs(observedOverExpected - 1)).toBeLessThan(0.12);
  });

  test('gives nearly the share of each class where the inputs are noise', async () => {
    const model = await fit(simulate(600, 5, () => -1));
    const risks = simulate(200, 6, () => 0).x.map((row) => model.probabilities(row)[1]);
    expect(
      largestGap(
        risks,
        risks.map(() => model.summary.prevalence),
      ),
    ).toBeLessThan(0.12);
  });
});

test('any number of threads gives the same bytes, and a pool the same scores', async () => {
  const many = patients(2500);
  const [one, three] = [
    await fit(many, { target: 'died', threads: 1 }),
    await fit(many, { target: 'died', threads: 3 }),
  ];
  expect(Buffer.compare(one.toBytes(), three.toBytes())).toBe(0);
  expect(await createPool(one, { threads: 2 }).probabilitiesBatch(many)).toEqual(
    one.probabilitiesBatch(many),
  );
});

test('a fit reports its progress, and stops when it is aborted', async () => {
  const controller = new AbortController();
  const stages = new Set();
  const onProgress = ({ stage }) => stages.add(stage).has('drawing') && controller.abort();
  const fitting = fit(rows, { target: 'died', signal: controller.signal, onProgress });
  await expect(fitting).rejects.toMatchObject({ code: 'ABORTED' });
  expect([...stages]).toEqual(expect.arrayContaining(['reading', 'training', 'drawing']));
});

test.each([
  [{ name: 'logistic', outputs: 1, positive: 1 }, [1]],
  [{ name: 'logistic', outputs: 1, positive: 0 }, [1]],
  [{ name: 'softmax', outputs: 3 }, [2]],
  [{ name: 'squared', outputs: 2 }, [0.5, -3]],
  [{ name: 'poisson', outputs: 2 }, [0, 2.5]],
])('the gradient and Hessian weights of %o are its derivatives', (spec, target) => {
  const loss = createLoss(spec);
  const scores = Float64Array.from(range(spec.outputs), (k) => 0.7 - k);
  const at = (k, step) =>
    loss.differentiate(Float64Array.from(target), 0, scores.with(k, scores[k] + step), 0);
  const [gradient, hessians] = [scores.slice(), scores.slice()];
  loss.differentiate(Float64Array.from(target), 0, gradient, 0, hessians);
  const h = 1e-4;
  for (const k of scores.keys()) {
    expect(gradient[k]).toBeCloseTo((at(k, h) - at(k, -h)) / (2 * h), 6);
    expect(hessians[k]).toBeCloseTo((at(k, h) - 2 * at(k, 0) + at(k, -h)) / h ** 2, 5);
  }
});
