// Who is in the cohort, step by step, and how long each man was followed.
import { DAY_MS, isoDate } from '../../data/values.js';
import { ElrError, quote } from '../../errors.js';
import { dayOf } from '../codes/days.js';
import { dateOf, NO_DATE } from './cells.js';
import type { Settings } from './options.js';
import { ageAt, isEnrolled, type People, type Person } from './people.js';

export interface Step {
  readonly step: string;
  readonly removed: number;
  readonly remaining: number;
  /** Among those who remain, at any time. */
  readonly deaths: number;
}

export const MONTH_DAYS = 365.25 / 12;
/** Enrolment often ends with the month before a death. */
const DEATH_AFTER_ENROLMENT = 31;

export const dayText = (day: number): string => isoDate(day * DAY_MS);

/** Many files give a death as the first of its month, which may then precede a diagnosis in that month. */
function deathOf({ death, diagnosis }: Person): number {
  const rounded = death < diagnosis && dateOf(death).getUTCDate() === 1;
  return rounded && diagnosis - death === dateOf(diagnosis).getUTCDate() - 1 ? diagnosis : death;
}

export interface FollowUp {
  /** From the diagnosis, or from the landmark. Negative if it ended before that. */
  readonly days: number;
  readonly died: boolean;
}

/** Follow-up ends with the study, or when he was last seen, or failing that with his enrolment. */
export function followUpOf({ end, landmark, treatmentDays }: Settings): (person: Person) => FollowUp {
  const closing = dayOf(end) ?? NO_DATE;
  return (person) => {
    const { id, lastSeen, spells, diagnosis } = person;
    const death = deathOf(person);
    let enrolled = spells.length > 0 ? -NO_DATE : NO_DATE;
    for (const { to } of spells) enrolled = Math.max(enrolled, to);
    const known = lastSeen === NO_DATE ? enrolled : lastSeen;
    const heard = lastSeen !== NO_DATE || death <= enrolled + DEATH_AFTER_ENROLMENT;
    const died = death !== NO_DATE && death <= closing && heard;
    const last = died ? death : Math.min(known, closing);
    if (last === NO_DATE) {
      const way = 'Give the last day of the study with --end, or a column last_seen';
      throw new ElrError('BAD_OPTION', `Nothing tells when the follow-up of ${quote(id)} ends. ${way}.`);
    }
    return { days: last - diagnosis - (landmark ? treatmentDays : 0), died };
  };
}

function checkedAge(person: Person): number {
  const { id, birth, diagnosis } = person;
  if (birth <= diagnosis) return ageAt(person, diagnosis);
  const found = `${quote(id)} was born on ${dayText(birth)}, after his diagnosis on ${dayText(diagnosis)}`;
  throw new ElrError('BAD_VALUE', `${found}. Write years with four digits.`);
}

/** The eligible men's places among the people. A step that the files cannot tell is not taken. */
export function applyEligibility(
  { all, has }: People,
  settings: Settings,
  hasRegistry: boolean,
): { eligible: number[]; steps: Step[] } {
  const { minAge, lookbackDays, treatmentDays, excludeManagedCare, landmark } = settings;
  let opening = NO_DATE;
  for (const { spells } of all) for (const { from } of spells) opening = Math.min(opening, from);
  const fromDiagnosis = followUpOf({ ...settings, landmark: false });
  const inManagedCare = ({ spells, diagnosis }: Person): boolean =>
    spells.some(
      ({ managed, from, to }) =>
        managed && from <= diagnosis + treatmentDays && to >= diagnosis - lookbackDays,
    );
  const tests: [step: string, test: false | ((person: Person) => boolean)][] = [
    ['In the patient files', () => true],
    ['Men', has.sex && (({ female }) => !female)],
    ['With prostate cancer', ({ diagnosis }) => diagnosis !== NO_DATE],
    ['Diagnosed only once', hasRegistry && (({ severalDiagnoses }) => !severalDiagnoses)],
    [
      `Aged ${minAge} or more at diagnosis`,
      (person) => person.birth !== NO_DATE && checkedAge(person) >= minAge,
    ],
    [
      `Diagnosed ${lookbackDays} days or more into the records`,
      has.enrolment && (({ diagnosis }) => diagnosis - lookbackDays >= opening),
    ],
    [
      `Enrolled for the ${lookbackDays} days before`,
      has.enrolment &&
        ((person) => isEnrolled(person, person.diagnosis - lookbackDays, person.diagnosis - 1)),
    ],
    ['Not in managed care', excludeManagedCare && ((person) => !inManagedCare(person))],
    ['Alive and followed at diagnosis', (person) => fromDiagnosis(person).days >= 0],
    [
      `Alive and followed ${treatmentDays} days later`,
      landmark && ((person) => fromDiagnosis(person).days > treatmentDays),
    ],
  ];
  let eligible = all.map((_, at) => at);
  const steps: Step[] = [];
  for (const [step, test] of tests) {
    if (!test) continue;
    const before = eligible.length;
    eligible = eligible.filter((at) => test(all[at]));
    const deaths = eligible.reduce((sum, at) => sum + Number(all[at].death !== NO_DATE), 0);
    steps.push({ step, removed: before - eligible.length, remaining: eligible.length, deaths });
    if (eligible.length > 0) continue;
    const counts = steps.map(({ step: name, remaining }) => `${name}: ${remaining}`).join('. ');
    throw new ElrError('BAD_DATA', `Nobody is eligible. ${counts}.`);
  }
  return { eligible, steps };
}
