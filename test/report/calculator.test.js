// The calculator in real browsers: one patient, and files as clinics save them.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { fit, load } from '../../src/index.ts';
import { describeBrowsers, seriousFindings } from '../package/pages.js';
import { projectPath } from '../support/data.js';
import { scratchFolder } from '../support/process.js';
import { describeIf, onPath } from '../support/shared.js';
import { clinic, HOSTILE, run } from './support.js';

const at = scratchFolder();
const LONG_LEVEL = 'heart block or conduction defect';
const rows = clinic(240).map(({ age, marker, seen, died, months }, i) => ({
  age,
  marker: Math.fround((marker ?? 1) / 3),
  smoker: i % 2,
  grade: 1 + ((i % 7) % 4),
  ekg: i % 5 ? 'normal' : LONG_LEVEL,
  seen,
  died,
  months,
  cause: died === 'yes' ? 'relapse' : i % 3 ? 'alive' : 'other',
}));
const features = ['age', 'marker', 'smoker', 'grade', 'ekg'];
const LABELS = {
  smoker: { label: 'Smokes', values: { 0: 'No', 1: HOSTILE } },
  cause: { values: { relapse: 'a relapse', other: 'another death' } },
};
const FITS = {
  risk: { target: 'died', features, hidden: 20, gamma: 1 },
  dated: { target: 'died', features: ['age', 'seen'], hidden: 10, gamma: 1 },
  amounts: { target: ['months', 'marker'], task: 'regression', features: ['age', 'smoker'], hidden: 10 },
  hazards: {
    time: 'months',
    event: 'cause',
    positive: 'relapse',
    competing: ['other'],
    horizon: [12, 36],
    features,
    model: 'irls-elr',
    censoring: 'hazard',
    hidden: 10,
    confidenceIntervals: true,
  },
};
const models = {};

beforeAll(async () => {
  writeFileSync(at('labels.json'), JSON.stringify(LABELS));
  for (const [name, options] of Object.entries(FITS)) {
    models[name] = await fit(rows, { ...options, threads: 1 });
    writeFileSync(at(`${name}.elr`), models[name].toBytes());
    const labels = name === 'hazards' ? ['--labels', 'labels.json'] : [];
    run(['export', `${name}.elr`, '--out', `${name}.html`, ...labels], at());
  }
}, 300_000);

const near = (values) => Array.from(values, (value) => expect.closeTo(value, 12));
const percent = (risk) => `${(100 * risk).toFixed(1)}%`;

/** Two patients as German Excel writes them, with their ids under no heading. */
const GERMAN = [
  ';name;age;marker;smoker;grade;ekg;change',
  '007;Müller;61,5;0,4;1;2;normal;-2,28',
  '008;NA;70;0,55;0;3;normal;1,5',
];
const GERMAN_ROWS = [
  [61.5, 0.4, 1, 2, 'normal'],
  [70, 0.55, 0, 3, 'normal'],
];

