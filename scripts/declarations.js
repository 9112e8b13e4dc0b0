// One set of declarations serves both module systems. It is marked as CommonJS, which an ES module can import too.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { loadOptionTables } from './option-tables.js';

const EMITTED = 'build/types';

function comment(variants) {
  const sentences = variants.map(({ learners, help, default: byDefault }) => {
    const last = byDefault === undefined ? '' : ` The default is \`${JSON.stringify(byDefault)}\`.`;
    return `     * ${learners ? `For ${learners}: ` : ''}${help}${last}\n`;
  });
  return `    /**\n${sentences.join('     *\n')}     */\n`;
}

/**
 * An interface of options only inherits its members from types that are derived from the declarations, so an editor has
 * no comments to show. This declares each member again, with the type that it inherits and with its help.
 */
function withHelp(text, tables) {
  return text.replace(
    /^export interface (\w+) extends ([^{]+) \{\n([\s\S]*?)^\}/gm,
    (_, type, bases, body) => {
      const rows = tables.flatMap((table) => (table.type === type ? table.rows : []));
      const inherited = bases.replace(/<[^<>]*>|,/g, (part) => (part === ',' ? ' &' : part));
      const members = [...new Set(rows.map(({ name }) => name))]
        .filter((name) => !body.includes(` ${name}?:`))
        .map(
          (name) =>
            `${comment(rows.filter((row) => row.name === name))}    readonly ${name}?: Required<${inherited}>['${name}'];\n`,
        );
      return `export interface ${type} extends ${bases} {\n${members.join('')}${body}}`;
    },
  );
}

export async function writeDeclarations(names) {
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  const args = [join(typescript, 'bin/tsc'), '--noCheck', '--outDir', EMITTED];
  await promisify(execFile)(process.execPath, args).catch((error) => {
    throw new Error(`tsc failed:\n${error.stdout}${error.stderr}`);
  });
  const tables = await loadOptionTables();
  // Only what an entry reaches is shipped. A Set's loop also visits what is added on the way.
  const reached = new Set(names.map((name) => `${name}.d.ts`));
  for (const file of reached) {
    const text = readFileSync(join(EMITTED, file), 'utf8');
    for (const [, path] of text.matchAll(/(?:from |import\()['"](\.[^'"]*)\.js['"]/g))
      reached.add(join(dirname(file), `${path}.d.ts`));
    mkdirSync(dirname(join('dist/types', file)), { recursive: true });
    writeFileSync(join('dist/types', file), withHelp(text, tables));
  }
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  for (const name of names) writeFileSync(`dist/${name}.d.ts`, `export * from './types/${name}.js';\n`);
}
