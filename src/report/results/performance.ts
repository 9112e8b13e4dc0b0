// How some predictions did: for each horizon or target, the main figures, all the figures and the plots.
import { columnOf } from '../../linalg/matrix.js';
import { taskOf } from '../../tasks/index.js';
import { ANY_COUNT, type Block, once, onPage, revealing, twoForms } from '../blocks.js';
import {
  brierCountsMistakes,
  type ComparedEstimates,
  type Estimates,
  type FigureFilter,
  type FigureName,
  figureMeanings,
  intervalText,
  isContinuous,
  namesIn,
  roundedFigureText,
  titleOf,
} from '../figures.js';
import { present } from '../format.js';
import { type PredictedRows, tally } from '../predicted-rows.js';
import { presenterOf } from '../tasks/index.js';
import { outcomeCounts, TOO_FEW } from './cohort.js';

const HEADLINES: FigureName[] = [
  'concordance',
  'auc',
  'brier',
  'rmse',
  'mae',
  'r2',
  'calibrationSlope',
  'accuracy',
];
const MOST_HEADLINES = 4;
/** With so few values a score is a category: its AUC and its curve, beside the cohort's table, reveal its counts. */
const FEW_VALUES = 12;

/** The counts that any figure at all of these rows reveals. `parts` are those figures. */
export function basicCounts(rows: PredictedRows, parts: readonly ComparedEstimates[]): number[] {
  const { observations, model, score } = rows;
  const { outcome, targets, weights } = observations;
  const groups = presenterOf(outcome).groupsOf(outcome, targets);
  const byValue = [model, score].flatMap((predictions) => {
    const scores = predictions && columnOf(predictions.values, 0, predictions.values.length / weights.length);
    if (!scores || new Set(scores).size > FEW_VALUES) return [];
    return tally(Array.from(scores, (value, row) => `${value} ${groups[row]}`));
  });
  const countsMistakes = (figures: Estimates = {}): boolean =>
    brierCountsMistakes(figures, weights.length, taskOf(outcome).classes?.length);
  const mistakes = parts.flatMap((part) => {
    if (countsMistakes(part.score)) return ANY_COUNT;
    return countsMistakes(part) ? decisionCounts(rows) : [];
  });
  return [...outcomeCounts(observations), ...byValue, ...mistakes];
}

export const decisionCounts = (rows: PredictedRows): readonly number[] =>
  presenterOf(rows.observations.outcome).decisionCounts(rows);

export interface Performance {
  readonly heading: string;
  /** The figures of each horizon or target. */
  readonly parts: readonly Estimates[];
  /** Reads the rows, which only a page needs. */
  rows(): Promise<PredictedRows>;
  /** What a page says under the first heading. */
  readonly notes?: readonly Block[];
  /** The tables of part `k`. With `shows`, small counts are being hidden, and it says which figures are safe. */
  tables(k: number, shows?: FigureFilter): readonly Block[];
  /** What follows the plots. */
  readonly details?: readonly Block[];
  /** Whether the figures are means over repeats, whose counts the rows of one repeat do not vouch for. */
  readonly averaged?: boolean;
  readonly mostCharts?: number;
  readonly timeUnit?: string;
}

/** Average precision is a sum of ratios of counts, and with few values it reveals them. */
const withDecisions: FigureFilter = (name, of) => isContinuous(name) || (!of && name !== 'averagePrecision');

/** With `explained`, a paragraph under the figures says how to read them. */
function headlines(estimates: Estimates, explained: boolean, shows: FigureFilter = () => true): Block {
  const names = HEADLINES.filter((name) => namesIn(estimates).includes(name) && shows(name)).slice(
    0,
    MOST_HEADLINES,
  );
  const tiles = names.map((name) =>
    present(
      titleOf(name),
      roundedFigureText(name, estimates[name]),
      intervalText(estimates, name, roundedFigureText),
    ),
  );
  return { tiles, caption: explained ? figureMeanings(names) : undefined };
}

export function performanceSection(performance: Performance): Block {
  const {
    heading,
    parts,
    rows,
    notes = [],
    tables,
    details = [],
    averaged,
    mostCharts,
    timeUnit,
  } = performance;
  const chartsOf = async (coarse: boolean) => {
    const predicted = await rows();
    const { outcome } = predicted.observations;
    return presenterOf(outcome).charts(outcome, predicted, coarse);
  };
  const charts = [false, true].map((coarse) => once(() => chartsOf(coarse)));
  const counts = async () => (averaged ? ANY_COUNT : decisionCounts(await rows()));
  const sections = parts.flatMap((part, k): Block[] => {
    const figures = (shows?: FigureFilter): Block[] => [headlines(part, k === 0, shows), ...tables(k, shows)];
    return [
      onPage(async () => {
        const { outcome } = (await rows()).observations;
        return [
          { heading: heading + presenterOf(outcome).headings(outcome, timeUnit)[k] },
          ...(k === 0 ? notes : []),
        ];
      }),
      revealing(ANY_COUNT, figures(), [revealing(counts, figures(withDecisions), figures(isContinuous))]),
      twoForms(async (coarse) => [{ charts: (await charts[Number(coarse)]())[k].slice(0, mostCharts) }]),
    ];
  });
  return revealing(
    async () => basicCounts(await rows(), parts),
    [...sections, ...details],
    [{ heading }, TOO_FEW],
  );
}
