// The choices that define a cohort, with their defaults.

import { RUN_OPTIONS } from '../../api/run.js';
import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import {
  BOOLEAN,
  checkOptions,
  FUNCTION,
  type OptionValues,
  objectOf,
  oneOf,
  option,
  rule,
  wholeNumber,
} from '../../core/options.js';
import { CONFIRMATION_RULES, LOOKBACK } from '../codes/comorbidities.js';
import { dayOf } from '../codes/days.js';
import { type CodeGroups, INDEX_NAMES } from '../codes/indices.js';
import type { TreatmentCode } from '../codes/treatments.js';
import { checkLayout, type Layout, PRESETS } from './layout.js';

/** The choices that are recorded with the results. */
const DEFINITION_OPTIONS = {
  system: option(oneOf('icd9', 'icd10'), 'The code system of the diagnoses and procedures.', 'icd9'),
  index: option(oneOf(...INDEX_NAMES), 'The comorbidity index.', 'elixhauser'),
  hierarchy: option(BOOLEAN, 'Clears a comorbidity when its more severe form is present.', false),
  score: option(
    oneOf('vanWalraven', 'charlson1987', 'quan2011'),
    'Adds a weighted score: vanWalraven, or for Charlson charlson1987 or quan2011.',
  ),
  rule: option(
    oneOf(...CONFIRMATION_RULES),
    'What must recur outside hospital, over 30 days apart, to confirm a condition.',
    'same-code',
  ),
  lookbackDays: option(LOOKBACK, 'The days of claims and enrolment before the diagnosis.', 365),
  exclude: option(
    rule<readonly string[]>('an array of codes', Array.isArray, 'words'),
    'Diagnoses that are no comorbidity, by how their codes start, such as 185.',
    [],
  ),
  minAge: option(wholeNumber(0, 120), 'The least age at diagnosis.', 66),
  excludeManagedCare: option(
    BOOLEAN,
    'Leaves out men with any managed care in the look-back or the window for treatment.',
    false,
  ),
  // 92 days is the longest that three months can be.
  treatmentDays: option(wholeNumber(0, 3650), 'The window for treatment, in days from the diagnosis.', 92),
  requireDiagnosis: option(BOOLEAN, 'Counts a treatment only if its claim also has prostate cancer.', false),
  landmark: option(BOOLEAN, 'Starts follow-up when the window for treatment closes.', false),
  end: option(
    rule<string>('a date such as 2010-12-31', (value) => dayOf(value) !== undefined, 'word'),
    'The last day of follow-up, which by default is when each man was last seen or enrolled.',
  ),
  paper: option(
    BOOLEAN,
    "Makes the ELR paper's choices: Elixhauser's 30 categories of 1998, and treatment from HCPCS codes alone.",
    false,
  ),
};

export const COHORT_OPTIONS = {
  preset: option(
    oneOf(...(Object.keys(PRESETS) as (keyof typeof PRESETS)[])),
    'A known layout of the files.',
  ),
  layout: option(objectOf<Layout>(), 'A map of the columns of the files.'),
  ...DEFINITION_OPTIONS,
  groups: option(BOOLEAN, 'Whether the table has the CCS or three-digit columns.', true),
  ccs: option(
    rule<CodeGroups>('a table of groups', (value) => value === Object(value)),
    "AHRQ's CCS file of diagnoses, or any table of code and category, in place of three-digit ICD categories.",
  ),
  ccsProcedures: option(
    rule<CodeGroups>('a table of groups', (value) => value === Object(value)),
    'The CCS file of procedures, or any table of code and category.',
  ),
  treatments: option(
    rule<readonly TreatmentCode[]>('an array', Array.isArray),
    'Your own aggressive treatments: a table of treatment, system and code.',
  ),
  onProgress: option(
    rule<(stage: string, rows: number) => void>('a function', FUNCTION.test),
    'Called with the stage and the rows read in it, which are 0 when it starts.',
  ),
  onWarning: RUN_OPTIONS.onWarning,
};
export type CohortOptions = OptionValues<typeof COHORT_OPTIONS>;

type Definition = OptionValues<typeof DEFINITION_OPTIONS>;
export type CohortSettings = Required<Omit<Definition, 'score' | 'end'>> & Definition;

/** Checks the options that the builder knows, and gives the cohort's definition with its defaults. */
export function readCohortOptions(options: CohortOptions): CohortSettings {
  if (options.layout !== undefined) checkLayout(options.layout);
  checkOptions(
    Object.fromEntries(Object.entries(options).filter(([name]) => name in COHORT_OPTIONS)),
    COHORT_OPTIONS,
    'cohort',
  );
  if (options.groups === false && (options.ccs || options.ccsProcedures))
    throw new ElrError('BAD_OPTION', `${optionName('groups', false)} cannot go with a table of groups.`);
  const given = { ...options, index: options.index ?? (options.paper ? 'elixhauser1998' : undefined) };
  return Object.fromEntries(
    Object.entries(DEFINITION_OPTIONS).map(([name, declared]) => [
      name,
      given[name as keyof Definition] ?? declared.default,
    ]),
  ) as CohortSettings;
}
