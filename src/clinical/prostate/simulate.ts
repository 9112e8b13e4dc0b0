// The simulated men as raw files: patients, a registry and claims, which the cohort builder reads like any others.
import { option, wholeNumber } from '../../core/options.js';
import { createRandom, mix, type Random } from '../../core/random.js';
import { type ByteSource, openTable } from '../../io/index.js';
import { expandRanges } from '../codes/codes.js';
import { type Analysis, SIMULATED_ID } from '../cohort/analysis.js';
import { buildCohort, type CohortSummary } from '../cohort/build.js';
import { dayText, MONTH_DAYS } from '../cohort/eligibility.js';
import type { InputFile } from '../cohort/layout.js';
import type { CohortOptions } from '../cohort/options.js';
import {
  CONDITION_NAMES,
  CONDITIONS,
  type SimulatedPatient,
  simulatePatients,
  trueRisk,
} from './simulated-patients.js';

export const SIMULATION_OPTIONS = {
  men: option(wholeNumber(100, 1_000_000), 'The number of eligible men to simulate.', 105_000),
};

/** Complaints that do not shorten life: the "unspecified" code of 200 or so categories. */
const MINOR_CODES = expandRanges(
  '599-603 360-378 380-389 780-794 723-724 727-729 520-530 701 703-709 270-275 350-359 210-216 592-596 692-695 251-259 ' +
    '300-302 306-308 453-455 457-459 461 465 471 473-474 477-478 536-537 551-553 555-556 558 560 564 567-569 575-581 ' +
    '680-682 686 697-698 717 732 735-739 222-225 229-232 237-239 282-284 287-289 346 348-349 606-608 588-590 241 245-246',
).map((category) => `${category}9`);
const MINOR_PROCEDURES = ['4523', '8872', '3722', '8154', '1341', '4516', '9904', '5732'];
const TREATMENTS = ['55845', '55866', '77418', '77413', '77427', '55875', '77778', 'J9217', 'J9202', '55873'];
const [VISIT, PROSTATE_CANCER] = ['99213', '185'];
const CODES = Object.fromEntries(CONDITION_NAMES.map((name) => [name, CONDITIONS[name][2].split(' ')]));

const MEN_A_CHUNK = 500;
const idOf = (at: number): string => `${SIMULATED_ID}${at + 1}`;

const dates = new Map<number, string>();
function date(day: number): string {
  if (!dates.has(day)) dates.set(day, dayText(day));
  return dates.get(day) as string;
}

function patientLines(
  { flaw, age, diagnosis, death, lastSeen }: SimulatedPatient,
  id: string,
  { integer }: Random,
): string {
  const birth = diagnosis - Math.round(365.25 * age) - 3 - integer(359);
  const enrolled = flaw === 'new' ? diagnosis - integer(360) : Math.min(birth + 65 * 365, diagnosis - 365);
  return `${id},M,${date(birth)},${death === undefined ? '' : date(death)},${date(enrolled)},${date(lastSeen)}\n`;
}

function registryLines(
  { flaw, diagnosis, stage, psa, gleason, raisedPap }: SimulatedPatient,
  id: string,
  { uniform }: Random,
): string {
  const known = (value: string | number, share: number): string | number =>
    uniform() < share ? value : 'unknown';
  const factors = [
    known(`T${stage}`, 0.95),
    known(psa, 0.87),
    known(gleason, 0.96),
    known(raisedPap ? 'raised' : 'normal', 0.4),
  ];
  const days = flaw === 'twice' ? [diagnosis, diagnosis + 200] : [diagnosis];
  return days.map((day) => `${id},${date(day)},${factors.join(',')}\n`).join('');
}

