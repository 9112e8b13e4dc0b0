// Runs one of the page's cases in headless Chromium.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { servePage } from './server.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];
const INSTALL = 'put chromium on PATH, or open the page of "npm run bench:browser" yourself';

export async function runInChromium(name, { quick, rounds }) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath = NAMES.flatMap((file) => folders.map((folder) => join(folder, file))).find(
    existsSync,
  );
  const empty = { name, contestants: [], rows: [], skipped: [], elapsed: 0 };
  if (!executablePath) return { ...empty, skipped: [{ name: 'Chromium', install: INSTALL }] };
  let server;
  let browser;
  try {
    server = await servePage();
    browser = await (await import('playwright-core')).chromium.launch({ executablePath });
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.waitForSelector('button:enabled');
    const result = await page.evaluate(
      (args) => globalThis.runBrowserCase(...args),
      [name, { quick, rounds }],
    );
    return { ...result, size: [result.size, `Chromium ${browser.version()}`].filter(Boolean).join(', ') };
  } catch (error) {
    return { ...empty, failed: error.message };
  } finally {
    await browser?.close();
    server?.close();
  }
}
