// The six measurements behind the CML scores: their units, and what a value can and is likely to be.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { toNumber } from '../../data/values.js';

type Reading = number | string | null;

/** Taken at diagnosis, in chronic phase, before treatment. Null, NaN and `""` are blanks. */
export interface CmlPatient {
  /** In years. */
  readonly age?: Reading;
  /** In cm below the costal margin, and 0 if it cannot be felt. Not its length on ultrasound. */
  readonly spleen?: Reading;
  /** In 10⁹/L. */
  readonly platelets?: Reading;
  /** In percent of peripheral blood: 3, not 0.03. So are the next two. */
  readonly blasts?: Reading;
  readonly eosinophils?: Reading;
  readonly basophils?: Reading;
}

export type Measurement = keyof CmlPatient;
/** NaN where blank. */
export type MeasuredValues = Readonly<Record<Measurement, number>>;

interface Definition {
  readonly unit: string;
  readonly range: readonly [number, number];
  /** The factor from each unit that a file may use. The first is the scores' own. */
  readonly units: Readonly<Record<string, number>>;
}

const PERCENT: Definition = {
  unit: 'percent of peripheral blood',
  range: [0, 100],
  units: { percent: 1, fraction: 100 },
};

export const MEASUREMENTS: Readonly<Record<Measurement, Definition>> = {
  age: { unit: 'years', range: [0, 120], units: { years: 1, months: 1 / 12, days: 1 / 365.25 } },
  spleen: { unit: 'cm below the costal margin', range: [0, 45], units: { cm: 1, mm: 0.1 } },
  platelets: { unit: '10⁹/L', range: [1, 10_000], units: { '1e9/L': 1, 'per-uL': 0.001 } },
  blasts: PERCENT,
  eosinophils: PERCENT,
  basophils: PERCENT,
};

export const MEASUREMENT_NAMES = Object.keys(MEASUREMENTS) as Measurement[];
export const PERCENTAGES: readonly Measurement[] = ['blasts', 'eosinophils', 'basophils'];

/** Removes rounding error, so that a value that should equal a cut-off does. */
export const tidy = (value: number): number => Number(value.toPrecision(12));

/** Why a value cannot be right, in words that follow "but". */
export function outOfRange(name: Measurement, value: number): string | undefined {
  const { unit, range } = MEASUREMENTS[name];
  if (value < range[0] || value > range[1])
    return `${name} must be from ${range[0]} to ${range[1]}, in ${unit}`;
  return undefined;
}

/** Refuses percentages that add up to too much. In the message, `who` follows the word "of". */
export function checkTotal(values: MeasuredValues, who: string): void {
  const total = tidy(PERCENTAGES.reduce((sum, name) => sum + (values[name] || 0), 0));
  if (total > 100)
    throw new ElrError(
      'BAD_VALUE',
      `The blasts, eosinophils and basophils of ${who} add up to ${total}%, more than 100.`,
    );
}

/** Reads the measurements in `names`; the others are blank. Keys that are no measurement are ignored. */
export function readPatient(patient: CmlPatient, names: readonly Measurement[]): MeasuredValues {
  if (typeof patient !== 'object' || patient === null || Symbol.iterator in patient)
    throw new ElrError('BAD_DATA', `A patient must be an object with ${names.join(', ')}.`);
  const entries = MEASUREMENT_NAMES.map((name) => {
    const value = names.includes(name) ? toNumber(patient[name]) : NaN;
    const fault =
      value === undefined ? `it must be a number, in ${MEASUREMENTS[name].unit}` : outOfRange(name, value);
    if (fault) throw new ElrError('BAD_VALUE', `${quote(name)} is ${quote(patient[name])}, but ${fault}.`);
    return [name, value];
  });
  const values: MeasuredValues = Object.fromEntries(entries);
  checkTotal(values, 'the patient');
  return values;
}

const ADVANCED = 'suggests a later phase, and the scores are for chronic phase';
const FRACTION = 'may be a fraction: 3% is 3, not 0.03';
const tiny = (value: number): boolean => value > 0 && value < 0.1;

const DOUBTS: readonly [code: string, Measurement, test: (value: number) => boolean, text: string][] = [
  ['child', 'age', (age) => age < 18, "is a child's, and the scores were made for adults"],
  ['doubtful-unit', 'platelets', (count) => count < 10, 'is very low: is it in 10⁹/L?'],
  ['advanced-phase', 'blasts', (percent) => percent >= 15, ADVANCED],
  ['advanced-phase', 'basophils', (percent) => percent >= 20, ADVANCED],
  ['doubtful-unit', 'blasts', tiny, FRACTION],
  ['doubtful-unit', 'eosinophils', tiny, FRACTION],
  ['doubtful-unit', 'basophils', tiny, FRACTION],
];

/** Values that are possible, but that a clinician should look at again. */
export const measurementWarnings = (values: MeasuredValues): Warning[] =>
  DOUBTS.filter(([, name, test]) => test(values[name])).map(([code, column, , text]) => ({
    code,
    column,
    value: values[column],
    message: `A value of ${values[column]} for ${column} ${text}${text.endsWith('?') ? '' : '.'}`,
  }));
