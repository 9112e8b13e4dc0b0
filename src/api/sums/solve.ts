// The third step: from sums to a model.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { checkOptions, rule } from '../../core/options.js';
import { createRandom } from '../../core/random.js';
import type { Totals } from '../../data/dataset.js';
import type { Data } from '../../data/memory-table.js';
import { pickFrom, type Rows } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import type { Run, Trained } from '../../learners/contract.js';
import { sumsOf } from '../../learners/extreme/accumulate.js';
import { METHODS, rawSlopeOf } from '../../learners/extreme/least-squares.js';
import { formOfSums } from '../../learners/extreme/primal.js';
import { saveNetwork } from '../../learners/extreme/save.js';
import { narrow } from '../../learners/extreme/spec.js';
import { plainLink } from '../../learners/link.js';
import { reweigh, rowsIn } from '../../learners/tuning/folds.js';
import { search } from '../../learners/tuning/search.js';
import { TUNING_RULES, type Tuned, tune } from '../../learners/tuning/tune.js';
import { sum } from '../../linalg/matrix.js';
import { checkTwoClasses, THRESHOLD } from '../fit.js';
import { describeFit, type Fitted, toModel } from '../fitted.js';
import { WORK_RULES, type WorkOptions, withRun } from '../run.js';
import { checkBothOccur, describeHorizon, joinHorizons, warnOnce } from '../survival.js';
import type { HorizonSummary, Model } from '../types.js';
import { tally } from './accumulate.js';
import { sumsPartsOf } from './files.js';
import { type Setup, setupOf } from './plan.js';
import { foldsOf, NO_ROWS } from './ranks.js';
import { openShard } from './shard.js';
import { TARGET_HEADROOM } from './specify.js';
import type { Choices, Problem, Saved, Sums, SumsParts } from './types.js';

/** The options of `solve`. `gamma`, `calibration` and `threshold` default to what the spec was given. */
export interface SolveOptions extends Choices, WorkOptions {
  /** A site's own rows, to calibrate on. They may be in the sums: each is scored by the model without its fold. */
  readonly calibrateOn?: Data;
  /** The id column of `calibrateOn`, if it is not called what the sums' is. */
  readonly id?: string;
}

const RULES = {
  ...WORK_RULES,
  ...TUNING_RULES,
  threshold: THRESHOLD,
  calibrateOn: rule('a table', (value) => Object(value) === value),
  id: rule('the name of a column', (value) => typeof value === 'string'),
};
const PROBE_ROWS = 128;

/** Some rows to score out of fold, and the counts of all those that they stand for. */
type Judges = Omit<Problem, 'triangles'>;

interface Context {
  readonly parts: SumsParts;
  readonly setup: Setup;
  readonly options: SolveOptions;
}

const totalsOf = ({ outcome }: Setup, { classRows, classWeights }: Judges): Totals => ({
  outcome,
  rows: sum(classRows),
  classRows,
  classWeights,
});

function checkEnough({ outcome, classRows, rows }: Totals, owner: string): void {
  if (rows === 0) throw new ElrError('BAD_DATA', `There is no row in ${owner}.`);
  const absent = classRows.indexOf(0);
  if (absent >= 0 && outcome.kind === 'classifier')
    throw new ElrError('BAD_DATA', `No row in ${owner} has the class ${quote(outcome.classes[absent])}.`);
}

/** Where no rows are kept, made-up ones test whether the model can score in 16 bits. */
function probes(inputs: readonly Input[], seed: number): Rows {
  const { uniform, integer } = createRandom(seed);
  const values = new Float64Array(PROBE_ROWS * inputs.length).map((_, at) => {
    const input = inputs[at % inputs.length];
    if (input.type === 'category') return integer(input.levels.length);
    return input.fill + uniform() ** 2 * (input.range[integer(2)] - input.fill);
  });
  return { ...NO_ROWS, count: PROBE_ROWS, values };
}

/** Under the right curve, the weights of the rows that are known make up for those that were censored. */
function warnOfDrift(
  who: string,
  { rows, weight }: Pick<SumsParts, 'rows' | 'weight'>,
  { classWeights }: Judges,
  horizon: number,
  way: string,
  run: Run,
): void {
  const ratio = sum(classWeights) / weight;
  if (!(Math.abs(ratio - 1) > 0.05 + 3 / Math.sqrt(rows))) return;
  const found = `${who} were censored ${ratio < 1 ? 'sooner' : 'later'} than the spec's sample was: weighted, they come to ${Math.round(100 * ratio)}% of their number at horizon ${horizon}`;
  run.warn({ code: 'censoring-drift', value: ratio, message: `${found}. Risks may be biased; ${way}.` });
}

