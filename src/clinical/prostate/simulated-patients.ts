// Simulated men with prostate cancer. Their hazard of death is known, and docs/explanations/studies.md states it.
import { createRandom, mix, type Random } from '../../core/random.js';
import { DAY_MS } from '../../data/values.js';
import { sigmoid } from '../../tasks/link.js';
import { MONTH_DAYS } from '../cohort/eligibility.js';

/** Its share at age 74 and average frailty, its log hazard ratio, and ICD-9 codes that it is billed under. */
type Condition = readonly [share: number, effect: number, codes: string];

/** The last three are in no Elixhauser category. */
export const CONDITIONS = {
  heartFailure: [0.05, 0.6, '4280 42822 42832'],
  arrhythmia: [0.1, 0.2, '42731 42789'],
  valves: [0.04, 0.1, '4240 4241'],
  arteries: [0.06, 0.25, '4439 44021'],
  hypertension: [0.5, 0, '4011 4019'],
  parkinsons: [0.015, 0.6, '3320'],
  lungs: [0.1, 0.5, '496 49121 4928'],
  diabetes: [0.17, 0.25, '25000 25002 25060'],
  thyroid: [0.05, 0, '2449'],
  kidneys: [0.03, 0.5, '5853 5859'],
  liver: [0.005, 0.8, '5715'],
  lymphoma: [0.006, 0.6, '20280'],
  otherCancer: [0.03, 0.5, '1539 1629 1889'],
  arthritis: [0.02, 0.1, '7140'],
  weightLoss: [0.01, 0.7, '2639'],
  fluids: [0.03, 0.3, '2761 2768'],
  anaemia: [0.06, 0.2, '2809 2819'],
  alcohol: [0.008, 0.5, '30390'],
  depression: [0.04, 0.2, '311 3004'],
  coronary: [0.2, 0.2, '41400 41401'],
  stroke: [0.04, 0.35, '43491 4359'],
  dementia: [0.02, 0.9, '2900 3310'],
} satisfies Record<string, Condition>;
export type ConditionName = keyof typeof CONDITIONS;
export const CONDITION_NAMES = Object.keys(CONDITIONS) as ConditionName[];

const STAGE_EFFECTS = [0, 0.1, 0.45, 1];
/** The monthly hazard at diagnosis, set so that 24% die in ten years, and its growth a month. */
const BASELINE = 0.00075;
const GROWTH = 0.005;
/** Set so that 81% have a claim for treatment. */
const TREATMENT_ODDS = 1.52;
/** The monthly hazard of being lost to follow-up, which is the same for every man. */
const LOSS = 0.001;

const FIRST_DIAGNOSIS = Date.UTC(2002, 0, 1) / DAY_MS;
const DIAGNOSIS_DAYS = 3 * 365;
const CLOSING = Date.UTC(2013, 11, 31) / DAY_MS;

/** Dates are days since 1970. */
export interface SimulatedPatient {
  /** Why the cohort's rules should leave him out. */
  readonly flaw?: 'young' | 'new' | 'twice';
  readonly age: number;
  readonly diagnosis: number;
  readonly conditions: readonly ConditionName[];
  /** 1 to 4. */
  readonly stage: number;
  readonly psa: number;
  readonly gleason: number;
  readonly raisedPap: boolean;
  /** Whether treatment is planned. He may die before it starts. */
  readonly treated: boolean;
  readonly logHazard: number;
  readonly death?: number;
  /** Whether his death, whenever it comes, is from prostate cancer. */
  readonly diesOfCancer: boolean;
  readonly lastSeen: number;
}

const above = (value: number, cuts: readonly number[]): number => cuts.filter((cut) => value > cut).length;

