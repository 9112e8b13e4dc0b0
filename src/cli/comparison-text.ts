// A comparison as tables and sentences, and as flat records.
import type { Cell } from '../data/table.js';
import type { Label } from '../data/values.js';
import type { PaperChoice } from '../stats/paper-choice.js';
import type { Comparison, SurvivalComparison } from '../validation/compare/compare.js';
import { type LossRanking, SIGNIFICANCE_LEVEL } from '../validation/compare/ranking.js';
import type { Block } from './document.js';
import { count, fixed } from './terminal.js';

const TESTS = {
  'corrected-t': 'corrected resampled t',
  'paired-t': 'paired t',
  mcnemar: "McNemar's exact",
  sign: 'sign',
};

export const percent = (share: number): string =>
  Number.isFinite(share) ? `${(100 * share).toFixed(2)}%` : 'n/a';
const pText = (p: number): string => (p < 0.0001 ? '<0.0001' : fixed(p));

export function splitText({ method, folds, repeats, splits, weka }: Comparison | SurvivalComparison): string {
  const sizes = `${count(splits[0].trainRows)} rows train and ${count(splits[0].testRows)} test`;
  const how = {
    'cross-validation': `${folds}-fold cross-validation`,
    holdout: `Holdout, where ${sizes}`,
    test: `Separate test data, where ${sizes}`,
  }[method];
  return `${how}${repeats > 1 ? `, repeated ${repeats} times` : ''}${weka && method !== 'test' ? ", on Weka's splits" : ''}`;
}

function verdictText({ loss, learner, risk, significant, rivals }: LossRanking): string {
  const level = rivals.filter(({ difference }) => difference === 0).map((rival) => rival.learner);
  const start = `Least risk under ${loss} loss: ${[learner, ...level].join(', ')} (${fixed(risk)}).`;
  if (rivals.length === 0) return start;
  if (level.length > 0) return `${start} They are level.`;
  if (significant)
    return `${start} Its lead over every other learner is more than chance (p < ${SIGNIFICANCE_LEVEL}).`;
  const close = rivals.filter(({ p }) => !(p < SIGNIFICANCE_LEVEL)).map((rival) => rival.learner);
  return `${start} Its lead over ${close.join(', ')} may be chance.`;
}

export function comparisonBlocks(result: Comparison): Block[] {
  const { learners, failed } = result;
  const figures = [
    ['learner', 'correct', 'accuracy', 'seconds', 'kappa', 'sensitivity', 'specificity', 'AUC'],
    ...learners.map(({ name, correct, weight, accuracy, seconds, kappa, sensitivity, specificity, auc }) => [
      name,
      `${count(correct)}/${count(weight)}`,
      percent(accuracy),
      seconds.toFixed(3),
      ...[kappa, sensitivity, specificity, auc].map(fixed),
    ]),
    ...failed.map(({ name }) => [name, 'failed', ...Array<string>(6).fill('')]),
  ];
  return [{ table: figures }, ...verdictBlocks(result)];
}

export function verdictBlocks({ learners, verdicts, best }: Comparison | SurvivalComparison): Block[] {
  const risks = [
    ['empirical risk', ...verdicts.map(({ loss }) => loss)],
    ...learners.map(({ name, risk }) => [
      name,
      ...verdicts.map(({ loss, risk: least }) => `${risk[loss] === least ? '*' : ''}${fixed(risk[loss])}`),
    ]),
  ];
  const leads = [
    ['against', 'more risk', 'p', 'test'],
    ...best.rivals.map(({ learner, difference, p, test }) => [
      learner,
      fixed(difference),
      pText(p),
      TESTS[test],
    ]),
  ];
  const largestP = verdicts.map(({ rivals }) => pText(Math.max(...rivals.map(({ p }) => p))));
  const contested = best.rivals.length > 0;
  return [
    { table: contested ? [...risks, ["p of the least's (*) lead", ...largestP]] : risks },
    verdictText(best),
    ...(contested ? [{ table: leads }] : []),
  ];
}

export function paperBlocks(choice: PaperChoice, classes: readonly Label[]): Block[] {
  const { shares, finalists, candidates, winner, fallback } = choice;
  const level = candidates.filter(
    ({ mean, discarded }) => discarded === fallback && Math.abs(mean - winner.mean) < 1e-9,
  );
  const table = [
    [
      'candidate',
      'correct',
      'of',
      ...classes.map((label, k) => `${label} (${shares[k].toFixed(2)}%)`),
      'mean size',
      'negative',
    ],
    ...candidates.map(({ learner, method, correct, rows, losses, mean, discarded }) => [
      `${learner}, ${method}`,
      correct.map(count).join(' + '),
      count(rows),
      ...[...losses, mean].map((loss) => loss.toFixed(2)),
      discarded ? 'yes' : 'no',
    ]),
  ];
  const rule = fallback
    ? 'Every candidate has a negative loss, so the rule chooses none. By least mean size'
    : 'Least loss that is not negative';
  return [
    `Most accurate: ${finalists.join(', ')}. A class's loss is its correct rows as a percentage of all tested, minus its share of the cohort.`,
    { table },
    `${rule}: ${level.map(({ learner, method }) => `${learner} (${method})`).join(', level with ')}.`,
  ];
}

export const PAPER_CAVEAT =
  'This loss mostly measures how the classes fell into the test set, and can discard a perfect classifier. Choose by empirical risk.';

const FIGURES = [
  'correct',
  'weight',
  'accuracy',
  'seconds',
  'kappa',
  'sensitivity',
  'specificity',
  'auc',
] as const;

/** A head, and a record for each learner. `p` is that of the best learner's lead over it, under the first loss. */
export function comparisonRecords(
  { learners, failed, verdicts, best, classes, method }: Comparison,
  paper?: PaperChoice,
): Cell[][] {
  const head = [
    'learner',
    'model',
    ...FIGURES.map((name) => (name === 'weight' ? 'tested' : name)),
    ...verdicts.map(({ loss }) => `risk_${loss}`),
    'best',
    'p',
    'test',
    ...(paper ? classes.map((label) => `paper_loss_${label}`) : []),
    'error',
  ];
  const finished = learners.map((learner): Cell[] => {
    const lead = best.rivals.find((rival) => rival.learner === learner.name);
    const own = paper?.candidates.find((one) => one.learner === learner.name && one.method === method);
    return [
      learner.name,
      learner.model,
      ...FIGURES.map((name) => learner[name]),
      ...verdicts.map(({ loss }) => learner.risk[loss]),
      !lead?.difference,
      lead?.p ?? null,
      lead?.test ?? null,
      ...(paper ? classes.map((_, k) => own?.losses[k] ?? null) : []),
      null,
    ];
  });
  const blanks = Array<Cell>(head.length - 3).fill(null);
  return [head, ...finished, ...failed.map(({ name, model, message }) => [name, model, ...blanks, message])];
}
