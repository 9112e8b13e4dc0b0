// The patient files: who is there, their birth and death, and when they were enrolled.
import { readNumbers } from '../../data/columns.js';
import { Coder } from '../../data/read/coder.js';
import type { Batch } from '../../data/table.js';
import { DAY_MS } from '../../data/values.js';
import { ElrError, quote } from '../../errors.js';
import { badCell, dateCoder, dateOf, idCoder, NO_DATE, wordCoder } from './cells.js';
import type { Columns, File } from './layout.js';

/** Days of enrolment, both ends included. */
export interface Spell {
  readonly from: number;
  readonly to: number;
  /** False for a year with too few months, since nothing tells which they were. */
  readonly whole: boolean;
  readonly managed: boolean;
}

export interface Tumour {
  readonly stage: string | null;
  readonly psa: number | null;
  readonly gleason: number | null;
  readonly pap: string | null;
}

/** Dates are days since 1970, or `NO_DATE`. */
export interface Person {
  readonly id: string;
  birth: number;
  death: number;
  lastSeen: number;
  female: boolean;
  readonly spells: Spell[];
  /** The first, if there are several. */
  diagnosis: number;
  severalDiagnoses: boolean;
  tumour?: Tumour;
}

export interface People {
  readonly all: Person[];
  /** Each id's place in `all`. */
  readonly places: Map<string, number>;
  /** What every patient file tells. */
  readonly has: { sex: boolean; enrolment: boolean; managedCare: boolean };
}

const SEXES = [/^(?:1|m|male|man)$/i, /^(?:2|f|female|woman)$/i];
const NO_OR_YES = [/^(?:0(?:\.0+)?|no?|false)$/i, /^(?:(?:0?[1-9]|1[0-2])(?:\.0+)?|y|yes|true)$/i];
const newYear = (year: number): number => Date.UTC(year, 0, 1) / DAY_MS;

/** A file's year of record, where it has no column for that. */
function yearInName(name: string): number {
  const own = name.split(/[\\/]/).at(-1) ?? '';
  const years = new Set(own.match(/(?<!\d)(?:19|20)\d\d(?!\d)/g));
  if (years.size === 1) return Number([...years][0]);
  const way = 'Put the year in its name, or in a column "year"';
  throw new ElrError('BAD_DATA', `${name} counts months of enrolment, but of which year? ${way}.`);
}

type SpellOf = (row: number, death: number) => Omit<Spell, 'managed'> | undefined;

/** Enrolment as months in a year. Any one kind of cover will do, and the year of death needs the months lived. */
function yearlySpells({ name, table }: File, columns: Columns<'patients'>): (batch: Batch) => SpellOf {
  const yearColumn = columns.optional('year');
  const fixed = yearColumn === undefined ? yearInName(name) : 0;
  const yearCoder = new Coder((cell, ...place) => {
    if (/^(?:19|20)\d\d$/.test(String(cell))) return Number(cell);
    throw badCell(table, ...place, 'not a year');
  });
  return (batch) => {
    const years = yearColumn === undefined ? undefined : yearCoder.read(batch, yearColumn);
    const covers = columns.all('enrolledMonths').map((column) => {
      const months = new Float64Array(batch.rows);
      readNumbers(batch, column, table.names[column], months);
      const bad = months.findIndex((count) => count < 0 || count > 12);
      if (bad >= 0) throw badCell(table, batch, column, bad, 'not 0 to 12 months');
      return months;
    });
    return (row, death) => {
      const year = years?.[row] ?? fixed;
      const [from, to] = [newYear(year), newYear(year + 1) - 1];
      const lived = death >= from && death <= to ? dateOf(death).getUTCMonth() + 1 : 12;
      return { from, to, whole: covers.some((months) => months[row] >= lived) };
    };
  };
}

function datedSpells({ table }: File, columns: Columns<'patients'>): (batch: Batch) => SpellOf {
  const [start, end] = [columns.required('enrolledFrom'), columns.optional('enrolledTo')];
  const [starts, ends] = [dateCoder(table), dateCoder(table)];
  return (batch) => {
    const [froms, tos] = [starts.read(batch, start), end === undefined ? undefined : ends.read(batch, end)];
    return (row) => {
      const [from, to] = [froms[row], tos?.[row] ?? NO_DATE];
      if (from === NO_DATE) return undefined;
      if (to < from) throw badCell(table, batch, end as number, row, 'before the enrolment starts');
      return { from, to, whole: true };
    };
  };
}

