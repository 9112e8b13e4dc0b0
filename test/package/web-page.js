// The tutorial docs/tutorials/web-page.md, followed to its end: its page is built, and then used in real browsers.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { blocksOf, linesNotPrinted, runBlocks } from './examples.js';
import { describeBrowsers, seriousFindings, serve } from './pages.js';

/** In Firefox, Playwright's `fill` adds to the text of a number field, where it should replace it. */
function enter(input, value) {
  input.value = value;
  input.dispatchEvent(new Event('input', { bubbles: true }));
}

/** `project` is a folder in which the package is installed by the time that these tests run. */
export function describeWebPageTutorial(project) {
  describe('the web page tutorial', () => {
    let tutorial;
    let server;
    beforeAll(async () => {
      tutorial = readFileSync(
        join(project, 'node_modules/extreme-logistic/docs/tutorials/web-page.md'),
        'utf8',
      );
      await runBlocks(blocksOf(tutorial), project);
      const path = (url) => join(project, 'site', url);
      server = await serve((url) => (existsSync(path(url)) ? readFileSync(path(url)) : undefined));
    });
    afterAll(() => server?.close());

    describeBrowsers('its page', ({ visit }) => {
      test('says what the tutorial says after each change', async () => {
        const { page, faults } = await visit(`${server.origin}/index.html`);
        await page.getByText('Chance that').waitFor();
        const changes = [...tutorial.matchAll(/^\| (?:None|Set (.*) to (\d+)|Empty (.*?)) +\| (.*?) +\|$/gm)];
        expect(changes).toHaveLength(4);
        for (const [, set, value = '', emptied, shown] of changes) {
          await page.$eval('form', (form) => form.reset());
          if (set ?? emptied) await page.getByLabel(set ?? emptied).evaluate(enter, value);
          const printed = await page.innerText('body');
          expect(linesNotPrinted({ shown, printed }), printed).toEqual([]);
        }
        expect(await seriousFindings(page)).toEqual([]);
        expect(faults).toEqual([]);
      });
    });
  });
}
