import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { PREFIXES } from '../../src/clinical/cohort/analysis.ts';
import { inputSetsOf } from '../../src/clinical/prostate/inputs.ts';
import { simulateCohort } from '../../src/clinical/prostate/simulate.ts';
import { simulatePatients, trueRisk } from '../../src/clinical/prostate/simulated-patients.ts';
import { readProstateOptions, studyProstate } from '../../src/clinical/prostate/study.ts';
import { codeGroups } from '../../src/clinical.ts';
import { survivalMetrics } from '../../src/survival.ts';
import { elr, scratchFolder } from '../support/process.js';
import { expectRejection } from '../support/refusal.js';
import { describeShared, sharedPath } from '../support/shared.js';

const scratch = scratchFolder();
const SMALL = { men: 1200, seed: 1, horizon: 120 };
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

test("the simulated men are like the paper's, and die as their true risk says", () => {
  const men = simulatePatients(20_000, 1).filter(({ flaw }) => !flaw);
  expect(mean(men.map(({ age }) => age))).toBeCloseTo(74, 0);
  expect(Math.abs(mean(men.map(({ treated }) => +treated)) - 0.81)).toBeLessThan(0.01);
  const months = men.map(({ lastSeen, diagnosis }) => ((lastSeen - diagnosis) * 12) / 365.25);
  const died = men.map(({ death }) => Number(death !== undefined));
  const { meanRisk, calibration } = survivalMetrics(
    months,
    died,
    men.map((man) => trueRisk(man, 120)),
    120,
  );
  expect(meanRisk).toBeCloseTo(0.24, 2);
  expect(calibration).toHaveLength(10);
  for (const { predicted, observed } of calibration)
    expect(Math.abs(predicted - observed)).toBeLessThan(0.03);
});

test('confirmation rejects the one-off codes of the simulated claims', async () => {
  const men = simulatePatients(SMALL.men, SMALL.seed).filter(({ flaw }) => !flaw);
  const wronglyFlagged = async (rule) => {
    const { analysis } = await simulateCohort(SMALL, { rule, groups: false });
    expect(analysis.rows).toBe(SMALL.men);
    return men.filter(
      ({ conditions }, row) => analysis.columns.get('elix_chf')[row] && !conditions.includes('heartFailure'),
    ).length;
  };
  expect(await wronglyFlagged('any')).toBeGreaterThan(30);
  expect(await wronglyFlagged('same-code')).toBeLessThan(3);
});

describeShared("with AHRQ's table", () => {
  test('every simulated code is a real one', async () => {
    const load = (name, system) =>
      codeGroups(readFileSync(sharedPath(`codes/ahrq-${name}-2015.csv`), 'utf8'), { system });
    const { summary } = await simulateCohort(SMALL, {
      ccs: await load('dxref', 'icd9'),
      ccsProcedures: await load('prref', 'icd9-procedure'),
    });
    expect(summary.unknownCodes).toEqual({});
    expect(summary.flags.ccs_).toBeGreaterThan(50);
  });
});

test('rare categories are dropped by the training rows alone', () => {
  const flag = (...rows) => new Uint8Array(5000).map((_, row) => Number(rows.includes(row)));
  const columns = new Map([
    ['ccs_1', flag(0, 1)],
    ['ccs_2', flag(0, 4500, 4501, 4502)],
  ]);
  const warnings = [];
  const { designs, categories } = inputSetsOf(
    { rows: 5000, columns },
    new Int32Array(4000).map((_, row) => row),
    ({ code }) => warnings.push(code),
  );
  expect(categories).toEqual({ grouping: 'ccs', kept: 1, dropped: ['ccs_2'] });
  expect(designs.map(({ name, inputs }) => [name, ...inputs.keys()])).toEqual([['M2', 'ccs_1']]);
  expect(warnings).toContain('models-skipped');
});

