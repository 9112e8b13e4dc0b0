// The direction of imports. They are read from the source, since a bundler does not see imports of types.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { projectPath } from '../support/data.js';

/** A folder may import from itself and from those before it. The entry files come after them all. */
const FOLDERS =
  'core engine linalg data io stats features tasks learners api validation clinical export report cli'.split(
    ' ',
  );

const files = readdirSync(projectPath('src'), { recursive: true })
  .map((name) => name.replaceAll('\\', '/'))
  .filter((name) => name.endsWith('.ts') && !name.includes('generated/'));

const imports = files.flatMap((from) =>
  [...readFileSync(projectPath(`src/${from}`), 'utf8').matchAll(/(?:\bfrom |\bimport\(?\s*)'([^']+)'/g)].map(
    ([, to]) => [from, to.startsWith('.') ? posix.join(posix.dirname(from), to).replace(/\.js$/, '.ts') : to],
  ),
);
const inner = imports.filter(([, to]) => files.includes(to));
const rank = (file) => (file.includes('/') ? FOLDERS.indexOf(file.split('/')[0]) : FOLDERS.length);

/** One cycle for each import that closes one, as the files along it. */
function cycles(edges) {
  const [found, finished] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (path.includes(file) || finished.has(file)) return;
    for (const [from, to] of edges) if (from === file) visit(to, [...path, file]);
    finished.add(file);
  }
  for (const [from] of edges) visit(from, []);
  return found;
}

test('imports run one way', () => {
  expect(files.filter((file) => rank(file) < 0)).toEqual([]);
  expect(inner).toContainEqual(['api/model.ts', 'tasks/scoring.ts']);
  expect(inner.filter(([from, to]) => rank(to) > rank(from))).toEqual([]);
});

test('imports make no cycle', () => {
  expect(
    cycles([
      ['a', 'b'],
      ['b', 'c'],
      ['c', 'b'],
    ]),
  ).toEqual(['b > c > b']);
  expect(cycles(inner)).toEqual([]);
});

test("only the command line and /node use Node's modules", () => {
  const isNodeOnly = (file) => /^(cli[/.]|io\/node\/|(api\/)?node\.ts)/.test(file);
  const users = imports.filter(([, to]) => isBuiltin(to) || isNodeOnly(to));
  expect(users).toContainEqual(['api/node.ts', 'node:url']);
  expect(users.filter(([from]) => !isNodeOnly(from))).toEqual([]);
});

test('no message of the library names a flag, since only the command line has flags', () => {
  const library = files.filter((file) => !/^(cli[/.]|report\/pages)/.test(file));
  const naming = (file) =>
    /(?<!var)[ ('`]--[a-z]{2,}[\w-]*(?![\w-]| ===)/.test(readFileSync(projectPath(`src/${file}`), 'utf8'));
  expect(library.filter(naming)).toEqual([]);
  expect(files.filter(naming).length).toBeGreaterThan(0);
});
