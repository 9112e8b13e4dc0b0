// One document is both printed and written as a page.
import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { optionsNamedIn } from '../../src/core/option-names.ts';
import { fit, openTable, readRows } from '../../src/index.ts';
import { onPage, revealing, rowLevel } from '../../src/report/blocks.ts';
import { forThePage } from '../../src/report/calculator/advice.ts';
import { layOutForPage, layOutForTerminal } from '../../src/report/layout.ts';
import { elr, scratchFolder } from '../support/process.js';
import { clinic, csvOf, readPage, run } from './support.js';

const at = scratchFolder();
const rows = clinic(240).map((row, i) => ({ ...row, old: row.age + (i % 17), line: i + 1 }));
const INPUTS = '--features age,marker,stage';
const FOLLOW_UP = '--time months --event event --horizon 20,40';

function report(line) {
  const stdout = run([...line.split(' '), '--report', 'out.html'], at());
  return { stdout, ...readPage(at('out.html')) };
}

let model;
beforeAll(async () => {
  writeFileSync(at('rows.csv'), csvOf(rows));
  model = await fit(rows, { target: 'died', features: ['age', 'marker'], model: 'logistic' });
  writeFileSync(at('model.elr'), model.toBytes());
});

test('the layout decides what is shown, and text does none of the work of a page', async () => {
  const [plots, counts] = [vi.fn(() => ['plots']), vi.fn(() => [0, 10])];
  const document = [
    onPage(plots),
    revealing(counts, ['small'], ['hidden']),
    revealing([0, 11], ['large']),
    rowLevel(['one row'], ['no row']),
  ];
  expect(layOutForTerminal(document, String)).toEqual(['small', 'large', 'one row']);
  expect([plots.mock.calls, counts.mock.calls]).toEqual([[], []]);
  expect(await layOutForPage(document, String)).toEqual(['plots', 'small', 'large', 'no row']);
  expect((await layOutForPage(document, String, true)).slice(1)).toEqual([
    'plots',
    'hidden',
    'large',
    'no row',
  ]);
});

test.each([
  'evaluate model.elr rows.csv --score old --by stage',
  `train rows.csv ${FOLLOW_UP} ${INPUTS} --model cox --out cox.elr`,
  `validate rows.csv --target died ${INPUTS} --model logistic --folds 3`,
  `compare rows.csv --target died ${INPUTS} --models logistic,part --folds 3`,
  `compare rows.csv --target old --task regression ${INPUTS} --models elm,ls-elr --hidden 5 --folds 3`,
])('the report of `elr %s` has every figure that the command prints', (line) => {
  const { stdout, text } = report(line);
  const figures = stdout.match(/\d+\.\d+/g);
  expect(figures.length).toBeGreaterThan(10);
  expect(figures.filter((figure) => !text.includes(figure))).toEqual([]);
});

test("a report's subgroups have the score's AUC and the difference", () => {
  const line = 'evaluate model.elr rows.csv --score old --by stage --json';
  const { stdout, rows: table } = report(line);
  const [{ value, score, difference }] = JSON.parse(stdout).subgroups;
  expect(table.find(([name]) => name === 'subgroup').slice(-2)).toEqual(['AUC, score', 'AUC, difference']);
  expect(table.find(([name]) => name === `stage: ${value}`).slice(-2)).toEqual(
    [score.auc, difference.auc].map((auc) => auc.toFixed(4)),
  );
});

test('a training report has the warnings of its cross-validation, with flags for options', () => {
  const visits = rows
    .slice(0, 60)
    .flatMap(({ age, marker, stage, died }, i) =>
      [1, 2, 3, 4].map(() => ({ patient: `P${i}`, age, marker, stage, died })),
    );
  writeFileSync(at('visits.csv'), csvOf(visits));
  const flags = `visits.csv --target died ${INPUTS} --model logistic`;
  const { stderr } = elr(`validate ${flags} --folds 5`.split(' '), { cwd: at() });
  const [, warning] = /warning: (.*--group.*)/.exec(stderr);
  const [opening] = report(`train ${flags} --out visits.elr`).text.split('Cross-validated performance');
  expect(opening).toContain(warning);
});

