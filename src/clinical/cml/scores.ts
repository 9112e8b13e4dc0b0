// The four prognostic scores for chronic myeloid leukaemia at diagnosis.
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { suggestion } from '../../core/suggestion.js';
import {
  type CmlPatient,
  MEASUREMENT_NAMES,
  type MeasuredValues,
  type Measurement,
  measurementWarnings,
  readPatient,
  tidy,
} from './measurements.js';

/** A score, not rounded, and the risk group that it falls in. */
export interface CmlScore {
  readonly score: number;
  readonly group: 'low' | 'intermediate' | 'high';
}

interface Formula {
  readonly needs: readonly Measurement[];
  of(values: MeasuredValues): number;
  isLow(score: number): boolean;
  /** A score above this is high. */
  readonly high: number;
}

export const FORMULAS = {
  sokal: {
    needs: ['age', 'spleen', 'platelets', 'blasts'],
    of: ({ age, spleen, platelets, blasts }) =>
      Math.exp(
        0.0116 * (age - 43.4) +
          0.0345 * (spleen - 7.51) +
          0.188 * ((platelets / 700) ** 2 - 0.563) +
          0.0887 * (blasts - 2.1),
      ),
    isLow: (score) => score < 0.8,
    high: 1.2,
  },
  hasford: {
    needs: MEASUREMENT_NAMES,
    of: ({ age, spleen, platelets, blasts, eosinophils, basophils }) =>
      1000 *
      (0.6666 * +(age >= 50) +
        0.042 * spleen +
        0.0584 * blasts +
        0.0413 * eosinophils +
        0.2039 * +(basophils >= 3) +
        1.0956 * +(platelets >= 1500)),
    isLow: (score) => score <= 780,
    high: 1480,
  },
  eutos: {
    needs: ['spleen', 'basophils'],
    of: ({ spleen, basophils }) => 7 * basophils + 4 * spleen,
    isLow: (score) => score <= 87,
    high: 87,
  },
  elts: {
    needs: ['age', 'spleen', 'platelets', 'blasts'],
    of: ({ age, spleen, platelets, blasts }) =>
      0.0025 * (age / 10) ** 3 + 0.0615 * spleen + 0.1052 * blasts + 0.4104 / Math.sqrt(platelets / 1000),
    isLow: (score) => score <= 1.568,
    high: 2.2185,
  },
} satisfies Record<string, Formula>;

export type ScoreName = keyof typeof FORMULAS;
export const SCORE_NAMES = Object.keys(FORMULAS) as ScoreName[];

/** Null if a measurement that it needs is blank. */
export function scoreOf(name: ScoreName, values: MeasuredValues): CmlScore | null {
  const { needs, of, isLow, high }: Formula = FORMULAS[name];
  if (needs.some((need) => Number.isNaN(values[need]))) return null;
  const score = tidy(of(values));
  return { score, group: isLow(score) ? 'low' : score > high ? 'high' : 'intermediate' };
}

function strictScore(name: ScoreName, patient: CmlPatient): CmlScore {
  const { needs }: Formula = FORMULAS[name];
  const values = readPatient(patient, needs);
  const found = scoreOf(name, values);
  if (found) return found;
  const [blank] = needs.filter((need) => Number.isNaN(values[need]));
  if (blank in patient)
    throw new ElrError('BAD_VALUE', `${name} needs ${quote(blank)}, which is blank. A blank is not 0.`);
  throw new ElrError(
    'MISSING_COLUMN',
    `${name} needs ${quote(blank)}.${suggestion(blank, Object.keys(patient))}`,
  );
}

/** The Sokal score, from age, spleen, platelets and blasts. Low is below 0.8, and high above 1.2. */
export const sokal = (patient: CmlPatient): CmlScore => strictScore('sokal', patient);
/** The Hasford (Euro) score, from all six measurements. Low is up to 780, and high above 1480. */
export const hasford = (patient: CmlPatient): CmlScore => strictScore('hasford', patient);
/** The EUTOS score, from spleen and basophils. High is above 87, and there is no intermediate group. */
export const eutos = (patient: CmlPatient): CmlScore => strictScore('eutos', patient);
/** The ELTS score, from age, spleen, platelets and blasts. Low is up to 1.5680, and high above 2.2185. */
export const elts = (patient: CmlPatient): CmlScore => strictScore('elts', patient);

/** What `cmlScores` found. A score is null if a measurement that it needs is blank. */
export interface CmlScores extends Readonly<Record<ScoreName, CmlScore | null>> {
  readonly warnings: readonly Warning[];
}

/** Every score that a patient's measurements allow, with warnings of blank and doubtful ones. */
export function cmlScores(patient: CmlPatient): CmlScores {
  const values = readPatient(patient, MEASUREMENT_NAMES);
  const blanks = MEASUREMENT_NAMES.filter((name) => Number.isNaN(values[name])).map((column) => {
    const lost = SCORE_NAMES.filter((name) => FORMULAS[name].needs.some((need) => need === column));
    return {
      code: 'missing',
      column,
      message: `${quote(column)} is blank, so there is no ${lost.join(' or ')} score.`,
    };
  });
  const scores = Object.fromEntries(SCORE_NAMES.map((name) => [name, scoreOf(name, values)]));
  return {
    ...(scores as Omit<CmlScores, 'warnings'>),
    warnings: [...blanks, ...measurementWarnings(values)],
  };
}
