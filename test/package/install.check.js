// `npm run test:package`: the package as users get it, installed in empty folders outside the checkout.
// It packs a copy of the working tree, so that files which git ignores cannot hide a fault of the build.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, describe, expect, test } from 'vitest';
import { projectPath } from '../support/data.js';
import { scratchFolder } from '../support/process.js';

const at = scratchFolder();
const manifest = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
const entries = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => manifest.name + path.slice(1));
const tarball = at(`${manifest.name}-${manifest.version}.tgz`);
const repository = `git+${pathToFileURL(at('repository'))}`;
// The outer npm's view of this project must not reach the inner one.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix|node_env|git_dir)$/i.test(name)),
);

function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  expect(status, `${args.join(' ')}\n${error ?? ''}${stdout}${stderr}`).toBe(0);
  return stdout;
}
const node = (cwd, ...args) => run(cwd, process.execPath, ...args);
const npm = (cwd, ...args) => node(cwd, process.env.npm_execpath, ...args);
const tool = (path) => projectPath(`node_modules/${path}`);

/** Uses every entry. `load` is the module system's way of getting one. */
const program = (load) => `
  const assert = ${load('node:assert')};
  const { ElrError, compare, evaluate, fit } = ${load('extreme-logistic')};
  const { loadModel, openFile, saveModel } = ${load('extreme-logistic/node')};
  const { load } = ${load('extreme-logistic/score')};
  for (const entry of [${entries.map(load)}]) assert.ok(Object.keys(entry).length > 0);
  (async () => {
    const table = await openFile('wdbc.csv');
    const model = await fit(table, { target: 'class', hidden: 50, threads: 2 });
    assert.deepEqual(model.summary.warnings, []);
    await saveModel(model, 'library.elr');
    const saved = await loadModel('library.elr');
    assert.throws(() => load(new Uint8Array(9)), ElrError);
    await assert.rejects(async () => loadModel('absent.elr'), ElrError);
    const compared = await compare(table, { target: 'class', models: ['ls-elr', 'naive-bayes'], folds: 3, repeats: 1 });
    assert.match(JSON.stringify(compared), /"corrected-t","p":0\\.\\d/);
    console.log((await evaluate(load(saved.toBytes()), table)).auc);
  })();`;

const TYPED = `
  ${entries.map((entry, k) => `import * as entry${k} from '${entry}';`).join('\n')}
  import { ElrError, type ErrorCode, evaluate, fit } from 'extreme-logistic';
  import { openFile } from 'extreme-logistic/node';
  import { load } from 'extreme-logistic/score';
  export async function use(error: unknown): Promise<number[] | ErrorCode> {
    const table = await openFile('wdbc.csv');
    const model = await fit(table, { target: 'class' });
    await evaluate(load(model.toBytes()), table);
    (await fit(table, { target: 'size', model: 'elm', task: 'regression' })).predict({}).toFixed();
    // @ts-expect-error
    await fit(table, { hiden: 5 });
    // @ts-expect-error
    model.risk({});
    return error instanceof ElrError ? error.code : model.probabilities({});
  }`;

let packed;
beforeAll(() => {
  const files = run(projectPath(''), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((name) => name && existsSync(projectPath(name))))
    cpSync(projectPath(file), at(join('repository', file)));
  const git = (...args) => run(at('repository'), 'git', '-c', 'user.name=test', '-c', 'user.email=', ...args);
  git('init');
  git('add', '.');
  git('commit', '--no-gpg-sign', '-m', 'The working tree');
  npm(at('repository'), 'ci', '--ignore-scripts', '--no-audit', '--prefer-offline');
  const report = npm(
    at('repository'),
    'pack',
    '--json',
    '--foreground-scripts=false',
    '--pack-destination',
    at(),
  );
  [packed] = JSON.parse(report);
  console.log(`Packed ${packed.size} bytes; unpacked ${packed.unpackedSize} in ${packed.entryCount} files.`);
});

