// A clinic's table of CML patients: which column is which measurement, and whether its unit is the right one.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { NAME, type Option, type OptionValues, objectOf, option } from '../../core/options.js';
import { describeCell, findColumn } from '../../data/columns.js';
import type { Batch, Table } from '../../data/table.js';
import { toNumber } from '../../data/values.js';
import {
  checkTotal,
  MEASUREMENT_NAMES,
  MEASUREMENTS,
  type MeasuredValues,
  type Measurement,
  measurementWarnings,
  outOfRange,
  PERCENTAGES,
  tidy,
} from './measurements.js';

const columnOption = (name: Measurement) =>
  option(
    NAME,
    `The column of ${name}, in ${MEASUREMENTS[name].unit}. By default it is found by its heading.`,
  );

export const MEASUREMENT_OPTIONS = {
  ...(Object.fromEntries(MEASUREMENT_NAMES.map((name) => [name, columnOption(name)])) as Record<
    Measurement,
    Option<string>
  >),
  units: option(
    objectOf<Readonly<Record<string, string>>>(),
    'The units of any measurements that are not in their usual units, such as spleen=mm.',
  ),
};
export type MeasurementColumns = OptionValues<typeof MEASUREMENT_OPTIONS>;

export interface MeasurementSource {
  readonly name: Measurement;
  readonly column: number;
  /** Absent unless the user named the unit. */
  readonly factor?: number;
}

const ABSOLUTE = / (abs|absolute|10 9|10e9|1e9|109|[uµμ]?l|mm3) |#/;
/** For each measurement, the words of its heading, and those that indicate another unit or another measure. */
const HEADINGS: Readonly<Record<Measurement, readonly [own: RegExp, other?: RegExp]>> = {
  age: [/ age /, / (months?|days?|weeks?) /],
  spleen: [/ (spleen|spleensize|splenomegaly) /, / (mm|inch|inches|ultrasound|length) /],
  platelets: [/ (platelets?|plts?|thrombocytes?) /, / (lakhs?|x?10 ?e?[45]) |万/],
  blasts: [/ (myelo)?blasts? /, new RegExp(`${ABSOLUTE.source}| (marrow|bm) `)],
  eosinophils: [/ (eosinophils?|eos) /, ABSOLUTE],
  basophils: [/ (basophils?|basos?) /, ABSOLUTE],
};
/** A column needs this many values before its unit is questioned. */
const MIN_VALUES = { fractions: 5, spleens: 20 };
/** No adult's spleen is shorter, in cm. */
const SHORTEST_SPLEEN = 7;

/** A heading's words in lower case, with a space on each side of each. */
export const headingWords = (heading: string): string =>
  ` ${heading
    .replace(/(\p{Ll}{2})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d#]+/gu, ' ')
    .replace('#', ' # ')
    .trim()} `;

const unitsHint = (name: Measurement): string =>
  `say which unit it is in with ${Object.keys(MEASUREMENTS[name].units)
    .map((unit) => optionName('units', `${name}=${unit}`))
    .join(' or ')}`;

function checkUnits(units: NonNullable<MeasurementColumns['units']>): void {
  for (const [name, unit] of Object.entries(units)) {
    if (!Object.hasOwn(MEASUREMENTS, name))
      throw new ElrError(
        'BAD_OPTION',
        `${optionName('units')} has ${quote(name)}; the measurements are ${MEASUREMENT_NAMES.join(', ')}.`,
      );
    const known = Object.keys(MEASUREMENTS[name as Measurement].units);
    if (!known.includes(unit))
      throw new ElrError(
        'BAD_OPTION',
        `The unit of ${name} must be ${known.join(' or ')}, not ${quote(unit)}.`,
      );
  }
}

function findMeasurement(table: Table, name: Measurement, given: string | undefined): number | undefined {
  if (given !== undefined) return findColumn(table, given, `the ${name}`);
  const matches = table.names.filter((heading) => HEADINGS[name][0].test(headingWords(heading)));
  const exact = matches.filter((heading) => headingWords(heading) === ` ${name} ` && !heading.includes('%'));
  const likely = matches.length > 1 && exact.length === 1 && !PERCENTAGES.includes(name) ? exact : matches;
  if (likely.length < 2) return likely.length === 1 ? table.names.indexOf(likely[0]) : undefined;
  throw new ElrError(
    'BAD_OPTION',
    `The ${name} may be ${likely.map(quote).join(' or ')}. Name the column with ${optionName(name)}.`,
  );
}

/** The columns of those of `names` that the table has. */
export function findSources(
  table: Table,
  names: readonly Measurement[],
  layout: MeasurementColumns,
): MeasurementSource[] {
  const { units = {} } = layout;
  checkUnits(units);
  const sources = names.flatMap((name): MeasurementSource[] => {
    const column = findMeasurement(table, name, layout[name]);
    if (column === undefined) return [];
    const { unit, units: factors } = MEASUREMENTS[name];
    const factor: number | undefined = factors[units[name]];
    if (factor === undefined && HEADINGS[name][1]?.test(headingWords(table.names[column]))) {
      const found = `By its heading, ${quote(table.names[column])} is not in ${unit}, as the scores need`;
      throw new ElrError(
        'BAD_DATA',
        `${found}. Name another column with ${optionName(name)}, or ${unitsHint(name)}.`,
      );
    }
    return [{ name, column, factor }];
  });
  const twice = sources.find(({ column }, at) => sources.findIndex((other) => other.column === column) < at);
  if (twice)
    throw new ElrError(
      'BAD_OPTION',
      `${quote(table.names[twice.column])} is named for two measurements. Give each its own column.`,
    );
  return sources;
}

