import { describe, expect, test } from 'vitest';
import { compare, crossValidate, evaluate, fit } from '../../src/index.js';
import { openFile } from '../../src/node.js';
import { correctedTTest } from '../../src/stats/significance.js';
import { cacheRows } from '../../src/validation/cached-rows.js';
import { holdoutPlan } from '../../src/validation/holdout.js';
import { readLabelledTable } from '../../src/validation/labelled-table.js';
import { wekaPlan } from '../../src/validation/weka-splits.js';
import { expectRejection } from '../support/refusal.js';
import { describeShared, reference, sharedPath } from '../support/shared.js';
import { patients } from './support.js';

const rows = patients(150);
const OPTIONS = { target: 'died', models: ['logistic', 'naive-bayes'], folds: 3 };
const ONE_SPLIT = { ...OPTIONS, folds: undefined };
const cohortOf = (data, options) =>
  readLabelledTable(data, options, { seed: 1, warn() {}, async report() {} });

describeShared('against Weka', () => {
  const SETS = 'weather.numeric iris labor vote diabetes ionosphere credit-g segment-challenge'.split(' ');

  test.each(SETS)('the splits of %s are the same, row for row', async (name) => {
    const { data, split, cv } = reference(`weka_${name}`);
    const cohort = await cohortOf(await openFile(sharedPath(data)), {});
    const [{ train, test }] = wekaPlan(cohort, { holdout: 0.66 }, 1).splits();
    expect([[...train], [...test]]).toEqual([split.train_rows, split.test_rows]);
    const folds = [...wekaPlan(cohort, {}, 1).splits()];
    expect(folds.flatMap(({ test }) => [...test])).toEqual(cv.stratified_order);
    expect(
      folds.flatMap(({ test, fold }) => Array.from(test, (row) => cv.fold_of_row[row] + 1 - fold)),
    ).toEqual(Array(cohort.rows).fill(0));
    expect(folds.map(({ train }) => [...train.subarray(0, 10)])).toEqual(cv.first_training_rows_by_fold);
  });

  test.each([
    ['weather.numeric', { part: 'PART', 'bayes-net': 'BayesNet', logistic: 'Logistic' }],
    ['iris', { part: 'PART', 'bayes-net': 'BayesNet' }],
    ['labor', { part: 'PART', 'bayes-net': 'BayesNet' }],
    ['diabetes', { part: 'PART', 'bayes-net': 'BayesNet', logistic: 'Logistic' }],
  ])('the counts and errors of %s are the same', async (name, theirs) => {
    const { data, classifiers } = reference(`weka_${name}`);
    const table = await openFile(sharedPath(data));
    for (const method of ['split', 'cv']) {
      const options = { weka: true, holdout: method === 'split', models: Object.keys(theirs) };
      const { learners } = await compare(table, options);
      expect(learners).toHaveLength(options.models.length);
      for (const { model, confusion, correct, kappa, risk } of learners) {
        const weka = classifiers[theirs[model]][method];
        expect([correct, confusion]).toEqual([weka.correct, weka.confusion]);
        expect(kappa).toBeCloseTo(weka.kappa, 10);
        expect(risk.absolute).toBeCloseTo(weka.mean_absolute_error, 4);
        expect(Math.sqrt(risk.squared)).toBeCloseTo(weka.root_mean_squared_error, 4);
      }
    }
  });
});