async function ownRows({ parts, setup, options }: Context, k: number, run: Run): Promise<Judges | undefined> {
  if (!options.calibrateOn) return undefined;
  const { id = parts.id } = options;
  if (!parts.id || typeof id !== 'string') {
    const way = 'Solve without them, and recalibrate on rows that are not in the sums.';
    throw new ElrError(
      'BAD_OPTION',
      `The sums were made without an id column, so the folds of these rows are not known. ${way}`,
    );
  }
  const weights = typeof parts.weights === 'string' ? parts.weights : undefined;
  const pass = (await openShard(parts.plan, options.calibrateOn, { id, weights }))();
  const { blocks, finish } = tally(parts.plan, setup, pass, k, true);
  for await (const _ of blocks) await run.report('reading', pass.rows);
  if (k === 0) pass.warnings().forEach(run.warn);
  const judges = finish();
  const { outcome } = parts.plan;
  if (outcome.kind === 'survival' && pass.rows > 0) {
    const way = 'calibrate on rows that were followed as long, or make the spec at this site';
    warnOfDrift('The rows to calibrate on', pass, judges, outcome.horizons[k], way, run);
  }
  return judges;
}

async function solveProblem(context: Context, k: number, run: Run): Promise<Trained> {
  const { parts, setup, options } = context;
  const { plan } = parts;
  const { spec, targets, outcome } = setup;
  const problem = parts.problems[k];
  const totals = totalsOf(setup, problem);
  const own = await ownRows(context, k, run);
  const judges = own ?? problem;
  checkEnough(totalsOf(setup, judges), own ? 'the table to calibrate on' : 'the sums');
  const dealt = foldsOf(judges.sample, plan);
  const byFold = problem.foldRows.map((_, fold) =>
    pickFrom(
      judges.sample,
      rowsIn(dealt, (other) => other === fold),
    ),
  );
  const method = METHODS[plan.learner];
  const sums = sumsOf(problem.triangles, plan.precision);
  const form = formOfSums(
    { ...method, spec, targets },
    sums,
    reweigh(byFold, totalsOf(setup, judges)),
    plan.eq14,
    run,
  );
  const rawSlope = rawSlopeOf(method, outcome);
  const fixed = typeof options.gamma === 'number' ? options.gamma : undefined;
  const calibrates = outcome.kind === 'classifier' && options.calibration !== 'none';
  const filled = [...problem.foldRows.keys()].filter((fold) => problem.foldRows[fold] > 0);
  if (filled.length < 2 && (!fixed || calibrates)) {
    const way = `Add rows with other ids, or give a fixed ${optionName('gamma')} with ${optionName('calibration', 'none')}.`;
    throw new ElrError(
      'BAD_DATA',
      `All the rows in the sums lie in one fold, so nothing can be cross-validated. ${way}`,
    );
  }

  /** γ by the folds' own squared errors, which take no rows. */
  async function tuneBySums(): Promise<Tuned> {
    const link = plainLink(outcome.kind === 'classifier' ? targets.offsets.length : 0, rawSlope);
    if (fixed) return { setting: { gamma: fixed, variant: 0 }, link, details: { gamma: fixed } };
    let tried = 0;
    const { best, gammaPath } = await search(form, totals, undefined, async (setting) => {
      await run.report('tuning', tried++);
      return { loss: sum(filled.map((fold) => form.foldError(setting, fold))) / sum(totals.classWeights) };
    });
    return { setting: best.setting, link, details: { gamma: best.setting.gamma, gammaPath } };
  }

  const hasRows = judges.sample.count > 0 && filled.length > 1;
  let tuned = hasRows && !own ? await tune(form, totals, options, rawSlope, run) : await tuneBySums();
  if (own && hasRows) {
    // One site's rows set the probabilities, but the choice of γ is better made on everyone's.
    const { setting, details } = tuned;
    const chosen = {
      ...form,
      heldOut: (...[, folds, pause]: Parameters<typeof form.heldOut>) => form.heldOut(setting, folds, pause),
    };
    const local = await tune(
      chosen,
      totalsOf(setup, own),
      { ...options, gamma: setting.gamma },
      rawSlope,
      run,
    );
    tuned = { ...local, setting, details };
  } else if (!hasRows && calibrates) {
    const way = `Calibrate on rows of your own: solve with ${optionName('calibrateOn')}, or recalibrate the model.`;
    run.warn({
      code: 'uncalibrated',
      message: `The sums keep no rows, so the probabilities are raw and squeezed. ${way}`,
    });
  }
  const { readout, details } = await form.finish(tuned.setting);
  const sample = hasRows ? judges.sample : probes(plan.inputs, plan.seed);
  // The spec's ranges have headroom, so a regressor is held to a share of the sample's own.
  const targetRanges = plan.targetRanges.map(
    ([low, high]) => [0, (high - low) / (2 * TARGET_HEADROOM + 1)] as const,
  );
  return saveNetwork({ sample, targetRanges }, narrow(spec, tuned.setting.variant), tuned, readout, details);
}

