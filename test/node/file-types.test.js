// One simulated cohort, as pandas saves it in each format: see test/fixtures/typed/write.py.
import { readFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { beforeAll, expect, test } from 'vitest';
import { arrowTable } from '../../src/data/arrow-table.ts';
import { createPool, crossValidate, evaluate, fit, readRows } from '../../src/index.ts';
import { readContainer } from '../../src/io/container.ts';
import { openFile } from '../../src/node.ts';
import { projectPath } from '../support/data.js';
import { runNode } from '../support/process.js';

const OPTIONS = { target: 'died', hidden: 10, gamma: 10 };
const pathOf = (extension) => projectPath(`test/fixtures/typed/cohort.${extension}`);
const BINARY = ['xlsx', 'parquet', 'feather'];

let csv;
let model;
beforeAll(async () => {
  csv = await openFile(pathOf('csv'));
  model = await fit(csv, OPTIONS);
});

async function expectSameModel(table) {
  const trained = await fit(table, OPTIONS);
  // CSV has no booleans, so its levels are the words False and True. Only text has a decimal mark.
  const inputsOf = ({ inputs }) =>
    JSON.stringify(inputs, (key, value) => (key === 'decimal' ? undefined : value))
      .replaceAll(',"reading":{}', '')
      .replace(/"(?:False|True)"/g, (word) => word.slice(1, -1).toLowerCase());
  expect(inputsOf(trained)).toBe(inputsOf(model));
  const weightsOf = (each) => readContainer(each.toBytes()).arrays;
  expect(Object.keys(weightsOf(model))).not.toEqual([]);
  expect(weightsOf(trained)).toEqual(weightsOf(model));
  const expected = model.probabilitiesBatch(await readRows(model, csv));
  expect(new Set(expected).size).toBeGreaterThan(100);
  expect(trained.probabilitiesBatch(await readRows(trained, table))).toEqual(expected);
}

test.each([...BINARY, 'json'])('%s trains the same model as CSV, without the index', async (extension) => {
  const warnings = [];
  const table = await openFile(pathOf(extension), { onWarning: ({ code }) => warnings.push(code) });
  expect(table.names).toEqual([
    'age',
    'marker',
    'seen',
    'zip',
    'smoker',
    'stage',
    'emb[0]',
    'emb[1]',
    'died',
  ]);
  expect(warnings).toEqual(['index-column']);
  await expectSameModel(table);
});

test('so does an apache-arrow Table', async () => {
  const warnings = [];
  const table = await arrowTable(tableFromIPC(readFileSync(pathOf('arrows'))), ({ code }) =>
    warnings.push(code),
  );
  expect(warnings).toEqual(['index-column']);
  await expectSameModel(table);
});

test.each(BINARY)(
  '%s is read from standard input, by the one-file command and from CommonJS',
  (extension) => {
    const input = readFileSync(pathOf(extension));
    for (const command of ['dist/cli.js', 'dist/spark/elr.cjs'])
      expect(runNode([projectPath(command), 'inspect', '-'], { input }).stdout).toContain('emb[1]');
    const script = `require(process.argv[1]).openFile(process.argv[2]).then((table) => console.log(table.names[7]))`;
    const { stdout } = runNode(
      [
        '--no-experimental-require-module',
        '-e',
        script,
        projectPath('dist/cjs/node.cjs'),
        pathOf(extension),
      ].slice(process.features.require_module ? 0 : 1),
    );
    expect(stdout).toBe('emb[1]\n');
  },
);

test('`fit`, validation, the batch methods and the pool take an apache-arrow Table as it is', async () => {
  const table = tableFromIPC(readFileSync(pathOf('arrows')));
  const trained = await fit(table, OPTIONS);
  expect(trained.summary.warnings).toContainEqual(expect.objectContaining({ code: 'index-column' }));
  const expected = model.probabilitiesBatch(await readRows(model, csv));
  expect(trained.probabilitiesBatch(table)).toEqual(expected);
  expect(model.probabilitiesBatch(table.slice(5, 9))).toEqual(expected.slice(10, 18));
  expect(await createPool(model, { threads: 1 }).probabilitiesBatch(table)).toEqual(expected);
  const { auc } = await evaluate(model, csv);
  expect(auc).toBeDefined();
  expect((await evaluate(model, table)).auc).toEqual(auc);
  const options = { ...OPTIONS, folds: 2 };
  expect((await crossValidate(table, options)).predictions).toEqual(
    (await crossValidate(csv, options)).predictions,
  );
});
