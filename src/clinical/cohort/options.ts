// The choices that define a cohort, with their defaults.
import { ElrError, type Warning } from '../../core/errors.js';
import { checkOptions, oneOf, rule, wholeNumber } from '../../core/options.js';
import { CONFIRMATION_RULES, type ConfirmationRule, LOOKBACK } from '../codes/comorbidities.js';
import { dayOf } from '../codes/days.js';
import { type CodeGroups, INDEX_NAMES, type IndexName, type WeightsName } from '../codes/indices.js';
import type { TreatmentCode } from '../codes/treatments.js';
import { checkLayout, type Layout, PRESETS } from './layout.js';

/** What is recorded with the results. */
export interface Settings {
  readonly system: 'icd9' | 'icd10';
  readonly index: IndexName;
  readonly hierarchy: boolean;
  /** Adds a column with this weighted score. */
  readonly score?: WeightsName;
  readonly rule: ConfirmationRule;
  readonly lookbackDays: number;
  readonly exclude: readonly string[];
  readonly minAge: number;
  readonly excludeManagedCare: boolean;
  readonly treatmentDays: number;
  readonly requireDiagnosis: boolean;
  /** Follow-up starts when the window for treatment closes. */
  readonly landmark: boolean;
  /** The last day of follow-up. */
  readonly end?: string;
  /** The ELR paper's choices, which also takes treatment from HCPCS codes alone. */
  readonly paper: boolean;
}

export interface CohortOptions extends Partial<Settings> {
  readonly preset?: keyof typeof PRESETS;
  readonly layout?: Layout;
  /** False for no columns but the index's. */
  readonly groups?: boolean;
  readonly ccs?: CodeGroups;
  readonly ccsProcedures?: CodeGroups;
  readonly treatments?: readonly TreatmentCode[];
  /** `rows` is 0 when a stage starts. */
  readonly onProgress?: (stage: string, rows: number) => void;
  readonly onWarning?: (warning: Warning) => void;
}

const DEFAULTS: Settings = {
  system: 'icd9',
  index: 'elixhauser',
  hierarchy: false,
  score: undefined,
  rule: 'same-code',
  lookbackDays: 365,
  exclude: [],
  minAge: 66,
  excludeManagedCare: false,
  // The longest that three months can be.
  treatmentDays: 92,
  requireDiagnosis: false,
  landmark: false,
  end: undefined,
  paper: false,
};

const RULES = {
  preset: oneOf(...Object.keys(PRESETS)),
  system: oneOf('icd9', 'icd10'),
  index: oneOf(...INDEX_NAMES),
  rule: oneOf(...CONFIRMATION_RULES),
  lookbackDays: LOOKBACK,
  minAge: wholeNumber(0, 120),
  treatmentDays: wholeNumber(0, 3650),
  end: rule('a date such as 2010-12-31', (value) => dayOf(value) !== undefined),
};

const pick = (options: object, names: object): object =>
  Object.fromEntries(Object.entries(options).filter(([name, value]) => name in names && value !== undefined));

export function settingsOf(options: CohortOptions): Settings {
  checkOptions(pick(options, RULES), RULES, 'cohort');
  if (options.layout !== undefined) checkLayout(options.layout);
  if (options.groups === false && (options.ccs || options.ccsProcedures))
    throw new ElrError('BAD_OPTION', '--no-groups cannot go with a table of groups.');
  return { ...DEFAULTS, ...(options.paper && { index: 'elixhauser1998' }), ...pick(options, DEFAULTS) };
}
