// What the claims say of each eligible man: his conditions before the diagnosis, and his treatment after it.
import { NO_DATE } from './cells.js';
import type { ClaimRows } from './claims.js';
import { type Codebook, HAS_FLAGS, IS_PROSTATE_CANCER, IS_TREATMENT } from './codebook.js';
import { ConfirmationTable } from './confirmation-table.js';
import type { CohortSettings } from './options.js';

interface Treated {
  readonly day: number;
  readonly treatment: string;
}

/** Of two treatments on one day, the name decides, so that the order of the claims does not. */
const earlier = (a: Treated | undefined, b: Treated): Treated =>
  a && (a.day < b.day || (a.day === b.day && a.treatment < b.treatment)) ? a : b;

function markPeople(who: Int32Array, marks: Uint8Array): void {
  let last = -1;
  for (let row = 0; row < who.length; row++) {
    const person = who[row];
    if (person !== last && person >= 0) marks[person] = 1;
    last = person;
  }
}

/** Lists and counts the rows whose code matters. It avoids a branch, which the processor could not predict. */
function findRelevantRows(codes: Int32Array, kinds: Uint8Array, rows: Int32Array): number {
  let count = 0;
  for (let row = 0; row < codes.length; row++) {
    rows[count] = row;
    count += (0 - kinds[codes[row]]) >>> 31;
  }
  return count;
}

export class ClaimFindings {
  /** 1 for anybody with a claim, whatever its date. */
  readonly hasClaims: Uint8Array;
  private readonly confirmations: ConfirmationTable;
  private relevantRows = new Int32Array(0);
  private readonly treated: (Treated | undefined)[];
  /** With `requireDiagnosis`: each man's claims since his diagnosis that have the cancer, or a treatment. */
  private readonly partialClaims = new Map<number, Map<string, { cancer?: boolean; treated?: Treated }>>();

  /** `diagnoses` has each person's day of diagnosis, or `NO_DATE` if he is not in the cohort. */
  constructor(
    private readonly diagnoses: Int32Array,
    private readonly book: Codebook,
    private readonly settings: CohortSettings,
  ) {
    this.hasClaims = new Uint8Array(diagnoses.length);
    this.confirmations = new ConfirmationTable(diagnoses.length);
    this.treated = Array(diagnoses.length).fill(undefined);
  }

  take(rows: ClaimRows): void {
    const { who } = rows;
    if (this.relevantRows.length < who.length) this.relevantRows = new Int32Array(2 * who.length);
    markPeople(who, this.hasClaims);
    for (const codes of rows.codes)
      this.takeCodes(rows, codes, findRelevantRows(codes, this.book.kinds, this.relevantRows));
  }

  private takeCodes(rows: ClaimRows, codes: Int32Array, count: number): void {
    const { diagnoses, confirmations, relevantRows } = this;
    const { kinds, flagList, flagStarts } = this.book;
    const { lookbackDays, treatmentDays, rule } = this.settings;
    const byCode = rule === 'same-code';
    const always = rule === 'any';
    const { who, days, inpatient } = rows;
    for (let at = 0; at < count; at++) {
      const row = relevantRows[at];
      const person = who[row];
      if (person < 0 || diagnoses[person] === NO_DATE) continue;
      const code = codes[row];
      const day = days[row] - diagnoses[person];
      if (day >= 0) {
        if (kinds[code] > HAS_FLAGS && day <= treatmentDays) this.takeTreatment(rows, row, code, day);
      } else if (kinds[code] & HAS_FLAGS && day >= -lookbackDays) {
        const certain = always || inpatient[row] === 1;
        if (byCode) confirmations.note(person, code, -day, certain);
        else
          for (let k = flagStarts[code]; k < flagStarts[code + 1]; k++)
            confirmations.note(person, flagList[k], -day, certain);
      }
    }
  }

  private takeTreatment(rows: ClaimRows, row: number, code: number, day: number): void {
    const person = rows.who[row];
    const kind = this.book.kinds[code];
    let treated = kind & IS_TREATMENT ? { day, treatment: this.book.treatmentOf[code] as string } : undefined;
    if (this.settings.requireDiagnosis) {
      const claims = this.partialClaims.get(person) ?? new Map();
      const key = `${rows.claims()?.[row] ?? `day ${day}`}`;
      const partial = claims.get(key) ?? {};
      this.partialClaims.set(person, claims.set(key, partial));
      partial.cancer ||= kind & IS_PROSTATE_CANCER;
      if (treated) partial.treated = earlier(partial.treated, treated);
      treated = partial.cancer ? partial.treated : undefined;
    }
    if (treated) this.treated[person] = earlier(this.treated[person], treated);
  }

  /** His first aggressive treatment, if it came within `days` of the diagnosis. */
  treatmentOf(person: number, days: number): string | undefined {
    const treated = this.treated[person];
    return treated && treated.day <= days ? treated.treatment : undefined;
  }

  /** Visits the numbers of each man's flags in the codebook, some of them more than once. */
  forEachFlag(men: readonly number[], visit: (row: number, flag: number) => void): void {
    const { flagList, flagStarts } = this.book;
    const byCode = this.settings.rule === 'same-code';
    let row = 0;
    const visitKey = (key: number): void => {
      if (byCode) for (let k = flagStarts[key]; k < flagStarts[key + 1]; k++) visit(row, flagList[k]);
      else visit(row, key);
    };
    for (; row < men.length; row++) this.confirmations.forEachConfirmed(men[row], visitKey);
  }
}
