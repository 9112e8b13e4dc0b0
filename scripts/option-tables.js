// Loads the declarations of the public options from the source, for the manual and for the published types.
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** For each table: its heading in the manual, its file and export, the command that has its flags, and its interface. */
const TABLES = [
  ['fit', 'api/fit', 'FIT_OPTIONS', 'train', 'FitOptions'],
  ['Learners', 'cli/fit-flags', 'LEARNER_OPTIONS', 'train', 'FitOptions'],
  ['Reading files', 'io/rules', 'READ_OPTIONS', 'train', 'ReadOptions'],
  ['evaluate', 'validation/evaluate', 'EVALUATE_OPTIONS', 'evaluate', 'EvaluateOptions'],
  [
    'evaluate, without a model',
    'validation/evaluation-data',
    'SCORE_ALONE_OPTIONS',
    'evaluate',
    'EvaluateOptions',
  ],
  ['crossValidate', 'validation/splits', 'SPLIT_OPTIONS', 'validate', 'CrossValidateOptions'],
  ['compare', 'validation/compare/options', 'COMPARE_OPTIONS', 'compare', 'CompareOptions'],
  ['recalibrate', 'validation/recalibrate', 'RECALIBRATE_OPTIONS', 'recalibrate', 'RecalibrateOptions'],
  ['importance', 'validation/importance', 'IMPORTANCE_OPTIONS', 'explain', 'ImportanceOptions'],
  ['effects', 'validation/effects', 'EFFECTS_OPTIONS', 'explain', 'EffectsOptions'],
  ['explain', 'validation/explain', 'EXPLAIN_OPTIONS', 'explain', 'ExplainOptions'],
  ['createPool', 'api/pool', 'POOL_OPTIONS', 'predict', 'PoolOptions'],
  ['drift', 'validation/drift/drift', 'DRIFT_OPTIONS', 'drift', 'DriftOptions'],
  ['specify', 'api/sums/specify', 'SPECIFY_OPTIONS', 'spec', 'SpecifyOptions'],
  ['accumulate', 'api/sums/accumulate', 'ACCUMULATE_OPTIONS', 'accumulate', 'AccumulateOptions'],
  ['solve', 'api/sums/solve', 'SOLVE_OPTIONS', 'solve', 'SolveOptions'],
];

/** What the package loads on demand declares no option. */
const withoutDynamicImports = {
  name: 'without-dynamic-imports',
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : null)),
};

/** Bundles the declarations and the command line, and imports them. The kernels must be built. */
async function loadSource() {
  const exports = [...TABLES, [undefined, 'cli/main', 'createProgram']].map(
    ([, file, name]) => `export { ${name} } from './src/${file}.ts';`,
  );
  const outfile = resolve(ROOT, 'build/option-tables.mjs');
  await build({
    stdin: { contents: exports.join('\n'), resolveDir: ROOT },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [withoutDynamicImports],
  });
  return import(pathToFileURL(outfile).href);
}

let loading;
const loadOnce = () => {
  loading ??= loadSource();
  return loading;
};

/** The `elr` program as Commander holds it, with every command and flag. */
export const loadProgram = async () => (await loadOnce()).createProgram();

/** A table has a row for each option, or several where learners declare it differently. */
export async function loadOptionTables() {
  const source = await loadOnce();
  const { commands } = source.createProgram();
  return TABLES.map(([heading, , table, command, type]) => {
    const { options: flags } = commands.find((one) => one.name() === command);
    const rows = Object.entries(source[table]).flatMap(([name, variants]) =>
      [variants].flat().map((option) => ({
        ...option,
        name,
        flags: flags.filter((flag) => flag.attributeName() === name).map(({ long }) => long),
      })),
    );
    return { heading, command, type, rows };
  });
}
