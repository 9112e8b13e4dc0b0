// The public surface, which every later release must keep. `vitest -u` records additions in surface.txt.
// surface-0.1.0.txt is the first release's, and is never written again: nothing in it may go missing.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { LEARNERS } from '../../src/api/learners.ts';
import { main } from '../../src/cli/main.ts';
import * as clinical from '../../src/clinical.ts';
import * as elr from '../../src/index.ts';
import * as linalg from '../../src/linalg.ts';
import * as metrics from '../../src/metrics.ts';
import * as node from '../../src/node.ts';
import * as onnx from '../../src/onnx.ts';
import * as score from '../../src/score.ts';
import * as survival from '../../src/survival.ts';
import { patients, projectPath } from '../support/data.js';
import { expectRejection } from '../support/refusal.js';
import { cohort, QUICK } from '../survival/support.js';

const asked = vi.hoisted(() => new Set());
vi.mock('../../src/core/options.ts', async (original) => {
  const actual = await original();
  const checkOptions = (options, rules, owner) => {
    for (const name of Object.keys(rules)) asked.add(name);
    actual.checkOptions(options, rules, owner);
  };
  return { ...actual, checkOptions };
});

const ENTRIES = { index: elr, score, linalg, metrics, survival, clinical, onnx, node };
const text = (path) => readFileSync(projectPath(path), 'utf8');
const line = (title, names) => `${title}: ${[...new Set(names)].sort().join(' ')}`;
const matches = (source, pattern) => [...source.matchAll(pattern)].map((match) => match[1]);

const rows = patients(60);
const fitted = { target: 'died', hidden: 4 };
const classifier = await elr.fit(rows, fitted);
const spec = await elr.specify(rows, fitted);
const sums = await elr.accumulate(spec, rows);
const table = await elr.openTable('age,marker,stage\n1,2,I\n');
const [y, p, square] = [[0, 1], [0.2, 0.7], [[1]]];
const codes = { index: 'charlson', system: 'icd9' };

/** For each function that takes options: the arguments before them, and the options that it needs. */
const CALLS = {
  index: {
    accumulate: [spec, rows, {}],
    compare: [rows, { target: 'died' }],
    createPool: [classifier, {}],
    crossValidate: [rows, fitted],
    drift: [classifier, rows, {}],
    effects: [classifier, rows, {}],
    evaluate: [classifier, rows, {}],
    explain: [classifier, rows[0], {}],
    importance: [classifier, rows, {}],
    merge: [[sums], {}],
    openTable: ['a\n1\n', {}],
    readRows: [classifier, table, {}],
    recalibrate: [classifier, rows, {}],
    solve: [sums, {}],
    specify: [rows, fitted],
  },
  linalg: {
    features: [square, { weights: square, biases: [0] }, {}],
    gram: [square, {}],
    ridge: [square, [1], 1, {}],
    solve: [square, [1], {}],
  },
  metrics: Object.fromEntries(
    Object.keys(metrics).flatMap((name) => (name === 'paperChoice' ? [] : [[name, [y, p, {}]]])),
  ),
  survival: {
    timeDependentBrier: [p, y, p, 0.5, {}],
    censoringWeights: [p, y, 0.5, {}],
    concordance: [p, y, p, {}],
    cox: [[[1], [2]], p, y, {}],
    kaplanMeier: [p, y, {}],
    nelsonAalen: [p, y, {}],
    survivalMetrics: [p, y, p, 0.5, {}],
    timeDependentAuc: [p, y, p, 0.5, {}],
    unoConcordance: [p, y, p, 0.5, {}],
  },
  clinical: {
    codeGroups: ['code,category\n1,2\n', { system: 'icd9' }],
    comorbidities: [[], codes],
    comorbidityScore: [[], { index: 'charlson' }],
    confirmedComorbidities: [[], { ...codes, before: '2020-01-01' }],
  },
  node: { openFile: [projectPath('examples/wdbc.csv'), {}] },
};

/** The options that a call knows. It must refuse one that it does not. */
async function optionsOf(call, given) {
  asked.clear();
  const attempt = async () => call(...given.slice(0, -1), { ...given.at(-1), noSuchOption: 1 });
  await expectRejection(attempt(), 'BAD_OPTION', /no option "noSuchOption"/);
  return [...asked];
}

