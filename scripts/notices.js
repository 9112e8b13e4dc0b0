// The licences of the packages whose code the build copies into ours.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folders = new Set();

/** An esbuild plugin that notes each package that a bundle read. */
export const noteBundled = {
  name: 'note-bundled',
  setup(bundler) {
    bundler.initialOptions.metafile = true;
    bundler.onEnd(({ metafile }) => {
      for (const path of Object.keys(metafile?.inputs ?? {})) {
        const folder = /^(?!\(disabled\)).*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0];
        if (folder) folders.add(folder);
      }
    });
  },
};

/** Each distinct licence text, with the names of the packages in these folders that carry it. */
export function carriersOf(packages, carriers = new Map()) {
  for (const folder of [...packages].sort()) {
    const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
    const { name, license } = JSON.parse(read('package.json'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = files.sort().map(read).join('\n\n') || `Licence: ${license}`;
    carriers.set(text, [...(carriers.get(text) ?? []), name]);
  }
  return [...carriers];
}

export function writeNotices(path) {
  const sections = carriersOf(folders).map(([text, names]) => `${names.join('\n')}\n\n${text}`);
  const heading = 'Files in this folder hold code from the packages below, under their own licences.';
  writeFileSync(path, `${[heading, ...sections].join(`\n\n${'='.repeat(80)}\n`)}\n`);
}
