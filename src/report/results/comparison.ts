// What `compare` found.
import type { Cell } from '../../data/table.js';
import { sum } from '../../linalg/matrix.js';
import type { AnyComparison, ComparisonPredictions } from '../../validation/compare/compare.js';
import type { LabelledTableOptions } from '../../validation/labelled-table.js';
import { ANY_COUNT, type Block, once, onPage, revealing, twoForms } from '../blocks.js';
import { count, listText, present } from '../format.js';
import { lossChart } from '../losses.js';
import { conclusionText, rankingBlocks } from '../rankings.js';
import type { Count } from '../shown-counts.js';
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

export function splitText({ method, folds, repeats, splits, weka }: AnyComparison): string {
  const sizes = `${count(splits[0].trainRows)} rows train and ${count(splits[0].testRows)} test`;
  const how = {
    'cross-validation': `${folds}-fold cross-validation`,
    holdout: `Holdout, where ${sizes}`,
    test: `Separate test data, where ${sizes}`,
  }[method];
  return `${how}${repeats > 1 ? `, repeated ${repeats} times` : ''}${weka && method !== 'test' ? ", on Weka's splits" : ''}`;
}

/** The counts of rows that any of a comparison's figures reveals. */
export function testedCounts(result: AnyComparison): number[] {
  const { splits, repeats } = result;
  const tested = sum(splits.map(({ testRows }) => testRows)) / repeats;
  return [tested, splits[0].trainRows, ...(presenterOf(result).comparison.counts?.(result) ?? [])];
}

/** What can be shown of a comparison where small counts are hidden, and the learners that are left out of it. */
function withoutMistakes(result: AnyComparison): { safe: AnyComparison; hidden: string[] } {
  const hidden = presenterOf(result).comparison.revealingLearners?.(result) ?? [];
  const learners = result.learners.filter(({ name }) => !hidden.includes(name));
  const verdicts = result.verdicts
    .filter(({ loss }) => CONTINUOUS_LOSSES.includes(loss))
    .map((ranking) => (hidden.includes(ranking.learner) ? { ...ranking, risk: NaN } : ranking));
  const best = verdicts[0] ?? result.best;
  return { safe: { ...result, learners, verdicts, best } as AnyComparison, hidden };
}

/** The sentence that says which learner did best, or none if that cannot be shown. `when` opens it. */
export function conclusionOf(result: AnyComparison, coarse: boolean, when: string): string[] {
  const { verdicts } = coarse ? withoutMistakes(result).safe : result;
  return verdicts.slice(0, 1).map((ranking) => conclusionText(ranking, when));
}

function figureBlocks(result: AnyComparison, whole: AnyComparison, curves: readonly Block[]): Block[] {
  if (result.learners.length === 0) return [];
  const presenter = presenterOf(result).comparison;
  const charts = onPage(async () => [
    ...curves,
    { charts: await Promise.all(result.verdicts.map((ranking) => lossChart(result, ranking))) },
    ...(presenter.charts?.(result, whole) ?? []),
  ]);
  return [charts, ...presenter.tables(result, whole), ...rankingBlocks(result)];
}

/** The learners' figures and their ranking. On a page the charts come first, and `curves` are the first of those. */
export function learnerBlocks(result: AnyComparison, curves: readonly Block[] = []): Block[] {
  const { safe, hidden } = withoutMistakes(result);
  const failures = twoForms((coarse) =>
    result.failed.map(({ name, message }) => ({ notice: `${name} failed.${coarse ? '' : ` ${message}`}` })),
  );
  const notice = `The figures of ${listText(hidden)} are left out, because they would give away a small count of mistakes.`;
  return [
    failures,
    revealing(ANY_COUNT, figureBlocks(result, result, curves), [
      ...(hidden.length > 0 ? [{ notice }] : []),
      ...figureBlocks(safe, result, []),
    ]),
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
    // The legend lists the learners from the best to the worst.
    const risks = new Map(result.learners.map(({ name, risk }) => [name, risk[result.best.loss]]));
    const learners = predictions.learners.toSorted(
      (a, b) => Number(risks.get(a.name)) - Number(risks.get(b.name)),
    );
    return [{ charts: presenter.curves?.({ ...predictions, learners }) ?? [] }];
  });
  const counts = async (): Promise<Count[]> => [
    { total: result.rows },
    ...outcomeCounts(await cohort()),
    ...outcomeCounts(predictions.observations),
    ...testedCounts(result),
  ];
  const introduction = present(
    `Predicting ${presenter.subject(result)}.`,
    `${splitText(result)}.`,
    presenter.note?.(result),
  );
  const method = present(
    `The learners were measured with ${splitText(result).replace(/^./, (first) => first.toLowerCase())}.`,
    presenter.note?.(result),
  );
  const conclusion = twoForms((coarse) => [
    { conclusion: conclusionOf(result, coarse, 'On rows that were held out of training') },
  ]);
  const title = predictingText(predictions.observations.outcome);
  return [
    reportHeader(
      'Comparison report',
      title,
      result.rows,
      (rows) => `The learners were compared on identical splits of ${rows}.`,
    ),
    onPage([{ heading: 'The learners' }]),
    revealing(
      counts,
      [
        conclusion,
        onPage([method.join(' ')], [introduction.join(' ')]),
        ...learnerBlocks(result, [curves]),
        ...(presenter.appendix?.(result) ?? []),
      ],
      [TOO_FEW],
    ),
    onPage(async () => cohortSection({ ...(await cohort()), roles: options })),
    { warnings: result.warnings },
  ];
}
