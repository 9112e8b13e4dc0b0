import { describe, expect, test } from 'vitest';
import { checkPatients, findSources } from '../../src/clinical/cml/patients.js';
import { simulateCmlCohort } from '../../src/clinical/cml/simulate.js';
import { studyCml } from '../../src/clinical/cml/study.js';
import { cmlScores, elts, eutos, hasford, sokal } from '../../src/clinical.js';
import { openData } from '../../src/data/memory-table.js';
import { expectRejection, expectThrow } from '../support/refusal.js';

const NAMES = ['age', 'spleen', 'platelets', 'blasts', 'eosinophils', 'basophils'];
const patientOf = (values) => Object.fromEntries(NAMES.map((name, at) => [name, values[at]]));
const PATIENT = patientOf([50, 6, 400, 3, 2, 9]);
const tableOf = async (rows) => (await openData(rows)).table;
const codes = (warnings) => warnings.map(({ code }) => code);

describe('the scores', () => {
  test.each([
    [[35, 0, 300, 0, 1, 1], [0.5411, 41.3, 7, 0.8565], 'low low low low'],
    [[50, 6, 400, 3, 2, 9], [1.0617, 1380.3, 87, 1.646], 'intermediate intermediate low intermediate'],
    [[68, 15, 1500, 5, 4, 8], [4.7513, 3053.3, 116, 2.5697], 'high high high high'],
  ])('of %j', (values, scores, groups) => {
    const found = [sokal, hasford, eutos, elts].map((score) => score(patientOf(values)));
    expect(found.map(({ score }) => score)).toEqual(scores.map((score) => expect.closeTo(score, 4)));
    expect(found.map(({ group }) => group).join(' ')).toBe(groups);
    expect(Object.values(cmlScores(patientOf(values)))).toEqual([...found, []]);
  });

  test('a score on a cut-off is on it, whatever the last bit', () => {
    for (let tenths = 1; tenths < 124; tenths += 4) {
      const patient = { basophils: tenths / 10, spleen: (870 - 7 * tenths) / 40 };
      expect(eutos(patient)).toEqual({ score: 87, group: 'low' });
    }
    expect(eutos({ basophils: '9', spleen: '6.1' }).group).toBe('high');
  });

  test.each([null, '', ' ', NaN, undefined])('the blank %j is never a zero', (blasts) => {
    const found = cmlScores({ ...PATIENT, blasts });
    expect(found).toMatchObject({ sokal: null, hasford: null, elts: null, eutos: { score: 87 } });
    expect(codes(found.warnings)).toEqual(['missing']);
    expectThrow(() => sokal({ ...PATIENT, blasts }), 'BAD_VALUE', /"blasts", which is blank/);
  });

  test('impossible values are errors, and doubtful ones warnings', () => {
    expectThrow(() => elts({ ...PATIENT, platelets: 400_000 }), 'BAD_VALUE', /10⁹\/L/);
    expectThrow(() => eutos({ spleen: 120, basophils: 2 }), 'BAD_VALUE', /costal margin/);
    expectThrow(() => eutos({ spleen: false, basophils: 2 }), 'BAD_VALUE', /must be a number/);
    expectThrow(() => eutos({ spleen: 1, basophil: 2 }), 'MISSING_COLUMN', /Did you mean "basophil"/);
    expectThrow(() => cmlScores({ ...PATIENT, blasts: 95 }), 'BAD_VALUE', /add up to 106%/);
    const doubtful = { ...PATIENT, age: 12, blasts: 22, basophils: 0.03 };
    expect(codes(cmlScores(doubtful).warnings)).toEqual(['child', 'advanced-phase', 'doubtful-unit']);
  });
});

describe("a clinic's table", () => {
  test('columns are found by their headings, unless those are in doubt', () => {
    const names = [
      'Stage',
      'Age (years)',
      'spleenSize',
      'PLT x10^9/L',
      '% Blasts',
      'eos_pct',
      'Basophil count',
    ];
    expect(findSources({ names }, NAMES, {}).map(({ column }) => column)).toEqual([1, 2, 3, 4, 5, 6]);
    const basophils = (...names) => findSources({ names }, ['basophils'], {});
    expectThrow(() => basophils('Basophils (10^9/L)'), 'BAD_DATA', /not in percent/);
    expectThrow(() => basophils('Baso %', 'Baso #'), 'BAD_OPTION', /`basophils`/);
    expectThrow(() => findSources({ names: ['Spleen (mm)'] }, NAMES, {}), 'BAD_DATA', /spleen=mm/);
  });

  test('a whole column gives its unit away', async () => {
    const table = await tableOf(Array.from({ length: 20 }, (_, i) => ({ spleen: 10 + i, basophils: 0.03 })));
    const check = (layout) => checkPatients(table, findSources(table, NAMES, layout));
    await expectRejection(check({}), 'BAD_DATA', /basophils=fraction/);
    expect(await check({ units: { basophils: 'fraction' } })).toMatchObject([
      { message: expect.stringContaining('ultrasound') },
    ]);
  });
});

describe('the study', () => {
  const cohort = simulateCmlCohort(1);
  const models = ['naive-bayes', 'part'];

  test("the simulated cohort is seeded, and has the paper's size and share", () => {
    expect([cohort.length, cohort.filter((row) => 7 * row.basophils + 4 * row.spleen <= 87).length]).toEqual([
      1640, 758,
    ]);
    expect(simulateCmlCohort(1)).toEqual(cohort);
    expect(simulateCmlCohort(2)).not.toEqual(cohort);
  });

  test('leaves out a blank, and computes the label where there is none', async () => {
    const rows = cohort
      .slice(0, 200)
      .map(({ basophils, spleen }, at) => ({ basophils, spleen: at ? spleen : null }));
    const study = await studyCml(await tableOf(rows), { models });
    expect(study).toMatchObject({
      simulated: false,
      eutosAgreement: 1,
      holdout: { rows: 199, positive: 'low' },
    });
    expect(codes(study.warnings)).toEqual(['incomplete-patients', 'label-is-formula']);
  });

  test("takes a clinic's own labels, and does not call an outcome a formula", async () => {
    const rows = cohort
      .slice(0, 200)
      .map(({ basophils, spleen }, at) => ({ basophils, spleen, group: at % 4 ? 2 : 1 }));
    const table = await tableOf(rows);
    const study = await studyCml(table, { models, target: 'group', low: '1' });
    expect([study.holdout.shares, codes(study.warnings)]).toEqual([[0.25, 0.75], []]);
    await expectRejection(studyCml(table, { models, target: 'group' }), 'BAD_VALUE', /row 1 is 2.*`low`/);
  });
});