function countHorizon(parts: SumsParts, horizon: number, k: number, run: Run): HorizonSummary {
  const { classRows, classWeights } = parts.problems[k];
  const [survivors, events] = classRows;
  warnOfDrift('The rows', parts, parts.problems[k], horizon, 'make a new spec from all the rows', run);
  const counts = {
    horizon,
    events,
    survivors,
    censored: parts.rows - events - survivors,
    prevalence: classWeights[1] / sum(classWeights),
  };
  checkBothOccur(counts);
  return counts;
}

async function solveAll(context: Context, run: Run): Promise<Fitted> {
  const { parts, setup, options } = context;
  const { outcome } = parts.plan;
  const totals = parts.problems.map((problem) => totalsOf(setup, problem));
  if (outcome.kind !== 'survival') {
    checkEnough(totals[0], 'the sums');
    const trained = await solveProblem(context, 0, run);
    if (trained.heldOut || typeof (options.threshold ?? 0) === 'number')
      return describeFit(totals[0], trained, options.threshold);
    throw new ElrError(
      'BAD_OPTION',
      `A rule for the threshold needs rows, and these sums keep none. Give a number, or ${optionName('calibrateOn')}.`,
    );
  }
  const counts = outcome.horizons.map((horizon, k) => countHorizon(parts, horizon, k, run));
  const warn = warnOnce(run, counts.length > 1);
  const fits: Fitted[] = [];
  for (const [k, { horizon }] of counts.entries()) {
    const own: Run = {
      ...run,
      warn: (warning) =>
        warn(warning, ['uncalibrated', 'censoring-drift'].includes(warning.code) ? undefined : horizon),
    };
    fits.push(describeHorizon(totals[k], await solveProblem(context, k, own)));
  }
  return joinHorizons(fits, counts, true);
}

/** Chooses γ, solves for the output weights and calibrates. Its time does not depend on how many rows were summed. */
export async function solve(sums: Saved<Sums>, given: SolveOptions = {}): Promise<Model> {
  checkOptions(given, RULES, 'solve');
  const parts = sumsPartsOf(sums);
  const { learner, outcome, seed, precision, choices, warnings: earlier } = parts.plan;
  if (outcome.kind === 'classifier') checkTwoClasses(outcome, given.threshold);
  else if (given.threshold !== undefined)
    throw new ElrError('BAD_OPTION', `A ${outcome.kind} model takes no "threshold".`);
  if (outcome.kind === 'regressor' && given.calibrateOn)
    throw new ElrError('BAD_OPTION', 'A regressor is not calibrated.');
  if (given.id !== undefined && !given.calibrateOn)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('id')} names a column of ${optionName('calibrateOn')}, so it needs that.`,
    );
  const { gamma = choices.gamma, calibration = choices.calibration, threshold = choices.threshold } = given;
  const context = { parts, setup: setupOf(parts), options: { ...given, gamma, calibration, threshold } };
  return withRun({ ...given, seed, precision }, false, (run, warnings) => {
    // The spec's warnings are the model's too, though they were shown when it was made.
    warnings.push(...earlier);
    run.workers(parts.plan.folds * context.setup.spec.layer.biases.length ** 3);
    return toModel(learner, { ...parts, outcome }, solveAll(context, run), seed, warnings);
  });
}
