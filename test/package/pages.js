// Real Chromium and Firefox, and servers on loopback for them.
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import axe from 'axe-core';
import { chromium, firefox } from 'playwright-core';
import { afterAll, beforeAll, vi } from 'vitest';
import { describeIf, onPath } from '../support/shared.js';

/** How long a browser may take over one step. It is generous, since CI's machine is slow and busy. */
const PATIENCE_MS = 100_000;

/** Firefox looks up no name, so it reaches only addresses such as 127.0.0.1, and its own services are switched off. */
const FIREFOX_PREFERENCES = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'browser.topsites.contile.enabled': false,
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  // Spare processes only take time from the tests.
  'dom.ipc.processPrelaunch.enabled': false,
};

const BROWSERS = {
  Chromium: {
    type: chromium,
    executablePath: onPath('chromium', 'chromium-browser', 'google-chrome'),
    args: ['--disable-gpu', '--disable-quic'],
  },
  Firefox: {
    type: firefox,
    executablePath: onPath('firefox-esr', 'firefox'),
    // This channel drives an ordinary Firefox through WebDriver BiDi, in place of Playwright's own build.
    // package.json holds Playwright at 1.64, since later ones send a command that Firefox 153 ESR does not know.
    channel: 'moz-firefox',
    firefoxUserPrefs: FIREFOX_PREFERENCES,
    // Without this variable, a released Firefox ignores `services.settings.server`.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
  },
};

export function launch(name = 'Chromium', downloadsPath = undefined) {
  const { type, ...options } = BROWSERS[name];
  return type.launch({ ...options, downloadsPath, timeout: PATIENCE_MS });
}

const describeWith = (name) => describeIf(BROWSERS[name].executablePath, `${name} is not on PATH`);

export const describeChromium = describeWith('Chromium');

/** Does `act`, and gives the `name` and the `bytes` of the file that the browser then saves in `folder`. */
async function download(name, folder, page, act) {
  if (name === 'Chromium') {
    const [saved] = await Promise.all([page.waitForEvent('download'), act()]);
    return { name: saved.suggestedFilename(), bytes: readFileSync(await saved.path()) };
  }
  // Playwright misses the downloads of this Firefox, which writes to a .part file and renames that when it is whole.
  await act();
  const finished = () => {
    const [file, ...others] = readdirSync(folder);
    if (others.length > 0 || !file || file.endsWith('.part') || statSync(join(folder, file)).size === 0)
      throw new Error('No download has finished.');
    return file;
  };
  const file = await vi.waitFor(finished, { timeout: PATIENCE_MS });
  const bytes = readFileSync(join(folder, file));
  rmSync(join(folder, file));
  return { name: file, bytes };
}

/**
 * Runs the tests of `body` once in each browser, as "TITLE in Chromium" and "TITLE in Firefox". `body` is given the
 * browser's `name`, `visit(url, options)` and `download(page, act)`. In Firefox, Playwright cannot emulate dark colours
 * or print media, and reports no workers.
 */
export function describeBrowsers(title, body) {
  for (const name of Object.keys(BROWSERS))
    describeWith(name)(`${title} in ${name}`, () => {
      let browser;
      let downloads;
      beforeAll(async () => {
        downloads = mkdtempSync(join(tmpdir(), 'elr-downloads-'));
        browser = await launch(name, downloads);
      });
      afterAll(async () => {
        await browser?.close();
        rmSync(downloads, { recursive: true, force: true });
      });
      body({
        name,
        visit: (url, options) => visit(browser, url, options),
        download: (page, act) => download(name, downloads, page, act),
      });
    });
}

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
  context.setDefaultTimeout(PATIENCE_MS);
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
