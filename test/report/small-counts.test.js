// No count from 1 to 10 is in a page that hides small counts, or follows from it.
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { simulateCmlCohort } from '../../src/clinical/cml/simulate.ts';
import { fit } from '../../src/index.ts';
import { onPage, revealing, withoutCounts } from '../../src/report/blocks.ts';
import { layOutForPage } from '../../src/report/layout.ts';
import { ShownCounts } from '../../src/report/shown-counts.ts';
import { isSmall } from '../../src/report/small-counts.ts';
import { scratchFolder } from '../support/process.js';
import { clinic, csvOf, readPage, run } from './support.js';

const at = scratchFolder();
const range = (from, to) => Array.from({ length: to - from }, (_, k) => from + k);

/** The page that a command makes of `rows`, with what the command printed as JSON. */
function hidden(line, rows) {
  writeFileSync(at('rows.csv'), csvOf(rows));
  const stdout = run([...line.split(' '), '--json', '--report', 'out.html', '--hide-small-counts'], at());
  const page = readPage(at('out.html'));
  expect(page.text).not.toContain('Some results are left out here');
  return { ...page, text: page.text.split('To repeat this run')[0], result: JSON.parse(stdout) };
}

async function saveModel(rows, features) {
  const model = await fit(rows, { target: 'died', features, model: 'logistic' });
  writeFileSync(at('model.elr'), model.toBytes());
}

describe('the layout', () => {
  const header = { kind: 'Report', title: 'About 7 rows', summary: '' };

  test('leaves out the numbers of a presenter that says nothing about its counts', async () => {
    const undeclared = [{ header }, onPage([{ table: [['rows'], ['7']] }]), { facts: [['Rows', '7']] }];
    const declared = ['No number.', revealing([70], ['70 rows']), withoutCounts(['Seed 1'])];
    const page = await layOutForPage([...undeclared, ...declared], String, true);
    expect(JSON.stringify(page.slice(0, -3))).not.toContain('7');
    expect(page.slice(-3)).toEqual(['No number.', '70 rows', 'Seed 1']);
    expect(JSON.stringify(await layOutForPage(undeclared, String)).match(/7/g)).toHaveLength(3);
  });

  test('words each warning without its count or its code', async () => {
    const warnings = ['few-events', 'missing-score', 'not-yet-written'].map((code) => ({
      code,
      column: 'age',
      message: 'It has 7 rows.',
    }));
    const notices = (await layOutForPage([{ warnings }], String, true)).slice(2).map(({ notice }) => notice);
    expect(notices).toEqual([
      expect.stringMatching(/^There are few events.*"age"/),
      expect.stringMatching(/^Rows with no score were left out/),
      expect.stringMatching(/^The command printed a warning/),
    ]);
    expect(notices.join()).not.toMatch(/7|-/);
  });
});

describe('the counts that have been shown', () => {
  test('no sum or difference of them is a few rows, and nothing else is refused', () => {
    // Sets are unions of a few cells of rows, some of them small, so that near coincidences are common.
    const cells = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 11, max: 40 })), {
      minLength: 6,
      maxLength: 6,
    });
    const sets = fc.array(fc.array(fc.nat(1), { minLength: 6, maxLength: 6 }), {
      minLength: 2,
      maxLength: 5,
    });
    const combinations = (vectors, times) =>
      vectors.reduce(
        (sums, vector) =>
          sums.flatMap((sum) => times.map((k) => sum.map((value, c) => value + k * vector[c]))),
        [Array(6).fill(0)],
      );
    const holds = (sizes, vectors) => {
      const leavesFew = (sum) => isSmall(sum.reduce((total, value, c) => total + value ** 2 * sizes[c], 0));
      const [shown, admitted] = [new ShownCounts(), []];
      for (const vector of vectors) {
        const members = vector.flatMap((has, c) => (has ? range(100 * c, 100 * c + sizes[c]) : []));
        if (shown.admit([{ members }])) admitted.push(vector);
        else expect(combinations([...admitted, vector], [-2, -1, 0, 1, 2]).some(leavesFew)).toBe(true);
      }
      expect(combinations(admitted, [-1, 0, 1]).filter(leavesFew)).toEqual([]);
    };
    fc.assert(fc.property(cells, sets, holds), { seed: 1, numRuns: 300 });
  });

  test('a refused list leaves no trace, and 11 is not small', () => {
    const shown = new ShownCounts();
    expect(shown.admit([{ members: range(0, 50) }, { total: 900 }, 3])).toBe(false);
    expect(shown.admit([{ members: range(0, 47) }, { total: 897 }])).toBe(true);
    expect([37, 36].map((rows) => shown.admit([{ members: range(0, rows) }]))).toEqual([false, true]);
    expect([887, 897, 886].map((total) => shown.admit([{ total }]))).toEqual([false, true, true]);
  });
});

