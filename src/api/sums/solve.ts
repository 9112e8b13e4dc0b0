// The third step: from sums to a model.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { checkOptions, NAME, option, rule } from '../../core/options.js';
import { createRandom } from '../../core/random.js';
import type { Data } from '../../data/memory-table.js';
import { pickFrom, type Rows } from '../../data/rows.js';
import { type Input, rangeText } from '../../data/schema.js';
import { hiddenCount } from '../../engine/network.js';
import type { Run, Trained } from '../../learners/contract.js';
import { sumsOf } from '../../learners/extreme/accumulate.js';
import { rawSlopeOf } from '../../learners/extreme/least-squares.js';
import { sumsSolver } from '../../learners/extreme/primal.js';
import { ONE_LAYER } from '../../learners/extreme/shared-layer.js';
import { solveNetwork } from '../../learners/extreme/solve.js';
import { fitHorizons, horizonRuns } from '../../learners/horizons/fit.js';
import { reweigh, rowsIn } from '../../learners/tuning/folds.js';
import type { Setting } from '../../learners/tuning/search.js';
import { calibrates, TUNING_OPTIONS } from '../../learners/tuning/tune.js';
import { sum } from '../../linalg/matrix.js';
import { CLASS_OPTIONS, checkTwoClasses } from '../../tasks/classification/read.js';
import { checkTaskOptions, taskOf, taskTypeOf, trainingOf } from '../../tasks/index.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import type { HorizonCounts } from '../../tasks/survival/counts.js';
import { checkBothOccur } from '../../tasks/survival/counts.js';
import type { Totals } from '../../tasks/task.js';
import { finishModel } from '../finish.js';
import type { ProfileSample } from '../profile.js';
import { WORK_OPTIONS, withRun } from '../run.js';
import type { Model } from '../types.js';
import { tally } from './accumulate.js';
import { sumsPartsOf } from './files.js';
import { foldsOf, NO_ROWS } from './ranks.js';
import { effectiveRowsOf, type Setup, setupOf } from './setup.js';
import { openShard } from './shard.js';
import { TARGET_HEADROOM } from './specify.js';
import type { ProblemSums, Saved, Sums, SumsParts } from './types.js';

export const SOLVE_OPTIONS = {
  gamma: option(TUNING_OPTIONS.gamma, "The inverse of the penalty's strength. The default is the spec's."),
  calibration: option(
    TUNING_OPTIONS.calibration,
    "Whether probabilities are calibrated. The default is the spec's.",
  ),
  threshold: option(
    CLASS_OPTIONS.threshold,
    "For two classes, the probability from which a row is labelled positive, or a rule that chooses it. The default is the spec's.",
  ),
  calibrateOn: option(
    rule<Data>('a table', (value) => Object(value) === value, 'word'),
    "Labelled rows on which to calibrate the probabilities, such as your own site's. They may be rows that are already in the sums.",
  ),
  id: option(NAME, 'The id column of the calibration rows, if its name differs from that in the sums.'),
  ...WORK_OPTIONS,
};

/** The options of `solve`. */
export interface SolveOptions extends OptionValues<typeof SOLVE_OPTIONS> {}

const PROBE_ROWS = 128;
/** By chance a few rows lie outside the range of the spec's sample. This many show that the input has moved on. */
const OUTGROWN = { share: 0.1, rows: 10 };

/** Some rows to score out of fold, and the counts of all those that they stand for. */
type CalibrationRows = Omit<ProblemSums, 'triangles'>;

interface Context {
  readonly parts: SumsParts;
  readonly setup: Setup;
  readonly options: SolveOptions;
  /** For each problem, the rows that it is calibrated on: those that the sums keep, until a site's own are read. */
  readonly calibrationRows: CalibrationRows[];
}

const totalsOf = ({ outcome }: Setup, { classRows, classWeights }: CalibrationRows): Totals => ({
  outcome,
  rows: sum(classRows),
  classRows,
  classWeights,
});

function checkEnough({ outcome, classRows, rows }: Totals, owner: string): void {
  if (rows === 0) throw new ElrError('BAD_DATA', `There is no row in ${owner}.`);
  const absent = classRows.indexOf(0);
  const { classes } = taskOf(outcome);
  if (absent >= 0 && classes)
    throw new ElrError('BAD_DATA', `No row in ${owner} has the class ${quote(classes[absent])}.`);
}

/** Where no rows are kept, random ones test whether the model can score in 16 bits. */
function probes(inputs: readonly Input[], seed: number): Rows {
  const { uniform, integer } = createRandom(seed);
  const values = new Float64Array(PROBE_ROWS * inputs.length).map((_, at) => {
    const input = inputs[at % inputs.length];
    if (input.type === 'category') return integer(input.levels.length);
    return input.fill + uniform() ** 2 * (input.range[integer(2)] - input.fill);
  });
  return { ...NO_ROWS, count: PROBE_ROWS, values };
}

