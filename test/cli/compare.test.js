import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { compare } from '../../src/index.js';
import { patients, toCsv } from '../support/data.js';
import { elr, scratchFolder } from '../support/process.js';

const path = scratchFolder();
const rows = patients(120).map((row) => ({ ...row, died: row.died === 'yes' ? '<b>a|b' : 'no' }));
const call = (line) => elr(line.split(' '), { cwd: path() });
const COMPARE = 'compare d.csv --target died --holdout 70%';

function run(line) {
  const result = call(line);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

beforeAll(() => {
  writeFileSync(path('d.csv'), toCsv(rows));
  writeFileSync(path('doubt.mjs'), 'export default ({ probability }) => 1 - probability;');
  const head = 'id,Age,Spleen (cm),Platelets,Blasts %,Eos,Baso';
  writeFileSync(path('clinic.csv'), `${head}\n=1,50,6,400000,3%,2%,9%\n007,35,not palpable,300000,,1,1\n`);
});

test("elr compare gives the library's result, with each learner's options and a loss from a file", async () => {
  const flags = '--models part:min-rows=5,confidence=0.1,logistic --losses doubt.mjs,absolute --json';
  const { learners, best } = JSON.parse(run(`${COMPARE} ${flags}`).stdout);
  const models = [{ model: 'part', minRows: 5, confidence: 0.1 }, 'logistic'];
  const wanted = await compare(rows, { target: 'died', holdout: 0.7, models });
  expect(best.loss).toBe('doubt');
  wanted.learners.forEach(({ name, confusion, risk }, at) => {
    expect(learners[at]).toMatchObject({
      name,
      confusion,
      risk: { doubt: expect.closeTo(risk.absolute, 10) },
    });
  });
});

test("users' text stays text in CSV and Markdown", () => {
  const line = `${COMPARE} --models part:name==1+1,logistic:name=[x](y) --paper-loss --format`;
  expect(run(`${line} csv`).stdout).toMatch(/^learner,model,correct,.*\n'=1\+1,part,\d+,36,/);
  const { stdout } = run(`${line} markdown`);
  expect(stdout).toContain('| \\[x\\](y) |');
  expect(stdout).toContain('\\<b\\>a\\|b');
  expect(stdout).not.toMatch(/(?<!\\)[<[]/);
});

test('elr cml-scores refuses a wrong unit, converts a named one, and leaves a blank blank', () => {
  expect(call('cml-scores clinic.csv')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/line 2.*platelets=per-uL/),
  });
  const { stdout, stderr } = run(
    'cml-scores clinic.csv --units platelets=per-uL --keep id --scores hasford,eutos',
  );
  expect(stdout).toBe(
    "id,hasford,hasford_group,eutos,eutos_group\n'=1,1380.3,intermediate,87,low\n007,,,7,low\n",
  );
  expect(stderr).toMatch(/line 3.*"Blasts %" is blank/);
});

test('elr study cml says that its patients are simulated, and that their label is a formula', () => {
  const { stdout, stderr } = run('study cml --models bayes-net,part --save-cohort cohort.csv');
  expect(stdout).toMatch(/1,640 SIMULATED patients.*1,082 rows train and 558 test.*259 \+ 308 exceeds/s);
  expect(stderr).toContain('The risk group can be computed from the inputs');
  expect(readFileSync(path('cohort.csv'), 'utf8')).toMatch(/\nsimulated-1640,\d+,\d+,(low|high)\n$/);
});

test.each([
  ['basophils,splenomegaly', ['2,0', '3,1', '1,1', '5,0', '2,1'], 'eutos', 'is 0 or 1 in every row'],
  ['age,spleen,blasts,PLT (10^4/uL)', ['50,6,3,40'], 'elts', 'By its heading, "PLT (10^4/uL)"'],
])('elr cml-scores does not take %s for the units of the scores', (header, lines, score, words) => {
  writeFileSync(path('units.csv'), [header, ...lines].join('\n'));
  expect(call(`cml-scores units.csv --scores ${score}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(words),
  });
});
