import { describe, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.js';
import { createRowReader } from '../../src/data/row-reader.js';
import { Perceptron } from '../../src/engine/perceptron.js';
import { fit } from '../../src/index.js';
import { mlp } from '../../src/learners/mlp.js';
import { probabilitiesOf } from '../../src/tasks/classification/scoring.ts';
import { plainLink } from '../../src/tasks/link.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';
import { fitRows, fixture, gap, readRows, simulate } from './classic-support.js';

const MLP = { model: 'mlp', target: 'y' };

/** The textbook algorithm in doubles. Each layer is a list of units, with the bias last. */
function backPropagate(layers, visits, momentum) {
  const changes = layers.map((layer) => layer.map((unit) => unit.map(() => 0)));
  const feed = (layer, x) =>
    layer.map((unit) => 1 / (1 + Math.exp(-unit.reduce((z, w, i) => z + w * x[i], 0))));
  for (const { x, label, rate } of visits) {
    const h = [...feed(layers[0], x), 1];
    const above = feed(layers[1], h).map((o, k) => (+(k === label) - o) * o * (1 - o));
    const below = h.map(
      (value, j) => value * (1 - value) * above.reduce((sum, error, k) => sum + error * layers[1][k][j], 0),
    );
    for (const [l, [errors, from]] of [
      [below, x],
      [above, h],
    ].entries()) {
      for (const [j, unit] of layers[l].entries()) {
        for (const i of unit.keys()) {
          changes[l][j][i] = rate * errors[j] * from[i] + momentum * changes[l][j][i];
          unit[i] += changes[l][j][i];
        }
      }
    }
  }
  return layers;
}

describe('the kernel', () => {
  const shapes = [1, 3, 4, 5, 8, 9].flatMap((hidden) => [2, 4, 5].map((outputs) => [hidden, outputs]));
  test.each(shapes)('is back-propagation, with %d hidden units and %d outputs', (hidden, outputs) => {
    const random = createRandom(hidden);
    const draw = (rows, cols) =>
      Array.from({ length: rows }, () => Array.from({ length: cols }, random.normal));
    const layers = [draw(hidden, 4), draw(outputs, hidden + 1)];
    const x = draw(7, 3).map((row) => [...row, 1]);
    const rows = Array.from({ length: 40 }, () => random.integer(7));
    const schedule = { rows, labels: rows.map((row) => row % outputs), rates: rows.map(random.uniform) };
    const start = layers.map((layer) => ({
      data: Float64Array.from(layer.flat()),
      rows: layer.length,
      cols: layer[0].length,
    }));
    const network = new Perceptron(start, 7, schedule);
    for (const [i, row] of x.entries()) network.setRow(i, Float64Array.from(row));
    network.train(0, 1, 0.5);
    network.train(1, 40, 0.5);
    const visits = rows.map((row, i) => ({ x: x[row], label: schedule.labels[i], rate: schedule.rates[i] }));
    const expected = backPropagate(layers, visits, 0.5).flat(2);
    expect(
      gap(
        network.weights().flatMap(({ data }) => [...data]),
        expected,
      ),
    ).toBeLessThan(1e-4);
  });
});

describeShared('against the reference results of Weka', () => {
  test.each(['iris', 'diabetes', 'vote'])('its weights give its probabilities on %s', async (name) => {
    const { data, classifiers } = reference(`weka_${name}`);
    const { model: weka, probability_first_rows: first } = classifiers.MultilayerPerceptron;
    const file = await readRows(sharedPath(data));
    const { inputs, classes, summary } = await fitRows(file, undefined, { model: 'mlp', epochs: 1 });
    expect(summary.hidden).toBe(weka.hidden_units);
    const biasLast = (units) => Float64Array.from(units.flatMap(([bias, ...weights]) => [...weights, bias]));
    const arrays = { lower: biasLast(weka.hidden_weights), upper: biasLast(weka.output_weights) };
    const link = plainLink(classes.length === 2 ? 1 : classes.length, 1);
    const [values, scores] = [inputs, link].map(({ length }) => new Float64Array(length * first.length));
    for (const i of first.keys()) createRowReader(inputs)(file.rows[i], values, i * inputs.length);
    mlp
      .restore({ arrays }, inputs, { kind: 'classifier', classes, positive: 1 })
      .score(values, first.length, scores);
    expect(gap(probabilitiesOf(link, 1, scores), first.flat())).toBeLessThan(1e-10);
  });

  const { correct } = fixture('mlp-seeds');
  test.each(Object.keys(correct))(
    'accuracy on the split of %s is within its spread over seeds',
    async (name) => {
      const { data, split } = reference(`weka_${name}`);
      const file = await readRows(sharedPath(data));
      const found = [];
      for (const seed of [1, 2, 3]) {
        const model = await fitRows(file, split.train_rows, { model: 'mlp', seed });
        found.push(
          split.test_rows.filter((i) => String(model.predict(file.rows[i])) === file.rows[i][file.target])
            .length,
        );
      }
      expect(found.sort((a, b) => a - b)[1]).toBeGreaterThanOrEqual(Math.min(...correct[name]));
    },
    30_000,
  );
});

describe('the perceptron', () => {
  test('learns an exclusive or, and the seed decides the weights', async () => {
    const x = Array.from({ length: 40 }, (_, i) => [i % 2, (i >> 1) % 2]);
    const y = x.map(([p, q]) => p ^ q);
    const [first, again, other] = await Promise.all(
      [1, 1, 2].map((seed) => fit({ x, y }, { model: 'mlp', hidden: 4, seed })),
    );
    expect(first.predictBatch(x)).toEqual(y);
    expect(again.scoresBatch(x)).toEqual(first.scoresBatch(x));
    expect(other.scoresBatch(x)).not.toEqual(first.scoresBatch(x));
  });

  test('weights shift the probabilities, whatever their scale', async () => {
    const rows = Array.from({ length: 400 }, (_, i) => ({ x: (i >> 1) % 2, y: i % 2 }));
    for (const unit of [1e-6, 1e6]) {
      const weights = rows.map(({ y }) => unit * (y ? 3 : 1));
      const model = await fit(rows, { ...MLP, weights, learningRate: 0.02, epochs: 50 });
      expect(model.probabilities([0])[1]).toBeCloseTo(0.75, 1);
    }
  });

  test('rows past the sample are learned from, and a blank is the middle of the range', async () => {
    const rows = simulate(21_000, { classes: 3, blanks: 0.05 });
    const model = await fit(rows, { ...MLP, epochs: 2 });
    expect(
      model.predictBatch(rows).filter((label, i) => label === rows[i].y).length / rows.length,
    ).toBeGreaterThan(0.55);
    const [low, high] = model.inputs[0].range;
    expect(gap(model.scores([null, 50, 'ear']), model.scores([(low + high) / 2, 50, null]))).toBeLessThan(
      1e-12,
    );
  });

  test('a long fit can be aborted', async () => {
    const controller = new AbortController();
    const onProgress = ({ stage, done }) => stage === 'training' && done > 0 && controller.abort();
    const fitting = fit(simulate(500), { ...MLP, epochs: 1e5, signal: controller.signal, onProgress });
    await expect(fitting).rejects.toMatchObject({ code: 'ABORTED' });
  });

  test.each([{ momentum: 1 }, { learningRate: 0 }, { epochs: 0.5 }])('%o is refused', async (option) => {
    await expect(fit(simulate(20), { ...MLP, ...option })).rejects.toMatchObject({ code: 'BAD_OPTION' });
  });
});
