// Rows with what was predicted for them, and the curves that all tasks draw from them.
import { columnOf } from '../linalg/matrix.js';
import type { Predictions } from '../tasks/evaluation.js';
import type { EvaluationRows } from '../validation/evaluation-data.js';
import { bandsOf, EVENT, NO_EVENT, type Scored } from './bands.js';
import type { Chart } from './chart.js';
import { type Curve, calibrationChart, decisionChart, rocChart } from './curves.js';

/** The most classes that are each drawn against the rest. */
export const MOST_CURVES = 6;

export interface PredictedRows extends EvaluationRows {
  /** The score column's name, and whether it only ranks the rows. */
  readonly scoreName?: string;
  readonly ranks?: boolean;
}

/** What happened to some rows, as one event against all else. */
export type Events = Omit<Scored, 'scores'>;

/** How often each key occurs, in no particular order. */
export function tally<Key>(keys: Iterable<Key>): number[] {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts.values()];
}

/** The model's curve and the score column's, for answer `k`. No band of the first curve spans `threshold`. */
export function curvesOf(
  rows: PredictedRows,
  k: number,
  events: Events,
  coarse: boolean,
  threshold?: number,
): Curve[] {
  const named: [string, Predictions | undefined][] = [
    ['Model', rows.model],
    [rows.scoreName ?? 'Score', rows.score],
  ];
  return named.flatMap(([name, predictions], at) => {
    if (!predictions) return [];
    const width = predictions.values.length / events.weights.length;
    const scored = { ...events, scores: columnOf(predictions.values, Math.min(k, width - 1), width) };
    return {
      ...scored,
      name,
      bands: bandsOf(scored, coarse, at === 0 || !rows.model ? threshold : undefined),
    };
  });
}

export const hasBothStates = ({ states }: Pick<Scored, 'states'>): boolean =>
  [EVENT, NO_EVENT].every((state) => Array.prototype.includes.call(states, state));

/** A score that only ranks the rows has a ROC curve and no other. */
export function riskCharts(
  curves: readonly Curve[],
  { ranks, score }: PredictedRows,
  coarse: boolean,
): Chart[] {
  if (!hasBothStates(curves[0])) return [];
  const risks = score && ranks ? curves.slice(0, -1) : curves;
  return [
    rocChart(curves),
    ...(risks.length > 0 ? [calibrationChart(risks), decisionChart(risks, coarse)] : []),
  ];
}

/** One chart with the ROC curves of all the learners. `note` is added to its caption. */
export function learnersRocChart(
  title: string,
  learners: readonly { readonly name: string; readonly scores: Float64Array }[],
  events: Events,
  note = '',
): Chart[] {
  if (!hasBothStates(events)) return [];
  const curves = learners.map((learner) => ({
    ...events,
    ...learner,
    bands: bandsOf({ ...events, ...learner }, false),
  }));
  const chart = rocChart(curves);
  return [{ ...chart, title, caption: chart.caption + note }];
}