async function readFile(
  file: File,
  columns: Columns<'patients'>,
  { all, places, has }: People,
): Promise<void> {
  const { table } = file;
  const [id, birth] = [columns.required('id'), columns.required('birth')];
  const death = columns.required('death');
  const [lastSeen, sex, managed] = (['lastSeen', 'sex', 'managedCare'] as const).map(columns.optional);
  const yearly = columns.all('enrolledMonths').length > 0;
  const dated = columns.optional('enrolledFrom') !== undefined;
  const readSpells = dated ? datedSpells(file, columns) : yearly ? yearlySpells(file, columns) : undefined;
  has.sex ||= sex !== undefined;
  has.enrolment ||= readSpells !== undefined;
  has.managedCare &&= managed !== undefined && readSpells !== undefined;

  const ids = idCoder(table, (text) => {
    if (!places.has(text)) {
      places.set(text, all.length);
      all.push({
        id: text,
        birth: NO_DATE,
        death: NO_DATE,
        lastSeen: NO_DATE,
        female: false,
        spells: [],
        diagnosis: NO_DATE,
        severalDiagnoses: false,
      });
    }
    return places.get(text) as number;
  });
  const readers = (
    [
      [id, ids],
      [birth, dateCoder(table)],
      [death, dateCoder(table)],
      [lastSeen, dateCoder(table)],
      [sex, wordCoder(table, SEXES, 'a sex: 1, M or male, or 2, F or female')],
      [managed, wordCoder(table, NO_OR_YES, 'yes, no or a number of months')],
    ] as const
  ).map(
    ([column, coder]) =>
      (batch: Batch): Int32Array =>
        column === undefined ? new Int32Array(batch.rows).fill(NO_DATE) : coder.read(batch, column),
  );
  for await (const batch of table.batches()) {
    const [who, births, deaths, seen, sexes, managedCare] = readers.map((read) => read(batch));
    const spellOf = readSpells?.(batch);
    const agreed = (known: number, day: number, column: number, row: number): number => {
      if (known === NO_DATE || day === NO_DATE || known === day) return Math.min(known, day);
      throw badCell(
        table,
        batch,
        column,
        row,
        `but an earlier row of ${quote(all[who[row]].id)} has another date`,
      );
    };
    for (let row = 0; row < batch.rows; row++) {
      const person = all[who[row]];
      person.birth = agreed(person.birth, births[row], birth, row);
      person.death = agreed(person.death, deaths[row], death, row);
      if (seen[row] !== NO_DATE && (person.lastSeen === NO_DATE || seen[row] > person.lastSeen))
        person.lastSeen = seen[row];
      person.female ||= sexes[row] === 1;
      const spell = spellOf?.(row, person.death);
      if (spell)
        person.spells.push({
          from: spell.from,
          to: spell.to,
          whole: spell.whole,
          managed: managedCare[row] === 1,
        });
    }
  }
}

/** A person may have many rows, in one file or in several: one for each year or spell of enrolment. */
export async function readPeople(
  files: readonly File[],
  columns: readonly Columns<'patients'>[],
): Promise<People> {
  const people = { all: [], places: new Map(), has: { sex: false, enrolment: false, managedCare: true } };
  for (const [at, file] of files.entries()) await readFile(file, columns[at], people);
  if (people.all.length === 0) throw new ElrError('BAD_DATA', 'The patient files have no rows.');
  return people;
}

/** Whether he was enrolled on every day from `from` to `to`. */
export function isEnrolled({ spells }: Person, from: number, to: number): boolean {
  let next = from;
  for (const spell of spells.length > 1 ? spells.toSorted((a, b) => a.from - b.from) : spells)
    if (spell.whole && spell.from <= next) next = Math.max(next, spell.to + 1);
  return next > to;
}

/** Completed years. */
export function ageAt({ birth }: Person, day: number): number {
  const [born, then] = [dateOf(birth), dateOf(day)];
  const early = (then.getUTCMonth() - born.getUTCMonth() || then.getUTCDate() - born.getUTCDate()) < 0;
  return then.getUTCFullYear() - born.getUTCFullYear() - Number(early);
}