describe('splits', () => {
  test('held rows come in the order asked, and keep their places', async () => {
    const cohort = await cohortOf(rows.with(1, { ...rows[1], died: null }), OPTIONS);
    const [{ table }] = (await cacheRows(cohort))(Int32Array.of(5, 0, 2));
    const { value: batch } = await table.batches().next();
    expect(batch.cells(0)).toEqual([rows[6].a, rows[0].a, rows[3].a]);
    expect(batch.place(0)).toBe('row 6');
  });

  test('a holdout has the share of each class, and parts no group', async () => {
    const cohort = await cohortOf(rows, OPTIONS);
    const [{ train, test }] = holdoutPlan({ ...cohort, strata: cohort.targets }, 0.66, {}, 1).splits();
    const events = (part) => part.filter((row) => rows[row].died === 'yes').length;
    expect([train.length, new Set([...train, ...test]).size]).toEqual([99, 150]);
    expect(Math.abs(events(train) - 0.66 * (events(train) + events(test)))).toBeLessThanOrEqual(1);
    const groups = cohort.targets.map((_, row) => row % 50);
    const [grouped] = holdoutPlan({ ...cohort, strata: cohort.targets, groups }, 0.66, {}, 1).splits();
    expect([grouped.train.length, new Set(grouped.train.map((row) => row % 50)).size]).toEqual([99, 33]);
  });

  test('a holdout by time tests the latest rows', async () => {
    const orderBy = rows.map((_, row) => -row);
    const seen = new Set();
    const losses = [({ row }) => seen.add(row).size];
    await compare(rows, { ...ONE_SPLIT, holdout: 0.8, orderBy, losses });
    expect([seen.size, Math.max(...seen)]).toEqual([30, 29]);
  });

  test("Weka's shuffle counts the rows that have no class", async () => {
    const tested = async (data) => {
      const seen = [];
      const losses = [({ row }) => seen.push(row)];
      await compare(data, { target: 'died', models: ['naive-bayes'], holdout: true, weka: true, losses });
      return seen;
    };
    const [first, ...rest] = await tested(rows);
    expect(await tested(rows.with(first, { ...rows[first], died: null }))).toEqual(rest);
  });
});

