// Each file in src/report/pages is the script of one offline page. It is bundled and embedded as a string.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

export async function embedPages(common) {
  const files = existsSync('src/report/pages') ? readdirSync('src/report/pages') : [];
  mkdirSync('src/report/generated', { recursive: true });
  for (const file of files.filter((name) => name.endsWith('.ts'))) {
    const entryPoints = [`src/report/pages/${file}`];
    const { outputFiles } = await build({
      ...common,
      entryPoints,
      format: 'iife',
      minify: true,
      write: false,
    });
    const source = `export const script: string = ${JSON.stringify(outputFiles[0].text)};\n`;
    writeFileSync(`src/report/generated/${basename(file)}`, `// Written by scripts/pages.js.\n${source}`);
  }
}
