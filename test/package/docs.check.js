// Runs the examples of the README and the manual, each page in a folder of its own with simulated files.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { fit } from '../../src/index.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { elr, runNode, scratchFolder } from '../support/process.js';

/** Commands that install, benchmark or start Spark. The other checks, and the benchmarks, run those. */
const ELSEWHERE = /^(npm|npx (?!elr)|node (bench|examples)|export|conda|curl|spark-submit|RSCRIPT=|cd|git)/;
const TABLES = ['patients', 'new', 'held-out', 'test', 'clinic', 'north', 'south', 'march'];

function simulated(count, seed) {
  const { uniform, integer } = createRandom(100 + seed);
  return patients(count, seed).map(({ age, died, ...rest }, i) => ({
    patient: `${seed}-${i}`,
    name: `name ${seed}-${i}`,
    address: `address ${seed}-${i}`,
    age: Math.min(95, Math.max(20, Math.round(age))),
    ...rest,
    sex: ['f', 'm'][integer(2)],
    spleen: integer(12),
    platelets: 150 + integer(600),
    blasts: integer(6),
    eosinophils: integer(6),
    basophils: integer(14),
    mean_radius: 10 + 10 * uniform(),
    mean_texture: 15 + 10 * uniform(),
    worst_smoothness: 0.1 + 0.1 * uniform(),
    sokal: uniform() + (died === 'yes'),
    sampling_weight: 1 + integer(3),
    months: 1 + integer(died === 'yes' ? 100 : 160),
    died: Number(died === 'yes'),
  }));
}

const at = scratchFolder();
const rows = simulated(200, 1);
const url = (path) => JSON.stringify(pathToFileURL(path).href);

/** What the snippets take as given. A snippet's own `model` stays for the later ones of its page. */
const PRELUDE = `
import { readFileSync } from 'node:fs';
import * as library from 'extreme-logistic';
const rows = JSON.parse(readFileSync('rows.json', 'utf8'));
const x = rows.map(({ age, marker }) => [age, marker]);
Object.assign(globalThis, library, {
  rows, visits: rows, clinicRows: rows, testRows: rows, row: rows[0], x, y: rows.map(({ died }) => died),
  weights: [[0.01, 1]], biases: [0], signal: undefined, onProgress() {}, onWarning() {},
  model: library.load(readFileSync('risk.elr')),
  input: { files: [new Blob([readFileSync('patients.csv')])] },
  fetch: async (name) => new Response(readFileSync(name)),
});`;

beforeAll(async () => {
  const template = at('template');
  mkdirSync(join(template, 'examples'), { recursive: true });
  for (const name of ['wdbc.csv', 'prostate_seer_simulated.csv'])
    cpSync(projectPath(`examples/${name}`), join(template, 'examples', name));
  for (const [k, name] of TABLES.entries())
    writeFileSync(join(template, `${name}.csv`), toCsv(simulated(200, k + 1)));
  writeFileSync(join(template, 'rows.json'), JSON.stringify(rows));
  const model = await fit(rows, { target: 'died', features: ['age', 'stage'], hidden: 20 });
  for (const name of ['risk.elr', 'model.elr']) writeFileSync(join(template, name), model.toBytes());
  mkdirSync(at('node_modules'));
  symlinkSync(projectPath(''), at('node_modules/extreme-logistic'), 'junction');
});

function runCommands(block, cwd) {
  for (const line of block.replaceAll('\\\n', '').split('\n')) {
    const command = line.replace(/(^|\s)#.*/, '').trim();
    if (!command || ELSEWHERE.test(command)) continue;
    const [words, output] = command.replace(/^npx /, '').split(' > ');
    const [program, ...args] = words.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    const { status, stdout, stderr } = elr(args, { cwd, timeout: 300_000 });
    expect([program, status], `${command}\n${stderr}`).toEqual(['elr', 0]);
    if (output) writeFileSync(join(cwd, output), stdout);
  }
}

/** A comment that is a whole literal states the line's value, so it becomes an assertion. */
function withAssertions(code) {
  const isLiteral = (text) => /^[-\d.,:\s[\]{}]+$/.test(text.replace(/'[^']*'|\w+(?=:)/g, '0'));
  const asserted = code.replace(
    /^(const (\w+) = )?(\w.*); \/\/ (.*)$/gm,
    (line, declared, name, value, comment) => {
      if (!isLiteral(comment)) return line;
      return declared ? `${declared}${value}; same(${name}, ${comment});` : `same(${value}, ${comment});`;
    },
  );
  const kept = /^const model = /m.test(code) ? 'globalThis.model = model;' : '';
  return `import { deepStrictEqual as same } from 'node:assert';\n${asserted}\n${kept}`;
}

function runScripts(blocks, cwd) {
  const paths = blocks.map((code, k) => {
    const path = join(cwd, `example-${k}.mjs`);
    // A bundler imports JSON without being told.
    writeFileSync(
      path,
      withAssertions(
        code.replace(/import (\w+) from '\.\/model\.json';/, 'const $1 = globalThis.model.toJSON();'),
      ),
    );
    return `await import(${url(path)});`;
  });
  writeFileSync(join(cwd, 'page.mjs'), [PRELUDE, ...paths].join('\n'));
  const { status, stderr } = runNode(['page.mjs'], { cwd, timeout: 300_000 });
  expect(status, stderr).toBe(0);
}

const blocksOf = (page, language) =>
  [...readFileSync(projectPath(page), 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(
    ([, kind, code]) => (language.test(kind) ? code : []),
  );
/** Its code is an excerpt of the source, which cannot run alone. */
const FOR_DEVELOPERS = 'docs/architecture.md';
const PAGES = [
  'README.md',
  ...readdirSync(projectPath('docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
].filter((page) => page !== FOR_DEVELOPERS);

const hasExamples = (page) =>
  blocksOf(page, /^(js|ts)$/).length > 0 || /^(npx )?elr /m.test(blocksOf(page, /^sh$/).join('\n'));

test.each(PAGES.filter(hasExamples))('the examples of %s run', (page) => {
  const folder = (kind) => {
    const cwd = at(`${page.replace(/\W/g, '-')}-${kind}`);
    cpSync(at('template'), cwd, { recursive: true });
    return cwd;
  };
  const scripts = blocksOf(page, /^(js|ts)$/);
  if (scripts.length > 0) runScripts(scripts, folder('js'));
  const cwd = folder('sh');
  for (const block of blocksOf(page, /^sh$/)) runCommands(block, cwd);
});

test('every link between the pages leads somewhere', () => {
  const anchorsOf = (path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d -]/gu, '')
        .replaceAll(' ', '-'),
    );
  const links = PAGES.flatMap((page) =>
    [...readFileSync(projectPath(page), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(
      ([, file, anchor]) => ({
        page,
        path: file ? join(projectPath(page), '..', file) : projectPath(page),
        anchor,
      }),
    ),
  );
  const leads = ({ path, anchor }) => existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !leads(link))).toEqual([]);
});