test('a regression on years has true medians, and points that are off the diagonal', () => {
  const years = rows.map(({ age, marker }, i) => ({ age, line: i, year: 2015 + age / 100 + marker / 50 }));
  writeFileSync(at('years.csv'), csvOf(years));
  const { rows: table, plots } = report(
    'validate years.csv --target year --task regression --model elm --hidden 5 --folds 2',
  );
  // NumPy's quartiles of 0 to 239.
  expect(table).toContainEqual(['line', '119.5 (59.75 to 179.3)']);
  expect(table.map(([name]) => name)).toContain('year (the target)');
  expect(run(['inspect', 'years.csv'], at())).toContain('0 to 239, median 119.5');
  const { points } = plots['Calibration of year'].series[0];
  expect(new Set(points.map(([predicted]) => predicted)).size).toBe(10);
  expect(points.filter(([predicted, observed]) => predicted === observed)).toEqual([]);
});

test('the CML study opens with its conclusion', () => {
  const [opening] = report('study cml --models naive-bayes,part').text.split('The CML study, on 1,640');
  expect(opening).toMatch(
    /Conclusion In cross-validation \(simulated\), part did best.*says nothing about prognosis/,
  );
});

test('the default model lists its parts with their weights', () => {
  const printed = run(`train rows.csv --target died ${INPUTS} --out auto.elr`.split(' '), at());
  const { parts } = JSON.parse(run(['inspect', 'auto.elr', '--json'], at()));
  expect(printed).toMatch(/Parts +part +weight/);
  expect(printed).toMatch(
    new RegExp(`trees +${parts.find(({ name }) => name === 'trees').weight.toFixed(2)} `),
  );
});

test('saved warnings and Markdown name options by their flags', () => {
  const flags = 'rows.csv --target died --features age,line';
  run(`train ${flags} --model logistic --out line.elr`.split(' '), at());
  const outputs = [
    'inspect line.elr',
    'inspect line.elr --json',
    `compare ${flags} --models logistic --holdout --format markdown`,
  ];
  for (const line of outputs) expect(run(line.split(' '), at())).toContain('leave it out with --ignore');
});

test('a comparison of regressors has a record for each learner and target', () => {
  const line =
    'compare rows.csv --target old,age --task regression --features marker,stage --models elm --hidden 5 --holdout';
  const [{ byTarget }] = JSON.parse(run([...line.split(' '), '--json'], at())).learners;
  const records = run([...line.split(' '), '--format', 'csv'], at())
    .trim()
    .split('\n')
    .map((record) => record.split(','));
  expect(records.map((cells) => [cells[2], cells[4]])).toEqual([
    ['target', 'rmse'],
    ...byTarget.map(({ target, rmse }) => [target, String(rmse)]),
  ]);
});

describe('--hide-small-counts', () => {
  test('a comparison shows no performance on test rows with two events', () => {
    const tested = [
      ...rows.filter(({ months }) => months > 40),
      ...rows.filter((row) => row.event && row.months < 20).slice(0, 2),
    ];
    writeFileSync(at('test.csv'), csvOf(tested));
    const line = `compare rows.csv --time months --event event --horizon 40 ${INPUTS} --models cox --test test.csv --bootstrap 0`;
    const { stdout, text } = report(`${line} --hide-small-counts`);
    expect(stdout).toContain('Concordance');
    expect(text).toContain('Performance is not shown');
    expect(text).not.toContain('Concordance');
  });

  test("a training report has none of the rules' counts, nor the figures of single folds", () => {
    const { stdout, text } = report(
      `train rows.csv --target died ${INPUTS} --model part --out part.elr --hide-small-counts`,
    );
    expect(stdout).toContain('The first that fits a row decides');
    expect(text).toContain('Trained on 240 rows');
    expect(text).not.toMatch(/first that fits|fold train test/);
  });
});

test.each([
  ['age,marker\n60,1\n61,old\n', /"old".*Correct the file.*name it below\.$/],
  ['age,marker\n"1,234",1\n"2,345",2\n', /1,234.*Choose the decimal mark below/],
  ['age,marker\n60,1\n62,1\n63,1\n61,2,3\n', /3 cells.*choose the separator below/],
  [Buffer.from('age,marker,name\n60,1,M\xfcller\n', 'latin1'), /not utf-8.*Choose its encoding below\.$/i],
])("the calculator's advice on %j names no option", async (content, advice) => {
  const messages = [];
  const onWarning = ({ message }) => messages.push(message);
  const read = async () => {
    for await (const _ of await readRows(model, await openTable(content, { onWarning }), { onWarning }));
  };
  await read().catch(onWarning);
  const message = messages.find((text) => optionsNamedIn(text).length > 0);
  expect(forThePage(message)).toMatch(advice);
  expect(forThePage(message)).not.toMatch(/`|--|\0|Give one/);
});