describe('a report', () => {
  const rows = clinic(900);

  test('hides two of four flags that add up to the total, where one is small', () => {
    const races = ['white', 'black', 'asian', 'other'];
    const flagged = rows.map((row, i) => {
      const race = i < 4 ? 3 : Math.max(0, (i % 4) - 1);
      return { ...row, ...Object.fromEntries(races.map((name, k) => [name, Number(k === race)])) };
    });
    const line = `train rows.csv --target died --features age,${races} --model naive-bayes --out race.elr`;
    const lines = hidden(line, flagged).rows.filter(([name]) => races.includes(name.split(' ')[0]));
    expect(lines.map(([, all]) => all)).toEqual(['448 (49.8%)', '224 (24.9%)', 'hidden', 'hidden']);
  });

  test('does not give the size of a small test set', () => {
    const { text, result } = hidden('study cml rows.csv --target risk --models naive-bayes', [
      ...simulateCmlCohort(1)
        .filter(({ risk }) => risk === 'low')
        .slice(0, 14),
      ...simulateCmlCohort(1)
        .filter(({ risk }) => risk === 'high')
        .slice(0, 14),
    ]);
    expect(result.holdout.splits[0].testRows).toBe(10);
    expect(text).toContain('28 rows');
    expect(text).not.toMatch(/10 test|18 rows|holdout, naive|In the holdout/i);
  });

  test('does not give the training rows beside nearly as many evaluated rows', async () => {
    await saveModel(rows, ['age', 'marker']);
    const scored = rows.map((row, i) => ({ ...row, old: i < 3 ? null : row.age }));
    const { text } = hidden('evaluate model.elr rows.csv --score old', scored);
    expect(text).toContain('measured on 897 rows');
    expect(text).toContain('Trained on a hidden number of rows');
    expect(text).not.toMatch(/\b900\b/);
    expect(hidden('evaluate model.elr rows.csv', rows.slice(0, 500)).text).toContain('Trained on 900 rows');
  });

  test('does not give a region beside a site that is nearly all of it', async () => {
    const places = (i) =>
      i < 353 ? ['A', 'North'] : i < 357 ? ['B', 'North'] : [i % 2 ? 'C' : 'D', 'South'];
    const placed = rows.map((row, i) => ({ ...row, site: places(i)[0], region: places(i)[1] }));
    await saveModel(placed, ['age', 'site']);
    const { text, rows: table } = hidden('evaluate model.elr rows.csv --by site,region', placed);
    expect(table.find(([name]) => name === 'region: North')[1]).toBe('357');
    expect(text).not.toMatch(/\b353\b/);
    expect(table.filter(([name]) => /^[A-D]$/.test(name)).map(([name]) => name)).toEqual(['C', 'D']);
    expect(table.find(([name]) => name === '(others, pooled)')[1]).toMatch(/^357 /);

    // Here no site is small, but four rows of a large site are in the other region.
    const straddling = placed.map((row) => ({ ...row, site: row.site.replace('B', 'C') }));
    const second = hidden('evaluate model.elr rows.csv --by site,region', straddling).text;
    expect(second).toContain('site: A 353');
    expect(second).toContain('The subgroups of region are hidden');
  });

  // One input gives the class in all but four rows, so PART's probabilities are near 0 or 1.
  const sharp = rows.map((row, i) => ({ ...row, died: row.age > 60 !== (i % 225 === 0) ? 'yes' : 'no' }));

  test('leaves out a learner whose Brier score counts its few mistakes', () => {
    const line = 'compare rows.csv --target died --features age,marker --models part,naive-bayes --folds 3';
    const { text, plots, result } = hidden(line, sharp);
    const [part, bayes] = result.learners;
    expect(isSmall(900 - part.correct)).toBe(true);
    expect(Math.round(900 * part.risk.brier)).toBe(900 - part.correct);
    expect(text).toContain('The figures of part are left out');
    expect(text).toContain('part did best');
    expect(text).not.toContain('p for the lead');
    expect(text).toContain(bayes.risk.brier.toFixed(4));
    for (const figure of [part.risk.brier, part.risk.log, part.auc, bayes.risk.log - part.risk.log])
      expect(text).not.toContain(figure.toFixed(4));
    expect(plots['Loss: brier'].estimates.map(({ name }) => name)).toEqual(['naive-bayes']);
  });

  test('leaves out the performance of such a learner on its own', () => {
    const { text } = hidden(
      'validate rows.csv --target died --features age,marker --model part --folds 3',
      sharp,
    );
    expect(text).toContain('Performance is not shown');
    expect(text).not.toContain('Brier');
  });
});
