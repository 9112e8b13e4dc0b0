// A fit to follow-up by the hazard likelihood. A first, linear fit gives the baseline hazard, and shows whether effects
// change with time. The learner then fits the rows with that baseline as an offset, and its out-of-fold scores give
// the final one.

import { runWithPauses } from '../../engine/steps.js';
import { WorkerPool } from '../../engine/worker-pool.js';
import { columnOf, dot, sum } from '../../linalg/matrix.js';
import { logLoss } from '../../stats/losses.js';
import { withComplement } from '../../stats/probabilities.js';
import { prepareRanking } from '../../stats/ranking.js';
import { readFollowUp } from '../../stats/survival/check.js';
import { labelsAt, outcomeFactors } from '../../stats/survival/weights.js';
import type { Dataset } from '../../tasks/dataset.js';
import type { Link } from '../../tasks/link.js';
import { plainLink } from '../../tasks/link.js';
import type { Hazards, SurvivalOutcome } from '../../tasks/outcome.js';
import type { ScoredGridRows } from '../../tasks/survival/baseline.js';
import { fitSlope, withBaselines } from '../../tasks/survival/baseline.js';
import { countForHazards } from '../../tasks/survival/counts.js';
import { pickFollowUp } from '../../tasks/survival/follow-up.js';
import type { GridRows } from '../../tasks/survival/grid.js';
import { placeOnGrid, timeGrid } from '../../tasks/survival/grid.js';
import { hazardView } from '../../tasks/survival/hazard-view.js';
import { BAND_TRENDS, FIELDS } from '../../tasks/survival/loss.js';
import { risksAt } from '../../tasks/survival/scoring.js';
import type { FollowUp, HeldOut } from '../../tasks/task.js';
import { drawLayer } from '../auto/layer.js';
import { fitNetworkPart, heldOutScores } from '../auto/network.js';
import { foldedSample } from '../auto/sample.js';
import type { Learner, Run, Trained } from '../contract.js';
import type { Tuning } from '../details.js';
import { variantSpec } from '../extreme/spec.js';
import { warnOfFewEvents, withMeanRisks } from '../follow-up.js';

/** The grid has about this many pieces with equal numbers of events. */
const QUANTILES = 24;
const LINEAR_FIT_ROWS = 20_000;
/** A trend is tried from this many events on. It is kept if it raises the out-of-fold log likelihood by `gain`. */
const TREND = { events: 60, gain: 2 };

type HeldOutRows = Pick<HeldOut, 'rows' | 'scores'>;

/** The trend's weight in each piece, such that each band has about as many events. */
function trendOf({ piece, cause }: GridRows, pieces: number): number[] | undefined {
  const events = new Float64Array(pieces);
  for (let row = 0; row < piece.length; row++) if (cause[row]) events[piece[row]]++;
  const total = sum(events);
  if (total < TREND.events) return undefined;
  let before = 0;
  return Array.from(events, (count) => {
    const band = Math.floor((BAND_TRENDS.length * (before + count / 2)) / total);
    before += count;
    return BAND_TRENDS[Math.min(band, BAND_TRENDS.length - 1)];
  });
}

/** The baseline of a model that has no inputs. */
function marginalHazards(times: number[], causes: number, rows: GridRows): Hazards {
  const baselines = Array.from({ length: causes }, () => times.slice(1).fill(0));
  const scores = new Float64Array(rows.weights.length * causes);
  return withBaselines({ times, baselines }, { rows, scores, link: plainLink(causes, 1) });
}

/** The follow-up of some rows of a hazard view, with their weights there. */
const followUpIn = (all: FollowUp, { targets, count, weights }: HeldOut['rows']): FollowUp => ({
  ...pickFollowUp(all, columnOf(targets, FIELDS.row, targets.length / count)),
  weights,
});

/** Shrinks each cause's trend as far as the out-of-fold scores say. `gain` is what the trends add to the log likelihood. */
function shrinkTrends(
  hazards: Hazards,
  all: FollowUp,
  { rows, scores }: HeldOutRows,
): ScoredGridRows & { gain: number } {
  const causes = hazards.baselines.length;
  const link: Link = plainLink(scores.length / rows.count, 1);
  const scored = { rows: placeOnGrid(followUpIn(all, rows), hazards.times), scores, link, gain: 0 };
  for (let cause = 0; cause < causes && hazards.trend; cause++) {
    const shrunk = fitSlope(hazards, scored, cause, [causes + cause], 1);
    scored.link = shrunk.link;
    scored.gain += shrunk.gain;
  }
  return scored;
}

