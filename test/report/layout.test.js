// Nothing in a report is cut off or runs together: on a phone, on a desktop, or on A4.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { pageHtml } from '../../src/report/html.ts';
import { describeBrowsers } from '../package/pages.js';
import { scratchFolder } from '../support/process.js';
import { clinic, csvOf, readPage, run } from './support.js';

const at = scratchFolder();
const range = (count) => Array.from({ length: count }, (_, k) => k);
const MARKER = 'plasma_glucose_at_admission_mg_dl';
const PLACES = ['discharged_to_home_self_care', 'DischargedToSkilledNursing', 'Krankenhauswiederaufnahme'];
const rows = clinic(240).map(({ age, marker, died, months, event }, i) => ({
  age,
  [MARKER]: 1e6 * marker,
  status: `${died === 'yes' ? '' : 'not_'}readmitted_within_30d`,
  place: PLACES[(i + Math.floor(age / 10)) % 3],
  days: 60 * months,
  event,
  old: age / 200,
  weight: 1 + (i % 3) / 2,
}));
const INPUTS = `--features age,${MARKER}`;
const LEARNERS = range(7).map((k) => `ls-elr:hidden=5,layer=sigmoid,gamma=${k + 1}`);
const COMMANDS = {
  training: `train rows.csv --time days --event event --horizon 1095,1825 ${INPUTS} --model ls-elr --hidden 5 --out days.elr`,
  evaluation: 'evaluate status.elr rows.csv --score old --by place --weights weight --bootstrap 20',
  validation: `validate rows.csv --target place ${INPUTS} --model naive-bayes --folds 2`,
  comparison: `compare rows.csv --target status ${INPUTS} --models ${LEARNERS} --losses log --holdout`,
};
/** The width of A4 inside the page's margins, in CSS pixels. */
const PAPER = 688;

/** Blocks of sizes that no quick command makes. */
function extremes() {
  const matrix = (classes, cell) => ({
    title: 'Confusion matrix',
    caption: '',
    labels: range(classes).map((k) => `${PLACES[k % 3]}_${k}`),
    cells: range(classes).map(() => range(classes).map(() => cell)),
    weighted: false,
  });
  const table = range(3).map((i) =>
    range(15).map((j) => (i && j ? '-0.1234 (-0.2345 to -0.0123)' : `${PLACES[j % 3]} ${j}`)),
  );
  const points = [1e9, 1e9 + 7].map((x) => [x, -1e3 * x]);
  const chart = { title: MARKER, caption: '', x: { label: MARKER.repeat(3) }, y: { label: 'Cost' } };
  return [
    { header: { kind: 'Report', title: `Predicting ${MARKER}`, summary: '' } },
    { table },
    { facts: [['Terms', { table }]] },
    {
      charts: [
        matrix(2, 1234567),
        matrix(5, 123),
        matrix(12, 1234),
        { ...chart, series: [{ name: MARKER, style: 'dots', points }] },
      ],
    },
  ];
}

beforeAll(async () => {
  writeFileSync(at('rows.csv'), csvOf(rows));
  run(`train rows.csv --target status ${INPUTS} --model logistic --out status.elr`.split(' '), at());
  for (const [name, line] of Object.entries(COMMANDS))
    run([...line.split(' '), '--report', `${name}.html`], at());
  writeFileSync(at('extremes.html'), await pageHtml(extremes(), { footer: '' }));
});

/** Runs in the page. It lists what scrolls sideways, what sticks out of its box, and the labels that overlap. */
function faultsOfLayout() {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const found = all('html, .scroll, th, td')
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .map((box) => `too wide: ${box.textContent.slice(0, 60)}`);
  for (const figure of all('figure')) {
    const edge = figure.getBoundingClientRect();
    const labels = all('svg text', figure).filter(({ textContent }) => textContent);
    for (const part of [...labels, ...all('table, li', figure)]) {
      const { left, right } = part.getBoundingClientRect();
      if (left < edge.left || right > edge.right) found.push(`sticks out: ${part.textContent.slice(0, 60)}`);
    }
    const boxes = labels.map((label) => label.getBoundingClientRect());
    const overlap = (a, b) =>
      Math.min(a.right, b.right) > Math.max(a.left, b.left) &&
      Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 3;
    boxes.forEach((box, k) => {
      if (boxes.slice(0, k).some((other) => overlap(box, other)))
        found.push(`overlaps: ${labels[k].textContent}`);
    });
  }
  return found;
}

test('a comparison opens with its conclusion, draws all seven learners, and explains each table', () => {
  const { text, plots, html } = readPage(at('comparison.html'));
  expect(text).toMatch(
    /of 240 rows\. (Part of .*? )?Conclusion On rows .* did best, with the lowest log loss/,
  );
  expect(plots['ROC curves'].series.filter(({ style }) => style === 'line')).toHaveLength(7);
  expect(new Set(html.match(/<li class="series-[^"]*"/g)).size).toBe(7);
  expect(html.match(/<p class="caption">/g)).toHaveLength(html.match(/<thead>/g).length);
});

test('a confusion matrix says when it is weighted', () => {
  expect(readPage(at('evaluation.html')).text).toMatch(/Confusion matrix \(weighted\).*a sum of weights/);
  expect(readPage(at('validation.html')).text).not.toMatch(/\(weighted\)|a sum of weights/);
  const printed = run('evaluate status.elr rows.csv --weights weight'.split(' '), at());
  expect(printed).toContain('actual \\ predicted (weighted)');
});

describeBrowsers('a report', ({ name: browser, visit }) => {
  const open = (name, width) =>
    visit(pathToFileURL(at(`${name}.html`)).href, { viewport: { width, height: 700 } });

  test.each(['extremes', ...Object.keys(COMMANDS)])(
    'of %s fits each screen, and paper after scrolling',
    async (name) => {
      const { page, faults } = await open(name, 360);
      async function faultsAt(width, event) {
        await page.setViewportSize({ width, height: 700 });
        await page.waitForFunction((wanted) => innerWidth === wanted, width);
        // Either event draws the charts again at once, where a resize would do so a little later.
        await page.evaluate((type) => dispatchEvent(new Event(type)), event);
        return page.evaluate(faultsOfLayout);
      }
      for (const width of [360, 768, 1100])
        expect(await faultsAt(width, 'afterprint'), `${width} px`).toEqual([]);
      // Only Chromium can be made to lay a page out as for print.
      if (browser === 'Chromium') {
        await page.evaluate(() => scrollTo(0, 900));
        await page.emulateMedia({ media: 'print' });
        expect(await faultsAt(PAPER, 'beforeprint'), 'paper').toEqual([]);
      }
      expect(faults).toEqual([]);
      await page.close();
    },
  );

  test("writes each learner's whole name in a chart", async () => {
    const { page } = await open('comparison', 360);
    const labels = await page.locator('[aria-label="Plot: Loss: log"] text').allTextContents();
    const names = labels
      .filter((label) => label.startsWith('ls-elr'))
      .map((label) => label.replaceAll(' ', ''));
    expect(names.sort()).toEqual(LEARNERS.map((name) => name.replace(/[:,]/g, '')));
  });
});
