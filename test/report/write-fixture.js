// Wrote format-1-choices.elr, a model of the first release with an input of few values. Its argument is the path of that
// release's dist/index.js.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const { fit } = await import(pathToFileURL(process.argv[2]));
const rows = Array.from({ length: 60 }, (_, i) => ({
  age: 40 + ((7 * i) % 45),
  grade: 1 + (i % 3),
  died: i % 4 === 0,
}));
const model = await fit(rows, { target: 'died', hidden: 5, gamma: 1 });
writeFileSync(new URL('../fixtures/format-1-choices.elr', import.meta.url), model.toBytes(), { flag: 'wx' });
