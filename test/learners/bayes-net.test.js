import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { bayesNet } from '../../src/learners/bayes-net/bayes-net.js';
import { Discretiser } from '../../src/learners/bayes-net/discretise.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';
import {
  fitRows,
  fixture,
  gap,
  readRows,
  simulate,
  WEKA_SETS,
  weightedAndRepeated,
} from './classic-support.js';

const NET = { model: 'bayes-net', target: 'y' };
const weka = fixture('bayes-net-wdbc');

test.each(weka.fits)(
  `the network and probabilities of ${weka.tool} on wdbc, with $parents parents`,
  async (expected) => {
    const file = await readRows('examples/wdbc.csv');
    const model = await fitRows(file, undefined, { ...NET, target: 'class', parents: expected.parents });
    const named = expected.otherParents.map((others) => [
      'class',
      ...others.map((j) => model.inputs[j].name),
    ]);
    expect(model.summary.network.map(({ parents }) => parents)).toEqual(named);
    const found = file.rows
      .filter((_, i) => i % expected.everyNthRow === 0)
      .map((row) => model.probabilities(row)[model.classes.indexOf(expected.label)]);
    expect(gap(found, expected.probabilities)).toBeLessThan(1e-10);
  },
);

describeShared('against the reference results of Weka', () => {
  test.each(WEKA_SETS)(
    '%s: cuts, probabilities, and every label of the folds',
    async (name) => {
      const { data, cv, classifiers } = reference(`weka_${name}`);
      const { model: expected, probability_first_rows: first, cv: folds } = classifiers.BayesNet;
      const file = await readRows(sharedPath(data));
      const model = await fitRows(file, undefined, { model: 'bayes-net' });
      model.summary.network.forEach(({ cuts }, j) => {
        expect(gap([0, ...(cuts ?? [])], [0, ...(expected.nodes[j].cut_points ?? [])])).toBeLessThan(1e-9);
      });
      expect(gap(model.probabilitiesBatch(file.rows.slice(0, first.length)), first.flat())).toBeLessThan(
        1e-10,
      );

      const models = [];
      for (let fold = 0; fold < 10; fold++) {
        models.push(
          await fitRows(
            file,
            [...file.rows.keys()].filter((i) => cv.fold_of_row[i] !== fold),
            { model: 'bayes-net' },
          ),
        );
      }
      expect(
        file.rows.map((row, i) => model.classes.indexOf(models[cv.fold_of_row[i]].predict(row))),
      ).toEqual(folds.predicted);
    },
    30_000,
  );
});

describe('the Bayesian network', () => {
  test('a second parent learns an exclusive or', async () => {
    const rows = Array.from({ length: 80 }, (_, i) => ({
      p: i % 2 ? 'on' : 'off',
      q: i % 4 < 2 ? 'on' : 'off',
      y: +(i % 2 === +(i % 4 < 2)),
    }));
    expect((await fit(rows, NET)).probabilities(rows[0])).toEqual([0.5, 0.5]);
    const model = await fit(rows, { ...NET, parents: 2 });
    expect(model.summary.network).toEqual([
      { input: 'p', parents: ['y'] },
      { input: 'q', parents: ['y', 'p'] },
    ]);
    expect(model.predictBatch(rows)).toEqual(rows.map(({ y }) => y));
  });

  test('a value on a cut goes below it, and a blank or unseen level is the commonest', async () => {
    const rows = Array.from({ length: 30 }, (_, i) => ({
      x: 2 * i,
      kind: i < 12 ? 'p' : 'q',
      y: +(i >= 10),
    }));
    const model = await fit(rows, NET);
    expect(model.summary.network[0].cuts).toEqual([19]);
    expect(model.scores([19, 'p'])).toEqual(model.scores([0, 'p']));
    expect(model.scores([null, 'new'])).toEqual(model.scores([58, 'q']));
  });

  test('any two values are parted, however near, far or crowded', () => {
    const values = fc.uniqueArray(fc.double({ noNaN: true, noDefaultInfinity: true }).filter(Boolean), {
      minLength: 40,
      maxLength: 200,
    });
    const parted = (column) => {
      const middle = column.toSorted((a, b) => a - b)[column.length >> 1];
      const labels = Int32Array.from(column, (value) => +(value > middle));
      const discretiser = new Discretiser(labels, new Float64Array(column.length).fill(1), 2);
      const cuts = discretiser.findCuts(Float64Array.from(column), [
        Math.min(...column),
        Math.max(...column),
      ]);
      expect(cuts).toHaveLength(1);
      expect(Int32Array.from(column, (value) => +(value > cuts[0]))).toEqual(labels);
    };
    fc.assert(fc.property(values, parted), { seed: 1, numRuns: 50 });
  });

  test('whole weights are repeated rows, past the sample too', async () => {
    const rows = simulate(10_500, { classes: 3, blanks: 0.1 });
    const [weighted, repeated] = await weightedAndRepeated(rows, { ...NET, parents: 2 });
    expect(weighted.summary.network).toEqual(repeated.summary.network);
    expect(
      gap(weighted.probabilitiesBatch(rows.slice(0, 50)), repeated.probabilitiesBatch(rows.slice(0, 50))),
    ).toBeLessThan(1e-10);
  });

  test('too many rows are refused', () => {
    expect(() => bayesNet.checkRows(1_000_001)).toThrow(/at most 1000000 rows/);
  });
});
