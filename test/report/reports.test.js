// What the reports say, read from the files.
import { existsSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { simulateCohort } from '../../src/clinical/prostate/simulate.ts';
import { studyProstate } from '../../src/clinical/prostate/study.ts';
import { fit } from '../../src/index.ts';
import { layOutForPage } from '../../src/report/layout.ts';
import { exposure } from '../../src/report/results/model.ts';
import { prostateDocument } from '../../src/report/results/prostate-study.ts';
import { isSmall, mergeNeighbours } from '../../src/report/small-counts.ts';
import { elr, scratchFolder } from '../support/process.js';
import { clinic, csvOf, readPage, run } from './support.js';

const at = scratchFolder();
const INPUTS = ['--features', 'age,marker,stage,site'];
const rows = clinic(600).map((row, i) => ({
  ...row,
  marker: i % 150 === 0 ? null : row.marker,
  site: i < 3 ? 'Rare Island' : ['North', 'South', 'West'][i % 3],
}));
const died = rows.filter((row) => row.died === 'yes').length;

function report(...args) {
  const stdout = run([...args, '--report', 'out.html', '--json'], at());
  return { ...readPage(at('out.html')), result: JSON.parse(stdout) };
}

const steps = (values) => values.slice(1).map((value, i) => value - values[i]);
const leading = (cell) => Number(cell.replaceAll(',', '').split(' ')[0]);

let model;
beforeAll(async () => {
  writeFileSync(at('rows.csv'), csvOf(rows));
  model = await fit(rows, { target: 'died', features: INPUTS[1].split(','), hidden: 30 });
  writeFileSync(at('model.elr'), model.toBytes());
});

test('train shows cross-validated figures, and how to repeat the run', () => {
  // With noise for labels, only a fit judged on its own rows would look good.
  const noise = rows.slice(0, 200).map((row, i) => ({ ...row, died: rows[i + 200].died }));
  writeFileSync(at('my noise.csv'), csvOf(noise));
  const options = ['--target', 'died', ...INPUTS, '--model', 'ls-klr', '--width', '0.1', '--seed', '7'];
  const { text, plots } = report('train', 'my noise.csv', ...options, '--out', 'noise.elr');
  const { pooled } = JSON.parse(
    run(['validate', 'my noise.csv', ...options, '--folds', '5', '--json'], at()),
  );
  expect(pooled.auc).toBeLessThan(0.65);
  expect(text).toContain(`AUC ${pooled.auc.toFixed(3)} Brier`);
  expect(text).toContain('They are not a validation');
  expect(text).toContain(`elr train 'my noise.csv' ${options.join(' ')}`);
  expect(text).toMatch(/extreme-logistic \d+\.\d+\.\d+.* Seed 7 .*SHA-256 [0-9a-f]{64}/);
  expect(Object.keys(plots)).toEqual([
    'ROC curve',
    'Calibration',
    'Decision curve',
    'Importance',
    'The γ path',
    ...INPUTS[1].split(',').map(() => expect.stringMatching(/^Effect of /)),
  ]);
});

test("evaluate's plots and table agree with counts made by hand, and hold no row", () => {
  const { plots, result, rows: table, text, html } = report('evaluate', 'model.elr', 'rows.csv');
  expect(text).toContain('look like the very rows that the model was trained on');
  const roc = plots['ROC curve'].series[0].points;
  const area = roc.slice(1).reduce((sum, [x, y], i) => sum + ((x - roc[i][0]) * (y + roc[i][1])) / 2, 0);
  expect(area).toBeCloseTo(result.auc, 3);

  const [threshold, benefit] = plots['Decision curve'].series[0].points[30];
  const treated = rows.filter((row) => model.probabilities(row)[1] >= threshold);
  const gains = treated.map((row) => (row.died === 'yes' ? 1 : -threshold / (1 - threshold)));
  expect(benefit).toBeCloseTo(gains.reduce((a, b) => a + b) / rows.length, 3);

  const tenths = plots.Calibration.series[0].points;
  expect(tenths.reduce((sum, [, observed]) => sum + observed, 0) / 10).toBeCloseTo(died / rows.length, 3);
  expect(table).toContainEqual(['Rows', '600', String(600 - died), String(died)]);
  expect(table.find(([name]) => name === 'Rare Island')[1]).toBe('3 (0.5%)');
  expect(rows.filter(({ age }) => html.includes(String(age).slice(0, 9)))).toEqual([]);
});

test("compare's intervals are the corrected resampled t's", () => {
  const args = ['--models', 'logistic,naive-bayes', '--losses', 'log', '--folds', '5'];
  const { plots, result } = report('compare', 'rows.csv', '--target', 'died', ...INPUTS, ...args);
  const { risk, riskBySplit } = result.learners[0];
  const mean = riskBySplit.log.reduce((a, b) => a + b) / 5;
  const variance = riskBySplit.log.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 4;
  // Student's t at 97.5%, with 4 degrees of freedom.
  const reach = 2.776445 * Math.sqrt(variance * (1 / 5 + 1 / 4));
  const { interval } = plots['Loss: log'].estimates.find(({ name }) => name === 'logistic');
  expect(interval).toEqual([expect.closeTo(risk.log - reach, 3), expect.closeTo(risk.log + reach, 3)]);
});

describe('--hide-small-counts', () => {
  test('merging keeps every row and leaves no small count', () => {
    const parts = fc.array(fc.tuple(fc.nat(25), fc.nat(25)), { minLength: 1 });
    const totals = (all) => [0, 1].map((k) => all.reduce((sum, counts) => sum + counts[k], 0));
    const holds = (given) => {
      const merged = mergeNeighbours(given).map(({ counts }) => counts);
      expect(merged.flat().filter(isSmall)).toEqual([]);
      expect(totals(merged)).toEqual(totals(given).some(isSmall) ? [0, 0] : totals(given));
    };
    fc.assert(fc.property(parts, holds), { seed: 1 });
  });

  /** The counts between all the cuts that the ROC curve and the confusion matrix give, taken together. */
  function derivable({ plots, rows: table }) {
    const cuts = plots['ROC curve'].series[0].points.map(([x, y]) =>
      [x * (600 - died), y * died].map(Math.round),
    );
    const called = table.filter(([name]) => name.startsWith('Actual')).map((row) => leading(row[2]));
    expect(called).toHaveLength(2);
    return [0, 1].flatMap((k) => steps([...cuts.map((cut) => cut[k]), called[k]].sort((a, b) => a - b)));
  }

  test('none follows from curves, matrix, totals, percentages or subgroups', () => {
    const args = ['evaluate', 'model.elr', 'rows.csv', '--by', 'site,stage'];
    expect(derivable(report(...args)).some(isSmall)).toBe(true);
    const page = report(...args, '--hide-small-counts');
    expect(derivable(page).filter(isSmall)).toEqual([]);

    const treated = page.plots['Decision curve'].series[0].points.map(
      ([cut]) => rows.filter((row) => model.probabilities(row)[1] >= cut).length,
    );
    const bands = page.plots['ROC curve'].series[0].points.map(([x, y]) =>
      Math.round(x * (600 - died) + y * died),
    );
    expect(treated.length).toBeGreaterThan(2);
    expect(bands).toEqual(expect.arrayContaining(treated));

    const sites = page.rows.slice(page.rows.findIndex(([name]) => name === 'site') + 1);
    expect(sites.map(([name]) => name).at(-1)).toBe('(others, pooled)');
    expect(sites.flatMap((row) => row.slice(1).map(leading)).filter(isSmall)).toEqual([]);
    expect(sites.reduce((sum, row) => sum + leading(row[1]), 0)).toBe(600);
    expect(page.rows).toContainEqual(['(blank)', 'hidden', 'hidden', 'hidden']);
    expect(page.text).toContain('stage: II ');
    expect(page.html).not.toMatch(/Rare Island|site: North/);
  });

  test('a matrix with a small cell takes the figures that count with it', () => {
    const { text, result } = report(
      'evaluate',
      'model.elr',
      'rows.csv',
      '--threshold',
      '0.1',
      '--hide-small-counts',
    );
    expect(result.confusion.flat().some(isSmall)).toBe(true);
    expect(text).toContain('AUC');
    expect(text).not.toMatch(/Confusion|Accuracy|Sensitivity|Kappa|Precision/);
  });

  test('a small outcome hides performance and the split of the cohort', () => {
    const few = [
      ...rows.filter((row) => row.died === 'no').slice(0, 100),
      ...rows.filter((row) => row.died === 'yes').slice(0, 7),
    ];
    writeFileSync(at('few.csv'), csvOf(few));
    const { text, plots, rows: table } = report('evaluate', 'model.elr', 'few.csv', '--hide-small-counts');
    expect(text).toContain('Performance is not shown');
    expect(Object.keys(plots)).toEqual(['The γ path']);
    expect(table.slice(1, 3)).toEqual([
      ['Rows', '107'],
      ['Outcome', 'hidden'],
    ]);
  });

  test('no Kaplan-Meier step is a few events', () => {
    // With nobody censored early, a step times the group's size is its events.
    writeFileSync(
      at('whole.csv'),
      csvOf(rows.map((row) => ({ ...row, months: row.event ? row.months : 90 }))),
    );
    const args = [
      '--time',
      'months',
      '--event',
      'event',
      '--horizon',
      '40',
      '--model',
      'cox',
      '--folds',
      '2',
    ];
    const { plots } = report('validate', 'whole.csv', ...INPUTS, ...args, '--hide-small-counts');
    const events = plots['Kaplan-Meier by risk group'].series.flatMap(({ name, points }) =>
      steps(points.map(([, share]) => -share * Number(/\d+/.exec(name)))).map(Math.round),
    );
    expect(events.reduce((a, b) => a + b)).toBe(rows.filter((row) => row.event && row.months <= 40).length);
    expect(events.length).toBeGreaterThan(6);
    expect(events.filter(isSmall)).toEqual([]);
  });

  test('the prostate study shows its plots, and no small count of men', async () => {
    const { analysis, summary } = await simulateCohort({ men: 800, seed: 1, horizon: 120 }, {});
    const study = await studyProstate(analysis, { models: ['naive-bayes'], bootstrap: false }, summary);
    const [plain, hidden] = await Promise.all(
      [false, true].map((hide) => layOutForPage(prostateDocument(study, analysis), String, hide)),
    );
    const counts = (blocks) =>
      blocks.flatMap(({ table = [] }) =>
        table
          .flatMap((row) => row.slice(1))
          .filter((cell) => /^[\d,]+( \([\d.]+%\))?$/.test(cell))
          .map(leading),
      );
    expect(counts(plain).some(isSmall)).toBe(true);
    expect(counts(hidden)).toContain(800);
    expect(JSON.stringify(hidden)).toContain('Congestive heart failure (elix_chf)');
    expect(counts(hidden).filter(isSmall)).toEqual([]);
    const [first] = hidden.find((block) => block.charts).charts;
    expect(first.estimates[0].value).toBe(study.models[0].learners[0].concordance);
  });

  test('the CML study shows no count of mistakes', () => {
    const { text, plots, result } = report(
      'study',
      'cml',
      '--models',
      'naive-bayes,part',
      '--hide-small-counts',
    );
    expect(result.holdout.learners.some(({ confusion }) => confusion.flat().some(isSmall))).toBe(true);
    expect(text).toContain('on simulated patients');
    expect(text.split('As published')[0]).not.toMatch(/Accuracy|zero-one|Confusion|correct /);
    expect(plots).toHaveProperty(['Loss: log']);
  });
});

test.each([
  [['--hide-small-counts'], /needs --report/],
  [['--report', 'rows.csv'], /also an input/],
  [['--report', 'new.elr'], /another output/],
])('train %j is refused before any work', (flags, message) => {
  const { status, stderr } = elr(['train', 'rows.csv', '--target', 'died', '--out', 'new.elr', ...flags], {
    cwd: at(),
  });
  expect([status, existsSync(at('new.elr'))]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});

test("export refuses a model that gives patients' rows away, unless the user insists", async () => {
  const options = { target: 'died', features: ['age', 'marker'] };
  writeFileSync(at('kernel.elr'), (await fit(rows.slice(0, 60), { ...options, model: 'ls-klr' })).toBytes());
  const args = ['export', 'kernel.elr', '--out', 'kernel.html'];
  const { status, stderr } = elr(args, { cwd: at() });
  expect([status, existsSync(at('kernel.html'))]).toEqual([1, false]);
  expect(stderr).toMatch(/holds its training rows.*--include-training-rows/);
  run([...args, '--include-training-rows'], at());
  expect(readPage(at('kernel.html')).text).toContain('Guard it as you do the data');

  const lone = rows.slice(0, 60).map((row, i) => (i < 2 ? { ...row, died: 'unknown' } : row));
  expect(exposure(await fit(lone, { ...options, model: 'naive-bayes' }))).toMatch(
    /one class has fewer than 3/,
  );
  expect(exposure(await fit(rows.slice(0, 9), { ...options, model: 'part' }))).toMatch(
    /only 9 training rows/,
  );
  expect(exposure(model)).toBeUndefined();
});
