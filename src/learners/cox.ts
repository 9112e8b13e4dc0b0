// Cox regression as a learner. With competing causes it fits one model for each, with the others as censored.

import { quote } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { either, oneOf, option, POSITIVE, withDefaults } from '../core/options.js';
import { concatenate } from '../data/rows.js';
import { SCALING_OPTIONS } from '../data/scaling.js';
import type { Label } from '../data/values.js';
import type { Matrix } from '../engine/dense.js';
import { EMPTY } from '../features/block.js';
import { dot, sum } from '../linalg/matrix.js';
import { Z_95 } from '../stats/level.js';
import type { CoxFit } from '../stats/survival/cox.js';
import { cox as fitCox } from '../stats/survival/cox.js';
import { testProportionalHazards } from '../stats/survival/proportional-hazards.js';
import { timesUpTo } from '../stats/survival/times.js';
import { plainLink } from '../tasks/link.js';
import type { SurvivalOutcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import { MAX_LOG_BASELINE } from '../tasks/survival/baseline.js';
import { countForHazards } from '../tasks/survival/counts.js';
import { timeGrid } from '../tasks/survival/grid.js';
import type { FollowUp } from '../tasks/task.js';
import { checkSaved, type Learner, type Restore } from './contract.js';
import type { NamedTerm, TermPlan } from './cox-terms.js';
import { createTerms, PLAIN_TERMS, planTerms, TERM_OPTIONS, termMatrix } from './cox-terms.js';
import type { Details, HazardTerm } from './details.js';
import { warnOfFewEvents, withMeanRisks } from './follow-up.js';
import { listTerms } from './logistic/terms.js';

const COX_OPTIONS = {
  ties: option(oneOf('efron', 'breslow'), 'The method for events that happen at the same time.', 'efron'),
  ridge: option(
    either(oneOf(0), POSITIVE),
    'The strength of a penalty that shrinks the coefficients. It is ridge/2 times the sum of their squares, on standardised inputs.',
    0,
  ),
  clip: { ...SCALING_OPTIONS.clip, default: false },
  ...TERM_OPTIONS,
};

/** The baseline is kept on a grid of about this many pieces with equal numbers of events. */
const QUANTILES = 100;
/** The test of proportional hazards is left out beyond this many rows times squared terms, since it costs several fits. */
const MAX_TEST_WORK = 1e9;
/** The scores of a model of format 1 stop here, so that they are finite. */
export const MAX_LOG_ODDS = 700;

/**
 * Besides its coding, a model has `coefficients` for each cause, which give log hazard ratios. A model of format 1 has
 * no baseline in its outcome, and instead has each horizon's `logHazards` where all the terms are 0.
 */
const restore: Restore = ({ state, arrays }, inputs, outcome) => {
  const { lows, highs, centres, gains, coefficients, logHazards = EMPTY } = arrays;
  const plan = (state as TermPlan | null) ?? PLAIN_TERMS;
  const { encode, width } = createTerms(inputs, { lows, highs, centres, gains }, plan);
  const outputs = outputCount(outcome);
  const { hazards } = outcome as SurvivalOutcome;
  checkSaved(
    [lows, highs, centres, gains].every(({ length }) => length === listTerms(inputs).length) &&
      [centres, gains, coefficients, logHazards].every((values) => values.every(Number.isFinite)) &&
      plan.splines.every(
        ({ term, knots }) => term in gains && knots.every((knot, k) => knot > (knots[k - 1] ?? -Infinity)),
      ) &&
      coefficients.length === width * (hazards ? outputs : 1) &&
      logHazards.length === (hazards ? 0 : outputs),
  );
  const x = new Float64Array(width);
  const byCause = Array.from({ length: coefficients.length / width }, (_, c) =>
    coefficients.subarray(c * width, (c + 1) * width),
  );
  return {
    engine: 'js',
    score(values, rows, out) {
      for (let at = 0; at < rows * inputs.length; at++) if (Math.abs(values[at]) === Infinity) return false;
      for (let row = 0, to = 0; row < rows; row++) {
        encode(values, row * inputs.length, x, 0);
        if (hazards) for (const own of byCause) out[to++] = dot(own, x);
        // A cumulative hazard of H is a risk of 1 − exp(−H), whose odds are exp(H) − 1.
        for (const level of logHazards)
          out[to++] = Math.max(
            -MAX_LOG_ODDS,
            Math.min(MAX_LOG_ODDS, Math.log(Math.expm1(Math.exp(dot(coefficients, x) + level)))),
          );
      }
      return true;
    },
  };
};

/** The logarithm of the cumulative hazard at `time`, for a row at the means of the terms. */
const logHazardAt = ({ baseline }: CoxFit, time: number): number =>
  baseline.logCumulativeHazard[timesUpTo(baseline.time, time) - 1] ?? -Infinity;

/**
 * Each piece's baseline hazard as a multiple of that by the horizon, and the coefficients, whose intercept holds the
 * rest. Under separation the hazards themselves are beyond the range of a double.
 */
function onGrid(
  fitted: CoxFit,
  times: readonly number[],
  horizon: number,
): { baseline: number[]; coefficients: Float64Array } {
  const { coefficients, baseline } = fitted;
  const logTotal = logHazardAt(fitted, Math.max(horizon, baseline.time[0]));
  const shares = times.map((time, j) =>
    j === 0 ? 0 : Math.exp(Math.min(logHazardAt(fitted, time) - logTotal, MAX_LOG_BASELINE)),
  );
  return {
    baseline: shares.slice(1).map((share, j) => share - shares[j]),
    coefficients: Float64Array.of(logTotal - dot(coefficients, baseline.means), ...coefficients),
  };
}

function hazardTerms(fitted: CoxFit, named: readonly NamedTerm[], cause?: Label): HazardTerm[] {
  return named.map(({ gain, ...name }, j) => {
    const [estimate, standardError] = [fitted.coefficients[j] * gain, fitted.standardErrors[j] * gain];
    const [low, hazardRatio, high] = [-Z_95, 0, Z_95].map((z) => Math.exp(estimate + z * standardError));
    const term = { ...name, cause, estimate, note: fitted.notes[j] };
    if (term.note) return term;
    // JSON has no infinity, and one term of a spline cannot change alone.
    const hasRatio = high < Infinity && name.spline === undefined;
    return { ...term, standardError, ...(hasRatio && { hazardRatio, interval: [low, high] }) };
  });
}

/** One test for each input, and then one for them all. Those that cannot be made are left out. */
async function hazardsTests(
  fitted: CoxFit,
  x: Matrix,
  { time, event, weights, entry }: FollowUp,
  named: readonly NamedTerm[],
  ties: 'efron' | 'breslow',
): Promise<Details['proportionalHazards']> {
  if (x.rows * x.cols ** 2 > MAX_TEST_WORK) return undefined;
  const inputs = [...new Set(named.map(({ input }) => input))];
  const terms = inputs.map((input) => [...named.keys()].filter((j) => named[j].input === input));
  const events = event.map((cause) => Number(cause === 1));
  const tests = await testProportionalHazards(fitted, x, time, events, { ties, weights, entry, terms });
  const all = [...tests.terms.map((test, j) => ({ input: inputs[j], ...test })), tests.global];
  return all.filter(({ p }) => !Number.isNaN(p));
}

const termName = ({ input, level, spline = 0 }: NamedTerm): string =>
  level === undefined ? input + "'".repeat(spline) : `${input}=${level}`;

export const cox: Learner<OptionValues<typeof COX_OPTIONS>> = {
  options: COX_OPTIONS,
  tasks: ['survival'],
  async fit(data, options, run) {
    const { ties, ridge, clip } = withDefaults(options, COX_OPTIONS);
    const byHorizon = countForHazards(data);
    const followUp = data.followUp as FollowUp;
    const { time, event, weights, entry } = followUp;
    const outcome = data.outcome as SurvivalOutcome;
    const { coding, plan, named, knots } = planTerms(data, options, clip, run);
    const x = await termMatrix(data, createTerms(data.inputs, coding, plan), 'cox', run);
    warnOfFewEvents(data, run, named.length);
    const names = named.map(termName);
    // The survey has already named the columns that never vary.
    const silent = names.filter((_, j) => named[j].gain === 0);
    const causes = followUp.competing ? (outcome.causes as readonly Label[]) : [undefined];
    const fits: CoxFit[] = [];
    for (const [c, cause] of causes.entries()) {
      await run.report('training', 0, data.rows);
      const events = event.map((code) => Number(code === c + 1));
      fits.push(fitCox(x, time, events, { ties, ridge, weights, entry, names }));
      const start = cause === undefined ? '' : `For the cause ${quote(cause)}: `;
      for (const warning of fits[c].warnings)
        if (!silent.includes(String(warning.column)))
          run.warn({ ...warning, message: start + warning.message });
    }
    await run.report('training', data.rows, data.rows);

    const times = timeGrid(followUp, outcome.horizons, QUANTILES);
    const saved = fits.map((fitted) => onGrid(fitted, times, Math.max(...outcome.horizons)));
    const logLikelihood = sum(fits.map((fitted) => fitted.logLikelihood));
    const details: Details = {
      holdsRows: false,
      penalty: ridge ? 'l2' : 'none',
      convergence: {
        converged: fits.every(({ converged }) => converged),
        iterations: Math.max(...fits.map(({ iterations }) => iterations)),
        objective: -logLikelihood,
      },
      deviance: -2 * logLikelihood,
      nullDeviance: -2 * sum(fits.map(({ nullLogLikelihood }) => nullLogLikelihood)),
      hazardRatios: fits.flatMap((fitted, c) => hazardTerms(fitted, named, causes[c])),
      splines: knots.size > 0 ? [...knots].map(([input, places]) => ({ input, knots: places })) : undefined,
      proportionalHazards: await hazardsTests(fits[0], x, followUp, named, ties),
      baselineHazard: times.slice(1).map((at) => ({
        time: at,
        // JSON has no infinity.
        cumulativeHazard: Math.min(Math.exp(logHazardAt(fits[0], at)), Number.MAX_VALUE),
      })),
      byHorizon,
    };
    const fitted = {
      state: plan,
      arrays: { ...coding, coefficients: concatenate(saved.map(({ coefficients }) => coefficients)) },
      outcome: { ...outcome, hazards: { times, baselines: saved.map(({ baseline }) => baseline) } },
      link: plainLink(fits.length, 1),
      details,
    };
    return withMeanRisks(data, fitted, restore).trained;
  },
  restore,
};