describe('the study', () => {
  let analysis;
  beforeAll(async () => {
    ({ analysis } = await simulateCohort(SMALL, { groups: false }));
  });

  test('learners find most of what the true risk knows, and differences are from Cox', async () => {
    const models = [{ model: 'ls-elr', hidden: 30 }, 'naive-bayes', 'cox'];
    const study = await studyProstate(analysis, { models, bootstrap: 20 });
    expect(study.models.map(({ name }) => name)).toEqual(['M1', 'M3', 'M5']);
    expect(study.prevalence).toBeCloseTo(0.24, 1);
    const [ours, , cox] = study.models[2].learners;
    expect(ours.concordance).toBeGreaterThan(0.65);
    expect(study.ceiling.concordance).toBeGreaterThan(ours.concordance);
    expect(ours.difference.concordance).toBe(ours.concordance - cox.concordance);
    const [low, high] = ours.intervals.concordance;
    expect(low < ours.concordance && ours.concordance < high).toBe(true);
    expect(ours.calibration.reduce((sum, { rows }) => sum + rows, 0)).toBe(study.testRows);
  });

  test("the paper's choices understate risk, and say so", async () => {
    const options = {
      models: [{ model: 'ls-elr', hidden: 20 }, 'logistic', 'cox'],
      bootstrap: false,
      paper: true,
    };
    expect(readProstateOptions(options).compared[0].options).toMatchObject({
      preset: 'paper',
      weighting: 'paper',
      censoring: 'conditional',
    });
    const { models, warnings } = await studyProstate(analysis, options);
    const [, logistic, cox] = models[0].learners;
    expect(logistic.meanRisk).toBeLessThan(cox.meanRisk);
    expect(warnings.filter(({ code }) => code === 'censored-as-survivors')).toHaveLength(1);
  });

  const QUICK = { models: ['logistic'], bootstrap: false };
  const changed = (name, of) => ({
    ...analysis,
    columns: new Map(analysis.columns).set(name, analysis.columns.get(name).map(of)),
  });

  test('stages that are coded as numbers are categories, and advice names the flags of the study', async () => {
    const coded = (prefix) =>
      changed('stage', (_, row) => (row % 90 ? `${prefix}${10 + (row % 35)}` : 'unknown'));
    const [numbers, words] = [await studyProstate(coded(''), QUICK), await studyProstate(coded('T'), QUICK)];
    expect(numbers.models[1].learners[0].brier).toBeCloseTo(words.models[1].learners[0].brier, 6);
    const separated = changed('elix_aids', (_, row) => Number(row < 60 && analysis.columns.get('died')[row]));
    const { warnings } = await studyProstate(separated, QUICK);
    expect(warnings.map(({ message }) => message).join()).toContain("`models: 'logistic:penalty=l2'`");
  });

  test('a PAP that is measured may not hold words', () =>
    expectRejection(
      studyProstate(
        changed('pap', (_, row) => (row ? String(row % 40) : '<0.1')),
        QUICK,
      ),
      'BAD_VALUE',
      /"<0.1" is not a number/,
    ));

  test('a model is skipped if what it adds never varies, and a table without ids is still simulated', async () => {
    const untreated = changed('aggressive', () => 0);
    untreated.columns.delete('id');
    const { models, warnings, simulated } = await studyProstate(untreated, QUICK);
    expect(models.map(({ name }) => name)).toEqual(['M1', 'M3']);
    expect(warnings.map(({ message }) => message).join()).toMatch(/no treatment column that differs.*M5/);
    expect(simulated).toBe(true);
  });

  test('a horizon beyond the follow-up is refused', () =>
    expectRejection(studyProstate(analysis, { horizon: 200 }), 'BAD_DATA', /Set `horizon` below/));
});

test('saved claims go through elr cohort to the same study, which says throughout that it is simulated', () => {
  const flags = ['--models', 'naive-bayes', '--no-bootstrap'];
  const first = elr([
    'study',
    'prostate',
    '--men',
    '400',
    '--save-claims',
    scratch('raw'),
    '--save-cohort',
    scratch('raw/table.csv'),
    ...flags,
    '--json',
  ]);
  expect(first.stderr).toMatch(/^M6: fitting naive-bayes$/m);
  expect(readFileSync(scratch('raw/table.csv'), 'utf8')).toMatch(/^id,.*\nsimulated-/);
  const study = JSON.parse(first.stdout);
  expect([study.simulated, study.cohort.simulated]).toEqual([true, true]);
  const files = ['patients', 'registry', 'claims'].flatMap((kind) => [
    `--${kind}`,
    scratch(`raw/simulated-${kind}.csv`),
  ]);
  expect(elr(['cohort', ...files, '--out', scratch('cohort.csv')]).stdout).toMatch(/^The SIMULATED cohort/);
  const { stdout } = elr(['study', 'prostate', scratch('cohort.csv'), ...flags]);
  expect(stdout).toMatch(/^The prostate cancer study, on 400 SIMULATED men/);
  expect(stdout).toMatch(/Unless the table was built with --landmark.*flatters\sM5\sand\sM6/s);
  expect(study.models).toHaveLength(6);
  for (const { name, learners } of study.models)
    expect(stdout).toMatch(new RegExp(`^${name} +${learners[0].concordance.toFixed(4)}$`, 'm'));
});

test('--report writes a page that says it is simulated, and may not replace another output', () => {
  const call = ['study', 'prostate', '--men', '300', '--models', 'naive-bayes', '--no-bootstrap'];
  expect(elr([...call, '--report', scratch('study.html')]).status).toBe(0);
  const page = readFileSync(scratch('study.html'), 'utf8');
  expect(page).toMatch(/<h1>The prostate cancer study, on simulated men/);
  expect(page).toContain('Calibration of M6');
  const twice = elr([...call, '--report', scratch('same'), '--save-cohort', scratch('same')]);
  expect([twice.status, twice.stderr]).toEqual([2, expect.stringMatching(/so does another output/)]);
});

test('the study also predicts death from prostate cancer, with other deaths competing', async () => {
  const { analysis } = await simulateCohort({ men: 1500, seed: 2, horizon: 120 }, {});
  const few = [...analysis.columns].filter(([name]) => /^(months|died|age|stage|gleason)/.test(name));
  const options = { models: ['naive-bayes', { model: 'auto', effort: 'quick' }], bootstrap: false };
  const columns = new Map([
    ...few,
    [...analysis.columns].find(([name]) => name.startsWith(PREFIXES.elixhauser)),
  ]);
  const { cancerDeath, deaths, models } = await studyProstate({ ...analysis, columns }, options);
  expect(cancerDeath.learners).toHaveLength(1);
  expect(cancerDeath.deaths).toBeLessThan(deaths / 2);
  const [cancer, any] = [cancerDeath.learners[0], models.at(-1).learners[1]];
  expect(cancer.meanRisk).toBeLessThan(any.meanRisk / 2);
  expect(Math.abs(cancer.meanRisk - cancer.observedRisk)).toBeLessThan(0.025);

  const impossible = new Map(columns).set('died_of_cancer', new Float64Array(1500).fill(1));
  await expect(studyProstate({ ...analysis, columns: impossible }, options)).rejects.toThrow(
    'but 0 for "died"',
  );
  columns.delete('died_of_cancer');
  expect(
    (await studyProstate({ ...analysis, columns }, { ...options, models: ['cox'] })).cancerDeath,
  ).toBeUndefined();
});
