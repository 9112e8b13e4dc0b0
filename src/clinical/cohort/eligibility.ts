// Who is in the cohort, step by step, and how long each man was followed.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { DAY_MS, isoDate } from '../../data/values.js';
import { dayOf } from '../codes/days.js';
import { dateOf, NO_DATE } from './cells.js';
import type { CohortSettings } from './options.js';
import type { People } from './people.js';

export interface Step {
  readonly step: string;
  readonly removed: number;
  readonly remaining: number;
  /** The deaths, at any time, among the men who remain. */
  readonly deaths: number;
}

export const MONTH_DAYS = 365.25 / 12;
/** Enrolment often ends with the month before a death. */
const DEATH_AFTER_ENROLMENT = 31;

export const dayText = (day: number): string => isoDate(day * DAY_MS);

/** Many files give a death as the first of its month, which may then precede a diagnosis in that month. */
function deathOf(death: number, diagnosis: number): number {
  const rounded = death < diagnosis && dateOf(death).getUTCDate() === 1;
  return rounded && diagnosis - death === dateOf(diagnosis).getUTCDate() - 1 ? diagnosis : death;
}

/** The most days that he can have lived after his diagnosis: a death on the first stands for any day of its month. */
export function daysLived({ death, diagnosis }: People, person: number): number {
  if (death[person] === NO_DATE) return Infinity;
  return death[person] - diagnosis[person] + (dateOf(death[person]).getUTCDate() === 1 ? 30 : 0);
}

export interface PatientFollowUp {
  /** From the diagnosis, or from the landmark. Negative if it ended before that. */
  readonly days: number;
  readonly died: boolean;
}

/** Follow-up ends with the study, or when he was last seen, or failing that with his enrolment. */
export function followUpOf(
  people: People,
  { end, landmark, treatmentDays }: CohortSettings,
): (person: number) => PatientFollowUp {
  const closing = dayOf(end) ?? NO_DATE;
  return (person) => {
    const lastSeen = people.lastSeen[person];
    const diagnosis = people.diagnosis[person];
    const death = deathOf(people.death[person], diagnosis);
    let enrolled = people.spells[person] ? -NO_DATE : NO_DATE;
    for (let spell = people.spells[person]; spell; spell = spell.next)
      enrolled = Math.max(enrolled, spell.to);
    const known = lastSeen === NO_DATE ? enrolled : lastSeen;
    const heard = lastSeen !== NO_DATE || death <= enrolled + DEATH_AFTER_ENROLMENT;
    const died = death !== NO_DATE && death <= closing && heard;
    const last = died ? death : Math.min(known, closing);
    if (last === NO_DATE) {
      const way = `Give the last day of the study with ${optionName('end')}, or a column last_seen`;
      throw new ElrError(
        'BAD_OPTION',
        `The files do not say when the follow-up of ${quote(people.ids[person])} ends. ${way}.`,
      );
    }
    return { days: last - diagnosis - (landmark ? treatmentDays : 0), died };
  };
}

function checkedAge(people: People, person: number): number {
  const { ids, birth, diagnosis } = people;
  if (birth[person] <= diagnosis[person]) return people.ageAtDiagnosis(person);
  const found = `${quote(ids[person])} was born on ${dayText(birth[person])}, after his diagnosis on ${dayText(diagnosis[person])}`;
  throw new ElrError('BAD_VALUE', `${found}. Write years with four digits.`);
}

/** Drops from `men` those who fail the test, and counts the deaths among the rest. */
function keepThose(men: number[], test: (person: number) => boolean, death: readonly number[]): number {
  let kept = 0;
  let deaths = 0;
  for (let at = 0; at < men.length; at++) {
    if (!test(men[at])) continue;
    if (death[men[at]] !== NO_DATE) deaths++;
    men[kept++] = men[at];
  }
  men.length = kept;
  return deaths;
}

/** Gives the indexes of the eligible men. A step is skipped if the files lack the facts that it needs. */
export function applyEligibility(
  people: People,
  settings: CohortSettings,
  hasRegistry: boolean,
): { eligible: number[]; steps: Step[] } {
  const { minAge, lookbackDays, treatmentDays, excludeManagedCare, landmark } = settings;
  const { ids, has, birth, death, diagnosis, spells } = people;
  let opening = NO_DATE;
  for (let spell of spells) for (; spell; spell = spell.next) opening = Math.min(opening, spell.from);
  const fromDiagnosis = followUpOf(people, { ...settings, landmark: false });
  function inManagedCare(person: number): boolean {
    for (let spell = spells[person]; spell; spell = spell.next)
      if (
        spell.managed &&
        spell.from <= diagnosis[person] + treatmentDays &&
        spell.to >= diagnosis[person] - lookbackDays
      )
        return true;
    return false;
  }
  const tests: [step: string, test: false | ((person: number) => boolean)][] = [
    ['In the patient files', () => true],
    ['Men', has.sex && ((person) => !people.female[person])],
    ['With prostate cancer', (person) => diagnosis[person] !== NO_DATE],
    ['Diagnosed only once', hasRegistry && ((person) => !people.severalDiagnoses[person])],
    [
      `Aged ${minAge} or more at diagnosis`,
      (person) => birth[person] !== NO_DATE && checkedAge(people, person) >= minAge,
    ],
    [
      `Diagnosed ${lookbackDays} days or more into the records`,
      has.enrolment && ((person) => diagnosis[person] - lookbackDays >= opening),
    ],
    [
      `Enrolled for the ${lookbackDays} days before`,
      has.enrolment &&
        ((person) => people.isEnrolled(person, diagnosis[person] - lookbackDays, diagnosis[person] - 1)),
    ],
    ['Not in managed care', excludeManagedCare && ((person) => !inManagedCare(person))],
    ['Alive and followed at diagnosis', (person) => fromDiagnosis(person).days >= 0],
    [
      `Alive and followed ${treatmentDays} days later`,
      landmark && ((person) => fromDiagnosis(person).days > treatmentDays),
    ],
  ];
  const eligible = ids.map((_, person) => person);
  const steps: Step[] = [];
  for (const [step, test] of tests) {
    if (!test) continue;
    const before = eligible.length;
    const deaths = keepThose(eligible, test, death);
    steps.push({ step, removed: before - eligible.length, remaining: eligible.length, deaths });
    if (eligible.length > 0) continue;
    const counts = steps.map(({ step: name, remaining }) => `${name}: ${remaining}`).join('. ');
    throw new ElrError('BAD_DATA', `Nobody is eligible. ${counts}.`);
  }
  return { eligible, steps };
}