/**
 * If the censoring curve fits these rows, their censoring weights add up to about their original weight. Warns if
 * they do not.
 */
function warnOfCensoringMismatch(
  who: string,
  { rows, weight }: Pick<SumsParts, 'rows' | 'weight'>,
  { classWeights }: CalibrationRows,
  horizon: number,
  way: string,
  run: Run,
): void {
  const ratio = sum(classWeights) / weight;
  if (!(Math.abs(ratio - 1) > 0.05 + 3 / Math.sqrt(rows))) return;
  const found = `${who} were censored ${ratio < 1 ? 'sooner' : 'later'} than the spec's sample was: at horizon ${horizon} their censoring weights add up to ${Math.round(100 * ratio)}% of their number, where 100% is expected`;
  run.warn({ code: 'censoring-drift', value: ratio, message: `${found}. Risks may be biased; ${way}.` });
}

async function ownRows(
  { parts, setup, options }: Context,
  k: number,
  run: Run,
): Promise<CalibrationRows | undefined> {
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
  const pass = (await openShard(parts.header, options.calibrateOn, { id, weights }))();
  const { blocks, finish } = tally(parts.header, setup, pass, k, true);
  for await (const _ of blocks) await run.report('reading', pass.rows);
  if (k === 0) pass.warnings().forEach(run.warn);
  const rows = finish();
  if (setup.horizons && pass.rows > 0) {
    const way = "calibrate on rows that were followed as long, or make the spec from this site's rows";
    warnOfCensoringMismatch('The rows to calibrate on', pass, rows, setup.horizons[k], way, run);
  }
  return rows;
}

/** Folds that have rows. Tuning and calibration need at least two. */
function filledFolds({ foldRows }: ProblemSums, totals: Totals, options: SolveOptions): number[] {
  const filled = [...foldRows.keys()].filter((fold) => foldRows[fold] > 0);
  if (filled.length > 1 || (typeof options.gamma === 'number' && !calibrates(totals, options))) return filled;
  const way = `Add rows with other ids, or give a fixed ${optionName('gamma')} with ${optionName('calibration', 'none')}.`;
  throw new ElrError(
    'BAD_DATA',
    `All the rows in the sums lie in one fold, so nothing can be cross-validated. ${way}`,
  );
}

async function solveProblem(context: Context, k: number, run: Run): Promise<Trained> {
  const { parts, setup, options } = context;
  const { header } = parts;
  const { spec, method, targets, outcome } = setup;
  const problem = parts.problems[k];
  const totals = totalsOf(setup, problem);
  const own = await ownRows(context, k, run);
  if (own) context.calibrationRows[k] = own;
  const { sample } = own ?? problem;
  const sampleTotals = totalsOf(setup, own ?? problem);
  checkEnough(sampleTotals, own ? 'the table to calibrate on' : 'the sums');
  const filled = filledFolds(problem, totals, options);
  const hasRows = sample.count > 0 && filled.length > 1;
  if (!hasRows && typeof (options.threshold ?? 0) !== 'number') {
    const way = `Give a number, or ${optionName('calibrateOn')}.`;
    throw new ElrError('BAD_OPTION', `A rule for the threshold needs rows, and these sums keep none. ${way}`);
  }

  const folds = foldsOf(sample, header);
  const byFold = problem.foldRows.map((_, fold) =>
    pickFrom(
      sample,
      rowsIn(folds, (other) => other === fold),
    ),
  );
  const sums = sumsOf(problem.triangles, header.precision);
  const solver = sumsSolver(
    { ...method, spec, targets },
    sums,
    reweigh(byFold, sampleTotals),
    header.eq14,
    run,
  );
  const lossFromSums = (setting: Setting): number =>
    sum(filled.map((fold) => solver.foldError(setting, fold))) / sum(totals.classWeights);
  const { trained } = await solveNetwork(
    {
      // The search for γ starts from the rows' mean weight, which faded rows must not lower.
      totals: { ...totals, rows: Math.ceil(totals.rows * (effectiveRowsOf(parts) / parts.rows)) },
      calibrationTotals: own && hasRows ? sampleTotals : undefined,
      rawSlope: rawSlopeOf(method, outcome),
      probes: {
        sample: hasRows ? sample : probes(header.inputs, header.seed),
        // The spec widened each target's range. Undo that, so that the scoring error is measured against the
        // sample's range.
        targetRanges: header.targetRanges.map(([low, high]) => [0, (high - low) / (2 * TARGET_HEADROOM + 1)]),
      },
      layers: [async () => ({ spec, solver: hasRows && !own ? solver : { ...solver, lossFromSums } })],
    },
    options,
    run,
  );
  return trained;
}

