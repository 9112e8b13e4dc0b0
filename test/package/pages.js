// Real Chromium, and servers on loopback for it.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { describeIf } from '../support/shared.js';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

export const describeChromium = describeIf(executablePath, 'no chromium is on PATH');
export const launch = () => chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });

/** Serves what `contentOf` gives for a path, under the content security policy that `policies` has for it. */
export async function serve(contentOf, policies = {}) {
  const server = createServer(({ url }, response) => {
    const content = contentOf(url);
    if (content === undefined) return response.writeHead(url === '/favicon.ico' ? 204 : 404).end();
    if (policies[url]) response.setHeader('content-security-policy', policies[url]);
    const type = extname(url) === '.js' ? 'text/javascript' : 'text/html';
    response.setHeader('content-type', `${type}; charset=utf-8`).end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

/** Opens a page. `faults` gathers its errors, its dialogs, and its requests to anywhere else, which are stopped. */
export async function visit(browser, url, options) {
  const context = await browser.newContext(options);
  const faults = [];
  await context.route(
    ({ origin }) => origin !== new URL(url).origin,
    (route) => {
      faults.push(`request: ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  return { page, faults };
}

export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations
    .filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
