// The calculator and the reports in real browsers, opened from files.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import Papa from 'papaparse';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { fit } from '../../src/index.ts';
import { calculatorHtml } from '../../src/report/calculator/page.ts';
import { describeBrowsers } from '../package/pages.js';
import { scratchFolder } from '../support/process.js';
import { clinic, csvOf, HOSTILE, run } from './support.js';

/** Engines may differ in the last bit of Math.exp. */
const near = (values) => Array.from(values, (value) => expect.closeTo(value, 14));
const FORMULA = '=HYPERLINK("x")';

describeBrowsers('pages', ({ visit, download }) => {
  const at = scratchFolder();

  const hostile = ({ age, marker, stage, seen, died }) => ({
    age,
    [HOSTILE]: marker,
    stage: stage === 'I' ? HOSTILE : stage,
    seen,
    died: died === 'yes' ? HOSTILE : FORMULA,
  });
  const rows = clinic(300).map(hostile);
  const patient = { age: 71.5, [HOSTILE]: 1.25, stage: HOSTILE, seen: '2021-03-04' };
  let faults;
  let page;
  let model;

  const open = (name) => page.goto(pathToFileURL(at(name)).href);
  const shown = () =>
    page.locator('#result data').evaluateAll((all) => all.map(({ value }) => Number(value)));
  const writeRaw = (name, table) => writeFileSync(at(name), Papa.unparse(table));

  async function enter({ inputs }, row) {
    for (const [j, { name, type }] of inputs.entries()) {
      const control = page.locator(`#input-${j}`);
      await (type === 'number'
        ? control.fill(String(row[name] ?? ''))
        : control.selectOption({ label: row[name] }));
    }
  }

  async function expectWellMade() {
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [
      ['light', 1100],
      ['dark', 360],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 740 });
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
      const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
      expect(serious.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('main').innerText()).toContain(HOSTILE);
    expect(await page.locator('.plot > svg').count()).toBe(await page.locator('.plot').count());
  }

  beforeAll(async () => {
    ({ page, faults } = await visit('about:blank'));
    model = await fit(rows, { target: 'died', positive: HOSTILE, hidden: 40 });
    writeFileSync(at('model.elr'), model.toBytes());
    writeRaw('test.csv', clinic(200, 2).map(hostile));
    run(['export', 'model.elr', '--out', 'calculator.html', '--test', 'test.csv', '--title', HOSTILE], at());
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  test("the calculator gives Node's risk by keyboard, with what drives it", async () => {
    await open('calculator.html');
    expect([await page.title(), await shown()]).toEqual([HOSTILE, []]);
    for (const keys of ['71.5', '1.25', '<']) {
      await page.keyboard.press('Tab');
      await page.keyboard.type(keys);
    }
    await page.getByLabel('seen', { exact: true }).fill(patient.seen);
    expect(await page.locator('#input-3').getAttribute('type')).toBe('date');
    expect(await shown()).toEqual(near([model.probabilities(patient)[model.classes.indexOf(HOSTILE)]]));
    await page.locator('.drivers .raises', { hasText: 'age 71.5' }).waitFor();
    await expectWellMade();
  });

  test('a blank is missing, a comma is read or refused, and text and far values are named', async () => {
    await open('calculator.html');
    await enter(model, patient);
    const risk = (age) => [model.probabilities({ ...patient, age })[model.classes.indexOf(HOSTILE)]];
    for (const [typed, result, note] of [
      ['', risk(null), /^Blank: filled with the training median, \d/],
      ['63,5', risk(63.5), /^Read as 63.5/],
      ['1,234', [], /could mean 1.234 or 1234/],
      ['old', [], /“old” is not a number/],
      ['63%', [], /Leave out the % sign/],
      ['150', risk(150), /^Outside the training range/],
    ]) {
      await page.fill('#input-0', typed);
      expect(await shown()).toEqual(near(result));
      expect(await page.innerText('#note-0')).toMatch(note);
    }
    expect(risk(null)).not.toEqual(risk(0));
  });

  test('a dropped file is scored, with no formula in the download, and a bad one is explained', async () => {
    await open('calculator.html');
    const given = rows.slice(0, 30).map((row, i) => ({ [FORMULA]: `@id${i}`, ...row }));
    await page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], 'ward.csv'));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, Papa.unparse(given));
    const saved = await download(page, () => page.getByRole('link').press('Enter'));
    expect(saved.name).toBe('ward-scored.csv');
    const [head, ...body] = Papa.parse(saved.bytes.toString().trim()).data;
    expect(body.flatMap((cells) => cells.slice(-3, -1).map(Number))).toEqual(
      near(model.probabilitiesBatch(given)),
    );
    expect(head[0]).toBe(`'${FORMULA}`);
    expect([head, ...body].flat().filter((cell) => /^[=@]/.test(cell))).toEqual([]);

    writeRaw('bad.csv', [patient, { ...patient, age: 'old' }]);
    await page.setInputFiles('#file', at('bad.csv'));
    expect(await page.innerText('#scored .error')).toMatch(/"age" on line 3 of bad.csv is "old"[^-]*$/);
    expect(await page.getByRole('link').count()).toBe(0);
  });

  const survival = { time: 'months', event: 'event', horizon: [12, 36] };
  const regression = { target: ['months', 'event'], task: 'regression' };
  const outcomes = { cox: survival, 'ls-elr': survival, logistic: survival, elm: regression };
  test.each(Object.keys(LEARNERS).map((name) => [name, outcomes[name] ?? { target: 'stage' }]))(
    '%s %j scores as Node does',
    async (name, options) => {
      const size = /el[rm]/.test(name)
        ? { hidden: 20, gamma: 1 }
        : /klr/.test(name)
          ? { gamma: 1, width: 1 }
          : {};
      const own = await fit(clinic(120), {
        model: name,
        features: ['age', 'marker', 'died'],
        ...size,
        ...options,
      });
      const text = { kind: 'Calculator', title: name, summary: '', footer: '' };
      writeFileSync(at('own.html'), await calculatorHtml(own, [{ header: text }]));
      await open('own.html');
      const row = { age: 66, marker: null, died: 'yes' };
      await enter(own, row);
      const expected = {
        classifier: () => own.probabilities(row).sort((a, b) => b - a),
        survival: () => [...own.riskBatch([row])],
        regressor: () => own.predict(row),
      }[own.kind]();
      expect(await shown()).toEqual(near(expected));
      await page.locator('#drivers h3').waitFor();
    },
  );

  test('a report draws its plots, on screen and on paper', async () => {
    run(
      ['evaluate', 'model.elr', 'test.csv', '--score', HOSTILE, '--by', 'stage', '--report', 'report.html'],
      at(),
    );
    await open('report.html');
    // Five of performance, and an effect curve for each of the four inputs.
    expect(await page.locator('.plot > svg').count()).toBe(9);
    await expectWellMade();
    expect((await page.pdf()).subarray(0, 5).toString()).toBe('%PDF-');
  });

  test("a comparison's report does too, and the policy forbids any request", async () => {
    writeFileSync(at('more.csv'), csvOf(rows));
    run(
      [
        'compare',
        'more.csv',
        '--target',
        'died',
        '--models',
        'logistic,part',
        '--holdout',
        '--report',
        'both.html',
      ],
      at(),
    );
    await open('both.html');
    await expectWellMade();
    expect(faults).toEqual([]);
    expect(
      await page.evaluate(() =>
        fetch('data:,x').then(
          () => 'fetched',
          () => 'refused',
        ),
      ),
    ).toBe('refused');
    await expect.poll(() => faults.join()).toMatch(/Content.Security.Policy|page’s settings blocked/);
    await open('both.html');
    faults.length = 0;
  });
});
