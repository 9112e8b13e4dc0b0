// The page of `npm run example`, from a file to a download.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { crossValidate, fit, load, openTable } from '../../src/index.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { meanGap } from '../support/plain.js';
import { describeChromium, launch, seriousFindings, visit } from './pages.js';

const HOSTILE = '</script><img src=x onerror=alert(1)>';

describeChromium('the example page', () => {
  let server;
  let url;
  let browser;
  beforeAll(async () => {
    server = spawn(process.execPath, [projectPath('examples/browser/serve.js')], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await once(server.stdout, 'data'));
    browser = await launch();
  });
  afterAll(async () => {
    server?.kill();
    await browser?.close();
  });

  const choose = (page, name, text) =>
    page.setInputFiles('#file', { name, mimeType: 'text/csv', buffer: Buffer.from(text) });

  test('goes from a file to plots and a download at 360 px, and hostile names stay text', async () => {
    const rows = patients(120).map(({ died, ...inputs }, at) => ({
      [HOSTILE]: at === 3 ? '' : { yes: HOSTILE, no: at % 7 ? '0 none' : '0 NONE' }[died],
      ...inputs,
      [`${HOSTILE}2`]: 1,
      later: died,
    }));
    const { page, faults } = await visit(browser, url, { viewport: { width: 360, height: 700 } });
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
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
    expect(download.suggestedFilename()).toBe('clinic.elr');
    const [model, inNode] = [load(readFileSync(await download.path())), await fit(table, options)];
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
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      expect(await seriousFindings(page)).toEqual([]);
    }
    expect(faults).toEqual([]);
  });

  test('takes the example, starts and cancels by keyboard alone, and explains a dropped bad file', async () => {
    const { page, faults } = await visit(browser, url);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Tab', 'Enter');
    await page.waitForSelector('#target:focus');
    expect(await page.textContent('#target option:checked')).toBe('class');
    const [worker] = await Promise.all([page.waitForEvent('worker'), press('Tab', 'Tab', 'Enter')]);
    await page.getByText(/^(The model|Fold \d of 5): /).waitFor();
    await Promise.all([worker.waitForEvent('close'), press('Enter')]);
    expect(await page.textContent('#status')).toBe('Cancelled.');
    expect(await page.locator('#train:focus').count()).toBe(1);

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['age,died\n61,no\n72,no\n'], 'few.csv'));
      return transfer;
    });
    await page.dispatchEvent('.drop', 'drop', { dataTransfer });
    await page.getByText('few.csv: 2 columns').waitFor();
    await page.click('#train');
    expect(await page.getByRole('alert').textContent()).toMatch(/"died".*"no"/);
    expect(await page.isVisible('#results')).toBe(false);
    await choose(page, 'picture.png', 'PNG\0\0\0\0');
    await page.getByText('picture.png').waitFor();
    expect(await page.getByRole('alert').textContent()).toMatch(/not plain text\.$/);
    expect(faults).toEqual([]);
  });
});
