// What each code met in the claims means. It is worked out once, and the claims then carry only its number.
import type { Cell } from '../../data/table.js';
import { type CodeSystem, prefixTest, tidyCode } from '../codes/codes.js';
import type { Grouping } from '../codes/indices.js';
import type { TreatmentCode } from '../codes/treatments.js';
import { PROSTATE } from './registry.js';

/** A set of columns of the analysis table, whose names start with `prefix`. */
export interface Family {
  readonly prefix: string;
  readonly system: CodeSystem;
  readonly grouping: Grouping;
}

export interface Flag {
  readonly family: Family;
  readonly category: string;
}

/** What a code is, as bits. */
export const HAS_FLAGS = 1;
export const IS_TREATMENT = 2;
export const IS_PROSTATE_CANCER = 4;

function addCounts(times: number[], codes: Int32Array): void {
  for (let row = 0; row < codes.length; row++) times[codes[row]]++;
}

export class Codebook {
  /** The code systems of the diagnoses, procedures and services. */
  readonly systems: readonly CodeSystem[];
  readonly flags: Flag[] = [];
  /** The flags of all codes, end to end: those of number `n` lie from `flagStarts[n]` up to `flagStarts[n + 1]`. */
  readonly flagList: number[] = [];
  readonly flagStarts: number[] = [0, 0];
  /** These three arrays are indexed by a code's number. `kinds` is replaced as it grows. */
  kinds = new Uint8Array(1024);
  readonly treatmentOf: (string | undefined)[] = [undefined];
  private readonly times: number[] = [0];
  private readonly numbers = new Map<string, number>();
  private readonly flagNumbers = new Map<string, number>();
  private readonly unknown: { system: CodeSystem; code: string; number: number }[] = [];
  private readonly treatments: Map<string, string>;
  private readonly excluded: (code: string) => boolean;
  private readonly systemOf: (CodeSystem | undefined)[] = [undefined];

  constructor(
    system: 'icd9' | 'icd10',
    private readonly families: readonly Family[],
    treatments: readonly TreatmentCode[],
    exclude?: readonly string[],
  ) {
    this.systems = [system, `${system}-procedure`, 'hcpcs'];
    this.treatments = new Map(treatments.map((row) => [`${row.system} ${row.code}`, row.treatment]));
    this.excluded = prefixTest(exclude);
  }

  /** The number of a code, which is the same however it is spelled. */
  add(cell: Cell, system: CodeSystem): number {
    if (cell === null) return 0;
    const code = tidyCode(String(cell), system);
    const key = code ? `${system} ${code}` : `${system}?${cell}`;
    const met = this.numbers.get(key);
    if (met !== undefined) return met;
    const number = this.times.length;
    this.numbers.set(key, number);
    const isDiagnosis = system === this.systems[0];
    const flags: number[] = [];
    let known = code !== undefined;
    if (code && !(isDiagnosis && this.excluded(code)))
      for (const family of this.families) {
        const categories = family.system === system ? family.grouping.of(code) : [];
        known &&= categories !== undefined;
        for (const category of categories ?? []) flags.push(this.flagNumber(family, category));
      }
    if (!known) this.unknown.push({ system, code: code ?? String(cell), number });
    const treatment = this.treatments.get(key);
    const cancer = isDiagnosis && PROSTATE.test(code ?? '');
    if (number === this.kinds.length) {
      const { kinds } = this;
      this.kinds = new Uint8Array(2 * number);
      this.kinds.set(kinds);
    }
    this.kinds[number] =
      (flags.length > 0 ? HAS_FLAGS : 0) | (treatment ? IS_TREATMENT : 0) | (cancer ? IS_PROSTATE_CANCER : 0);
    this.flagStarts.push(this.flagList.push(...flags));
    this.treatmentOf.push(treatment);
    this.systemOf.push(system);
    this.times.push(0);
    return number;
  }

  private flagNumber(family: Family, category: string): number {
    const name = family.prefix + category;
    if (!this.flagNumbers.has(name)) this.flagNumbers.set(name, this.flags.push({ family, category }) - 1);
    return this.flagNumbers.get(name) as number;
  }

  count(columns: readonly Int32Array[]): void {
    for (const codes of columns) addCounts(this.times, codes);
  }

  /** Call this before a second pass over the same claims. */
  resetCounts(): void {
    this.times.fill(0);
  }

  /** How many codes of a system were met, and how often each unknown one. */
  tally(system: CodeSystem): { codes: number; unknown: Map<string, number> } {
    const own = this.unknown.filter((entry) => entry.system === system);
    return {
      codes: this.times.reduce(
        (sum, times, number) => sum + (this.systemOf[number] === system ? times : 0),
        0,
      ),
      unknown: new Map(own.map(({ code, number }) => [code, this.times[number]])),
    };
  }
}
