// Each file in src/report/pages is the script or the style sheet of offline pages. It is bundled and embedded as a string.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { build } from 'esbuild';
import { carriersOf } from './notices.js';

/** The pages only score, and read text files. They do without the large libraries of other formats. */
const leaveOut = {
  name: 'leave-out',
  setup(bundler) {
    bundler.onResolve(
      { filter: /generated\/worker\.js$|^\.\/(?:xlsx|parquet|arrow|arff-date)\.js$/ },
      () => ({
        path: resolve('src/report/calculator/left-out.ts'),
      }),
    );
    // The table of tasks also names how each is trained, which a page never calls.
    bundler.onLoad({ filter: /engine[\\/]train-arena\.ts$/ }, () => ({
      contents: `export function withArena() { throw new Error('This page cannot train a model.'); }
        export { withArena as createTrainArena, withArena as releaseArena };`,
    }));
  },
};

/** A page is a copy of the libraries in it, so it carries their licences. */
function licences({ outputs }) {
  const used = Object.entries(Object.values(outputs)[0].inputs).filter(
    ([, input]) => input.bytesInOutput > 0,
  );
  const folders = new Set(used.flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const ours = new Map([[readFileSync('LICENSE', 'utf8').trim(), ['extreme-logistic']]]);
  const notices = carriersOf(folders, ours)
    .map(([text, names]) => `${names.join(', ')}\n\n${text}`)
    .join('\n\n\n');
  return `/*!\n${notices.replaceAll('*/', '* /').replaceAll('\r', '')}\n*/\n`;
}

async function embed(common, file) {
  const { name, ext } = parse(file);
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: [`src/report/pages/${file}`],
    format: 'iife',
    minify: true,
    metafile: true,
    write: false,
    plugins: [leaveOut],
  });
  const text = outputFiles[0].text + (ext === '.ts' ? licences(metafile) : '');
  if (/<!--|<\/(?:script|style)/i.test(text)) throw new Error(`${file} has text that would end its element.`);
  const source = `export const text: string = ${JSON.stringify(text)};\n`;
  writeFileSync(`src/report/generated/${name}.ts`, `// Written by scripts/pages.js.\n${source}`);
}

export async function embedPages(common) {
  mkdirSync('src/report/generated', { recursive: true });
  await Promise.all(readdirSync('src/report/pages').map((file) => embed(common, file)));
}
