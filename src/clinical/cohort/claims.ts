// A pass over a claims file, long or wide, as batches of whole numbers.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { Batch, Cell } from '../../data/table.js';
import { Coder } from '../../io/coder.js';
import type { CodeSystem } from '../codes/codes.js';
import { badCell, dateCoder, NO_DATE, wordCoder } from './cells.js';
import type { Codebook } from './codebook.js';
import type { Columns, InputFile } from './layout.js';
import type { People } from './people.js';

export interface ClaimsFile extends InputFile {
  /** Whether its claims are from hospital stays. It is absent where a column says so for each claim. */
  readonly inpatient?: boolean;
}

/** Each array has a value for each row, and is overwritten by the next batch. */
export interface ClaimRows {
  /** The person's index, or -1 for an unknown id. */
  readonly who: Int32Array;
  readonly days: Int32Array;
  /** 1 for a hospital stay. */
  readonly inpatient: Int32Array;
  /** An array for each column of codes: numbers in the codebook, where 0 is a blank. */
  readonly codes: readonly Int32Array[];
  /** The claims' own ids, if the file has them. */
  claims(): readonly Cell[] | undefined;
}

export interface ClaimCounts {
  readonly name: string;
  rows: number;
  /** Rows whose id is no patient's. */
  unmatched: number;
  /** Rows with no date that took the date of another row of their claim. */
  continued: number;
  /** Rows left out for want of a date. */
  undated: number;
}

const SOURCES = [/^(?:outpatient|carrier|physician|op|nch)$/i, /^(?:inpatient|medpar|ip)$/i];
/** In the order of a codebook's systems. */
const CODE_TYPES = [
  /^(?:dx|diag(?:nosis)?|icd-?(?:9|10)(?:-cm|-diagnosis)?)$/i,
  /^(?:px|pr|proc(?:edure)?|icd-?(?:9|10)-(?:procedure|pcs))$/i,
  /^(?:hcpcs|cpt)$/i,
];

function codeReader({ name, table }: InputFile, columns: Columns<'claims'>, book: Codebook) {
  const coderFor = (system: CodeSystem): Coder => new Coder((cell) => book.add(cell, system));
  const coders = book.systems.map(coderFor);
  const wide = (['diagnoses', 'procedures', 'hcpcs'] as const).flatMap((role, kind) =>
    columns.all(role).map((column) => ({ column, coder: coders[kind] })),
  );
  const [long, type] = [columns.optional('code'), columns.optional('codeType')];
  if (long !== undefined && type === undefined) wide.push({ column: long, coder: coders[0] });
  if (long === undefined && wide.length === 0) {
    const way = `Name them under claims.diagnoses, procedures, hcpcs or code in the column map (${optionName('layout')})`;
    throw new ElrError('MISSING_COLUMN', `${name} has no column of codes. ${way}.`);
  }
  const types = wordCoder(table, CODE_TYPES, 'diagnosis, procedure or hcpcs');
  const spellings: Cell[] = [];
  const spelling = new Coder((cell) => spellings.push(cell) - 1);
  const numbers = book.systems.map((): number[] => []);
  function typed(batch: Batch, codeColumn: number, typeColumn: number): Int32Array {
    const [kinds, codes] = [types.read(batch, typeColumn), spelling.read(batch, codeColumn)];
    for (let row = 0; row < codes.length; row++) {
      const [kind, at] = [kinds[row], codes[row]];
      if (spellings[at] === null) codes[row] = 0;
      else if (kind < 0) throw badCell(table, batch, typeColumn, row, 'but its row has a code');
      else codes[row] = numbers[kind][at] ??= book.add(spellings[at], book.systems[kind]);
    }
    return codes;
  }
  return (batch: Batch): Int32Array[] => [
    ...wide.map(({ column, coder }) => coder.read(batch, column)),
    ...(long !== undefined && type !== undefined ? [typed(batch, long, type)] : []),
  ];
}