describe('the tarball', () => {
  test('holds the build and its notices, and no tests, benchmarks or peers', () => {
    const paths = packed.files.map(({ path }) => path);
    const others = paths.filter((path) => !/^(dist|spark)\//.test(path));
    expect(others.sort()).toEqual(['LICENSE', 'README.md', 'package.json']);
    expect(paths.filter((path) => /\b(tests?|bench|peers|node_modules|pyc)\b/.test(path))).toEqual([]);
    const notices = readFileSync(at('repository/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/@stdlib\/math-base-special-betainc\n.*Apache License/s);
  });

  test('passes publint', async () => {
    const pack = { tarball: Uint8Array.from(readFileSync(tarball)).buffer };
    const { messages, pkg } = await publint({ pack, level: 'warning' });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test('passes are-the-types-wrong', () => {
    expect(node(at(), tool('@arethetypeswrong/cli/dist/index.js'), tarball)).toContain('No problems found');
  });

  test('has a command in one file, which runs with no node_modules', () => {
    cpSync(at('repository/dist/spark/elr.cjs'), at('alone/elr.cjs'));
    const args = [projectPath('examples/wdbc.csv'), '--target', 'class', '--hidden', '50', '--threads', '2'];
    expect(node(at('alone'), 'elr.cjs', 'train', ...args, '--out', 'model.elr')).toContain('569');
  });
});

describe.each([
  ['the tarball', tarball],
  ['a git URL', repository],
])('installed from %s', (route, source) => {
  // The space is on purpose.
  const folder = at(`from ${route}`);
  const write = (name, text) => writeFileSync(join(folder, name), text);
  beforeAll(() => {
    mkdirSync(folder);
    write('package.json', '{}');
    npm(folder, 'install', '--no-audit', '--prefer-offline', source);
    cpSync(projectPath('examples/wdbc.csv'), join(folder, 'wdbc.csv'));
  });

  test('it brings few packages', () => {
    const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
    expect(Object.keys(packages).length).toBeLessThan(22);
    expect(readdirSync(join(folder, 'node_modules', manifest.name))).not.toContain('src');
  });

  test('npx elr trains, scores and exports', () => {
    const elr = (...args) => npm(folder, 'exec', '--no', '--', 'elr', ...args);
    elr('train', 'wdbc.csv', '--target', 'class', '--layer', 'sigmoid', '--out', 'model.elr');
    elr('export', 'model.elr', '--out', 'page.html');
    expect(readFileSync(join(folder, 'page.html'), 'utf8')).toContain('mean_radius');
    const [header, first, ...rest] = elr('predict', 'model.elr', 'wdbc.csv').trim().split('\n');
    expect([header, first.split(',')[0], rest.length]).toEqual([
      'label,p_benign,p_malignant',
      'malignant',
      568,
    ]);
  });

  test('it works alike when imported, and when required by a Node that cannot require ES modules', () => {
    write(
      'use.mjs',
      program((name) => `await import('${name}')`),
    );
    write(
      'use.cjs',
      program((name) => `require('${name}')`),
    );
    const flags = process.features.require_module ? ['--no-experimental-require-module'] : [];
    const imported = node(folder, 'use.mjs');
    expect(Number(imported)).toBeGreaterThan(0.98);
    expect(node(folder, ...flags, 'use.cjs')).toBe(imported);
  });

  test.each([
    ['node16', 'node16', ['typed.mts', 'typed.cts']],
    ['esnext', 'bundler', ['typed.ts']],
  ])('its types hold with module %s and resolution %s', (module, moduleResolution, files) => {
    for (const file of files) write(file, TYPED);
    const compilerOptions = {
      module,
      moduleResolution,
      target: 'es2022',
      strict: true,
      noEmit: true,
      types: [],
    };
    write('tsconfig.json', JSON.stringify({ compilerOptions, files }));
    expect(node(folder, tool('typescript/bin/tsc'))).toBe('');
  });
});
