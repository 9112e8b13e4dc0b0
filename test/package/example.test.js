// The page of `npm run example`, from a file to a download.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { afterAll, beforeAll, expect, test } from 'vitest';
import { forThePage } from '../../examples/browser/messages.js';
import { crossValidate, fit, load, openTable } from '../../src/index.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { meanGap } from '../support/plain.js';
import { describeBrowsers, seriousFindings } from './pages.js';

/** Counts the page's workers. While `held` is set, a new one is given no work, so that its run cannot end by itself. */
const watchWorkers = (page) =>
  page.evaluateHandle(() => {
    const workers = { started: 0, stopped: 0, held: false };
    globalThis.Worker = class extends Worker {
      postMessage(message) {
        workers.started++;
        if (!workers.held) super.postMessage(message);
      }
      terminate() {
        workers.stopped++;
        super.terminate();
      }
    };
    return workers;
  });

const overflow = (page) => page.$eval('html', (html) => html.scrollWidth - html.clientWidth);

const HOSTILE = '</script><img src=x onerror=alert(1)>';

describeBrowsers('the example page', ({ name: browser, visit, download }) => {
  let server;
  let url;

  beforeAll(async () => {
    server = spawn(process.execPath, [projectPath('examples/browser/serve.js')], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await once(server.stdout, 'data'));
  });
  afterAll(() => server?.kill());

  const choose = (page, name, text) =>
    page.setInputFiles('#file', { name, mimeType: 'text/csv', buffer: Buffer.from(text) });

  test('goes from a file to plots and a download at 360 px, and hostile names stay text', async () => {
    const rows = patients(120).map(({ died, ...inputs }, at) => ({
      [HOSTILE]: at === 3 ? '' : { yes: HOSTILE, no: at % 7 ? '0 none' : '0 NONE' }[died],
      ...inputs,
      [`${HOSTILE}2`]: 1,
      later: died,
    }));
    const { page, faults } = await visit(url, { viewport: { width: 360, height: 700 } });
    // A row of empty cells must not shift the outcomes against the risks.
    const csv = toCsv(rows).replace('\n', '\n,,,,,\n');
    await choose(page, 'clinic.csv', csv);
    await page.getByLabel('Outcome column').selectOption({ label: HOSTILE });
    await page.click('summary');
    await page.getByRole('checkbox', { name: 'later' }).uncheck();
    await page.click('#train');

    const table = await openTable(csv);
    const options = { target: HOSTILE, ignore: ['later'] };
    const { pooled } = await crossValidate(table, { ...options, folds: 5 });
    await page.waitForSelector('#results');
    const saved = await download(page, () => page.click('#download'));
    expect(saved.name).toBe('clinic.elr');
    const [model, inNode] = [load(saved.bytes), await fit(table, options)];
    expect(meanGap(model.probabilitiesBatch(rows), inNode.probabilitiesBatch(rows))).toBeLessThan(1e-3);

    expect(await page.textContent('#status')).toBe('Trained on 119 rows.');
    expect(Number(await page.textContent('#auc'))).toBeCloseTo(pooled.auc, 2);
    const path = await page.getAttribute('#roc .curve path', 'd');
    const points = [...path.matchAll(/([\d.]+),([\d.]+)/g)].map(([, x, y]) => [Number(x), Number(y)]);
    const [[left, bottom], [right, top]] = [points[0], points.at(-1)];
    const area = points.slice(1).reduce((sum, [x, y], at) => {
      return sum + (x - points[at][0]) * (bottom - (y + points[at][1]) / 2);
    }, 0);
    expect(area / (right - left) / (bottom - top)).toBeCloseTo(pooled.auc, 2);
    expect(await page.locator('#calibration circle').count()).toBe(10);

    expect(await page.textContent('#class option:checked')).toBe(HOSTILE);
    expect(await page.textContent('#warnings')).toContain(`${HOSTILE}2`);
    expect(await page.locator('img').count()).toBe(0);
    expect(await overflow(page)).toBe(0);
    expect(await seriousFindings(page)).toEqual([]);
    if (browser === 'Chromium') {
      await page.emulateMedia({ colorScheme: 'dark' });
      expect(await seriousFindings(page)).toEqual([]);
    }
    expect(faults).toEqual([]);
  });

  test('takes the example, starts and cancels by keyboard alone, and explains a dropped bad file', async () => {
    const { page, faults } = await visit(url);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Tab', 'Enter');
    await page.waitForSelector('#target:focus');
    expect(await page.textContent('#target option:checked')).toBe('class');
    const workers = await watchWorkers(page);
    // The second Enter must neither cancel nor start another run.
    await press('Tab', 'Tab', 'Tab', 'Enter', 'Enter');
    await page.getByText(/^(The model|Fold \d of 5): /).waitFor();
    await press('Tab', 'Enter');
    expect(await workers.evaluate(({ started, stopped }) => [started, stopped])).toEqual([1, 1]);
    expect(await page.textContent('#status')).toBe('Cancelled.');
    expect(await page.locator('#train:focus').count()).toBe(1);

    await page.evaluate(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['age,died\n61,no\n72,no\n'], 'few.csv'));
      document
        .querySelector('.drop')
        .dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true }));
    });
    await page.getByText('few.csv: 2 columns').waitFor();
    await page.click('#train');
    await page.waitForSelector('#error');
    expect(await page.getByRole('alert').textContent()).toMatch(/"died".*"no"/);
    expect(await page.isVisible('#results')).toBe(false);
    await choose(page, 'picture.png', 'PNG\0\0\0\0');
    await page.getByText('picture.png').waitFor();
    expect(await page.getByRole('alert').textContent()).toMatch(
      /not plain text\. You can choose the encoding [^`]*$/,
    );
    expect(faults).toEqual([]);
  });

  test('survives a double click, counts its folds, and keeps its results, marked, until others replace them', async () => {
    const { page, faults } = await visit(url);
    const rows = patients(30).map((row, at) => ({ ...row, died: at % 10 ? 'no' : 'yes' }));
    await choose(page, 'rare.csv', toCsv(rows));
    const workers = await watchWorkers(page);
    await page.dblclick('#train');
    await page.waitForSelector('#results');
    expect(await workers.evaluate(({ started }) => started)).toBe(1);
    expect(await page.textContent('#method')).toContain('in 3 folds');
    expect(await page.textContent('#warnings')).toContain('uses 3 folds, not 5');
    const subject =
      'This model predicts "died" as a class, from 3 inputs. It was trained on 30 rows of rare.csv.';
    expect(await page.textContent('#subject')).toBe(subject);
    expect(await page.isVisible('#outdated')).toBe(false);

    const outcome = page.getByLabel('Outcome column');
    await outcome.selectOption({ label: 'stage' });
    expect(await page.isVisible('#outdated')).toBe(true);
    await workers.evaluate((all) => Object.assign(all, { held: true }));
    await page.click('#train');
    await page.click('#cancel');
    expect(await page.textContent('#status')).toBe('Cancelled.');
    expect(await page.innerText('#results')).toContain(subject);
    const saved = await download(page, () => page.click('#download'));
    expect(load(saved.bytes).target).toBe('died');
    await outcome.selectOption({ label: 'died' });
    expect(await page.isVisible('#outdated')).toBe(false);

    await choose(page, 'other.csv', toCsv(rows));
    await page.getByText('other.csv: 4 columns').waitFor();
    expect(await page.isVisible('#outdated')).toBe(true);
    expect(faults).toEqual([]);
  });

  test('offers the encoding, the decimal mark and the order of dates, and then fits a number', async () => {
    const { page, faults } = await visit(url, { viewport: { width: 360, height: 700 } });
    // Each date could have the month first, and each price could be in thousands.
    const lines = patients(40).map(({ age }, at) => [
      Math.round(age),
      `0${1 + (at % 9)}/0${1 + (at % 7)}/2024`,
      at === 5 ? '' : (age / 20).toFixed(3).replace('.', ','),
    ]);
    const text = `Größe\tTag\tPreis\n${lines.map((cells) => cells.join('\t')).join('\n')}\n`;
    await choose(page, 'preise.txt', Buffer.from(text, 'latin1'));
    const mend = async (error, choice, value) => {
      await page.waitForSelector('#error');
      expect(await page.textContent('#error')).toContain(error);
      expect(await page.textContent('#error')).toMatch(/^[^`]* You can choose the [^`]*$/);
      await page.getByLabel(choice).selectOption(value);
    };
    await mend('is not utf-8 text', 'Encoding', 'windows-1252');
    expect(await page.isVisible('#decimal')).toBe(false);
    await page.click('#train');
    await mend('with a decimal comma', 'Decimal mark', ',');
    await mend('may have the day first', 'Order of dates', 'dmy');
    await page.waitForSelector('#results');

    const table = await openTable(text, { decimal: ',', dateOrder: 'dmy' });
    const { byTarget } = await crossValidate(table, { target: 'Preis', task: 'regression', folds: 5 });
    expect(Number(await page.textContent('#r2'))).toBeCloseTo(byTarget[0].pooled.r2, 2);
    expect(Number(await page.textContent('#mae'))).toBeCloseTo(byTarget[0].pooled.mae, 2);
    expect(await page.locator('#predictions circle').count()).toBe(39);
    const model = load((await download(page, () => page.click('#download'))).bytes);
    expect([model.kind, model.inputs[0].name]).toEqual(['regressor', 'Größe']);
    expect(model.predict({ Größe: 60, Tag: '2024-03-03' })).toBeCloseTo(3, 0);
    expect(await overflow(page)).toBe(0);
    expect(await seriousFindings(page)).toEqual([]);

    // The choices belong to one file.
    await choose(page, 'unicode.txt', Buffer.from(`\ufeff${text}`, 'utf16le'));
    await mend('unicode.txt', 'Encoding', 'utf-16le');
    await page.getByText('unicode.txt: 3 columns').waitFor();
    expect(await page.textContent('#inputs')).toContain('Größe');
    expect(await page.inputValue('#decimal')).toBe('');
    expect(faults).toEqual([]);
  });
});

test("a message loses its advice on options, and keeps a user's text that looks like one", () => {
  const fault = '"a. `encoding` b" on line 3 is "x", not a finite number.';
  expect(forThePage(`${fault} Read it as blank with \`missing\`.`)).toBe(fault);
});
