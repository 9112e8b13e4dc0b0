// Every learner fitted and scored on every split. One that fails drops out, and the others go on.
import { ElrError, quote, type Warning } from '../../core/errors.js';
import type { Run } from '../../learners/contract.js';
import { pickRows } from '../../linalg/matrix.js';
import type { Split } from '../splits.js';
import { fitSubset, observationsOf, predictSubset } from '../subset.js';
import type { ComparedLearner, CompareOptions, CompareSettings } from './options.js';
import type { ComparisonPlan } from './plan.js';

/** A split's tested rows. */
export interface TestSet extends Pick<Split, 'repeat' | 'fold'> {
  readonly trainRows: number;
  /** Their numbers in the tested cohort. */
  readonly rows: Int32Array;
  readonly targets: Float64Array;
  readonly weights: Float64Array;
  readonly groups?: Float64Array;
}

/** What one learner said of a round's rows. */
export interface SplitResult {
  readonly seconds: number;
  /** Rows × classes, or for survival rows × horizons. */
  readonly probabilities: Float64Array;
  readonly prevalences?: readonly number[];
  readonly decisions: Int32Array;
  /** For each loss, that of each row. Survival's are added once every round is over. */
  readonly losses: readonly Float64Array[];
}

export interface LearnerRun {
  readonly learner: ComparedLearner;
  readonly answers: SplitResult[];
  failure?: ElrError;
}

/** These are about the rows, so they are the same whichever learner meets them. */
const OF_THE_DATA = [
  'unseen-level',
  'unseen-class',
  'out-of-range',
  'missing',
  'constant-column',
  'empty-column',
  'id-column',
];

/** Passes each kind of warning on once for each learner, and not at all if the whole table has had it. */
function warner(
  run: Run,
  earlier: readonly Warning[],
): (learner: string, place: string, warning: Warning) => void {
  const keyOf = ({ code, column }: Warning, learner = ''): string =>
    JSON.stringify([code, code === 'separation' || column, learner]);
  const told = new Set(earlier.map((warning) => keyOf(warning)));
  return (learner, place, warning) => {
    const general = OF_THE_DATA.includes(warning.code);
    const key = keyOf(warning, general ? '' : learner);
    if (told.has(key) || told.has(keyOf(warning))) return;
    told.add(key);
    const start = general ? place && `In ${place}: ` : `For ${quote(learner)}${place && ` in ${place}`}: `;
    run.warn({ ...warning, message: start + warning.message });
  };
}

export async function fitLearners(
  trials: ComparisonPlan,
  { compared, losses, weka }: CompareSettings,
  { onProgress }: CompareOptions,
  run: Run,
  warnings: readonly Warning[],
): Promise<{ testSets: TestSet[]; entries: LearnerRun[] }> {
  const { plan, tested } = trials;
  const { outcome } = tested;
  const classes = outcome.kind === 'classifier' ? outcome.classes.length : 0;
  const warn = warner(run, warnings);
  const testSets: TestSet[] = [];
  const entries = compared.map((learner): LearnerRun => ({ learner, answers: [] }));
  const fits = plan.folds * plan.repeats * compared.length;

  async function predict(
    { name, options }: ComparedLearner,
    { train, test }: Split,
    place: string,
    fit: number,
  ) {
    const onWarning = (warning: Warning): void => warn(name, place, warning);
    const part = trials.training(train);
    const started = performance.now();
    const model = await fitSubset(...part, {
      ...options,
      onWarning,
      onProgress: (progress) => onProgress?.({ ...progress, fit, fits }),
    });
    const seconds = (performance.now() - started) / 1000;
    const {
      values,
      prevalences,
      decisions = new Int32Array(),
    } = await predictSubset(model, ...trials.testing(test), onWarning);
    if (weka && classes === 2 && options.threshold === undefined)
      for (let row = 0; row < test.length; row++)
        if (values[2 * row] === values[2 * row + 1]) decisions[row] = 0;
    return { seconds, probabilities: values, prevalences, decisions };
  }

  for (const split of plan.splits()) {
    const { repeat, fold, train, test } = split;
    const place = [plan.folds > 1 && `fold ${fold}`, plan.repeats > 1 && `repeat ${repeat}`]
      .filter(Boolean)
      .join(' of ');
    const { targets, weights } = observationsOf(tested, test);
    const positions = pickRows(tested.positions, 1, test);
    for (const [at, entry] of entries.entries()) {
      if (entry.failure) continue;
      const said = await predict(
        entry.learner,
        split,
        place,
        testSets.length * compared.length + at + 1,
      ).catch((thrown) => {
        // A RangeError is an array too large to allocate.
        const cause =
          thrown instanceof RangeError ? new ElrError('ENGINE', thrown.message, { cause: thrown }) : thrown;
        if (!(cause instanceof ElrError) || cause.code === 'ABORTED') throw cause;
        const message = `${quote(entry.learner.name)} failed${place && ` in ${place}`}: ${cause.message}`;
        entry.failure = new ElrError(cause.code, message, { cause });
        if (entries.every(({ failure }) => failure)) throw entry.failure;
        run.warn({ code: 'learner-failed', value: entry.learner.name, message });
      });
      if (!said) continue;
      if (outcome.kind !== 'classifier') {
        entry.answers.push({ ...said, losses: [] });
        continue;
      }
      const decided = { ...said, classes, positive: outcome.positive, actual: new Int32Array(targets) };
      entry.answers.push({ ...said, losses: losses.map((loss) => loss.of(decided, outcome, positions)) });
    }
    const groups = tested.groups && pickRows(tested.groups, 1, test);
    testSets.push({ repeat, fold, trainRows: train.length, rows: test, targets, weights, groups });
  }
  return { testSets, entries };
}
