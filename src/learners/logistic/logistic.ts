// Logistic regression by maximum likelihood, plain or penalised. More than two classes make one multinomial model.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { oneOf, option, withDefaults } from '../../core/options.js';
import { MAX_COLUMNS, SCALING_OPTIONS } from '../../data/scaling.js';
import type { Matrix } from '../../engine/dense.js';
import { findCollinear, submatrix } from '../../linalg/definite.js';
import { sum } from '../../linalg/matrix.js';
import { plainLink } from '../../tasks/link.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Learner, Run, Trained, TrainingData } from '../contract.js';
import type { Coefficient } from '../details.js';
import { assignFolds } from '../held-out.js';
import { foldByFold, TUNING_OPTIONS, tune } from '../tuning/tune.js';
import { listCoefficients, standardErrors } from './coefficients.js';
import { findSeparating, variancesOf, warnOfCollinear, warnOfSeparation } from './diagnose.js';
import { createLikelihood, isHessianDear } from './likelihood.js';
import { solveNewton } from './newton.js';
import { learnCoding, listTerms, restoreLogistic, rowEncoder } from './terms.js';

const LOGISTIC_OPTIONS = {
  penalty: option(
    oneOf('none', 'l2', 'l1'),
    `The penalty on the coefficients: l2 is ridge and l1 is lasso. The default is none, or l2 if ${optionName('gamma')} is given.`,
  ),
  gamma: option(
    TUNING_OPTIONS.gamma,
    "The inverse of the penalty's strength, like C in scikit-learn. auto chooses it by cross-validation.",
  ),
  scale: option(
    oneOf('standard', false),
    'Whether the inputs are standardised before the penalty is applied.',
    'standard',
  ),
  clip: { ...SCALING_OPTIONS.clip, default: false },
};
type LogisticOptions = OptionValues<typeof LOGISTIC_OPTIONS>;

/** The classes that get coefficients. A penalty treats three or more alike, so none of them is a baseline. */
function scoredClasses({ classes, positive }: ClassOutcome, penalised: boolean): number[] {
  return classes.length === 2 ? [positive] : [...classes.keys()].slice(penalised ? 0 : 1);
}

function checkSize(terms: number, outputs: number): void {
  if (terms * outputs <= MAX_COLUMNS) return;
  const found = `The inputs make ${terms * outputs} coefficients, counting each category${outputs > 1 ? ' and class' : ''}`;
  throw new ElrError(
    'LIMIT',
    `${found}; the limit is ${MAX_COLUMNS}. Leave some out with ${optionName('ignore')}.`,
  );
}

/** `gamma` is undefined where there is no penalty. */
async function fitAt(
  gamma: number | undefined,
  data: TrainingData,
  options: LogisticOptions,
  run: Run,
): Promise<Trained> {
  const { penalty, scale, clip } = withDefaults(options, LOGISTIC_OPTIONS);
  const { inputs, classWeights, rows } = data;
  const outcome = data.outcome as ClassOutcome;
  const terms = listTerms(inputs);
  const width = terms.length;
  const plain = gamma === undefined;
  const scored = scoredClasses(outcome, !plain);
  const baseline = outcome.classes.findIndex((_, k) => !scored.includes(k));
  checkSize(width, scored.length);
  const coding = learnCoding(data, clip);
  const likelihood = createLikelihood(data, rowEncoder(inputs, coding), width, scored, run);

  // With the intercepts alone all rows curve alike, so the first Hessian also holds the columns' Gram matrix.
  const start = new Float64Array(scored.length * width);
  for (const [at, k] of scored.entries())
    start[at * width] = Math.log(classWeights[k] / classWeights[Math.max(0, baseline)]);
  const first = await likelihood(start, true);
  const gram = submatrix(first.hessian as Matrix, [...terms.keys()]);
  const variances = variancesOf(gram);
  const varying = [...terms.keys()].filter((j) => j === 0 || variances[j] > 0);
  const collinear = plain ? findCollinear(gram, varying) : new Map<number, number[]>();
  warnOfCollinear(collinear, terms, run);
  const notes = Array.from(start, (_, i): Coefficient['note'] => {
    if (collinear.has(i % width)) return 'collinear';
    return i % width > 0 && variances[i % width] === 0 ? 'constant' : undefined;
  });

  // With no baseline, one intercept is held: adding a number to all of them would change nothing.
  const free = [...start.keys()].filter((i) => !notes[i] && (i > 0 || baseline >= 0));
  const units = variances.map((variance, j) =>
    j > 0 && scale === false ? coding.gains[j] : Math.sqrt(variance),
  );
  const strengths = (kind: string, power: number): Float64Array =>
    start.map((_, i) => (gamma && penalty === kind ? units[i % width] ** power / gamma : 0));
  const problem = {
    likelihood,
    free,
    ridge: strengths('l2', 2),
    lasso: strengths('l1', 1),
    meanWeight: sum(classWeights) / rows,
    dear: isHessianDear(rows, width, free.length),
  };
  const solution = await solveNewton(problem, start, first);
  const { theta, step, iterations, converged } = solution;
  const separating = plain ? await findSeparating(step, likelihood) : [];
  for (const i of separating) notes[i] = 'separates';
  warnOfSeparation(separating, step, terms, run);
  if (!converged) {
    const way = plain ? `${optionName('penalty', 'l2')}` : `A smaller ${optionName('gamma')}`;
    run.warn({
      code: 'not-converged',
      message: `The fit had not converged after ${iterations} iterations. ${way} converges sooner.`,
    });
  }

  const coefficients = new Float64Array(outcome.classes.length * width);
  for (const [at, k] of scored.entries())
    coefficients.set(theta.subarray(at * width, (at + 1) * width), k * width);
  const errors = plain ? standardErrors(solution, free, coding) : undefined;
  const classes = scored.map((k) => (scored.length > 1 ? outcome.classes[k] : undefined));
  return {
    state: null,
    arrays: { ...coding, coefficients },
    link: plainLink(outputCount(outcome), 1),
    details: {
      holdsRows: false,
      penalty,
      gamma,
      convergence: {
        converged: converged && separating.length === 0,
        iterations,
        objective: (gamma ?? 1) * solution.objective,
      },
      deviance: 2 * solution.loss,
      nullDeviance: 2 * first.loss,
      baseline: outcome.classes[baseline],
      coefficients: listCoefficients({ theta, errors, notes, classes }, terms, coding),
    },
  };
}

export const logistic: Learner<LogisticOptions> = {
  options: LOGISTIC_OPTIONS,
  tasks: ['classification'],
  async fit(data, given, run) {
    const { gamma, penalty = gamma === undefined ? 'none' : 'l2' } = given;
    const options = { ...given, penalty };
    if (penalty === 'none' && gamma !== undefined) {
      throw new ElrError(
        'BAD_OPTION',
        `logistic takes ${optionName('gamma')} only with ${optionName('penalty', 'l2')} or ${optionName('penalty', 'l1')}.`,
      );
    }
    if (penalty === 'none') return fitAt(undefined, data, options, run);
    if (typeof gamma === 'number') return fitAt(gamma, data, options, run);
    const { rows, score } = await assignFolds(data, run);
    const heldOut = foldByFold((setting, fold, pause) =>
      score(logistic, { ...options, gamma: setting.gamma }, fold, pause),
    );
    const tuned = await tune({ variants: 1, rows, heldOut }, data, { calibration: 'none' }, 1, run);
    const trained = await fitAt(tuned.setting.gamma, data, options, run);
    return { ...trained, details: { ...trained.details, ...tuned.details }, heldOut: tuned.heldOut };
  },
  restore: restoreLogistic,
};
