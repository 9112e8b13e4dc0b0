// Making pages with the command line, and reading them back.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { csvCell } from '../../src/io/csv-cell.ts';
import { patients } from '../support/data.js';
import { elr } from '../support/process.js';

export const HOSTILE = '</script><img src=x onerror="document.title=1"><!--';

/** Simulated patients with a date, follow-up and a second number to predict. */
export function clinic(count, seed = 1) {
  const random = createRandom(seed + 100);
  return patients(count, seed).map((row) => ({
    ...row,
    seen: new Date(Date.UTC(2020, 0, 1 + random.integer(700))).toISOString().slice(0, 10),
    months: 1 + random.integer(row.died === 'yes' ? 50 : 90),
    event: Number(row.died === 'yes'),
  }));
}

export const csvOf = (rows) =>
  [Object.keys(rows[0]), ...rows.map(Object.values)]
    .map((cells) => `${cells.map((cell) => csvCell(String(cell ?? ''))).join(',')}\n`)
    .join('');

export function run(args, cwd) {
  const { status, stderr, stdout } = elr(args, { cwd });
  expect(status, stderr).toBe(0);
  return stdout;
}

const decoded = (html) => html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** A page's visible text, its tables' rows and what its plots are drawn from, by title. */
export function readPage(path) {
  const html = readFileSync(path, 'utf8');
  const [main] = /<header>.*<\/main>/s.exec(html);
  const textOf = (part) => decoded(part.replace(/<\/?span>|<wbr>/g, '').replace(/<[^>]*>/g, ' ')).trim();
  const plots = [...main.matchAll(/aria-label="Plot: ([^"]*)" data-drawing="([^"]*)"/g)];
  return {
    html,
    text: textOf(main).replace(/\s+/g, ' '),
    rows: [...main.matchAll(/<tr>(.*?)<\/tr>/g)].map(([, row]) =>
      row
        .split(/<\/t[hd]>/)
        .slice(0, -1)
        .map(textOf),
    ),
    plots: Object.fromEntries(plots.map(([, title, json]) => [decoded(title), JSON.parse(decoded(json))])),
  };
}
