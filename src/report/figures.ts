// The figures that measure predictions: their titles, their order and how they are written.
import type { Interval } from '../stats/bootstrap.js';
import type { Content } from './blocks.js';
import { brief, fixed, rounded, short } from './format.js';

const TITLES = {
  concordance: 'Concordance',
  unoConcordance: "Uno's concordance",
  auc: 'AUC',
  averagePrecision: 'Average precision',
  logLoss: 'Log loss',
  brier: 'Brier score',
  nullBrier: 'Brier score of one risk for all',
  accuracy: 'Accuracy',
  majorityAccuracy: 'Accuracy of the commonest class',
  weightedAccuracy: 'Weighted accuracy',
  nullWeightedAccuracy: 'Weighted accuracy of "no event"',
  kappa: 'Kappa',
  mcc: 'MCC',
  threshold: 'Cut for sensitivity and specificity',
  sensitivity: 'Sensitivity',
  specificity: 'Specificity',
  precision: 'Precision',
  f1: 'F1',
  rmse: 'RMSE',
  mae: 'MAE',
  r2: 'R²',
  calibrationSlope: 'Calibration slope',
  calibrationIntercept: 'Calibration intercept',
  integratedCalibrationIndex: 'Integrated calibration index',
  observedRisk: 'Observed risk',
  meanRisk: 'Mean predicted risk',
  observedOverExpected: 'Observed / expected',
} as const;

export type FigureName = keyof typeof TITLES;
export type Figures = Partial<Record<FigureName, number>>;

/** Figures, with their intervals if they have any. */
export type Estimates = Figures & { readonly intervals?: Partial<Record<FigureName, Interval>> };
/** A model's estimates, with those of an existing score and the differences if there is such a score. */
export type ComparedEstimates = Estimates & { readonly score?: Estimates; readonly difference?: Estimates };

export const titleOf = (name: FigureName): string => TITLES[name];

/** How to read the figures that a page puts first. */
const MEANINGS: Partial<Record<FigureName, string>> = {
  concordance:
    'Concordance is how often the patient with the earlier event has the higher risk; 0.5 is chance.',
  auc: 'The AUC is how often a case gets a higher risk than a non-case; 0.5 is chance and 1 is perfect.',
  brier: 'The Brier score is the mean squared error of the risks, so lower is better.',
  rmse: 'RMSE is the root of the mean squared error, in the units of the target.',
  mae: 'MAE is the mean size of the errors.',
  r2: 'R² is the share of the variation that the model explains.',
  calibrationSlope: 'The calibration slope should be near 1; below 1, the predictions are too extreme.',
  accuracy: 'Accuracy is the share of rows that are given the right class.',
};

export const figureMeanings = (names: readonly FigureName[]): string =>
  names.flatMap((name) => MEANINGS[name] ?? []).join(' ');

/** The figures that a result has. Calibration is left out where it has no meaning, as past two classes. */
export function namesIn(figures: Figures): FigureName[] {
  const calibration: FigureName[] = ['calibrationSlope', 'calibrationIntercept', 'observedOverExpected'];
  const hidden = calibration.every((name) => Number.isNaN(figures[name])) ? calibration : [];
  return (Object.keys(TITLES) as FigureName[]).filter((name) => name in figures && !hidden.includes(name));
}

/** Errors in the target's units may be of any size; the other figures are near 1. */
const hasUnits = (name: FigureName, value?: number): value is number =>
  (name === 'rmse' || name === 'mae') && Number.isFinite(value);

export const figureText = (name: FigureName, value: number | undefined): string =>
  hasUnits(name, value) ? brief(value) : fixed(value);

/** The same in fewer digits. */
export const roundedFigureText = (name: FigureName, value: number | undefined): string =>
  hasUnits(name, value) ? short(value) : rounded(value);

/** These come from the training rows, so resampling the tested rows does not move them. */
const FROM_TRAINING: readonly FigureName[] = ['threshold', 'nullWeightedAccuracy'];

export function intervalText(
  { intervals }: Estimates,
  name: FigureName,
  write = figureText,
): string | undefined {
  const interval = intervals?.[name];
  return interval && !Number.isNaN(interval[0]) && !FROM_TRAINING.includes(name)
    ? interval.map((end) => write(name, end)).join(' to ')
    : undefined;
}

/** A figure with its interval in brackets, or nothing if there is no such figure. */
export function estimateText(estimates: Estimates | undefined, name: FigureName, write = figureText): string {
  if (estimates?.[name] === undefined) return '';
  const interval = intervalText(estimates, name, write);
  return write(name, estimates[name]) + (interval ? ` (${interval})` : '');
}

/** The figures that are not ratios of counts, so that no count follows from them. */
const CONTINUOUS: readonly FigureName[] = [
  'concordance',
  'unoConcordance',
  'auc',
  'logLoss',
  'brier',
  'rmse',
  'mae',
  'r2',
  'calibrationSlope',
  'calibrationIntercept',
  'integratedCalibrationIndex',
];

export const isContinuous = (name: FigureName): boolean => CONTINUOUS.includes(name);

/**
 * Whether the Brier score times the rows is the number of mistakes, to within one. That is so where the probabilities
 * are all near 0 or 1, and the log loss and the AUC then count mistakes too.
 */
export function brierCountsMistakes(figures: Figures, rows: number, classes = 2): boolean {
  const { brier = NaN, weightedAccuracy = NaN, accuracy = weightedAccuracy } = figures;
  // Past two classes, a mistake adds 1 for the class that was missed and 1 for the class that was chosen.
  return rows * Math.abs((classes > 2 ? brier / 2 : brier) - (1 - accuracy)) < 1;
}

/** The names of the CSV columns of a figure and its interval. */
export const estimateColumns = (name: string): string[] => [name, `${name}_low`, `${name}_high`];

export const estimateCells = (estimates: Estimates | undefined, name: FigureName): (number | null)[] => [
  estimates?.[name] ?? null,
  ...(estimates?.intervals?.[name] ?? [null, null]),
];

/** A row for each figure, of a model and perhaps of the score beside it. `shows` picks the figures. */
export function figureTable(
  estimates: ComparedEstimates,
  { title, scoreName = '', shows }: FigureTableOptions,
): Content {
  const names = namesIn(estimates).filter((name) => shows(name));
  const rows = names.map((name) => [titleOf(name), estimateText(estimates, name)]);
  if (!estimates.score) return { figures: rows, title };
  const beside = (name: FigureName): string[] =>
    [estimates.score, estimates.difference].map((other) =>
      shows(name, 'score') ? estimateText(other, name) : '',
    );
  return {
    caption: `The difference is the model's figure minus that of ${scoreName}, on the same rows.`,
    table: [
      [title ?? '', 'model', scoreName, 'difference'],
      ...rows.map((row, at) => [...row, ...beside(names[at])]),
    ],
  };
}

/** Whether a figure may be shown, of the model or else of the score beside it. */
export type FigureFilter = (name: FigureName, of?: 'score') => boolean;

export interface FigureTableOptions {
  readonly title?: string;
  readonly scoreName?: string;
  readonly shows: FigureFilter;
}