function claimLines(man: SimulatedPatient, id: string, { uniform, integer }: Random): string {
  const { conditions, diagnosis, lastSeen, treated } = man;
  const one = <T>(items: readonly T[]): T => items[integer(items.length)];
  let text = '';
  const claim = (day: number, source: string, code: string, procedure = '', service = ''): void => {
    if (diagnosis + day <= lastSeen)
      text += `${id},${date(diagnosis + day)},${source},${code},${procedure},${service}\n`;
  };
  // Some visits fall before the look-back.
  const visit = (code: string): void =>
    claim(-1 - integer(420), uniform() < 0.8 ? 'carrier' : 'outpatient', code, '', VISIT);
  for (const name of conditions) {
    const usual = one(CODES[name]);
    for (let visits = 2 + integer(6); visits > 0; visits--) visit(uniform() < 0.8 ? usual : one(CODES[name]));
    if (uniform() < 0.08)
      claim(-1 - integer(365), 'inpatient', usual, uniform() < 0.5 ? one(MINOR_PROCEDURES) : '');
  }
  for (let complaints = integer(8); complaints > 0; complaints--) {
    const code = MINOR_CODES[Math.floor(MINOR_CODES.length * uniform() ** 2.5)];
    for (let visits = 1 + integer(3); visits > 0; visits--) visit(code);
  }
  // A condition that was looked for and not found: the confirmation rule is there to reject these.
  for (let tests = integer(3); tests > 0; tests--) visit(one(CODES[one(CONDITION_NAMES)]));
  claim(0, 'carrier', PROSTATE_CANCER, '', VISIT);
  if (treated) claim(7 + integer(80), 'outpatient', PROSTATE_CANCER, '', one(TREATMENTS));
  else if (uniform() < 0.2) claim(120 + integer(600), 'outpatient', PROSTATE_CANCER, '', one(TREATMENTS));
  return text;
}

/** The three files as CSV, made as they are read. */
function simulatedFiles(men: readonly SimulatedPatient[], seed: number): ByteSource[] {
  const kinds = [
    ['patients', 'id,sex,birth_date,death_date,enrolled_from,enrolled_to', patientLines],
    ['registry', 'id,diagnosis_date,stage,psa,gleason,pap', registryLines],
    ['claims', 'id,date,source,diagnosis,procedure,hcpcs', claimLines],
  ] as const;
  return kinds.map(([kind, head, linesOf], stream) => ({
    name: `simulated-${kind}.csv`,
    async *open() {
      const encoder = new TextEncoder();
      yield encoder.encode(`${head}\n`);
      for (let first = 0; first < men.length; first += MEN_A_CHUNK) {
        const lines = men
          .slice(first, first + MEN_A_CHUNK)
          .map((man, at) => linesOf(man, idOf(first + at), createRandom(mix(mix(seed, first + at), stream))));
        yield encoder.encode(lines.join(''));
      }
    },
  }));
}

/** The column that is 1 for a death from prostate cancer. Claims do not give the cause of a death, so a table may lack it. */
export const CANCER_DEATH = 'died_of_cancer';

/** How the names of the columns of true risk start. Only simulated men have one. */
export const TRUE_RISK = 'true_risk_';
export const trueRiskColumn = (horizon: number): string => TRUE_RISK + horizon;

/** Simulates claims and builds a cohort from them. The table also has each man's cause of death, and his true risk by the horizon. */
export async function simulateCohort(
  { men: count, seed, horizon }: { readonly men: number; readonly seed: number; readonly horizon: number },
  options: CohortOptions,
): Promise<{ analysis: Analysis; summary: CohortSummary; files: ByteSource[] }> {
  options.onProgress?.('simulating the men', 0);
  const men = simulatePatients(count, seed);
  const files = simulatedFiles(men, seed);
  const [patients, registry, claims] = await Promise.all(
    files.map(async (source): Promise<InputFile> => ({ name: source.name, table: await openTable(source) })),
  );
  const { analysis, summary } = await buildCohort(
    { patients: [patients], registry, claims: [claims] },
    options,
  );
  const { landmark, treatmentDays } = summary.settings;
  const kept = (analysis.columns.get('id') as string[]).map(
    (id) => men[Number(id.slice(SIMULATED_ID.length)) - 1],
  );
  const start = landmark ? treatmentDays / MONTH_DAYS : 0;
  const risks = Float64Array.from(kept, (man) => Number(trueRisk(man, horizon, start).toPrecision(6)));
  const ofCancer = (analysis.columns.get('died') as Float64Array).map(
    (died, row) => died * Number(kept[row].diesOfCancer),
  );
  const columns = new Map(analysis.columns).set(CANCER_DEATH, ofCancer).set(trueRiskColumn(horizon), risks);
  return { analysis: { ...analysis, columns }, summary, files };
}
