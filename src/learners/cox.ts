// Cox regression as a learner. Alone among them it reads follow-up itself, so it needs no censoring weights.

import { ElrError } from '../core/errors.js';
import type { OptionValues } from '../core/options.js';
import { either, oneOf, option, POSITIVE, withDefaults } from '../core/options.js';
import { MAX_COLUMNS, SCALING_OPTIONS } from '../data/scaling.js';
import { type Matrix, zeros } from '../engine/dense.js';
import { dot } from '../linalg/matrix.js';
import { Z_95 } from '../stats/level.js';
import { cox as fitCox } from '../stats/survival/cox.js';
import { countUpTo } from '../stats/survival/curves.js';
import { prepareCensoring } from '../stats/survival/weights.js';
import type { Dataset } from '../tasks/dataset.js';
import { plainLink } from '../tasks/link.js';
import type { SurvivalOutcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import type { HorizonCounts } from '../tasks/survival/counts.js';
import { checkBothOccur, countAt, refuseBlankAsCensored } from '../tasks/survival/counts.js';
import type { FollowUp } from '../tasks/task.js';
import { checkSaved, type Learner, type Restore, type Run } from './contract.js';
import type { Details, HazardTerm } from './details.js';
import { type Coding, learnCoding, listTerms, rowEncoder } from './logistic/terms.js';

const COX_OPTIONS = {
  ties: option(oneOf('efron', 'breslow'), 'How events at one time are treated.', 'efron'),
  ridge: option(
    either(oneOf(0), POSITIVE),
    'A penalty of ridge/2 on the squares of the standardised coefficients.',
    0,
  ),
  clip: { ...SCALING_OPTIONS.clip, default: false },
};

const MAX_VALUES = 100_000_000;
/** Stands for the logarithm of a hazard of 0. */
const NO_HAZARD = -1e300;

/** Every row's terms, without the intercept. `user` names who needs them. */
export async function termMatrix(data: Dataset, coding: Coding, user: string, run: Run): Promise<Matrix> {
  const { inputs, rows } = data;
  const cols = coding.gains.length - 1;
  if (cols === 0) throw new ElrError('BAD_DATA', `${user} needs an input that varies.`);
  if (cols > MAX_COLUMNS || rows * cols > MAX_VALUES) {
    const found = `The data has ${rows} rows of ${cols} columns, counting each category`;
    throw new ElrError(
      'LIMIT',
      `${user} holds at most ${MAX_COLUMNS} columns and ${MAX_VALUES} values. ${found}.`,
    );
  }
  const encode = rowEncoder(inputs, coding);
  const x = zeros(rows, cols);
  const terms = new Float64Array(cols + 1);
  const withoutIntercept = terms.subarray(1);
  let seen = 0;
  for await (const { count, values } of data.blocks()) {
    // Rows that were not there before are reported by `blocks`, when the pass ends.
    for (let row = 0; row < count && seen < rows; row++) {
      encode(values, row * inputs.length, terms, 0);
      x.data.set(withoutIntercept, seen++ * cols);
    }
    await run.report('reading', seen, rows);
  }
  return x;
}

/** Besides its coding, a model has `coefficients`, and each horizon's `logHazards` where all the terms are 0. */
const restore: Restore = ({ arrays }, inputs, outcome) => {
  const { lows, highs, centres, gains, coefficients, logHazards } = arrays;
  const x = new Float64Array(listTerms(inputs).length);
  checkSaved(
    [lows, highs, centres, gains, coefficients].every(({ length }) => length === x.length) &&
      [centres, gains, coefficients, logHazards].every((values) => values.every(Number.isFinite)) &&
      logHazards.length === outputCount(outcome),
  );
  const encode = rowEncoder(inputs, { lows, highs, centres, gains });
  return {
    engine: 'js',
    score(values, rows, out) {
      for (let at = 0; at < rows * inputs.length; at++) if (Math.abs(values[at]) === Infinity) return false;
      for (let row = 0, to = 0; row < rows; row++) {
        encode(values, row * inputs.length, x, 0);
        const score = dot(coefficients, x);
        // A cumulative hazard of H is a risk of 1 − exp(−H), whose odds are exp(H) − 1.
        for (const level of logHazards)
          out[to++] = Math.max(-700, Math.min(700, Math.log(Math.expm1(Math.exp(score + level)))));
      }
      return true;
    },
  };
};

/** Cox needs no known survivors, but with no event before any horizon it would give everyone a risk of 0. */
function countHorizons(data: Dataset): HorizonCounts[] {
  refuseBlankAsCensored(data);
  const followUp = data.followUp as FollowUp;
  const weigh = prepareCensoring(followUp.time, followUp.event, {
    weights: followUp.weights,
    truncate: Infinity,
  });
  const counts = (data.outcome as SurvivalOutcome).horizons.map((at) => countAt(followUp, at, weigh(at)));
  const last = counts[counts.length - 1];
  if (last.events === 0) checkBothOccur(last);
  return counts;
}

export const cox: Learner<OptionValues<typeof COX_OPTIONS>> = {
  options: COX_OPTIONS,
  tasks: ['survival'],
  async fit(data, options, run) {
    const { ties, ridge, clip } = withDefaults(options, COX_OPTIONS);
    const byHorizon = countHorizons(data);
    const { time, event, weights } = data.followUp as FollowUp;
    const { horizons } = data.outcome as SurvivalOutcome;
    const coding = learnCoding(data, clip);
    const x = await termMatrix(data, coding, 'cox', run);
    const terms = listTerms(data.inputs).slice(1);
    const names = terms.map(({ input, level }) =>
      level === undefined ? String(input) : `${input}=${level}`,
    );
    await run.report('training', 0, data.rows);
    const fitted = fitCox(x, time, event, { ties, ridge, weights, names });
    await run.report('training', data.rows, data.rows);
    // The survey has already named the columns that never vary.
    const silent = names.filter((_, j) => coding.gains[j + 1] === 0);
    for (const warning of fitted.warnings) if (!silent.includes(String(warning.column))) run.warn(warning);

    const { coefficients, baseline, converged, iterations, logLikelihood } = fitted;
    const logHazards = Float64Array.from(horizons, (horizon) => {
      const logHazard = baseline.logCumulativeHazard[countUpTo(baseline.time, horizon) - 1] ?? -Infinity;
      return Math.max(NO_HAZARD, logHazard - dot(coefficients, baseline.means));
    });
    const hazardRatios = terms.map(({ input, level }, j): HazardTerm => {
      const [estimate, standardError] = [coefficients[j], fitted.standardErrors[j]].map(
        (value) => value * coding.gains[j + 1],
      );
      const [low, hazardRatio, high] = [-Z_95, 0, Z_95].map((z) => Math.exp(estimate + z * standardError));
      const term = { input: String(input), level, estimate, note: fitted.notes[j] };
      if (term.note) return term;
      // JSON has no infinity.
      return { ...term, standardError, ...(high < Infinity && { hazardRatio, interval: [low, high] }) };
    });
    const details: Details = {
      holdsRows: false,
      penalty: ridge ? 'l2' : 'none',
      convergence: { converged, iterations, objective: -logLikelihood },
      deviance: -2 * logLikelihood,
      nullDeviance: -2 * fitted.nullLogLikelihood,
      hazardRatios,
      byHorizon,
    };
    return {
      state: null,
      arrays: { ...coding, coefficients: Float64Array.of(0, ...coefficients), logHazards },
      link: plainLink(horizons.length, 1),
      details,
    };
  },
  restore,
};
