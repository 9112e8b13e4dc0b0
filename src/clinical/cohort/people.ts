// The patient files: who is there, their birth and death, and when they were enrolled.

import { ElrError, quote } from '../../core/errors.js';
import { readNumbers } from '../../data/columns.js';
import type { Batch, Table } from '../../data/table.js';
import { DAY_MS } from '../../data/values.js';
import { Coder, type Spellings } from '../../io/coder.js';
import { calendarNumber } from '../codes/days.js';
import { badCell, dateCoder, dateOf, idCoder, NO_DATE, wordCoder } from './cells.js';
import type { Columns, InputFile } from './layout.js';

/** Days of enrolment, both ends included. */
export interface Spell {
  readonly from: number;
  readonly to: number;
  /** False for a year with too few months of enrolment, since the file does not say which months they were. */
  readonly whole: boolean;
  readonly managed: boolean;
  /** A person's spells form a linked list, in no particular order. */
  readonly next: Spell | undefined;
}

export interface Tumour {
  readonly stage: string | null;
  readonly psa: number | null;
  readonly gleason: number | null;
  readonly pap: string | null;
}

/** A person is an index into these columns. Dates are days since 1970, or `NO_DATE`. */
export class People {
  readonly ids: string[] = [];
  readonly birth: number[] = [];
  readonly death: number[] = [];
  readonly lastSeen: number[] = [];
  readonly female: boolean[] = [];
  /** The first, if there are several. */
  readonly diagnosis: number[] = [];
  readonly severalDiagnoses: boolean[] = [];
  readonly tumour: (Tumour | undefined)[] = [];
  readonly spells: (Spell | undefined)[] = [];
  /** Which facts all of the patient files have. */
  readonly has = { sex: false, enrolment: false, managedCare: true };
  private readonly places = new Map<string, number>();
  private greatestId = '';
  private readonly spellings: Spellings = {};

  /** Gives the index of each id in a patient file, and adds the people who are new. */
  adder(table: Table): Coder {
    return idCoder(table, (id) => this.placeOf(id) ?? this.add(id), this.spellings);
  }

  /** Gives the index of each id, or -1 for an unknown one. Use it only after everybody has been added. */
  finder(table: Table): Coder {
    return idCoder(table, (id) => this.placeOf(id) ?? -1, this.spellings);
  }

  /** The map is filled only when it is needed, which it seldom is if the patients come in the order of their ids. */
  private placeOf(id: string): number | undefined {
    if (id > this.greatestId) return undefined;
    const { places, ids } = this;
    while (places.size < ids.length) places.set(ids[places.size], places.size);
    return places.get(id);
  }

  private add(id: string): number {
    if (id > this.greatestId) this.greatestId = id;
    this.birth.push(NO_DATE);
    this.death.push(NO_DATE);
    this.lastSeen.push(NO_DATE);
    this.female.push(false);
    this.diagnosis.push(NO_DATE);
    this.severalDiagnoses.push(false);
    this.tumour.push(undefined);
    this.spells.push(undefined);
    return this.ids.push(id) - 1;
  }

  /** Whether he was enrolled on every day from `from` to `to`. */
  isEnrolled(person: number, from: number, to: number): boolean {
    const touching: Spell[] = [];
    for (let spell = this.spells[person]; spell; spell = spell.next) {
      if (!spell.whole || spell.from > to || spell.to < from) continue;
      if (spell.from <= from && spell.to >= to) return true;
      touching.push(spell);
    }
    let next = from;
    for (const spell of touching.sort((a, b) => a.from - b.from))
      if (spell.from <= next) next = Math.max(next, spell.to + 1);
    return next > to;
  }

  /** The age in completed years. */
  ageAtDiagnosis(person: number): number {
    return Math.floor((calendarNumber(this.diagnosis[person]) - calendarNumber(this.birth[person])) / 10_000);
  }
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
  throw new ElrError(
    'BAD_DATA',
    `${name} counts months of enrolment, but does not say in which year. ${way}.`,
  );
}

type SpellOf = (row: number, death: number) => Pick<Spell, 'from' | 'to' | 'whole'> | undefined;

/** Enrolment as months in a year. Any one kind of cover will do, and the year of death needs the months lived. */
function yearlySpells({ name, table }: InputFile, columns: Columns<'patients'>): (batch: Batch) => SpellOf {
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
      if (covers.every((months) => months[row] === 0)) return undefined;
      const year = years?.[row] ?? fixed;
      const [from, to] = [newYear(year), newYear(year + 1) - 1];
      const lived = death >= from && death <= to ? dateOf(death).getUTCMonth() + 1 : 12;
      return { from, to, whole: covers.some((months) => months[row] >= lived) };
    };
  };
}

function datedSpells({ table }: InputFile, columns: Columns<'patients'>): (batch: Batch) => SpellOf {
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

async function readFile(file: InputFile, columns: Columns<'patients'>, people: People): Promise<void> {
  const { table } = file;
  const { has } = people;
  const [id, birth] = [columns.required('id'), columns.required('birth')];
  const death = columns.required('death');
  const [lastSeen, sex, managed] = (['lastSeen', 'sex', 'managedCare'] as const).map(columns.optional);
  const yearly = columns.all('enrolledMonths').length > 0;
  const dated = columns.optional('enrolledFrom') !== undefined;
  const readSpells = dated ? datedSpells(file, columns) : yearly ? yearlySpells(file, columns) : undefined;
  has.sex ||= sex !== undefined;
  has.enrolment ||= readSpells !== undefined;
  has.managedCare &&= managed !== undefined && readSpells !== undefined;

  const readers = (
    [
      [id, people.adder(table)],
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
  function take(batch: Batch): void {
    const [who, births, deaths, seen, sexes, managedCare] = readers.map((read) => read(batch));
    const spellOf = readSpells?.(batch);
    const agreed = (known: number, day: number, column: number, row: number): number => {
      if (known === NO_DATE || day === NO_DATE || known === day) return Math.min(known, day);
      throw badCell(
        table,
        batch,
        column,
        row,
        `but an earlier row of ${quote(people.ids[who[row]])} has another date`,
      );
    };
    for (let row = 0; row < batch.rows; row++) {
      const person = who[row];
      people.birth[person] = agreed(people.birth[person], births[row], birth, row);
      people.death[person] = agreed(people.death[person], deaths[row], death, row);
      if (
        seen[row] !== NO_DATE &&
        (people.lastSeen[person] === NO_DATE || seen[row] > people.lastSeen[person])
      )
        people.lastSeen[person] = seen[row];
      if (sexes[row] === 1) people.female[person] = true;
      const spell = spellOf?.(row, people.death[person]);
      if (!spell) continue;
      const { from, to, whole } = spell;
      people.spells[person] = {
        from,
        to,
        whole,
        managed: managedCare[row] === 1,
        next: people.spells[person],
      };
    }
  }
  for await (const batch of table.batches()) take(batch);
}

/** A person may have many rows, in one file or in several: one for each year or spell of enrolment. */
export async function readPeople(
  files: readonly InputFile[],
  columns: readonly Columns<'patients'>[],
): Promise<People> {
  const people = new People();
  for (const [at, file] of files.entries()) await readFile(file, columns[at], people);
  if (people.ids.length === 0) throw new ElrError('BAD_DATA', 'The patient files have no rows.');
  return people;
}
