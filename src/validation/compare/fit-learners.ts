// Fits and scores every learner on every split. A learner that fails is left out from then on, and the others go on.
import { ElrError, quote, type Warning } from '../../core/errors.js';
import type { Run } from '../../learners/contract.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Predictions, TestRows } from '../../tasks/evaluation.js';
import type { Split } from '../splits.js';
import { fitSubset, observationsOf, predictSubset } from '../subset.js';
import type { ComparedLearner, CompareOptions, CompareSettings } from './options.js';
import type { ComparisonPlan } from './plan.js';

/** The rows that one split tests. */
export interface TestSet extends TestRows, Pick<Split, 'repeat' | 'fold'> {
  readonly trainRows: number;
  /** Each row's place in its table. */
  readonly positions: Float64Array;
  readonly groups?: Float64Array;
}

/** One learner's result in one split. */
export interface SplitResult {
  /** The time of the fit. */
  readonly seconds: number;
  readonly predicted: Predictions;
  /** For each loss, that of each tested row. */
  readonly losses: readonly Float64Array[];
}

export interface LearnerRun {
  readonly learner: ComparedLearner;
  /** One for each split, up to any failure. */
  readonly results: SplitResult[];
  failure?: ElrError;
}

/** These warnings are about the rows, so they are the same whichever learner gives them. */
const DATA_WARNINGS = [
  'unseen-level',
  'unseen-class',
  'out-of-range',
  'missing',
  'constant-column',
  'empty-column',
  'id-column',
];

/** Passes each kind of warning on once for each learner, and not at all if the whole table has had it. */
function warningFilter(
  run: Run,
  earlier: readonly Warning[],
): (learner: string, place: string, warning: Warning) => void {
  const keyOf = ({ code, column }: Warning, learner = ''): string =>
    JSON.stringify([code, code === 'separation' || column, learner]);
  const told = new Set(earlier.map((warning) => keyOf(warning)));
  return (learner, place, warning) => {
    const general = DATA_WARNINGS.includes(warning.code);
    const key = keyOf(warning, general ? '' : learner);
    if (told.has(key) || told.has(keyOf(warning))) return;
    told.add(key);
    const start = general ? place && `In ${place}: ` : `For ${quote(learner)}${place && ` in ${place}`}: `;
    run.warn({ ...warning, message: start + warning.message });
  };
}

/** Of two classes with the same probability, Weka chooses the first. */
function breakTiesAsWeka({ values, decisions }: Predictions): void {
  if (!decisions || values.length !== 2 * decisions.length) return;
  for (let row = 0; row < decisions.length; row++)
    if (values[2 * row] === values[2 * row + 1]) decisions[row] = 0;
}

export async function fitLearners(
  { plan, tested, training, testing }: ComparisonPlan,
  { compared, losses, weka, split: { orderBy } }: CompareSettings,
  { onProgress }: Pick<CompareOptions, 'onProgress'>,
  run: Run,
  warnings: readonly Warning[],
): Promise<{ testSets: TestSet[]; runs: LearnerRun[] }> {
  const warn = warningFilter(run, warnings);
  const testSets: TestSet[] = [];
  const runs = compared.map((learner): LearnerRun => ({ learner, results: [] }));
  const fits = plan.folds * plan.repeats * compared.length;
  const population = orderBy === undefined ? observationsOf(tested) : undefined;

  async function fitAndPredict(
    { name, options }: ComparedLearner,
    { train, test }: Split,
    place: string,
    fit: number,
  ) {
    const onWarning = (warning: Warning): void => warn(name, place, warning);
    const subset = training(train);
    const started = performance.now();
    const model = await fitSubset(...subset, {
      ...options,
      onWarning,
      onProgress: (progress) => onProgress?.({ ...progress, fit, fits }),
    });
    const seconds = (performance.now() - started) / 1000;
    const predicted = await predictSubset(model, ...testing(test), onWarning);
    if (weka && options.threshold === undefined) breakTiesAsWeka(predicted);
    return { seconds, predicted };
  }

  function recordFailure(failed: LearnerRun, place: string, thrown: unknown): void {
    // A RangeError is an array too large to allocate.
    const cause =
      thrown instanceof RangeError ? new ElrError('ENGINE', thrown.message, { cause: thrown }) : thrown;
    if (!(cause instanceof ElrError) || cause.code === 'ABORTED') throw cause;
    const message = `${quote(failed.learner.name)} failed${place && ` in ${place}`}: ${cause.message}`;
    failed.failure = new ElrError(cause.code, message, { cause });
    if (runs.every(({ failure }) => failure)) throw failed.failure;
    run.warn({ code: 'learner-failed', value: failed.learner.name, message });
  }

  for (const split of plan.splits()) {
    const { repeat, fold, train, test: rows } = split;
    const place = [plan.folds > 1 && `fold ${fold}`, plan.repeats > 1 && `repeat ${repeat}`]
      .filter(Boolean)
      .join(' of ');
    const testSet = {
      ...observationsOf(tested, rows),
      repeat,
      fold,
      trainRows: train.length,
      rows,
      population,
      positions: pickRows(tested.positions, 1, rows),
      groups: tested.groups && pickRows(tested.groups, 1, rows),
    };
    for (const [at, current] of runs.entries()) {
      if (current.failure) continue;
      const fit = testSets.length * compared.length + at + 1;
      const result = await fitAndPredict(current.learner, split, place, fit).catch((thrown) =>
        recordFailure(current, place, thrown),
      );
      if (result)
        current.results.push({ ...result, losses: losses.map(({ of }) => of(testSet, result.predicted)) });
    }
    testSets.push(testSet);
  }
  return { testSets, runs };
}