describeBrowsers('the calculator', ({ name: browser, visit, download }) => {
  let page;
  let faults;
  beforeAll(async () => {
    ({ page, faults } = await visit('about:blank'));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  const open = (name) => page.goto(pathToFileURL(at(`${name}.html`)).href);
  const shown = () =>
    page.locator('#result data').evaluateAll((all) => all.map(({ value }) => Number(value)));
  const field = (label) => page.getByLabel(label, { exact: true });
  const entries = (label) => field(label).locator('option').allTextContents();
  const scores = () => download(page, () => page.getByRole('link', { name: 'Download the scores' }).click());
  const error = () => page.innerText('#scored .error');

  async function give(name, lines, encoding = 'utf8') {
    writeFileSync(at(name), `${lines.join('\r\n')}\r\n`, encoding);
    await page.setInputFiles('#file', at(name));
  }

  async function scoreGerman() {
    await open('risk');
    await give('station.csv', GERMAN, 'latin1');
    expect(await error()).toMatch(/not utf-8 text.*Choose its encoding below\.$/i);
    await page.getByLabel('Encoding').selectOption('windows-1252');
    return scores();
  }

  async function expectFitForPhones() {
    await page.setViewportSize({ width: 360, height: 740 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    expect(await seriousFindings(page)).toEqual([]);
    await page.setViewportSize({ width: 1100, height: 740 });
  }

  test('a European file comes back with its separator, decimal commas, accents and ids', async () => {
    const { name, bytes } = await scoreGerman();
    const lines = bytes.toString().split('\n');
    expect([name, lines[0]]).toEqual(['station-scored.csv', `\ufeff${GERMAN[0]};label;p_no;p_yes;notes`]);
    for (const [i, row] of GERMAN_ROWS.entries()) {
      const cells = lines[i + 1].split(';');
      expect(cells.slice(0, 8).join(';')).toBe(GERMAN[i + 1]);
      expect(cells.slice(9, 11).join(';')).toMatch(/^0,\d+;0,\d+$/);
      expect(cells.slice(9, 11).map((cell) => Number(cell.replace(',', '.')))).toEqual(
        near(models.risk.probabilities(row)),
      );
    }
    // The next file is not read in this one's encoding.
    await give('next.csv', GERMAN);
    await page.getByText('Scored 2 rows of next.csv').waitFor();
    expect((await scores()).bytes.equals(bytes)).toBe(true);
  });

  // The download is the same in both browsers, and LibreOffice is slow to start.
  if (browser === 'Chromium')
    describeIf(onPath('localc'), 'LibreOffice Calc is not on PATH')('and LibreOffice', () => {
      test('with German settings, the download opens as numbers', async () => {
        writeFileSync(at('german.csv'), (await scoreGerman()).bytes);
        // Semicolons, double quotes, UTF-8, from line 1, no column formats, and the language de-DE.
        const german = '--infilter=Text - txt - csv (StarCalc):59,34,76,1,,1031';
        const profile = `-env:UserInstallation=${pathToFileURL(at('office'))}`;
        execFileSync('localc', [profile, '--headless', german, '--convert-to', 'fods', 'german.csv'], {
          cwd: at(),
          stdio: 'pipe',
        });
        const [, first] = readFileSync(at('german.fods'), 'utf8').match(
          /<table:table-row.*?<\/table:table-row>/gs,
        );
        const numbers = [...first.matchAll(/office:value-type="float" office:value="([^"]*)"/g)].map(
          ([, value]) => Number(value),
        );
        expect(numbers).toEqual(
          near([7, 61.5, 0.4, 1, 2, -2.28, ...models.risk.probabilities(GERMAN_ROWS[0])]),
        );
        expect(first).toContain('>Müller<');
      }, 300_000);
    });

  test("Excel's Unicode text comes back as Unicode text", async () => {
    await open('risk');
    const lines = GERMAN.map((line) => line.replaceAll(';', '\t'));
    await give('ward.txt', [`\ufeff${lines[0]}`, ...lines.slice(1)], 'utf16le');
    await page.getByLabel('Encoding').selectOption('utf-16le');
    const { name, bytes } = await scores();
    expect(name).toBe('ward-scored.txt');
    expect(bytes.toString('utf16le')).toMatch(
      RegExp(`^\ufeff${lines[0]}\t.*\n${lines[1]}\t(?:no|yes)\t0,\\d`),
    );
  });

  test('a doubtful decimal mark and order of dates are asked for, one after the other', async () => {
    await open('dated');
    await give('visits.csv', ['age;seen', '61.125;01/02/2021', '70.250;03/04/2021']);
    await page.getByLabel('Decimal mark').selectOption('.');
    await page.getByLabel('Order of dates').selectOption('mdy');
    const { data } = Papa.parse((await scores()).bytes.toString(), { header: true });
    expect([Number(data[0].p_yes)]).toEqual(near([models.dated.probabilities([61.125, '2021-01-02'])[1]]));
  });

  test('doubtful rows are counted, and the added columns are those of elr predict', async () => {
    await open('hazards');
    await give('ward.csv', [
      features.join(),
      '125,0.4,1,2,normal',
      '60,,,,',
      '60,0.4,1,2,normal',
      '61,0.4,0,2,paced',
    ]);
    const { bytes } = await scores();
    expect(await page.locator('#scored li').allTextContents()).toEqual([
      '1 row with a value outside the training range: age',
      '1 row with a category that the model does not know: ekg',
      '1 row with a blank: marker, smoker, grade, ekg',
    ]);
    expect(await page.innerText('#scored')).toContain('Check 3 rows.');
    const printed = run(
      ['predict', 'hazards.elr', 'ward.csv', '--keep', features.join(), '--interval', '0.95', '--notes'],
      at(),
    );
    const [inPage, inNode] = [bytes.toString(), printed].map(
      (text) => Papa.parse(text, { dynamicTyping: true }).data,
    );
    expect(inPage).toEqual(
      inNode.map((cells) =>
        cells.map((cell) => (typeof cell === 'number' ? expect.closeTo(cell, 12) : cell)),
      ),
    );
    expect(inPage[1].at(-1)).toMatch(/"age" is 125/);
  });

  test('the first ten bad cells are named, with advice that works on the page', async () => {
    await open('risk');
    await give('bad.csv', [features.join(), '60,0.4,1,2,normal', ...Array(6).fill('n.d.,low,1,2,normal')]);
    expect(await error()).toMatch(/12 cells.*first 10/);
    const listed = await page.locator('#scored li').allTextContents();
    expect([listed.length, listed[1], listed[8]]).toEqual([
      10,
      '"marker" on line 3 of bad.csv is "low", which is not a number.',
      '"age" on line 7 of bad.csv is "n.d.", which is not a number.',
    ]);
    await expectFitForPhones();
    // Firefox reports a change on Enter only if the text was typed.
    await page.getByLabel('Words for a blank').pressSequentially('n.d., low');
    await page.keyboard.press('Enter');
    await page.getByText('Scored 7 rows').waitFor();
    await give('letter.pdf', ['%PDF-1.4']);
    expect(await error()).toMatch(/ as CSV\.$/);
  });

  test('few values are a choice, and the printed ends of a range are inside it', async () => {
    await open('risk');
    expect(await entries('smoker')).toEqual(['(unknown)', '0', '1']);
    expect(await entries('grade')).toEqual(['(unknown)', '1', '2', '3', '4', 'Other…']);
    for (const end of (await page.innerText('#range-1')).match(/-?[\d.]+/g)) {
      await field('marker').fill(end);
      expect(await page.textContent('#note-1')).toBe('');
    }
    await page.click('#clear');
    await field('smoker').selectOption({ label: '1' });
    await field('grade').selectOption({ label: 'Other…' });
    await field('grade: other value').fill('2.5');
    expect([await shown(), await page.innerText('#note-3')]).toEqual([[], 'Type a whole number.']);
    await field('grade: other value').fill('5');
    expect(await shown()).toEqual(near([models.risk.probabilities([null, null, 1, 5, null])[1]]));
    expect(await page.innerText('#result')).toMatch(/Chance of “died”.*Outside the training range: grade/s);
  });

  test('a model of the first release offers the choices that its ranges suggest, and takes any other value', async () => {
    const path = projectPath('test/fixtures/format-1-choices.elr');
    run(['export', path, '--out', 'first.html'], at());
    await open('first');
    expect(await entries('grade')).toEqual(['(unknown)', '1', '2', '3', 'Other…']);
    expect(await entries('age')).toEqual([]);
    await field('grade').selectOption({ label: 'Other…' });
    await field('grade: other value').fill('1.5');
    expect(await shown()).toEqual(near([load(readFileSync(path)).probabilities([null, 1.5])[1]]));
  });

  test('typical values fill only the empty fields, and the result names them', async () => {
    await open('risk');
    await field('age').fill('71');
    await field('ekg').selectOption({ label: LONG_LEVEL });
    await page.click('#typical');
    expect([await field('age').inputValue(), await page.textContent('#printed-4')]).toEqual([
      '71',
      LONG_LEVEL,
    ]);
    expect(await page.innerText('#result')).toContain('assumed for: marker, smoker, grade.');
    await field('marker').fill('0.4');
    expect(await page.innerText('#result')).toContain('assumed for: smoker, grade.');
  });

  test('the drivers, the curve and the causes follow the horizon that is picked', async () => {
    await open('hazards');
    const row = [80, 0.4, 1, 4, 'normal'];
    for (const j of [0, 1]) await field(features[j]).fill(String(row[j]));
    for (const [label, entry] of [
      ['Smokes', HOSTILE],
      ['grade', '4'],
      ['ekg', 'normal'],
    ])
      await field(label).selectOption({ label: entry });
    const { hazards } = models;
    const typical = hazards.inputs.map((input) => input.fill ?? input.commonest);
    for (const [k, horizon] of [12, 36].entries()) {
      await page.getByLabel('Show the details of').selectOption({ label: `Risk by ${horizon} months` });
      const [relapse, other] = hazards.risks(row, horizon);
      expect(await page.locator('.causes li').allTextContents()).toEqual([
        `a relapse${percent(relapse)}`,
        `another death${percent(other)}`,
        `None of these${percent(1 - relapse - other)}`,
      ]);
      const points = (await page.locator('.effect').allTextContents())
        .map((text) => /^(raises|lowers) it by ([\d.]+) points$/.exec(text))
        .reduce((total, [, word, size]) => total + (word === 'raises' ? size : -size) * 1, 0);
      // Each of five effects is rounded to a tenth.
      expect(Math.abs(points - 100 * (relapse - hazards.risk(typical, horizon)))).toBeLessThan(0.26);
      expect(await page.innerText('#result')).toContain(
        hazards.confidenceInterval(row)[k].map(percent).join(' to '),
      );
    }
    // The dots' heights above the curve's start are in the ratio of the risks.
    const floor = Number(/,([\d.]+)/.exec(await page.locator('#curve .risk').first().getAttribute('d'))[1]);
    const [early, late] = await page
      .locator('#curve circle')
      .evaluateAll((all) => all.map((dot) => Number(dot.getAttribute('cy'))));
    expect((floor - early) / (floor - late)).toBeCloseTo(hazards.risk(row, 12) / hazards.risk(row, 36), 6);
    // A cause's name starts after its colour key.
    const [item, name] = await Promise.all(
      ['.causes li', '.causes li span'].map((part) =>
        page
          .locator(part)
          .first()
          .evaluate((shown) => {
            const range = document.createRange();
            range.selectNodeContents(shown);
            return (shown.tagName === 'LI' ? shown : range).getBoundingClientRect().left;
          }),
      ),
    );
    expect(name - item).toBeGreaterThan(20);
    expect([await page.locator('#curve .risk').count(), await page.locator('img').count()]).toEqual([2, 0]);
    await expectFitForPhones();
  });

  test('a regressor shows its intervals, and the drivers of the target that is picked', async () => {
    await open('amounts');
    await field('age').fill('80');
    await page.getByLabel('Show the details of').selectOption({ label: 'Predicted marker' });
    const ends = models.amounts.predictionInterval([80, null])[1];
    // A width between 1 and 10 has three digits with two decimals.
    expect(Math.floor(Math.log10(ends[1] - ends[0]))).toBe(0);
    const [low, high] = ends.map((end) => end.toFixed(2));
    expect(await page.innerText('#result')).toContain(`95% prediction interval: ${low} to ${high}`);
    expect(await page.innerText('#drivers')).toContain(`Predicted marker: ${(await shown())[1].toFixed(2)},`);
  });

  test('Save, Copy and Print hold the values, the result, the date and the name of the model', async () => {
    await open('risk');
    await field('age').fill('71');
    await field('ekg').selectOption({ label: LONG_LEVEL });
    const risk = percent(models.risk.probabilities([71, null, null, null, LONG_LEVEL])[1]);
    const stamp = /Date: \d{4}-\d\d-\d\d \d\d:\d\d\W+Model: risk\.elr \([\da-f]{8}\)/;
    const saved = (await download(page, () => page.click('#save'))).bytes.toString();
    expect(saved).toMatch(stamp);
    expect(saved.split('\n')).toEqual(
      expect.arrayContaining([
        'age: 71',
        `ekg: ${LONG_LEVEL}`,
        `Chance of “died”: ${risk}`,
        'What drives it',
      ]),
    );

    // A test must touch neither the machine's clipboard nor its printer.
    await page.evaluate(() => {
      navigator.clipboard.writeText = async (text) => Object.assign(window, { copiedText: text });
      window.print = () => dispatchEvent(new Event('beforeprint'));
    });
    await page.click('#copy');
    const undated = (text) => text.replace(/Date: .*/, '');
    expect(undated(await page.evaluate(() => window.copiedText))).toBe(undated(saved));
    await page.click('#print');
    expect(await page.textContent('#stamp')).toMatch(stamp);

    if (browser !== 'Chromium') return;
    await page.emulateMedia({ media: 'print' });
    await page.evaluate(() => scrollTo(0, 200));
    const [form, outcome] = await Promise.all(
      ['#form', '.outcome'].map((part) => page.locator(part).boundingBox()),
    );
    expect([form.y < 0, outcome.y]).toEqual([true, form.y]);
    expect(await page.innerText('#form')).toContain(LONG_LEVEL);
    expect([await page.isVisible('#stamp'), await field('ekg').isVisible()]).toEqual([true, false]);
    await page.emulateMedia({ media: 'screen' });
  });
});
