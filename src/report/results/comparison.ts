// What `compare` found.
import type { Cell } from '../../data/table.js';
import { sum } from '../../linalg/matrix.js';
import type { AnyComparison, ComparisonPredictions } from '../../validation/compare/compare.js';
import { type LossRanking, SIGNIFICANCE_LEVEL } from '../../validation/compare/ranking.js';
import type { LabelledTableOptions } from '../../validation/labelled-table.js';
import { ANY_COUNT, type Block, once, onPage, revealing, twoForms } from '../blocks.js';
import { count, fixed, present } from '../format.js';
import { lossChart } from '../losses.js';
import { presenterOf } from '../tasks/index.js';
import {
  cohortSection,
  outcomeCounts,
  predictingText,
  readCohort,
  reportHeader,
  type Source,
  TOO_FEW,
} from './cohort.js';

/** The losses that are not counts of mistakes. */
const CONTINUOUS_LOSSES = ['log', 'brier', 'squared'];

const TESTS = {
  'corrected-t': 'corrected resampled t',
  'paired-t': 'paired t',
  mcnemar: "McNemar's exact",
  sign: 'sign',
};

const pText = (p: number): string => (p < 0.0001 ? '<0.0001' : fixed(p));

export function splitText({ method, folds, repeats, splits, weka }: AnyComparison): string {
  const sizes = `${count(splits[0].trainRows)} rows train and ${count(splits[0].testRows)} test`;
  const how = {
    'cross-validation': `${folds}-fold cross-validation`,
    holdout: `Holdout, where ${sizes}`,
    test: `Separate test data, where ${sizes}`,
  }[method];
  return `${how}${repeats > 1 ? `, repeated ${repeats} times` : ''}${weka && method !== 'test' ? ", on Weka's splits" : ''}`;
}

function conclusion({ loss, learner, risk, significant, rivals }: LossRanking): string {
  const level = rivals.filter(({ difference }) => difference === 0).map((rival) => rival.learner);
  const start = `Least risk under ${loss} loss: ${[learner, ...level].join(', ')} (${fixed(risk)}).`;
  if (rivals.length === 0) return start;
  if (level.length > 0) return `${start} They are level.`;
  if (significant)
    return `${start} Its lead over every other learner is more than chance (p < ${SIGNIFICANCE_LEVEL}).`;
  const close = rivals.filter(({ p }) => !(p < SIGNIFICANCE_LEVEL)).map((rival) => rival.learner);
  return `${start} Its lead over ${close.join(', ')} may be chance.`;
}

/** The learners' risks under some losses, of which the first decides. */
function rankingBlocks({ learners }: AnyComparison, rankings: readonly LossRanking[]): Block[] {
  if (rankings.length === 0) return [];
  const [best] = rankings;
  const risks = [
    ['empirical risk', ...rankings.map(({ loss }) => loss)],
    ...learners.map(({ name, risk }) => [
      name,
      ...rankings.map(({ loss, risk: least }) => `${risk[loss] === least ? '*' : ''}${fixed(risk[loss])}`),
    ]),
  ];
  if (best.rivals.length === 0) return [{ table: risks }, conclusion(best)];
  const largestP = rankings.map(({ rivals }) => pText(Math.max(...rivals.map(({ p }) => p))));
  const leads = best.rivals.map(({ learner, difference, p, test }) => [
    learner,
    fixed(difference),
    pText(p),
    TESTS[test],
  ]);
  return [
    { table: [...risks, ["p of the least's (*) lead", ...largestP]] },
    conclusion(best),
    { table: [['against', 'more risk', 'p', 'test'], ...leads] },
  ];
}

/** The counts of rows that any of a comparison's figures reveals. */
export function testedCounts(result: AnyComparison): number[] {
  const { splits, repeats } = result;
  const tested = sum(splits.map(({ testRows }) => testRows)) / repeats;
  return [tested, splits[0].trainRows, ...(presenterOf(result).comparison.counts?.(result) ?? [])];
}

/** The learners' figures and their ranking. A page opens with the conclusion and the charts, `curves` first. */
export function learnerBlocks(result: AnyComparison, curves: readonly Block[] = []): Block[] {
  const presenter = presenterOf(result).comparison;
  const continuous = result.verdicts.filter(({ loss }) => CONTINUOUS_LOSSES.includes(loss));
  const opening = twoForms(async (coarse) => {
    const verdicts = coarse ? continuous : result.verdicts;
    return [
      ...verdicts.slice(0, 1).map(conclusion),
      ...result.failed.map(({ name, message }) => ({
        notice: `${name} failed.${coarse ? '' : ` ${message}`}`,
      })),
      revealing(ANY_COUNT, curves),
      { charts: await Promise.all(verdicts.map((ranking) => lossChart({ ...result, verdicts }, ranking))) },
      ...(presenter.charts?.(result) ?? []),
    ];
  });
  return [
    opening,
    ...presenter.tables(result),
    revealing(ANY_COUNT, rankingBlocks(result, result.verdicts), rankingBlocks(result, continuous)),
  ];
}

export const comparisonRecords = (result: AnyComparison): Cell[][] =>
  presenterOf(result).comparison.records(result);

export function comparisonDocument(
  result: AnyComparison,
  predictions: ComparisonPredictions,
  { table, options }: Source<LabelledTableOptions>,
): Block[] {
  const presenter = presenterOf(result).comparison;
  const cohort = once(() => readCohort(table, options));
  const curves = onPage(() => {
    // Only so many curves fit a chart, so the best learners come first.
    const risks = new Map(result.learners.map(({ name, risk }) => [name, risk[result.best.loss]]));
    const learners = predictions.learners.toSorted(
      (a, b) => Number(risks.get(a.name)) - Number(risks.get(b.name)),
    );
    return [{ charts: presenter.curves?.({ ...predictions, learners }) ?? [] }];
  });
  const counts = async (): Promise<number[]> => [
    ...outcomeCounts(await cohort()),
    ...outcomeCounts(predictions.observations),
    ...testedCounts(result),
  ];
  const introduction = present(
    `Predicting ${presenter.subject(result)}.`,
    `${splitText(result)}.`,
    presenter.note?.(result),
  );
  const title = predictingText(predictions.observations.outcome);
  return [
    reportHeader(
      'Comparison report',
      title,
      result.rows,
      (rows) => `Learners compared on identical splits of ${rows}.`,
    ),
    onPage([{ heading: 'The learners' }]),
    revealing(
      counts,
      [introduction.join(' '), ...learnerBlocks(result, [curves]), ...(presenter.appendix?.(result) ?? [])],
      [TOO_FEW],
    ),
    onPage(async () => cohortSection({ ...(await cohort()), roles: options })),
    { warnings: result.warnings },
  ];
}
