// The learners' losses, with 95% intervals.
import { sum } from '../linalg/matrix.js';
import type { AnyComparison } from '../validation/compare/compare.js';
import type { LossRanking } from '../validation/compare/ranking.js';
import { meanAndSd } from '../validation/figures.js';
import type { Chart, Estimate } from './chart.js';
import { wilson } from './curves.js';
import { present } from './format.js';

/** What each built-in loss is called in a sentence, and what it measures. */
const LOSSES: Readonly<Record<string, readonly [name: string, meaning: string]>> = {
  'zero-one': ['error rate', 'Zero-one loss is the share of rows that are given the wrong class.'],
  log: ['log loss', 'Log loss judges the probabilities, and punishes a confident mistake most.'],
  brier: ['Brier score', 'The Brier score is the mean squared error of the probabilities.'],
  hinge: ['hinge loss', 'Hinge loss counts the rows whose true class does not lead by a clear margin.'],
  squared: ['squared error', 'This is the mean squared difference between prediction and outcome.'],
  absolute: ['absolute error', 'This is the mean distance between prediction and outcome.'],
};

export const lossName = (loss: string): string =>
  Object.hasOwn(LOSSES, loss) ? LOSSES[loss][0] : `${loss} loss`;

/** Student's two-sided 5% point, by bisection. */
async function criticalT(degrees: number): Promise<number> {
  const { default: betainc } = await import('@stdlib/math-base-special-betainc');
  let [low, high] = [1.9, 13];
  while (high - low > 1e-6) {
    const t = (low + high) / 2;
    if (betainc(degrees / (degrees + t * t), degrees / 2, 0.5) > 0.05) low = t;
    else high = t;
  }
  return low;
}

type Interval = Estimate['interval'];
type Method = [
  caption: string,
  interval: (name: string, risk: number, bySplit: readonly number[]) => Promise<Interval>,
];

function methodFor({ splits }: AnyComparison, { loss, rivals }: LossRanking): Method {
  const [tested, trained] = (['testRows', 'trainRows'] as const).map((part) =>
    sum(splits.map((split) => split[part])),
  );
  if (splits.length > 1) {
    return [
      "The lines are 95% intervals from the spread over the splits, with Nadeau and Bengio's correction. Two lines can overlap even though the paired test below finds a real difference.",
      async (_, risk, bySplit) => {
        const error = meanAndSd(bySplit).sd * Math.sqrt(1 / splits.length + tested / trained);
        const reach = error * (await criticalT(splits.length - 1));
        return [bySplit.some((value) => value < 0) ? risk - reach : Math.max(0, risk - reach), risk + reach];
      },
    ];
  }
  // McNemar's test is used only where rows are unweighted and independent, as Wilson's interval needs.
  if (loss === 'zero-one' && rivals.every(({ test }) => test === 'mcnemar'))
    return ["The lines are Wilson's 95% intervals.", async (_, risk) => wilson(risk, tested)];
  return [
    "The lines are 95% intervals of each learner's difference from the best. A learner whose line reaches the best may be just as good.",
    async (name, risk) => {
      const { t, degreesOfFreedom, difference = 0 } = rivals.find(({ learner }) => learner === name) ?? {};
      if (!t || !degreesOfFreedom) return undefined;
      const reach = Math.abs(difference / t) * (await criticalT(degreesOfFreedom));
      return [risk - reach, risk + reach];
    },
  ];
}

/** A caption explains how its intervals were made, unless an earlier chart's has done so. */
export async function lossChart(result: AnyComparison, ranking: LossRanking): Promise<Chart> {
  const { loss } = ranking;
  const [method, intervalOf] = methodFor(result, ranking);
  const earlier = result.verdicts.slice(0, result.verdicts.indexOf(ranking));
  const explained = earlier.some((other) => methodFor(result, other)[0] === method);
  const estimates = await Promise.all(
    result.learners.map(async ({ name, risk, riskBySplit }): Promise<Estimate> => {
      const interval = await intervalOf(name, risk[loss], riskBySplit[loss]);
      return {
        name,
        value: risk[loss],
        marked: risk[loss] === ranking.risk,
        ...(interval?.every(Number.isFinite) && { interval }),
      };
    }),
  );
  return {
    title: `Loss: ${loss}`,
    caption: present(
      Object.hasOwn(LOSSES, loss) && LOSSES[loss][1],
      explained
        ? 'Lower is better, and the lines are 95% intervals.'
        : `Lower is better, and the lowest is in colour. ${method}`,
    ).join(' '),
    x: { label: 'Mean loss on held-out rows' },
    estimates: estimates.sort((a, b) => a.value - b.value),
  };
}
