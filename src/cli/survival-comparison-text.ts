// A comparison on censored follow-up as tables and sentences, and as flat records.
import type { Cell } from '../data/table.js';
import type { SurvivalComparison } from '../validation/compare/compare.js';
import { splitText, verdictBlocks } from './comparison-text.js';
import type { Block } from './document.js';
import { cell } from './evaluation-text.js';
import { titleOf } from './figures.js';
import { count } from './terminal.js';

const SHOWN = ['concordance', 'auc', 'brier'] as const;
const RECORDED = [...SHOWN, 'unoConcordance', 'weightedAccuracy'] as const;

function horizonBlocks({ learners }: SurvivalComparison, horizon: number, k: number): Block[] {
  const figures = learners.map(({ name, byHorizon }) => [
    name,
    ...SHOWN.map((figure) => cell(byHorizon[k], figure)),
  ]);
  const differences = learners
    .filter(({ byHorizon }) => byHorizon[k].difference)
    .map(({ name, byHorizon }) => [
      `${name} minus Cox`,
      ...SHOWN.map((figure) => cell(byHorizon[k].difference, figure)),
    ]);
  return [{ table: [[`horizon ${horizon}`, ...SHOWN.map(titleOf)], ...figures, ...differences] }];
}

export function survivalBlocks(result: SurvivalComparison): Block[] {
  const { event, rows, horizons, bootstrap, failed } = result;
  const intervals = bootstrap
    ? ` In brackets: ${count(100 * bootstrap.level)}% intervals from ${count(bootstrap.resamples)} resamples.`
    : '';
  return [
    `Predicting ${event} from ${count(rows)} rows of follow-up. ${splitText(result)}.${intervals}`,
    ...horizons.flatMap((horizon, k) => horizonBlocks(result, horizon, k)),
    ...(failed.length > 0 ? [`Failed: ${failed.map(({ name }) => name).join(', ')}.`] : []),
    ...verdictBlocks(result),
  ];
}

/** A head, and a record for each learner and horizon. */
export function survivalRecords({ learners, failed, verdicts, best }: SurvivalComparison): Cell[][] {
  const withEnds = (name: string): string[] => [name, `${name}_low`, `${name}_high`];
  const head = [
    'learner',
    'model',
    'horizon',
    'seconds',
    ...RECORDED.flatMap((name) => [name, `${name}_minus_cox`].flatMap(withEnds)),
    ...verdicts.map(({ loss }) => `risk_${loss}`),
    'best',
    'p',
    'error',
  ];
  const finished = learners.flatMap(({ name, model, seconds, risk, byHorizon }) => {
    const lead = best.rivals.find((rival) => rival.learner === name);
    return byHorizon.map((part): Cell[] => [
      name,
      model,
      part.horizon,
      seconds,
      ...RECORDED.flatMap((figure) =>
        [part, part.difference].flatMap((of) => [
          of?.[figure] ?? null,
          ...(of?.intervals?.[figure] ?? [null, null]),
        ]),
      ),
      ...verdicts.map(({ loss }) => risk[loss]),
      !lead?.difference,
      lead?.p ?? null,
      null,
    ]);
  });
  const blanks = Array<Cell>(head.length - 3).fill(null);
  return [head, ...finished, ...failed.map(({ name, model, message }) => [name, model, ...blanks, message])];
}