/** It runs on the calling thread, so that the learner decides how many the fit has. The learner repeats its warnings. */
async function fitLinear(view: Dataset, run: Run): Promise<HeldOutRows> {
  const pool = new WorkerPool(1, () => {});
  const quiet: Run = { ...run, warn() {}, workers: () => pool };
  try {
    const sample = await foldedSample(view, LINEAR_FIT_ROWS, quiet);
    const part = await fitNetworkPart(
      variantSpec(await runWithPauses(drawLayer(view, undefined, quiet)), 1),
      'linear',
      sample,
      quiet,
    );
    return { rows: sample.rows, scores: heldOutScores(part, sample, Int32Array.from(sample.folds.keys())) };
  } finally {
    pool.close();
  }
}

async function firstHazards(data: Dataset, times: number[], placed: GridRows, run: Run): Promise<Hazards> {
  const causes = (data.outcome as SurvivalOutcome).causes?.length ?? 1;
  const marginal = { ...marginalHazards(times, causes, placed), trend: trendOf(placed, times.length - 1) };
  const heldOut = await fitLinear(hazardView(data, marginal, placed), run);
  const scored = shrinkTrends(marginal, data.followUp as FollowUp, heldOut);
  return withBaselines(scored.gain >= TREND.gain ? marginal : { ...marginal, trend: undefined }, scored);
}

/** The figures of the out-of-fold risks at each horizon, under censoring weights. */
function tuningAt(
  model: { outcome: SurvivalOutcome; link: Link },
  all: FollowUp,
  { rows, scores, folds }: HeldOut,
): Tuning[] {
  const { time, event, weights, ...others } = followUpIn(all, rows);
  const sorted = readFollowUp(time, event, others);
  return model.outcome.horizons.map((horizon) => {
    const known = outcomeFactors(sorted, weights, horizon)?.map((factor, row) => factor * weights[row]);
    if (!known) return { folds, rows: rows.count };
    const [labels, risks] = [labelsAt(sorted, horizon), risksAt(model, scores, [horizon])];
    const { auc } = prepareRanking(labels, risks, 1)(known);
    const loss = logLoss(labels, withComplement(risks, 1), { weights: known });
    return { folds, rows: rows.count, auc: Number.isNaN(auc) ? undefined : auc, logLoss: loss };
  });
}

async function fitHazards(
  data: Dataset,
  fit: (view: Dataset) => Promise<Trained>,
  run: Run,
): Promise<Trained> {
  const followUp = data.followUp as FollowUp;
  const given = data.outcome as SurvivalOutcome;
  const counts = countForHazards(data);
  warnOfFewEvents(data, run);
  const times = timeGrid(followUp, given.horizons, QUANTILES);
  const placed = placeOnGrid(followUp, times);
  const hazards = await firstHazards(data, times, placed, run);
  const { heldOut, details, ...saved } = await fit(hazardView(data, hazards, placed));

  const scored = shrinkTrends(hazards, followUp, heldOut as HeldOut);
  const model = { outcome: { ...given, hazards: withBaselines(hazards, scored) }, link: scored.link };
  const tuning = tuningAt(model, followUp, heldOut as HeldOut);
  const total = sum(followUp.weights);
  const shares = followUp.weights.map((weight) => weight / total);
  const { holdsRows, hidden, gamma, gammaPath, solver } = details;
  const shared = {
    effectiveSampleSize: 1 / dot(shares, shares),
    holdsRows,
    hidden,
    gamma,
    gammaPath,
    solver,
  };
  return {
    ...saved,
    ...model,
    heldOutHazards: heldOut,
    details: {
      ...details,
      censoring: 'hazard',
      weighting: 'none',
      timeVarying: scored.gain > 0,
      byHorizon: counts.map((part, k) => ({ ...part, ...shared, tuning: tuning[k] })),
    },
  };
}

/** The learner, which must minimise its task's `Loss`, made to fit follow-up too. */
export const withHazards = <Given>(learner: Learner<Given>): Learner<Given> => ({
  ...learner,
  tasks: [...learner.tasks, 'survival'],
  async fit(data, options, run) {
    if (!data.followUp) return learner.fit(data, options, run);
    const fit = (view: Dataset): Promise<Trained> =>
      learner.fit(view, options, { ...run, wantsHeldOut: true });
    return withMeanRisks(data, await fitHazards(data, fit, run), learner.restore).trained;
  },
});
