// `npm run test:package`: the package as users get it, installed in empty folders outside the checkout.
// It packs a copy of the working tree, so that files which git ignores cannot hide a fault of the build.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, describe, expect, test } from 'vitest';
import { projectPath } from '../support/data.js';
import { scratchFolder } from '../support/process.js';
import { describeIf } from '../support/shared.js';
import { blocksOf, linesNotPrinted } from './examples.js';
import { describeWebPageTutorial } from './web-page.js';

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

// Bun and Deno must not call their makers.
Object.assign(env, { NO_COLOR: '1', DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1', DENO_DIR: at('deno') });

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

/** Trains and scores on two threads. A worker that cannot start gives a warning, and one that dies gives an error. */
const THREADED = `
  import assert from 'node:assert';
  import { createPool, fit } from 'extreme-logistic';
  import { loadModel, saveModel } from 'extreme-logistic/node';
  const x = Array.from({ length: 10000 }, (_, i) => [Math.sin(i), Math.cos(3 * i)]);
  const y = x.map(([a, b], i) => a * b > Math.sin(7 * i) / 2);
  const onWarning = ({ message }) => assert.fail(message);
  let threads;
  const options = { effort: 'quick', threads: 2, onWarning, onProgress: (now) => (threads = now.threads) };
  await saveModel(await fit({ x, y }, options), 'threaded.elr');
  const model = await loadModel('threaded.elr');
  assert.deepEqual([threads, model.engine], [2, 'wasm']);
  const pooled = await createPool(model, { threads: 2, onWarning }).probabilitiesBatch(x);
  assert.deepEqual(pooled, model.probabilitiesBatch(x));
  console.log(JSON.stringify([...pooled.slice(0, 20)]));`;

const files = run(projectPath(''), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  .split('\0')
  .filter((name) => name && existsSync(projectPath(name)));

let packed;
beforeAll(() => {
  for (const file of files) cpSync(projectPath(file), at(join('repository', file)));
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
  test('holds the build, its notices, the manual and the examples, and no tests, benchmarks or peers', () => {
    const paths = packed.files.map(({ path }) => path);
    const others = paths.filter((path) => !/^(dist|spark)\//.test(path));
    const forReaders = files.filter((path) => /^(docs\/|examples\/|CHANGELOG\.md$)/.test(path));
    expect(others.sort()).toEqual(['LICENSE', 'README.md', 'package.json', ...forReaders].sort());
    expect(paths.filter((path) => /\b(tests?|bench|peers|node_modules|pyc)\b/.test(path))).toEqual([]);
    const notices = readFileSync(at('repository/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/@stdlib\/math-base-special-betainc\n.*Apache License/s);
  });

  test('holds every file that one of its pages links to', () => {
    const paths = packed.files.map(({ path }) => path);
    const links = paths
      .filter((path) => path.endsWith('.md'))
      .flatMap((page) =>
        [
          ...readFileSync(projectPath(page), 'utf8').matchAll(
            /(?:\]\(|^\[[^\]]+\]: |<img src=")(?!\w+:)([^)#"\s]+)/gm,
          ),
        ].map(([, link]) => ({ page, target: posix.join(page, '..', link, '.') })),
      );
    const isPacked = ({ target }) => paths.some((path) => `${path}/`.startsWith(`${target}/`));
    expect(links.length).toBeGreaterThan(50);
    expect(links.filter((link) => !isPacked(link))).toEqual([]);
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

describe('with other tools than those that built it', () => {
  const folder = at('other tools');
  beforeAll(() => {
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{}');
    npm(folder, 'install', '--no-audit', '--prefer-offline', tarball, 'typescript@5.7');
    const readme = readFileSync(join(folder, 'node_modules', manifest.name, 'README.md'), 'utf8');
    writeFileSync(
      join(folder, 'readme.mjs'),
      blocksOf(readme).find(({ language }) => language === 'js').code,
    );
    writeFileSync(join(folder, 'threaded.mjs'), THREADED);
  });

  test('the types hold in the oldest TypeScript that the manual names', () => {
    cpSync(projectPath('test/package/types'), join(folder, 'types'), { recursive: true });
    expect(node(folder, 'node_modules/typescript/bin/tsc', '--project', 'types')).toBe('');
  });

  for (const [runtime, ...flags] of [
    ['bun', '--no-install'],
    ['deno', 'run', '--cached-only', '--allow-read', '--allow-write', '--allow-sys'],
  ])
    describeIf(!spawnSync(runtime, ['--version'], { env }).error, `${runtime} is not on PATH`)(
      runtime,
      () => {
        test("prints what Node prints for the README's example", () => {
          // Each runtime has its own way to quote text and to break lines.
          const [shown, printed] = [
            node(folder, 'readme.mjs'),
            run(folder, runtime, ...flags, 'readme.mjs'),
          ].map((output) => output.replace(/[\s'",]+/g, ' '));
          expect(shown).toMatch(/0\.\d/);
          expect(linesNotPrinted({ shown, printed }), printed).toEqual([]);
        });

        test('trains and scores on worker threads as Node does, and saves the model', () => {
          const inNode = JSON.parse(node(folder, 'threaded.mjs'));
          const here = JSON.parse(run(folder, runtime, ...flags, 'threaded.mjs'));
          expect(here).toEqual(inNode.map((probability) => expect.closeTo(probability, 2)));
        });
      },
    );

  describeWebPageTutorial(folder);
});
