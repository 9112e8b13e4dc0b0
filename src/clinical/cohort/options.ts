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
  hierarchy: option(
    BOOLEAN,
    'Counts only the more severe form of a comorbidity when both forms are present.',
    false,
  ),
  score: option(
    oneOf('vanWalraven', 'charlson1987', 'quan2011'),
    "Adds a weighted comorbidity score. vanWalraven goes with Elixhauser's index, and the other two with Charlson's.",
  ),
  rule: option(
    oneOf(...CONFIRMATION_RULES),
    'How outpatient and carrier claims confirm a condition: the same code, or the same category, must be on two claims more than 30 days apart. With any, one claim is enough.',
    'same-code',
  ),
  lookbackDays: option(
    LOOKBACK,
    'The length in days of the period before the diagnosis in which comorbidities are counted and the man must be enrolled.',
    365,
  ),
  exclude: option(
    rule<readonly string[]>('an array of codes', Array.isArray, 'words'),
    'Diagnosis codes that must not count as comorbidities. Each matches every code that starts with it, such as 185.',
    [],
  ),
  minAge: option(wholeNumber(0, 120), 'The minimum age at diagnosis.', 66),
  excludeManagedCare: option(
    BOOLEAN,
    'Leaves out men who were in managed care during the look-back period or the treatment window.',
    false,
  ),
  // 92 days is the longest that three months can be.
  treatmentDays: option(
    wholeNumber(0, 3650),
    'The length of the treatment window: how many days after the diagnosis a treatment still counts.',
    92,
  ),
  requireDiagnosis: option(
    BOOLEAN,
    'Counts a treatment only if its claim also has a diagnosis of prostate cancer.',
    false,
  ),
  landmark: option(
    BOOLEAN,
    'Starts follow-up at the end of the treatment window, so that surviving until treatment is not credited to it.',
    false,
  ),
  end: option(
    rule<string>('a date such as 2010-12-31', (value) => dayOf(value) !== undefined, 'word'),
    'The last day of follow-up, such as 2010-12-31. The default is the day on which each man was last seen or enrolled.',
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
    "A built-in column map. synpuf is for Medicare's synthetic public use files (DE-SynPUF).",
  ),
  layout: option(
    objectOf<Layout>(),
    'The column map, which says what the columns of your files are called. The flag takes a JSON file.',
  ),
  ...DEFINITION_OPTIONS,
  groups: option(
    BOOLEAN,
    'Adds a column for each group of codes (CCS categories, or three-digit ICD categories).',
    true,
  ),
  ccs: option(
    rule<CodeGroups>('a table of groups', (value) => value === Object(value)),
    "The groups of diagnosis codes: AHRQ's Clinical Classifications Software (CCS) file, or any table with the columns code and category. The default is three-digit ICD categories.",
  ),
  ccsProcedures: option(
    rule<CodeGroups>('a table of groups', (value) => value === Object(value)),
    'The groups of procedure codes: the CCS file of procedures, or any table with the columns code and category.',
  ),
  treatments: option(
    rule<readonly TreatmentCode[]>('an array', Array.isArray),
    'Your own list of aggressive treatments, as a table with the columns treatment, system and code.',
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
    throw new ElrError('BAD_OPTION', `${optionName('groups', false)} cannot be used with a table of groups.`);
  const given = { ...options, index: options.index ?? (options.paper ? 'elixhauser1998' : undefined) };
  return Object.fromEntries(
    Object.entries(DEFINITION_OPTIONS).map(([name, declared]) => [
      name,
      given[name as keyof Definition] ?? declared.default,
    ]),
  ) as CohortSettings;
}
