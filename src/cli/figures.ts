// What the commands that validate share: their figures' titles and order, and a progress bar.
import type { Stage } from '../learners/contract.js';
import { brief, fixed, showProgress } from './terminal.js';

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
  sensitivity: 'Sensitivity',
  specificity: 'Specificity',
  precision: 'Precision',
  f1: 'F1',
  rmse: 'RMSE',
  mae: 'MAE',
  r2: 'R²',
  calibrationSlope: 'Calibration slope',
  calibrationIntercept: 'Calibration intercept',
  observedRisk: 'Observed risk',
  meanRisk: 'Mean predicted risk',
  observedOverExpected: 'Observed / expected',
} as const;

export type FigureName = keyof typeof TITLES;
export type Figures = Partial<Record<FigureName, number>>;

export const titleOf = (name: FigureName): string => TITLES[name];

/** The figures that a result has. Calibration is left out where it has no meaning, as past two classes. */
export function namesIn(figures: Figures): FigureName[] {
  const calibration: FigureName[] = ['calibrationSlope', 'calibrationIntercept', 'observedOverExpected'];
  const hidden = calibration.every((name) => Number.isNaN(figures[name])) ? calibration : [];
  return (Object.keys(TITLES) as FigureName[]).filter((name) => name in figures && !hidden.includes(name));
}

/** Errors in the target's units may be of any size; the other figures are near 1. */
export const figureText = (name: FigureName, value: number | undefined): string =>
  (name === 'rmse' || name === 'mae') && Number.isFinite(value) ? brief(Number(value)) : fixed(value);

/** A progress bar for work that is no stage of a fit. The bar only prints the stage's name. */
export const showSteps =
  (title: string) =>
  ({ done, total }: { done: number; total: number }): void =>
    showProgress({ stage: title as Stage, done, total, threads: 1 });
