// The built declarations, as the type checker sees them from a user's project.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { FIT_OPTIONS } from '../../src/api/fit.ts';
import { LEARNERS } from '../../src/api/learners.ts';
import { ACCUMULATE_OPTIONS } from '../../src/api/sums/accumulate.ts';
import { SPECIFY_OPTIONS } from '../../src/api/sums/specify.ts';
import { EFFECTS_OPTIONS } from '../../src/validation/effects.ts';
import { EVALUATE_OPTIONS } from '../../src/validation/evaluate.ts';
import { IMPORTANCE_OPTIONS } from '../../src/validation/importance.ts';
import { RECALIBRATE_OPTIONS } from '../../src/validation/recalibrate.ts';
import { SPLIT_OPTIONS } from '../../src/validation/splits.ts';
import { projectPath } from '../support/data.js';
import { runNode, scratchFolder } from '../support/process.js';

const at = scratchFolder();
const fitOptions = Object.assign({}, FIT_OPTIONS, ...Object.values(LEARNERS).map(({ options }) => options));
/** Each call up to its options, and their declarations. */
const CALLS = {
  'fit(rows': fitOptions,
  'crossValidate(rows': { ...fitOptions, ...SPLIT_OPTIONS },
  'compare(rows': { ...fitOptions, ...SPLIT_OPTIONS },
  'specify(rows': { ...fitOptions, ...SPECIFY_OPTIONS },
  'accumulate(spec, rows': ACCUMULATE_OPTIONS,
  'evaluate(model, rows': EVALUATE_OPTIONS,
  'importance(model, rows': IMPORTANCE_OPTIONS,
  'effects(model, rows': EFFECTS_OPTIONS,
  'recalibrate(model, rows': RECALIBRATE_OPTIONS,
};

/** A call for each way of naming a column that any option declares. */
const callsNaming = (name) =>
  Object.entries(CALLS).flatMap(([call, options]) =>
    Object.entries(options).flatMap(([option, { syntax }]) =>
      syntax.flatMap((form) => {
        const value = { column: `'${name}'`, columns: `['${name}']` }[form];
        return value ? `elr.${call}, { ${option}: ${value} });` : [];
      }),
    ),
  );
const DECLARED = `import * as elr from 'extreme-logistic';
declare const rows: { amount: number; fraud: boolean }[], model: elr.Classifier, spec: elr.Spec;`;

const GUIDE = readFileSync(projectPath('docs/guides/typescript.md'), 'utf8');
const guideBlocks = (language) =>
  [...GUIDE.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, kind, code]) => (kind === language ? code : []));

/** The compiler's errors, each with its further lines. */
function compile(...flags) {
  const tsc = projectPath('node_modules/typescript/bin/tsc');
  return runNode([tsc, '--pretty', 'false', ...flags], { cwd: at() }).stdout.split(/\n(?=\S)/);
}

let errors;
const errorsIn = (file) => errors.filter((error) => error.startsWith(file));

beforeAll(() => {
  cpSync(projectPath('test/package/types'), at(), { recursive: true });
  mkdirSync(at('node_modules'));
  symlinkSync(projectPath(''), at('node_modules/extreme-logistic'), 'junction');
  for (const name of ['fraud', 'fruad'])
    writeFileSync(at(`${name}.ts`), [DECLARED, ...callsNaming(name)].join('\n'));
  writeFileSync(at('guide.mts'), guideBlocks('ts').join(''));
  errors = compile();
});

test('programs of the first release compile, mistakes do not, and the declarations have no error', () => {
  expect(errors.filter((error) => !/^(fruad|guide)\./.test(error))).toEqual([]);
});

test('exactOptionalPropertyTypes refuses only what it should: an option that may be undefined', () => {
  const added = compile('--exactOptionalPropertyTypes').filter((error) => !/^(fruad|guide)\./.test(error));
  expect(added).toEqual([expect.stringMatching(/^first-release.*\{ target: string \| undefined; \}/s)]);
});

test('every option that names a column refuses a misspelt one, and suggests the right one', () => {
  const calls = callsNaming('fruad');
  expect(calls.length).toBeGreaterThan(60);
  const firstLine = DECLARED.split('\n').length + 1;
  const isExplained = (_, k) =>
    errorsIn(`fruad.ts(${firstLine + k},`).some((error) => error.includes(`Did you mean '"fraud"'?`));
  expect(calls.filter((call, k) => !isExplained(call, k))).toEqual([]);
});

test("the guide's program has just the errors that the guide shows", () => {
  const lastLine = (text) => text.trim().replace(/^.*(\n\s*|error TS\d+: )/s, '');
  expect(guideBlocks('text').length).toBeGreaterThan(1);
  expect(errorsIn('guide.mts').map(lastLine)).toEqual(guideBlocks('text').map(lastLine));
});
