// One set of declarations serves both module systems. It is marked as CommonJS, which an ES module can import too.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const EMITTED = 'build/types';

export async function writeDeclarations(names) {
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  const args = [join(typescript, 'bin/tsc'), '--noCheck', '--outDir', EMITTED];
  await promisify(execFile)(process.execPath, args).catch((error) => {
    throw new Error(`tsc failed:\n${error.stdout}${error.stderr}`);
  });
  // Only what an entry reaches is shipped. A Set's loop also visits what is added on the way.
  const reached = new Set(names.map((name) => `${name}.d.ts`));
  for (const file of reached) {
    const text = readFileSync(join(EMITTED, file), 'utf8');
    for (const [, path] of text.matchAll(/(?:from |import\()['"](\.[^'"]*)\.js['"]/g))
      reached.add(join(dirname(file), `${path}.d.ts`));
    mkdirSync(dirname(join('dist/types', file)), { recursive: true });
    writeFileSync(join('dist/types', file), text);
  }
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  for (const name of names) writeFileSync(`dist/${name}.d.ts`, `export * from './types/${name}.js';\n`);
}