describe('compare', () => {
  test('gives what crossValidate does, weights and all, and tests the lead over the folds', async () => {
    const weights = rows.map((_, row) => 1 + (row % 3));
    const { learners, best } = await compare(rows, { ...OPTIONS, weights, losses: ['log', 'zero-one'] });
    const alone = await Promise.all(
      OPTIONS.models.map((model) => crossValidate(rows, { target: 'died', model, folds: 3, weights })),
    );
    alone.forEach(({ pooled }, at) => {
      expect(learners[at].risk.log).toBeCloseTo(pooled.logLoss, 12);
      expect(learners[at].risk['zero-one']).toBeCloseTo(1 - pooled.accuracy, 12);
      expect(learners[at].auc).toBeCloseTo(pooled.auc, 12);
    });
    expect(best.learner).toBe(OPTIONS.models[+(alone[1].pooled.logLoss < alone[0].pooled.logLoss)]);
    const gaps = alone[0].byFold.map(({ logLoss }, at) => logLoss - alone[1].byFold[at].logLoss);
    expect(best.rivals[0].p).toBeCloseTo((await correctedTTest(gaps, 0.5)).p, 9);
  });

  test('on separate test rows gives what fit and evaluate do', async () => {
    const test = patients(80, 9).map(({ died, ...inputs }) => ({ died, ...inputs }));
    const { learners, verdicts } = await compare(rows, { ...ONE_SPLIT, test });
    const alone = await evaluate(await fit(rows, { target: 'died', model: 'logistic' }), test);
    expect(learners[0].confusion).toEqual(alone.confusion);
    expect(learners[0].risk.brier).toBeCloseTo(alone.brier, 12);
    expect(verdicts.slice(0, 2).map(({ rivals }) => rivals[0].test)).toEqual(['mcnemar', 'paired-t']);
    const [fewer, more] = verdicts[0].rivals[0].onlyWrong;
    expect(more - fewer).toBe(Math.abs(learners[0].correct - learners[1].correct));
    const wrong = test.with(7, { ...test[7], a: 'tall' });
    await expectRejection(
      compare(rows, { ...ONE_SPLIT, test: wrong }),
      'BAD_VALUE',
      /test data: "a" on row 7/,
    );
  });

  test("a user's own loss sees the labels, and can be the cost", async () => {
    const own = ({ actual, predicted }) => (actual === predicted ? 0 : actual === 'yes' ? 5 : 2);
    const costs = { falsePositiveCost: 2, falseNegativeCost: 5 };
    const { learners, best } = await compare(rows, { ...OPTIONS, costs, losses: [own, 'cost'] });
    const [{ risk, confusion }] = learners;
    expect(best.loss).toBe('own');
    expect(risk).toEqual({ own: (2 * confusion[0][1] + 5 * confusion[1][0]) / 150, cost: risk.own });
    await expectRejection(compare(rows, { ...OPTIONS, losses: [() => NaN] }), 'BAD_OPTION', /gave NaN/);
  });

  test('each learner has its own options, and a clear lead is called one', async () => {
    const models = [
      { model: 'logistic', threshold: 0.001, name: 'alarmist' },
      'logistic',
      { model: 'elm', gamma: 1 },
    ];
    const { learners, verdicts } = await compare(rows, { ...OPTIONS, models: models.slice(0, 2), folds: 5 });
    expect(learners[0].sensitivity).toBe(1);
    expect(verdicts[0]).toMatchObject({ learner: 'logistic', significant: true });
    expect(verdicts[1]).toMatchObject({ loss: 'log', significant: false, rivals: [{ p: 1 }] });
    const shared = await compare(rows, { ...ONE_SPLIT, holdout: true, models, hidden: 8 });
    expect(shared.learners.map(({ name }) => name)).toEqual(['alarmist', 'logistic', 'elm gamma=1']);
  });

  test('goes on when a learner fails, but not when all do', async () => {
    const x = rows.slice(0, 12).map(({ a }) => Array.from({ length: 1100 }, (_, j) => a + (j % 7)));
    const data = { x, y: x.map((_, row) => row % 2) };
    const tooLarge = { model: 'mlp', hidden: 10_000, name: 'huge' };
    const { learners, failed, best } = await compare(data, { folds: 2, models: [tooLarge, 'naive-bayes'] });
    expect([learners.length, best.learner]).toEqual([1, 'naive-bayes']);
    expect(failed).toMatchObject([{ name: 'huge', code: 'LIMIT' }]);
    await expectRejection(
      compare(data, { folds: 2, models: [tooLarge] }),
      'LIMIT',
      /"huge" failed in fold 1/,
    );
  });

  test('warns of a label that the inputs determine, and stops when aborted', async () => {
    const determined = rows.map((row) => ({ ...row, died: row.site === 'north' }));
    const warned = async (data) =>
      (await compare(data, { ...OPTIONS, models: ['part'] })).warnings.map(({ code }) => code);
    expect([await warned(determined), await warned(rows)]).toEqual([
      ['outcome-leak', 'label-determined'],
      [],
    ]);
    const control = new AbortController();
    const onProgress = ({ fit }) => fit === 2 && control.abort();
    await expectRejection(compare(rows, { ...OPTIONS, signal: control.signal, onProgress }), 'ABORTED');
  });

  test.each([
    [{ models: ['logistc'] }, /Did you mean "logistic"/],
    [{ models: ['part', 'part'] }, /Two learners/],
    [{ models: [{ model: 'part', hidden: 3 }] }, /part has no option "hidden"/],
    [{ models: [{ model: 'part', features: ['a'] }] }, /same for all/],
    [{ hidden: 10 }, /None of these learners/],
    [{ holdot: true }, /Did you mean "holdout"/],
    [{ holdout: true }, /cannot be used with `folds`/],
    [{ holdout: 66 }, /between 0 and 1/],
    [{ weka: true, group: 'site' }, /cannot be used with `group`/],
    [{ losses: ['cost'] }, /needs `costs`/],
    [{ losses: ['hing'] }, /Did you mean "hinge"/],
    [{ task: 'regression' }, /is for classification and censored follow-up, not for regression/],
    [{ task: 'regression', weka: true }, /`weka` is for classification/],
    [{ models: ['cox'] }, /cox is for censored follow-up/],
  ])('refuses %j', (options, message) =>
    expectRejection(compare(rows, { ...OPTIONS, ...options }), 'BAD_OPTION', message),
  );
});
