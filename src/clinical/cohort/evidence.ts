// What the claims say of each eligible man: his conditions before the diagnosis, and his treatment after it.
import { NO_DATE } from './cells.js';
import type { ClaimRows } from './claims.js';
import { type Codebook, HAS_FLAGS, IS_PROSTATE_CANCER, IS_TREATMENT } from './codebook.js';
import { Ledger } from './ledger.js';
import type { Settings } from './options.js';

interface Treated {
  readonly day: number;
  readonly treatment: string;
}

/** Of two treatments on one day, the name decides, so that the order of the claims does not. */
const earlier = (a: Treated | undefined, b: Treated): Treated =>
  a && (a.day < b.day || (a.day === b.day && a.treatment < b.treatment)) ? a : b;

export class Evidence {
  /** 1 for anybody with a claim, whatever its date. */
  readonly hasClaims: Uint8Array;
  private readonly ledger: Ledger;
  private readonly treated: (Treated | undefined)[];
  /** With `requireDiagnosis`: each man's claims since his diagnosis that have the cancer, or a treatment. */
  private readonly halves = new Map<number, Map<string, { cancer?: boolean; treated?: Treated }>>();

  /** `diagnoses` has each person's day of diagnosis, or `NO_DATE` if he is not in the cohort. */
  constructor(
    private readonly diagnoses: Int32Array,
    private readonly book: Codebook,
    private readonly settings: Settings,
  ) {
    this.hasClaims = new Uint8Array(diagnoses.length);
    this.ledger = new Ledger(diagnoses.length);
    this.treated = Array(diagnoses.length).fill(undefined);
  }

  take(rows: ClaimRows): void {
    const { diagnoses, ledger, hasClaims } = this;
    const { kinds, flagsOf } = this.book;
    const { lookbackDays, treatmentDays, rule } = this.settings;
    const [byCode, always] = [rule === 'same-code', rule === 'any'];
    const { who, days, inpatient } = rows;
    for (const codes of rows.codes)
      for (let row = 0; row < codes.length; row++) {
        const person = who[row];
        if (person < 0) continue;
        hasClaims[person] = 1;
        const code = codes[row];
        const kind = kinds[code];
        if (kind === 0 || diagnoses[person] === NO_DATE) continue;
        const day = days[row] - diagnoses[person];
        if (day >= 0) {
          if (kind > HAS_FLAGS && day <= treatmentDays) this.takeTreatment(rows, row, code, day);
        } else if (kind & HAS_FLAGS && day >= -lookbackDays) {
          const certain = always || inpatient[row] === 1;
          if (byCode) ledger.note(person, code, -day, certain);
          else for (const flag of flagsOf[code]) ledger.note(person, flag, -day, certain);
        }
      }
  }

  private takeTreatment(rows: ClaimRows, row: number, code: number, day: number): void {
    const person = rows.who[row];
    const kind = this.book.kinds[code];
    let treated = kind & IS_TREATMENT ? { day, treatment: this.book.treatmentOf[code] as string } : undefined;
    if (this.settings.requireDiagnosis) {
      const claims = this.halves.get(person) ?? new Map();
      const key = `${rows.claims()?.[row] ?? `day ${day}`}`;
      const half = claims.get(key) ?? {};
      this.halves.set(person, claims.set(key, half));
      half.cancer ||= kind & IS_PROSTATE_CANCER;
      if (treated) half.treated = earlier(half.treated, treated);
      treated = half.cancer ? half.treated : undefined;
    }
    if (treated) this.treated[person] = earlier(this.treated[person], treated);
  }

  /** His first aggressive treatment. */
  treatmentOf(person: number): string | undefined {
    return this.treated[person]?.treatment;
  }

  /** The numbers of his flags in the codebook, each once. */
  flagsOf(person: number): number[] {
    const found: number[] = [];
    this.ledger.forEachConfirmed(person, (key) => {
      if (this.settings.rule !== 'same-code') found.push(key);
      else for (const flag of this.book.flagsOf[key]) if (!found.includes(flag)) found.push(flag);
    });
    return found;
  }
}
