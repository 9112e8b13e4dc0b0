// Real cohorts, with the answers that R's survival package gives for them.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evaluate, fit } from '../../src/index.ts';
import { describeShared, sharedPath } from '../support/shared.js';
import { column } from './support.js';

/** No cell of these files is quoted. */
function rowsOf(name) {
  const lines = readFileSync(sharedPath(`data/${name}.csv`), 'utf8')
    .trim()
    .split('\n');
  const [names, ...rows] = lines.map((line) => line.split(','));
  return rows.map((row) => Object.fromEntries(names.map((column, j) => [column, row[j]])));
}

describeShared('real cohorts', () => {
  test('death from prostate cancer, with the other causes competing', async () => {
    const rows = rowsOf('prostate_byar');
    const positive = 'dead - prostatic ca';
    const competing = [...new Set(column(rows, 'cause'))].filter(
      (cause) => ![positive, 'alive'].includes(cause),
    );
    const options = {
      time: 'time',
      event: 'cause',
      positive,
      horizon: 60,
      ignore: ['event'],
      effort: 'quick',
    };
    const [alone] = (await fit(rows, options)).summary.byHorizon;
    const [{ prevalence, meanRisk }] = (await fit(rows, { ...options, competing })).summary.byHorizon;
    expect([alone.prevalence, prevalence]).toEqual([expect.closeTo(0.345, 3), expect.closeTo(0.251, 3)]);
    expect(Math.abs(meanRisk - 0.251)).toBeLessThan(0.02);
  });

  test('flchain on the age scale', async () => {
    const rows = rowsOf('flchain').map((row) => ({ ...row, exit: Number(row.age) + row.time / 365.25 }));
    const options = {
      time: 'exit',
      entry: 'age',
      event: 'event',
      horizon: 80,
      features: ['sex'],
      effort: 'quick',
    };
    const [{ prevalence, meanRisk }] = (await fit(rows, options)).summary.byHorizon;
    expect(prevalence).toBeCloseTo(0.381, 3);
    expect(Math.abs(meanRisk - 0.381)).toBeLessThan(0.02);
  });

  test('splines make Cox a stronger rival on gbsg', async () => {
    const rows = rowsOf('gbsg');
    const concordance = async (own) => {
      const options = { time: 'time', event: 'event', horizon: 1095, model: 'cox', ...own };
      return (await evaluate(await fit(rows, options), rows)).byHorizon[0].concordance;
    };
    expect(await concordance({ knots: 4 })).toBeGreaterThan((await concordance({})) + 0.015);
  });
});