export function missingColumns(table: Table, names: readonly Measurement[]): ElrError {
  const options = names.map((name) => optionName(name)).join(', ');
  const found = `${table.names.slice(0, 12).map(quote).join(', ')}${table.names.length > 12 ? ' and more' : ''}`;
  return new ElrError(
    'MISSING_COLUMN',
    `The data has no column for ${names.join(', ')}: it has ${found}. Name the right one with ${options}.`,
  );
}

/** A cell in the scores' unit, or NaN. `number` is the reader's, which takes 3% for 0.03. */
function measured(name: Measurement, text: string, number: number, factor = 1): number {
  if (name === 'spleen' && /^(not |im|non-?)palpable$/i.test(text)) return 0;
  const signed = text.includes('%');
  if (!PERCENTAGES.includes(name)) return signed ? NaN : tidy(number * factor);
  // The reader refuses a column in which only some cells have the sign. Here both kinds have a meaning.
  if (Number.isNaN(number)) return tidy((toNumber(text.replace(/%$/, '')) ?? NaN) * (signed ? 1 : factor));
  return tidy(number * (signed ? 100 : factor));
}

/** A batch's patients, in the scores' units. A value that cannot be right is an error. */
export function readPatients(
  { names }: Table,
  sources: readonly MeasurementSource[],
  batch: Batch,
): MeasuredValues[] {
  const blank = Object.fromEntries(MEASUREMENT_NAMES.map((name) => [name, NaN])) as MeasuredValues;
  const patients = Array.from({ length: batch.rows }, () => ({ ...blank }));
  const numbers = new Float64Array(batch.rows);
  for (const { name, column, factor } of sources) {
    batch.numbers(column, numbers, 0, 1);
    const cells = batch.cells(column);
    patients.forEach((patient, row) => {
      if (cells[row] === null) return;
      patient[name] = measured(name, String(cells[row]), numbers[row], factor);
      if (Number.isNaN(patient[name])) {
        const wanted = `not a number in ${MEASUREMENTS[name].unit}. Correct it, or read it as missing (${optionName('missing')})`;
        throw new ElrError('BAD_VALUE', `${describeCell(batch, column, names[column], row)}, ${wanted}.`);
      }
      const fault = outOfRange(name, patient[name]);
      if (!fault) return;
      const way = `Correct it, or read it as missing (${optionName('missing')})${factor ? '' : `, or ${unitsHint(name)}`}.`;
      throw new ElrError(
        'BAD_VALUE',
        `${describeCell(batch, column, names[column], row)}, but ${fault}. ${way}`,
      );
    });
  }
  for (const [row, patient] of patients.entries()) checkTotal(patient, batch.place(row));
  return patients;
}

/** Reads every row, so that nothing is scored from a file with a fault. Gives one warning for each kind of doubtful value. */
export async function checkPatients(table: Table, sources: readonly MeasurementSource[]): Promise<Warning[]> {
  const seen = sources.map(() => ({ present: 0, aboveZero: 0, ones: 0, least: Infinity, most: 0 }));
  const doubts = new Map<string, { warning: Warning; rows: number; place: string }>();
  let rows = 0;
  for await (const batch of table.batches()) {
    for (const [row, patient] of readPatients(table, sources, batch).entries()) {
      const found = measurementWarnings(patient);
      sources.forEach(({ name, column }, at) => {
        const [value, tally] = [patient[name], seen[at]];
        if (Number.isNaN(value)) {
          const message = `${quote(table.names[column])} is blank, so no score that needs it is given.`;
          found.push({ code: 'missing', column: name, message });
          return;
        }
        tally.present++;
        tally.ones += +(value === 1);
        tally.aboveZero += +(value > 0);
        [tally.least, tally.most] = [Math.min(tally.least, value), Math.max(tally.most, value)];
      });
      for (const warning of found) {
        const key = `${warning.code} ${warning.column}`;
        const doubt = doubts.get(key) ?? { warning, rows: 0, place: batch.place(row) };
        doubt.rows++;
        doubts.set(key, doubt);
      }
    }
    rows += batch.rows;
  }
  if (rows === 0) throw new ElrError('BAD_DATA', 'The data has no rows.');
  const warnings = Array.from(doubts.values(), ({ warning, rows, place }) => ({
    ...warning,
    message: `On ${place}${rows > 1 ? ` and ${rows - 1} more` : ''}: ${warning.message}`,
  }));
  sources.forEach(({ name, column, factor }, at) => {
    const { present, aboveZero, ones, least, most } = seen[at];
    const heading = quote(table.names[column]);
    if (factor !== undefined) return;
    if (PERCENTAGES.includes(name) && aboveZero >= MIN_VALUES.fractions && most < 1)
      throw new ElrError(
        'BAD_DATA',
        `${heading} is below 1 in every row, like fractions, but the scores need percent: ${unitsHint(name)}.`,
      );
    if (name === 'spleen' && present >= MIN_VALUES.fractions && most === 1 && ones === aboveZero)
      throw new ElrError(
        'BAD_DATA',
        `${heading} is 0 or 1 in every row, like no and yes, but the scores need cm. If it is in cm, ${unitsHint(name)}.`,
      );
    if (name === 'spleen' && present >= MIN_VALUES.spleens && least >= SHORTEST_SPLEEN) {
      const message = `${heading} is at least ${least} in every row, like a length on ultrasound. The scores need cm below the costal margin.`;
      warnings.push({ code: 'doubtful-unit', column: name, message });
    }
  });
  return warnings;
}