async function commandLines(path = []) {
  const write = vi.spyOn(process.stdout, 'write').mockImplementation(() => true);
  const listen = vi.spyOn(process.stdout, 'on').mockReturnThis();
  await main(['node', 'elr', ...path, '--help']);
  const [help, commands = ''] = write.mock.calls
    .map(([chunk]) => chunk)
    .join('')
    .split('\nCommands:\n');
  for (const spy of [write, listen]) spy.mockRestore();
  const lines = [line(matches(help, /Usage: (.*)/g)[0], matches(help, /^ {2}(?:-\w, )?(--[\w-]+)/gm))];
  for (const name of matches(commands.split('\n\n')[0], /^ {2}(?!help)([a-z-]+)/gm))
    lines.push(...(await commandLines([...path, name])));
  return lines;
}

const sources = readdirSync(projectPath('src'), { recursive: true })
  .filter((name) => name.endsWith('.ts') && !name.includes('generated'))
  .map((name) => text(`src/${name}`))
  .join('\n');
// A code is a field, an argument of `note`, or the start of a row in a table of warnings.
const warningCodes = [
  /(?:(?<!\w)code: |\b(?:note|warn)\(\s*)'(?!code')([a-z-]+)'/g,
  /\[\s*'([a-z]+(?:-[a-z]+)+)',\s+[!a-z]/g,
  /\['([a-z-]+)', '[a-z]+', (?:\(|tiny)/g,
].flatMap((pattern) => matches(sources, pattern));

async function currentSurface() {
  const lines = [];
  for (const [entry, exports] of Object.entries(ENTRIES)) {
    const types = matches(
      matches(text(`src/${entry}.ts`), /^(export [^;(]*;)/gm).join(),
      /\b([A-Z]\w+)(?=,| \})/g,
    ).filter((name) => !(name in exports));
    lines.push(line(`${entry} exports`, Object.keys(exports)), line(`${entry} types`, types));
    for (const [name, given] of Object.entries(CALLS[entry] ?? {}))
      lines.push(line(`${entry} ${name}`, await optionsOf(exports[name], given)));
  }
  for (const model of Object.keys(LEARNERS))
    lines.push(line(`fit ${model}`, await optionsOf(elr.fit, [rows, { model }])));
  const regressor = await elr.fit(rows, { ...fitted, target: 'age', model: 'elm', task: 'regression' });
  for (const held of [classifier, regressor, await elr.fit(cohort(100), QUICK), spec, sums])
    lines.push(line(`a ${held.kind}`, Object.keys(held)));
  lines.push(...(await commandLines()));
  lines.push(
    line('errors', matches(text('src/core/errors.ts'), /\| '(\w+)'/g)),
    line('warnings', warningCodes),
  );
  return `${lines.join('\n')}\n`;
}

/** Each name with the title of its line. */
const entriesOf = (surface) =>
  surface.split('\n').flatMap((entry) => {
    const [title, names = ''] = entry.split(/:(?: |$)/);
    return matches(names, /(\S+)/g).map((name) => `${title}: ${name}`);
  });

const surface = await currentSurface();
const released = readdirSync(projectPath('test/package')).filter((name) => /^surface-.*\.txt$/.test(name));

test.each(released)('nothing in %s has been removed', (name) => {
  const [now, then] = [new Set(entriesOf(surface)), entriesOf(text(`test/package/${name}`))];
  expect(then).toContain('index exports: fit');
  expect(then.filter((entry) => !now.has(entry))).toEqual([]);
});

test('the exports, options, members, commands, flags and codes are those on record', () =>
  expect(surface).toMatchFileSnapshot('surface.txt'));

test('the manual names every export', () => {
  const manual = readdirSync(projectPath('docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => text(`docs/${name}`))
    .join('\n');
  const names = Object.values(ENTRIES).flatMap(Object.keys);
  expect([...new Set(names)].filter((name) => !new RegExp(`\`${name}[\`(]`).test(manual))).toEqual([]);
});

test('the page of errors and warnings has every warning code', () => {
  const page = text('docs/reference/errors.md');
  expect(warningCodes.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});

test("the page of options has every option of the main entry's functions", () => {
  const page = text('docs/reference/options.md');
  // These take one or two options that are not declared with help, and the page of the API describes them.
  const undeclared = /^index (exports|types|merge|openTable|readRows):/;
  const options = entriesOf(surface).filter(
    (entry) => /^(index|fit) /.test(entry) && !undeclared.test(entry),
  );
  expect(options).toContain('index compare: losses');
  expect(options.filter((entry) => !page.includes(`| \`${entry.split(': ')[1]}\``))).toEqual([]);
});
