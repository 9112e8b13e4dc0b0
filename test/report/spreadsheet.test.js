// A clinic's sheet, with a date, a column of no values and an empty row, through the commands.
import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openFile } from '../../src/api/node.ts';
import { crossValidate, fit, readRows } from '../../src/index.ts';
import { horizonText } from '../../src/report/format.ts';
import { survivalComparison } from '../../src/report/tasks/survival-comparison.ts';
import { scratchFolder } from '../support/process.js';
import { clinic, csvOf, readPage, run } from './support.js';

const at = scratchFolder();
const rows = clinic(200).map((row, i) => ({ ...row, id: `P${i}`, notes: null }));
const features = ['age', 'marker', 'seen', 'notes'];
const INPUTS = ['--features', features.join()];
const OPTIONS = { target: 'died', features, model: 'logistic' };

beforeAll(() => {
  const empty = Object.fromEntries(Object.keys(rows[0]).map((name) => [name, null]));
  writeFileSync(at('sheet.csv'), csvOf(rows.toSpliced(50, 0, empty)));
  writeFileSync(at('clean.csv'), csvOf(rows));
});

test('out-of-fold predictions line up with readRows across an empty row', async () => {
  const table = await openFile(at('sheet.csv'));
  const read = await readRows(await fit(table, OPTIONS), table, { keep: ['id'] });
  const [[sheet], [clean]] = await Promise.all(
    [table, rows].map(async (data) => (await crossValidate(data, { ...OPTIONS, folds: 2 })).predictions),
  );
  expect(read.map(({ id }) => id !== null)).toEqual(Array.from(sheet.fold, (fold) => fold > 0));
  expect([...sheet.probabilities]).toEqual([...clean.probabilities].toSpliced(100, 0, NaN, NaN));
});

test("validate's predictions keep the empty row, and its report is that of the clean file", () => {
  const [clean, sheet] = ['clean.csv', 'sheet.csv'].map((file) => {
    const outputs = ['--predictions', 'p.csv', '--keep', 'id', '--report', 'v.html'];
    run(['validate', file, '--target', 'died', ...INPUTS, '--model', 'logistic', ...outputs], at());
    return readPage(at('v.html')).plots;
  });
  expect(sheet).toEqual(clean);
  const lines = readFileSync(at('p.csv'), 'utf8').split('\n');
  expect(lines[51]).toMatch(/^51,1,,+$/);
  expect(lines[52]).toMatch(/^52,1,\d+,P50,/);
});

test('a date is shown as one, and a blank column gets no field', () => {
  const trained = run(
    ['train', 'sheet.csv', '--target', 'died', ...INPUTS, '--model', 'logistic', '--out', 'm.elr'],
    at(),
  );
  expect(trained).toMatch(/1 of dates \(seen\)\s.*\s*1 always blank/);
  expect(run(['explain', 'm.elr', 'sheet.csv', '--row', '1'], at())).toMatch(
    RegExp(`seen +${rows[0].seen} +202\\d-`),
  );
  const bayes = run(
    ['train', 'sheet.csv', '--target', 'died', ...INPUTS, '--model', 'naive-bayes', '--out', 'b.elr'],
    at(),
  );
  expect(bayes).toMatch(/seen +202\d-\d\d-\d\d \(/);
  expect(trained).toContain('seen (a day)');
  run(['export', 'm.elr', '--out', 'm.html'], at());
  const { html, text } = readPage(at('m.html'));
  expect(html).toContain('<input id="input-2" type="date"');
  expect(text).not.toContain('notes');
});

test("compare draws each learner's ROC curve, whose area is its AUC, unless counts are hidden", () => {
  const compare = (...more) => {
    const args = [
      'compare',
      'clean.csv',
      ...INPUTS,
      '--holdout',
      '0.5',
      '--report',
      'c.html',
      '--json',
      ...more,
    ];
    return { ...JSON.parse(run(args, at())), ...readPage(at('c.html')) };
  };
  const classes = ['--target', 'died', '--models', 'naive-bayes,logistic'];
  const timed = compare(
    '--time',
    'months',
    '--event',
    'event',
    '--horizon',
    '30',
    '--models',
    'cox,logistic',
    '--bootstrap',
    '0',
  );
  for (const [{ learners, plots }, title] of [
    [compare(...classes), 'ROC curves'],
    [timed, 'ROC curves, by 30 months'],
  ]) {
    for (const learner of learners) {
      const { points } = plots[title].series.find(({ name }) => name === learner.name);
      const area = points
        .slice(1)
        .reduce((sum, [x, y], i) => sum + ((x - points[i][0]) * (y + points[i][1])) / 2, 0);
      expect(area).toBeCloseTo((learner.byHorizon?.[0] ?? learner).auc, 1.7);
    }
  }
  expect(Object.keys(compare(...classes, '--hide-small-counts').plots).join()).not.toContain('ROC');
});

test("with Weka's splits, compare prints the confusion matrix", () => {
  const args = [
    'compare',
    'clean.csv',
    '--target',
    'died',
    ...INPUTS,
    '--weka',
    '--holdout',
    '--models',
    'part',
  ];
  const [no, yes] = JSON.parse(run([...args, '--json'], at())).learners[0].confusion;
  expect(run(args, at())).toMatch(
    RegExp(`predicted +no +yes\\nno +${no.join(' +')}\\nyes +${yes.join(' +')}`),
  );
});

test.each([
  ['Follow-up (months)', [12, 24, 60], '12, 24 and 60 months'],
  ['os_years', 1, '1 year'],
  ['time', 5, 'time 5'],
  ['days or weeks', 5, 'days or weeks 5'],
])('horizons of the column %s are put in words', (time, horizons, text) => {
  expect(horizonText({ time }, horizons)).toBe(text);
});

test("a comparison's curve of follow-up is not lowered by splits whose risks sit at different levels", () => {
  const outcome = { kind: 'survival', time: 'months', event: 'died', horizons: [5] };
  const observations = {
    outcome,
    targets: Float64Array.of(1, 1, 0, 9, 0, 0, 1, 1, 0, 9, 0, 0),
    weights: Float64Array.of(1, 1, 1, 1),
  };
  const learners = [{ name: 'right in each', values: Float64Array.of(0.2, 0.1, 0.9, 0.8) }];
  expect(
    survivalComparison.curves({ observations, splits: [2, 2], learners })[0].series[0].points,
  ).toContainEqual([0, 1]);
});

test('a report gives the mean AUC too where pooling the folds lowers it', () => {
  // The risk falls from one period to the next, and each fold has learned the level of the earlier ones.
  const drifting = Array.from({ length: 150 }, (_, i) => ({
    i,
    x: i % 10,
    y: i % 10 >= [1, 9, 5][Math.floor(i / 50)],
  }));
  writeFileSync(at('drift.csv'), csvOf(drifting));
  const args = [
    '--target',
    'y',
    '--model',
    'naive-bayes',
    '--order-by',
    'i',
    '--folds',
    '2',
    '--report',
    'd.html',
  ];
  const { mean, pooled } = JSON.parse(run(['validate', 'drift.csv', ...args, '--json'], at()));
  expect(readPage(at('d.html')).text).toContain(
    `${mean.auc.toFixed(3)} as a mean over the folds, and ${pooled.auc.toFixed(3)} pooled`,
  );
});
