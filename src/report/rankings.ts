// Which learner has the least loss, and whether its lead is more than chance, in sentences and in tables.
import type { AnyComparison } from '../validation/compare/compare.js';
import { type LossRanking, SIGNIFICANCE_LEVEL } from '../validation/compare/ranking.js';
import { type Block, onPage } from './blocks.js';
import { fixed, listText } from './format.js';
import { lossName } from './losses.js';

const TESTS = {
  'corrected-t': 'corrected resampled t',
  'paired-t': 'paired t',
  mcnemar: "McNemar's exact",
  sign: 'sign',
};

const pText = (p: number): string => (p < 0.0001 ? '<0.0001' : fixed(p));

const levelWithBest = ({ learner, rivals }: LossRanking): string[] => [
  learner,
  ...rivals.filter(({ difference }) => difference === 0).map((rival) => rival.learner),
];

/** A sentence on whether the best learner's lead can be believed, after a space. */
function leadText(ranking: LossRanking): string {
  const { significant, rivals } = ranking;
  if (rivals.length === 0) return '';
  if (levelWithBest(ranking).length > 1) return ' They are level.';
  if (significant)
    return ` Its lead over every other learner is more than chance (p < ${SIGNIFICANCE_LEVEL}).`;
  const close = rivals.filter(({ p }) => !(p < SIGNIFICANCE_LEVEL)).map((rival) => rival.learner);
  const others = close.length > 2 && close.length === rivals.length ? 'each of the others' : listText(close);
  return ` Its lead over ${others} may be chance.`;
}

/** The conclusion of a page. `when` opens the sentence, as "In the holdout" does. A hidden loss is NaN. */
export function conclusionText(ranking: LossRanking, when: string): string {
  const { loss, risk, rivals } = ranking;
  const names = listText(levelWithBest(ranking));
  const value = Number.isNaN(risk) ? '' : ` (${fixed(risk)})`;
  return rivals.length === 0
    ? `${when}, only ${names} was measured, so there is nothing to compare its ${lossName(loss)}${value} with.`
    : `${when}, ${names} did best, with the lowest ${lossName(loss)}${value}.${leadText(ranking)}`;
}

const printedConclusion = (ranking: LossRanking): string =>
  `Lowest ${lossName(ranking.loss)}: ${levelWithBest(ranking).join(', ')} (${fixed(ranking.risk)}).${leadText(ranking)}`;

function leadTable({ loss, learner, rivals }: LossRanking): Block {
  const leads = rivals.map((rival) => [
    rival.learner,
    fixed(rival.difference),
    pText(rival.p),
    TESTS[rival.test],
  ]);
  return {
    table: [['against', 'extra loss', 'p', 'test'], ...leads],
    caption: `Each line shows how much higher a learner's ${lossName(loss)} is than that of ${learner}. Where p is ${SIGNIFICANCE_LEVEL} or more, the difference may be chance.`,
  };
}

/** The learners' mean losses, of which the first decides. */
export function rankingBlocks({ learners, verdicts }: AnyComparison): Block[] {
  if (verdicts.length === 0 || learners.length === 0) return [];
  const [best] = verdicts;
  const hasLeads = best.rivals.length > 0 && verdicts.every(({ risk }) => !Number.isNaN(risk));
  // Where a learner is left out for its few mistakes, a p-value against it would count them.
  const hasLargestP = hasLeads && learners.length > best.rivals.length;
  const largestP = verdicts.map(({ rivals }) => pText(Math.max(...rivals.map(({ p }) => p))));
  const table = [
    ['empirical risk', ...verdicts.map(({ loss }) => loss)],
    ...learners.map(({ name, risk }) => [
      name,
      ...verdicts.map(({ loss, risk: least }) => `${risk[loss] === least ? '*' : ''}${fixed(risk[loss])}`),
    ]),
    ...(hasLargestP ? [['p for the lead of the best (*)', ...largestP]] : []),
  ];
  const caption = `Each column is one loss, which is a way to measure error. Its mean over the held-out rows is called the empirical risk, and is not a patient's risk. Lower is better, and a star marks the lowest.${hasLargestP ? ' The last line is the largest p-value of its lead over any other learner.' : ''}`;
  const leads = best.rivals.filter(({ learner }) => learners.some(({ name }) => name === learner));
  return [
    { table, caption },
    onPage([], [printedConclusion(best)]),
    ...(hasLeads && leads.length > 0 ? [leadTable({ ...best, rivals: leads })] : []),
  ];
}
