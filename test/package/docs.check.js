// Runs the examples of the README and the manual, each page in a folder of its own, and checks their links.
// The README and the tutorials start in an empty project. The other pages are also given simulated files.
import { spawnSync } from 'node:child_process';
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
import { beforeAll, expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { fit } from '../../src/index.ts';
import { patients, projectPath, toCsv } from '../support/data.js';
import { scratchFolder } from '../support/process.js';
import { describeIf } from '../support/shared.js';
import { blocksOf, linesNotPrinted, runBlocks } from './examples.js';

const TABLES = ['patients', 'new', 'held-out', 'test', 'clinic', 'north', 'south', 'march', 'april'];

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

/** What the scripts of a guide take as given. */
const GIVEN = `
import { readFileSync, writeFileSync } from 'node:fs';
import * as library from 'extreme-logistic';
const rows = JSON.parse(readFileSync('rows.json', 'utf8'));
const x = rows.map(({ age, marker }) => [age, marker]);
Object.assign(globalThis, library, {
  rows, visits: rows, clinicRows: rows, testRows: rows, row: rows[0], x, y: rows.map(({ died }) => died),
  weights: [[0.01, 1]], biases: [0], signal: undefined, onProgress() {}, onWarning() {},
  model: library.load(readFileSync('given.elr')),
  keepModel: (model) => writeFileSync('given.elr', model.toBytes()),
  input: { files: [new Blob([readFileSync('patients.csv')])] },
  fetch: async (name) => new Response(readFileSync(name)),
});`;

/** A script's own `model` stays for the later ones of its page. A bundler imports JSON without being told. */
const withGiven = (code) => `import './given.mjs';
${code.replace(/import (\w+) from '\.\/model\.json';/, 'const $1 = globalThis.model.toJSON();')}
${/^const model = /m.test(code) ? 'keepModel(model);' : ''}`;

beforeAll(async () => {
  const write = (name, content) => writeFileSync(at(`given/${name}`), content);
  cpSync(projectPath('examples'), at('given/examples'), { recursive: true });
  for (const [k, name] of TABLES.entries()) write(`${name}.csv`, toCsv(simulated(200, k + 1)));
  write('rows.json', JSON.stringify(rows));
  write('given.mjs', GIVEN);
  const model = await fit(rows, { target: 'died', features: ['age', 'stage'], hidden: 20 });
  for (const name of ['risk.elr', 'model.elr', 'given.elr']) write(name, model.toBytes());
});

const read = (page) => readFileSync(projectPath(page), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(projectPath('docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];
/** Its code is an excerpt of the source, which cannot run alone. */
const FOR_DEVELOPERS = 'docs/architecture.md';

async function checkExamples(page, blocks) {
  const cwd = at(page.replace(/\W/g, '-'));
  const startsEmpty = page === 'README.md' || page.startsWith('docs/tutorials/');
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  symlinkSync(projectPath(''), join(cwd, 'node_modules/extreme-logistic'), 'junction');
  if (!startsEmpty) cpSync(at('given'), cwd, { recursive: true });
  for (const output of await runBlocks(blocks, cwd, startsEmpty ? undefined : withGiven)) {
    expect
      .soft(output.shown.trim(), `An output is empty. The example printed:\n${output.printed}`)
      .not.toBe('');
    expect.soft(linesNotPrinted(output), `The example printed:\n${output.printed}`).toEqual([]);
  }
}

for (const page of PAGES.filter((name) => name !== FOR_DEVELOPERS)) {
  const blocks = blocksOf(read(page));
  const runs = ({ language, code }) =>
    /^(js|ts|python)$/.test(language) || (language === 'sh' && /^(npx )?elr /m.test(code));
  if (!blocks.some(runs)) continue;
  const python = blocks.flatMap(({ language, code }) => (language === 'python' ? code : []));
  const imports = python
    .join('')
    .match(/^(import|from) .*/gm)
    ?.join('; ');
  const hasPython = !imports || spawnSync('python', ['-c', imports]).status === 0;
  describeIf(hasPython, `no \`python\` on PATH can run: ${imports}`)(page, () => {
    test('its examples run, and print what it shows', () => checkExamples(page, blocks));
  });
}

test.each([
  ['AUC 0.91 on 1,000 rows', 'Reading\nAUC   0.93 on 1,020 rows', true],
  ['Trained in … s: 12%', 'Trained in 3.2 s: 15%', true],
  ['AUC 0.91', 'AUC 0.81', false],
  ['label 1', 'label 0', false],
  ['benign', 'not benign', false],
  ['first\nsecond', 'second\nfirst', false],
])('a shown output %j beside the real %j passes: %s', (shown, printed, passes) => {
  expect(linesNotPrinted({ shown, printed }).length === 0).toBe(passes);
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
  // A reader of the installed package has no source, tests or benchmarks to follow a link to.
  const packed = ['README.md', 'LICENSE', 'package.json', ...JSON.parse(read('package.json')).files];
  const isPacked = (path) => packed.some((name) => path.startsWith(projectPath(name)));
  const leads = ({ path, anchor }) =>
    existsSync(path) && isPacked(path) && (!anchor || anchorsOf(path).includes(anchor));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !leads(link))).toEqual([]);
});

test('the index of the manual links to every page', () => {
  const index = 'docs/README.md';
  const isListed = (page) => read(index).includes(`](${page.slice('docs/'.length)})`);
  const pages = PAGES.filter((page) => page.startsWith('docs/') && page !== index);
  expect(pages.filter((page) => !isListed(page))).toEqual([]);
});