function logHazardOf(
  man: Omit<SimulatedPatient, 'logHazard' | 'lastSeen' | 'diagnosis' | 'diesOfCancer'>,
  frailty: number,
): number {
  const { age, conditions, stage, psa, gleason, raisedPap, treated } = man;
  const both = (a: ConditionName, b: ConditionName): number =>
    Number(conditions.includes(a) && conditions.includes(b));
  const patient =
    0.085 * (age - 74) + 0.2 * frailty + conditions.reduce((sum, name) => sum + CONDITIONS[name][1], 0);
  const tumour =
    STAGE_EFFECTS[stage - 1] +
    0.25 * Math.max(gleason - 6, 0) +
    0.15 * Math.log(psa / 7) +
    0.2 * Number(raisedPap);
  const treatment = treated ? -0.15 - 0.5 * Number(gleason >= 8) + 0.3 * Number(age >= 80) : 0;
  const together =
    0.6 * both('heartFailure', 'kidneys') +
    0.5 * both('heartFailure', 'lungs') +
    0.4 * both('diabetes', 'arteries');
  return patient + tumour + treatment + together;
}

/** The log-odds that a death is from prostate cancer, and not from another cause. */
const cancerLogOdds = ({
  age,
  stage,
  gleason,
  conditions,
}: Pick<SimulatedPatient, 'age' | 'stage' | 'gleason' | 'conditions'>): number =>
  -2 +
  1.5 * STAGE_EFFECTS[stage - 1] +
  0.5 * Math.max(gleason - 6, 0) -
  0.04 * (age - 74) -
  0.2 * conditions.length;

const cumulative = (logHazard: number, months: number): number =>
  (BASELINE * Math.exp(logHazard) * Math.expm1(GROWTH * months)) / GROWTH;

/** His chance of dying within `months`, if he is alive `start` months after the diagnosis. */
export const trueRisk = ({ logHazard }: SimulatedPatient, months: number, start = 0): number =>
  -Math.expm1(cumulative(logHazard, start) - cumulative(logHazard, start + months));

function drawPatient({ uniform, normal, integer }: Random): SimulatedPatient {
  const flaw = (['young', 'new', 'twice'] as const)[
    above(uniform(), [0.04, 0.07, 0.08])
  ] as SimulatedPatient['flaw'];
  const age =
    flaw === 'young' ? 65 : Math.min(99, Math.floor(66 + 9.4 * (-Math.log(uniform())) ** (1 / 1.5)));
  const [frailty, grade] = [normal(), normal()];
  const conditions = CONDITION_NAMES.filter((name) => {
    const [share] = CONDITIONS[name];
    return uniform() < sigmoid(Math.log(share / (1 - share)) + 0.04 * (age - 74) + 0.7 * frailty);
  });
  const measured = (): number => 0.6 * grade + 0.8 * normal() + 0.02 * (age - 74);
  const stage = 1 + above(measured(), [0, 1.5, 2.2]);
  const gleason = 5 + above(measured(), [-1.5, 0, 1, 1.6, 2.4]);
  const psa = Math.max(0.1, Math.round(70 * Math.exp(0.7 * measured())) / 10);
  const raisedPap = measured() > 1.2;
  const treated =
    uniform() < sigmoid(TREATMENT_ODDS - 0.07 * (age - 74) - 0.3 * frailty + 0.4 * (gleason - 6.5));
  const traits = { flaw, age, conditions, stage, psa, gleason, raisedPap, treated };
  const logHazard = logHazardOf(traits, frailty);

  const diagnosis = FIRST_DIAGNOSIS + integer(DIAGNOSIS_DAYS);
  const after = (months: number): number => diagnosis + Math.ceil(months * MONTH_DAYS);
  const death = after(
    Math.log1p((-Math.log(uniform()) * GROWTH) / (BASELINE * Math.exp(logHazard))) / GROWTH,
  );
  const end = Math.min(CLOSING, after(-Math.log(uniform()) / LOSS));
  return {
    ...traits,
    logHazard,
    diagnosis,
    death: death <= end ? death : undefined,
    lastSeen: Math.min(death, end),
    diesOfCancer: uniform() < sigmoid(cancerLogOdds(traits)),
  };
}

/** Draws men until `eligible` of them meet the rules of the cohort. */
export function simulatePatients(eligible: number, seed: number): SimulatedPatient[] {
  const men: SimulatedPatient[] = [];
  for (let found = 0; found < eligible; ) {
    const man = drawPatient(createRandom(mix(seed, men.length)));
    men.push(man);
    if (!man.flaw) found++;
  }
  return men;
}
