// The cancer registry: the date of each diagnosis, and the tumour's factors.

import { ElrError, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Batch, Cell, Table } from '../../data/table.js';
import { badCell, dateCoder, NO_DATE } from './cells.js';
import type { Columns, InputFile, Layout } from './layout.js';
import type { People, Tumour } from './people.js';

export const FACTORS = ['stage', 'psa', 'gleason', 'pap'] as const;
type Factor = (typeof FACTORS)[number];

const UNKNOWN = /^(?:unk(?:nown)?|unstaged|missing|not (?:known|done|recorded|stated)|c?tx|x|-)$/i;
/** ICD-9, ICD-10 and ICD-O. */
export const PROSTATE = /^(?:185|C61(?:\.?9)?|prostate)$/i;
/** Registries use these for a test that was not done, or not found. */
const SUSPECT_PSA = [988, 997, 998, 999, 999.9];

type ColumnValues = (string | number | null)[];

/** One factor of each row, or null where it is unknown. Gleason's score may be written as its two patterns, 3+4. */
export function readFactor(
  table: Table,
  batch: Batch,
  column: number,
  factor: Factor,
  unknown: readonly Cell[] = [],
): ColumnValues {
  const others = unknown.map((value) => String(value).toLowerCase());
  const numbers = new Float64Array(batch.rows);
  const numeric = factor === 'psa' || factor === 'gleason';
  if (numeric) batch.numbers(column, numbers, 0, 1);
  return batch.cells(column).map((cell, row) => {
    const text = String(cell);
    if (cell === null || UNKNOWN.test(text) || others.includes(text.toLowerCase())) return null;
    if (!numeric) return text;
    const patterns = factor === 'gleason' && /^([1-5]) ?\+ ?([1-5])(?: ?= ?\d+)?$/.exec(text);
    const value = patterns ? Number(patterns[1]) + Number(patterns[2]) : numbers[row];
    if (others.includes(String(value))) return null;
    if (factor === 'psa' ? value >= 0 : Number.isInteger(value) && value >= 2 && value <= 10) return value;
    const wanted = factor === 'psa' ? 'a PSA in ng/mL' : 'a Gleason score from 2 to 10';
    const way = `If it means unknown, list it under unknown.${factor} in the column map (${optionName('layout')}), or leave it blank`;
    throw badCell(table, batch, column, row, `not ${wanted}. ${way}`);
  });
}

const differ = (a?: Tumour, b?: Tumour): boolean => FACTORS.some((factor) => a?.[factor] !== b?.[factor]);

/** Gives the people their diagnoses, and returns the factors that the registry has. */
export async function readRegistry(
  { name, table }: InputFile,
  columns: Columns<'registry'>,
  people: People,
  unknown: Layout['unknown'],
  warn: (warning: Warning) => void,
): Promise<Factor[]> {
  const [id, date, site] = [columns.required('id'), columns.required('date'), columns.optional('site')];
  const [ids, dates] = [people.finder(table), dateCoder(table)];
  const factorColumns = FACTORS.map(columns.optional);
  const left = { rows: 0, strangers: 0, siteless: 0, suspect: 0 };
  const undated: [person: number, tumour?: Tumour][] = [];
  const hasFactors = factorColumns.some((column) => column !== undefined);
  function take(batch: Batch): void {
    const [who, days] = [ids.read(batch, id), dates.read(batch, date)];
    const sites = site === undefined ? undefined : batch.cells(site);
    const [stages, psas, gleasons, paps] = factorColumns.map((column, at) =>
      column === undefined ? [] : readFactor(table, batch, column, FACTORS[at], unknown?.[FACTORS[at]]),
    );
    for (let row = 0; row < batch.rows; row++) {
      if (sites?.[row] === null) left.siteless++;
      if (sites && !PROSTATE.test(String(sites[row]))) continue;
      left.rows++;
      const person = who[row];
      if (person < 0) {
        left.strangers++;
        continue;
      }
      const tumour = hasFactors
        ? ({
            stage: stages[row] ?? null,
            psa: psas[row] ?? null,
            gleason: gleasons[row] ?? null,
            pap: paps[row] ?? null,
          } as Tumour)
        : undefined;
      if (days[row] === NO_DATE) {
        undated.push([person, tumour]);
        continue;
      }
      if (tumour && SUSPECT_PSA.includes(tumour.psa as number)) left.suspect++;
      // A row that is only repeated is not a second cancer.
      const diagnosis = people.diagnosis[person];
      if (diagnosis !== NO_DATE && (diagnosis !== days[row] || differ(people.tumour[person], tumour)))
        people.severalDiagnoses[person] = true;
      if (days[row] >= diagnosis) continue;
      people.diagnosis[person] = days[row];
      people.tumour[person] = tumour;
    }
  }
  for await (const batch of table.batches()) take(batch);
  // With no date, only other factors show that a row is another cancer.
  for (const [person, tumour] of undated)
    if (differ(people.tumour[person], tumour)) people.severalDiagnoses[person] = true;
  if (left.rows === 0)
    throw new ElrError('BAD_DATA', `${name} has no prostate cancer (site 185, C61 or C61.9).`);
  if (left.strangers === left.rows) throw noSharedIds(name);
  const notes = [
    ['unmatched-registry', left.strangers, `Rows of ${name} left out because no patient has their id`],
    ['undated-registry', undated.length, `Rows of ${name} left out because they have no date`],
    ['siteless-registry', left.siteless, `Rows of ${name} left out because their site is blank`],
    [
      'suspect-psa',
      left.suspect,
      'PSA values such as 999 that may mean unknown (see unknown.psa in the column map)',
    ],
  ] as const;
  for (const [code, value, text] of notes)
    if (value > 0) warn({ code, value, message: `${text}: ${value}.` });
  return FACTORS.filter((_, at) => factorColumns[at] !== undefined);
}

export const noSharedIds = (name: string): ElrError =>
  new ElrError('BAD_DATA', `No id of ${name} is in the patient files. Has one of them lost leading zeros?`);