/** Finds a file's columns at once, and gives a function that makes a pass over its dated rows. */
export function claimsReader(file: ClaimsFile, columns: Columns<'claims'>, people: People, book: Codebook) {
  const { name, table, inpatient } = file;
  const [id, date, claim] = [columns.required('id'), columns.required('date'), columns.optional('claim')];
  const source = inpatient === undefined ? columns.optional('source') : undefined;
  if (inpatient === undefined && source === undefined) {
    const way = `Give it with ${optionName('inpatient')}, ${optionName('outpatient')} or ${optionName('carrier')}, or name claims.source in the column map`;
    throw new ElrError(
      'MISSING_COLUMN',
      `${name} has no column that says whether a claim is inpatient, outpatient or carrier. ${way}.`,
    );
  }
  const readCodes = codeReader(file, columns, book);
  const [ids, dates] = [people.finder(table), dateCoder(table)];
  const sources = wordCoder(table, SOURCES, 'inpatient, outpatient or carrier');

  let sameSource = new Int32Array(0);

  function rowsOf(batch: Batch): ClaimRows {
    if (sameSource.length < batch.rows) sameSource = new Int32Array(2 * batch.rows).fill(Number(inpatient));
    const stays = source === undefined ? sameSource.subarray(0, batch.rows) : sources.read(batch, source);
    if (source !== undefined && stays.includes(-1))
      throw badCell(table, batch, source, stays.indexOf(-1), 'but every claim needs a source');
    let claims: readonly Cell[] | undefined;
    return {
      who: ids.read(batch, id),
      days: dates.read(batch, date),
      inpatient: stays,
      codes: readCodes(batch),
      claims: () => (claims ??= claim === undefined ? undefined : batch.cells(claim)),
    };
  }

  /** A row with no date is also given to `visit`, and again with a date if another row of its claim has one. */
  return async (visit: (rows: ClaimRows) => void, onRows?: (rows: number) => void): Promise<ClaimCounts> => {
    const counts = { name, rows: 0, unmatched: 0, continued: 0, undated: 0 };
    const waiting = new Map<string, ClaimRows[]>();
    for await (const batch of table.batches()) {
      const rows = rowsOf(batch);
      noteGaps(rows, counts, waiting);
      book.count(rows.codes);
      visit(rows);
      counts.rows += batch.rows;
      onRows?.(counts.rows);
    }
    if (waiting.size === 0) return counts;
    for await (const batch of table.batches()) {
      const [who, days, claims] = [
        ids.read(batch, id),
        dates.read(batch, date),
        batch.cells(claim as number),
      ];
      for (let row = 0; row < batch.rows; row++) {
        if (days[row] === NO_DATE) continue;
        const key = `${who[row]} ${claims[row]}`;
        for (const continuation of waiting.get(key) ?? []) {
          visit({ ...continuation, days: days.subarray(row, row + 1) });
          counts.continued++;
          counts.undated--;
        }
        waiting.delete(key);
      }
    }
    return counts;
  };
}

/** Counts the rows that have no patient or no date. A row with no date is kept until a dated row of its claim comes. */
function noteGaps(rows: ClaimRows, counts: ClaimCounts, waiting: Map<string, ClaimRows[]>): void {
  const { who, days } = rows;
  for (let row = 0; row < who.length; row++) {
    if (who[row] < 0) counts.unmatched++;
    else if (days[row] === NO_DATE) {
      counts.undated++;
      const own = rows.claims()?.[row] ?? null;
      const key = `${who[row]} ${own}`;
      if (own !== null && !waiting.get(key)?.push(oneRow(rows, row))) waiting.set(key, [oneRow(rows, row)]);
    }
  }
}

function oneRow(rows: ClaimRows, row: number): ClaimRows {
  const cut = (values: Int32Array): Int32Array => values.slice(row, row + 1);
  const claims = rows.claims()?.slice(row, row + 1);
  const { who, days, inpatient, codes } = rows;
  return {
    who: cut(who),
    days: cut(days),
    inpatient: cut(inpatient),
    codes: codes.map(cut),
    claims: () => claims,
  };
}