function countHorizon(parts: SumsParts, horizon: number, k: number, run: Run): HorizonCounts {
  const { classRows, classWeights } = parts.problems[k];
  const [survivors, events] = classRows;
  warnOfCensoringMismatch(
    'The rows',
    { rows: effectiveRowsOf(parts), weight: parts.weight },
    parts.problems[k],
    horizon,
    'make a new spec from all the rows',
    run,
  );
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

async function solveAll(context: Context, run: Run): Promise<Trained> {
  const { parts, setup } = context;
  const totals = parts.problems.map((problem) => totalsOf(setup, problem));
  if (!setup.horizons) {
    checkEnough(totals[0], 'the sums');
    return solveProblem(context, 0, run);
  }
  const counts = setup.horizons.map((horizon, k) => countHorizon(parts, horizon, k, run));
  const runAt = horizonRuns(run, counts.length > 1, ['uncalibrated']);
  return fitHorizons(
    { counts, order: [...counts.keys()] },
    async (k) => [totals[k], await solveProblem(context, k, runAt(counts[k].horizon))],
    ONE_LAYER,
    {},
  );
}

/** An input that has outgrown the spec gets a warning, and keeps the spec's range, since the model learns nothing beyond it. */
function modelInputs(parts: SumsParts, run: Run): Input[] {
  const rows = effectiveRowsOf(parts);
  return parts.inputs.map((input, j) => {
    const [specified, value] = [parts.header.inputs[j], Math.round(parts.outside?.[j] ?? 0)];
    if (value < Math.max(OUTGROWN.rows, OUTGROWN.share * rows)) return input;
    const found =
      specified.type === 'number'
        ? `is outside the range of the spec's sample, ${rangeText(specified)}. The model cannot learn its effect outside that range`
        : 'has a level that the spec has never seen. The model cannot learn the effects of those levels';
    const message = `In ${Math.round((100 * value) / rows)}% of the rows, ${quote(input.name)} ${found}. Make a new spec from rows like these.`;
    run.warn({ code: 'outgrown-spec', column: input.name, value, message });
    return { ...specified, missing: input.missing };
  });
}

/**
 * The rows to calibrate on, with the proportions that their classes stand for. Follow-up uses the first horizon,
 * before which the fewest rows were censored.
 */
function profileSample({ parts, setup, calibrationRows }: Context): ProfileSample {
  const [{ sample, classRows, classWeights }] = calibrationRows;
  if (setup.horizons) {
    const censored = Number((1 - sum(parts.problems[0].classRows) / parts.rows).toFixed(2));
    return { rows: sample, classSizes: classWeights, censored };
  }
  // The counts of rows do not fade, but the weights do.
  const fadedRows = classWeights.map((weight, k) => weight / (parts.header.classFactors[k] ?? 1));
  return { rows: sample, classSizes: parts.effectiveRows === undefined ? classRows : fadedRows };
}

/** Chooses γ, solves for the output weights and calibrates. Its time does not depend on how many rows were summed. */
export async function solve(sums: Saved<Sums>, given: SolveOptions = {}): Promise<Model> {
  checkOptions(given, SOLVE_OPTIONS, 'solve');
  const parts = sumsPartsOf(sums);
  const { learner, outcome, seed, precision, choices, classFactors, warnings: earlier } = parts.header;
  const setup = setupOf(parts);
  checkTaskOptions({ threshold: given.threshold }, taskTypeOf(outcome));
  if (given.threshold !== undefined) checkTwoClasses(outcome as ClassOutcome, 'threshold');
  if (given.calibrateOn && !trainingOf(setup.outcome).calibrate)
    throw new ElrError(
      'BAD_OPTION',
      `A ${outcome.kind} has no probabilities to calibrate. Leave out ${optionName('calibrateOn')}.`,
    );
  if (given.id !== undefined && !given.calibrateOn)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('id')} names a column of the calibration rows, so it needs ${optionName('calibrateOn')}.`,
    );
  const { gamma = choices.gamma, calibration = choices.calibration, threshold = choices.threshold } = given;
  const options = { ...given, gamma, calibration, threshold };
  const context: Context = { parts, setup, options, calibrationRows: [...parts.problems] };
  return withRun({ ...given, seed, precision }, false, (run, warnings) => {
    // The spec's warnings are the model's too, though they were shown when it was made.
    warnings.push(...earlier);
    run.workers(parts.header.folds * hiddenCount(setup.spec.layer) ** 3);
    const totals = { ...totalsOf(setup, parts.problems[0]), rows: parts.rows, outcome, classFactors };
    const data = { ...parts, ...totals, inputs: modelInputs(parts, run) };
    return finishModel({ model: learner, threshold }, data, solveAll(context, run), run, warnings, () =>
      profileSample(context),
    );
  });
}
