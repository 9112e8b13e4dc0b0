// Chooses γ by cross-validation and calibrates on the out-of-fold scores.

import { either, oneOf, POSITIVE } from '../../core/options.js';
import type { Dataset, Totals } from '../../data/dataset.js';
import { concatenate, joinRows, pickFrom, type Rows } from '../../data/rows.js';
import { type Outcome, outputCount } from '../../data/schema.js';
import { dot, pickRows, sum } from '../../linalg/matrix.js';
import { logLoss } from '../../stats/losses.js';
import type { Details, HeldOut, Run } from '../contract.js';
import { type Link, plainLink, probabilitiesOf } from '../link.js';
import { fitLink, type Labelled } from './calibrate.js';
import { foldCount, reweigh } from './folds.js';
import { warnOfRepeats } from './repeats.js';
import { type Setting, search } from './search.js';

export type { Setting };

export interface TuningOptions {
  /** The papers' γ: larger follows the data more closely. By default it is chosen by 10-fold cross-validation. */
  readonly gamma?: 'auto' | number;
  /** `'none'` takes probabilities straight from the raw scores, which for least squares squeezes them. */
  readonly calibration?: 'auto' | 'none';
}

export const TUNING_RULES = { gamma: either(oneOf('auto'), POSITIVE), calibration: oneOf('auto', 'none') };

/** The search looks at three folds, or at more until they hold this many rows of the rarest class. */
const SEARCH_ROWS = 500;

/** On fewer rows, chance patterns would be calibrated into certainty. */
const CALIBRATION_ROWS = 12;

export interface Tunable {
  readonly variants: number;
  /** In place of SEARCH_ROWS, for a learner whose fits are dear. */
  readonly searchRows?: number;
  /** The γ to start from. */
  readonly start?: number;
  /** Groups (see `Rows`) whose labels shaped the first variant. They do not judge it, nor the others against it. */
  readonly lent?: ReadonlySet<number>;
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

function warnOfUnevenWeights({ weights, count }: Rows, run: Run): void {
  const total = sum(weights);
  const shares = weights.map((weight) => weight / total);
  const effective = 1 / dot(shares, shares);
  if (effective >= Math.min(20, count / 20)) return;
  const message = `The weights are so uneven that the rows count as about ${Math.round(effective)}, too few to tune on.`;
  run.warn({ code: 'uneven-weights', value: effective, message });
}

/** How many folds a fit needs: 1 if there is nothing to cross-validate. */
export function planFolds(data: Dataset, options: TuningOptions, run: Run): number {
  const calibrates = options.calibration !== 'none' && data.outcome.kind === 'classifier';
  if (typeof options.gamma === 'number' && !calibrates && !run.wantsHeldOut) return 1;
  warnOfRepeats(data, run);
  warnOfUnevenWeights(data.sample, run);
  return foldCount(data, run);
}

/** The share of the targets' variance that is left, averaged over the targets. */
function unexplained(scores: Float64Array, { count, targets, weights }: Labelled): number {
  const outputs = targets.length / count;
  let loss = 0;
  for (let k = 0; k < outputs; k++) {
    const squares = (guess: (row: number) => number): number =>
      sum(weights.map((weight, row) => weight * (targets[row * outputs + k] - guess(row)) ** 2));
    const mean = sum(weights.map((weight, row) => weight * targets[row * outputs + k])) / sum(weights);
    loss += squares((row) => scores[row * outputs + k]) / (squares(() => mean) || 1);
  }
  return loss / outputs;
}

/** The link of some held-out scores, calibrated unless one is given, and their loss under it. */
export function judge(
  scores: Float64Array,
  rows: Labelled,
  outcome: Outcome,
  given?: Link,
): { link: Link; loss: number } {
  if (outcome.kind !== 'classifier') return { link: [], loss: unexplained(scores, rows) };
  const link = given ?? fitLink(scores, rows, outcome);
  return {
    link,
    loss: logLoss(rows.targets, probabilitiesOf(link, outcome.positive, scores), { weights: rows.weights }),
  };
}

function tooFewToCalibrate({ outcome, rows }: Totals, run: Run): boolean {
  if (outcome.kind !== 'classifier' || rows >= CALIBRATION_ROWS) return false;
  run.warn({
    code: 'uncalibrated',
    message: `${rows} rows are too few to calibrate on, so the probabilities are raw.`,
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
  const raw = plainLink(outcome.kind === 'classifier' ? outputCount(outcome) : 0, rawSlope);
  const fixed = typeof options.gamma === 'number' ? options.gamma : undefined;
  if (fixed && tunable.rows.length < 2)
    return { setting: { gamma: fixed, variant: 0 }, link: raw, details: { gamma: fixed } };

  const folds = [...tunable.rows.keys()].filter((fold) => tunable.rows[fold].count > 0);
  /** Those of some folds' rows and scores that may judge. */
  const judges = (scores: Float64Array[], lent?: ReadonlySet<number>): [Float64Array, Rows] => {
    const rows = joinRows(
      folds.slice(0, scores.length).map((fold) => ({ ...tunable.rows[fold], values: new Float64Array(0) })),
    );
    const kept = [...rows.groups.keys()].filter((row) => !lent?.has(rows.groups[row]));
    return [
      pickRows(concatenate(scores), outputCount(outcome), kept),
      reweigh([pickFrom(rows, kept)], data)[0],
    ];
  };
  const rarest =
    Math.min(...data.classRows) - (tunable.lent?.size ?? 0) * (Math.min(...data.classRows) / data.rows);
  const searched = folds.slice(
    0,
    Math.max(3, Math.ceil(((tunable.searchRows ?? SEARCH_ROWS) / rarest) * folds.length)),
  );
  const link = options.calibration === 'none' || tooFewToCalibrate(data, run) ? raw : undefined;
  let tried = 0;
  const pause = (): Promise<void> => run.report('tuning', tried);
  const { best, gammaPath } = await search(tunable, data, fixed, async (setting) => {
    const scores = await tunable.heldOut(setting, searched, pause);
    tried++;
    return { scores, loss: judge(...judges(scores, tunable.lent), outcome, link).loss };
  });

  const { setting, scores: first } = best;
  const rest = folds.slice(searched.length);
  const all = [...first, ...(rest.length > 0 ? await tunable.heldOut(setting, rest, pause) : [])];
  const [scores, rows] = judges(all, setting.variant === 0 ? tunable.lent : undefined);
  const judged = judge(scores, rows, outcome, link);
  if (judged.link.length > 0 && judged.link.every(([, , below, above]) => below === 0 && above === 0)) {
    const cause = 'The inputs may hold no signal, or a class may lie in too few rows or groups to be tested.';
    run.warn({
      code: 'no-signal',
      message: `Out-of-fold scores were no better than chance, so every row gets the same probabilities. ${cause}`,
    });
  }
  return {
    setting,
    ...judged,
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
