// Chooses γ by cross-validation and calibrates on the out-of-fold scores.

import type { OptionValues } from '../../core/options.js';
import { either, oneOf, option, POSITIVE } from '../../core/options.js';
import { concatenate, joinRows, pickFrom, type Rows } from '../../data/rows.js';
import { dot, pickRows, sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { Link } from '../../tasks/link.js';
import { outputCount } from '../../tasks/scoring.js';
import type { HeldOut, Totals } from '../../tasks/task.js';
import type { Run } from '../contract.js';
import type { Details } from '../details.js';
import { foldCount, reweigh } from './folds.js';
import { warnOfRepeats } from './repeats.js';
import { type Setting, search } from './search.js';

export type { Setting };

export const TUNING_OPTIONS = {
  gamma: option(
    either(oneOf('auto'), POSITIVE),
    "The inverse of the penalty's strength (γ). A larger value fits the training rows more closely. auto chooses it by cross-validation.",
    'auto',
  ),
  calibration: option(
    oneOf('auto', 'none'),
    'Whether probabilities are calibrated, that is, adjusted by cross-validation to match how often each class occurs.',
    'auto',
  ),
};
export type TuningOptions = OptionValues<typeof TUNING_OPTIONS>;

export const calibrates = ({ outcome }: Pick<Totals, 'outcome'>, { calibration }: TuningOptions): boolean =>
  calibration !== 'none' && trainingOf(outcome).calibrate !== undefined;

/** The search looks at three folds, or at more until they hold this many rows of the rarest class. */
const SEARCH_ROWS = 500;

/** On fewer rows, chance patterns would be calibrated into certainty. */
const CALIBRATION_ROWS = 12;

export interface Tunable {
  readonly variants: number;
  /** In place of SEARCH_ROWS, for a learner whose fits are slow. */
  readonly searchRows?: number;
  /** The γ to start from. */
  readonly start?: number;
  /**
   * Groups (see `Rows`) whose labels shaped the first variant. Their rows are left out of every variant's tuning
   * loss.
   */
  readonly pilotGroups?: ReadonlySet<number>;
  /** For each fold, the rows that `heldOut` scores. */
  readonly rows: readonly Rows[];
  /** The raw scores of each fold's rows from a model fitted without that fold. `pause` keeps the fit responsive. */
  heldOut(setting: Setting, folds: readonly number[], pause: () => Promise<void>): Promise<Float64Array[]>;
}

export interface Tuned {
  readonly setting: Setting;
  readonly link: Link;
  readonly details: Pick<Details, 'gamma' | 'gammaPath'>;
  readonly heldOut?: HeldOut;
  /** The out-of-fold loss, if anything was cross-validated. */
  readonly loss?: number;
}

export function warnOfUnevenWeights({ weights, count }: Rows, run: Run): void {
  const total = sum(weights);
  const shares = weights.map((weight) => weight / total);
  const effective = 1 / dot(shares, shares);
  if (effective >= Math.min(20, count / 20)) return;
  const message = `The weights are so uneven that the rows count as about ${Math.round(effective)}, too few to tune on. Check the weights for extreme values.`;
  run.warn({ code: 'uneven-weights', value: effective, message });
}

/** How many folds a fit needs: 1 if there is nothing to cross-validate. */
export function planTuningFolds(data: Dataset, options: TuningOptions, run: Run): number {
  if (typeof options.gamma === 'number' && !calibrates(data, options) && !run.wantsHeldOut) return 1;
  warnOfRepeats(data, run);
  warnOfUnevenWeights(data.sample, run);
  return foldCount(data, run);
}

export function warnOfNoSignal(run: Run): void {
  const cause =
    'The inputs may hold no signal, or the outcome may vary in too few rows or groups to be tested.';
  run.warn({
    code: 'no-signal',
    message: `In cross-validation the model was no better than chance, so every row gets the same answer. ${cause}`,
  });
}

function tooFewToCalibrate({ rows }: Totals, run: Run): boolean {
  if (rows >= CALIBRATION_ROWS) return false;
  run.warn({
    code: 'uncalibrated',
    message: `${rows} rows are too few to calibrate on, so the probabilities are not calibrated. Do not rely on their values.`,
  });
  return true;
}

/** `rawSlope` turns a raw score into a logit where there is no calibration. */
export async function tune(
  tunable: Tunable,
  data: Totals,
  options: TuningOptions,
  rawSlope: number,
  run: Run,
): Promise<Tuned> {
  const { outcome } = data;
  const training = trainingOf(outcome);
  const raw = training.rawLink(rawSlope);
  const fixed = typeof options.gamma === 'number' ? options.gamma : undefined;
  if (fixed && tunable.rows.length < 2)
    return { setting: { gamma: fixed, variant: 0 }, link: raw, details: { gamma: fixed } };

  const folds = [...tunable.rows.keys()].filter((fold) => tunable.rows[fold].count > 0);
  const labelled: readonly Rows[] = tunable.rows.map(
    (rows): Rows => ({ ...rows, values: new Float64Array(0) }),
  );
  /** The scores and rows of the first folds, without the groups that the pilot used. */
  const usable = (
    scores: Float64Array[],
    pilotGroups?: ReadonlySet<number>,
    from = labelled,
  ): [Float64Array, Rows] => {
    const rows = joinRows(folds.slice(0, scores.length).map((fold) => from[fold]));
    const kept = [...rows.groups.keys()].filter((row) => !pilotGroups?.has(rows.groups[row]));
    return [
      pickRows(concatenate(scores), outputCount(outcome), kept),
      reweigh([pickFrom(rows, kept)], data)[0],
    ];
  };
  const rarest =
    Math.min(...data.classRows) -
    (tunable.pilotGroups?.size ?? 0) * (Math.min(...data.classRows) / data.rows);
  const searched = folds.slice(
    0,
    Math.max(3, Math.ceil(((tunable.searchRows ?? SEARCH_ROWS) / rarest) * folds.length)),
  );
  const calibrate =
    calibrates(data, options) && !tooFewToCalibrate(data, run) ? training.calibrate : undefined;
  function calibratedLoss(scores: Float64Array, rows: Rows): { link: Link; loss: number } {
    const link = calibrate?.(scores, rows) ?? raw;
    return { link, loss: training.tuningLoss(link, scores, rows) };
  }
  let tried = 0;
  const pause = (): Promise<void> => run.report('tuning', tried);
  const { best, gammaPath } = await search(tunable, data, fixed, async (setting) => {
    const scores = await tunable.heldOut(setting, searched, pause);
    tried++;
    await pause();
    return { scores, loss: calibratedLoss(...usable(scores, tunable.pilotGroups)).loss };
  });

  const { setting, scores: first } = best;
  const rest = folds.slice(searched.length);
  const all = [...first, ...(rest.length > 0 ? await tunable.heldOut(setting, rest, pause) : [])];
  const [scores, rows] = usable(all, setting.variant === 0 ? tunable.pilotGroups : undefined, tunable.rows);
  const { link, loss } = calibratedLoss(scores, rows);
  if (link.length > 0 && link.every(([, , below, above]) => below === 0 && above === 0)) warnOfNoSignal(run);
  return {
    setting,
    link,
    loss,
    details: { gamma: setting.gamma, gammaPath },
    heldOut: { rows, scores, folds: tunable.rows.length },
  };
}

/** `heldOut` for a learner that fits one fold at a time. */
export function foldByFold(
  scoreFold: (
    setting: Setting,
    fold: number,
    pause: () => Promise<void>,
  ) => Float64Array | Promise<Float64Array>,
): Tunable['heldOut'] {
  return async (setting, folds, pause) => {
    const scores: Float64Array[] = [];
    for (const fold of folds) {
      await pause();
      scores.push(await scoreFold(setting, fold, pause));
    }
    return scores;
  };
}
