// How a page words a warning. A page is passed around, so it must not quote a row's cell, and it may have to hide counts.
import { quote, type Warning } from '../core/errors.js';

/** These warnings mean that the figures may be badly wrong, so a page shows them before the figures. */
const SERIOUS = [
  'repeated-rows',
  'outcome-leak',
  'label-determined',
  'label-is-formula',
  'shared-groups',
  'reversed-score',
  'never-followed',
  'no-signal',
];

/** The messages of these warnings quote no cell and count no rows. */
const WITHOUT_COUNTS = [
  'constant-column',
  'empty-column',
  'id-column',
  'index-column',
  'row-number',
  'outcome-leak',
  'marginal-judging',
];

/** What a page says of a column in place of the warnings that quote a cell of one row. */
const OF_COLUMN: Readonly<Record<string, string>> = {
  'out-of-range': 'has values outside the training range',
  'unseen-level': 'has a level not seen in training, or too rare there',
  'wild-target': 'has values that are far from all its others, and they may be mistakes',
};

/** What the other warnings mean, for a page that hides small counts. */
const MEANINGS: Readonly<Record<string, string>> = {
  'advanced-phase': 'Some patients may be past the chronic phase, for which the CML scores were made',
  'blank-code': 'NA was read as a blank, although it may be one of the short codes',
  'blank-end': 'Empty rows at the end of the file were skipped',
  'blank-row': 'The file has rows in which every cell is empty',
  'censored-as-survivors': "The paper's weighting counts rows whose outcome is unknown as survivors",
  child: 'Some patients are children, for whom the CML scores were not made',
  collinear: 'An input follows from the others, so its coefficient was held at zero',
  'decimal-comma': 'Cells with a comma were read as decimal numbers',
  'doubtful-unit': 'A measurement looks as if it is in another unit',
  'empty-claims': 'A file of claims is empty',
  'far-from-observed':
    "The model's mean risk is far from the observed risk, in all the rows or in some of them",
  'few-events': 'There are few events for so many inputs, so the model may be overfitted',
  'few-folds': 'There were too few rows to tune the model on the usual number of folds',
  'few-to-compare': 'There are so few rows that only a very large shift can be told from chance',
  'few-to-resample': 'There are too few rows or groups for the intervals to be reliable',
  'few-validation-folds': 'There were too few rows or groups for the usual number of folds',
  'ill-conditioned': 'The fit is sensitive to rounding',
  'incomplete-patients': 'Patients who lack a measurement were left out',
  'label-determined': 'The inputs give the outcome away, so the figures say nothing about prognosis',
  'label-is-formula':
    'The label is a formula of the inputs, so nearly perfect accuracy is to be expected and says nothing about prognosis',
  'learner-failed': 'A learner could not be fitted, and the others were compared without it',
  'merged-levels': 'Spellings that differ only in case, or in how a number is written, were merged',
  missing: 'Blanks were filled where training had none',
  'missing-score': 'Rows with no score were left out',
  'missing-target': 'Rows with no outcome were left out',
  'missing-test-target': 'Test rows with no outcome were left out',
  'models-skipped': 'Some models were skipped, because the table lacks their columns',
  'never-followed': 'Some kinds of patient are never followed to the horizon, so their risks are too high',
  'no-enrolment': 'Enrolment could not be checked',
  'no-registry': 'There is no registry, so the first claim of prostate cancer stands for the diagnosis',
  'no-signal': 'The inputs predicted no better than chance, so the model gives all rows the same answer',
  'no-spline': 'An input has too few values for a spline, so it stays a straight line',
  'no-workers': 'Threads could not be started, so the work took longer',
  'none-survives': "The paper's rule discards every learner",
  'not-converged': 'The fit stopped before it reached its optimum',
  'numbers-as-categories': 'A column of numbers also has text, so it was read as categories',
  'numeric-classes': 'The target has many different numbers, and each was taken for a class',
  'repeated-header': 'Rows that repeat the header were skipped',
  'repeated-name': 'Two columns have the same name, so the second was renamed',
  'repeated-rows':
    'Many rows are repeated, which flatters cross-validation unless the rows of each patient are kept together as a group',
  'reversed-score': 'The score does worse than chance, so a higher value may mean a lower risk',
  separation: 'An input separates the outcomes completely, so its coefficient has no finite estimate',
  'several-censored-labels': 'Several labels count as censored, although some may be competing causes',
  'several-sheets': 'The workbook has several sheets, and one was chosen',
  'shared-groups': 'Some groups are in both the training and the test data, which flatters the figures',
  'short-follow-up': "Follow-up does not reach some of the model's horizons, which therefore have no figures",
  'short-splits': 'Some splits have no row that was followed to the horizon',
  'similar-levels': 'Two levels differ only in their final punctuation, and were kept apart',
  'siteless-registry': 'Registry rows with no site were left out',
  'skipped-title': 'Title rows above the header were skipped',
  'small-weights': 'The weights are small, and this learner reads a weight as a number of rows',
  'suspect-psa': 'Some PSA values may be codes for unknown',
  'thousands-separator': 'A separator in some numbers could be read in two ways, and the likelier was used',
  'three-digit-groups': 'No CCS table was given, so diagnoses were grouped by the start of their codes',
  tie: "The paper's rule finds more than one winner",
  'total-row': 'A row of totals was skipped',
  'truncated-weights': 'The largest censoring weights were cut down',
  'two-digit-year': 'Some years have two digits, and the likelier century was used',
  uncalibrated: 'There were too few rows to calibrate the probabilities',
  'undated-claims': 'Some claims have no date',
  'undated-registry': 'Registry rows with no date were left out',
  'uneven-weights': 'A few rows hold nearly all the weight',
  'units-row': 'A row of units under the header was skipped',
  'unknown-codes': 'Some codes are not of the coding system that was named',
  'unmatched-claims': 'Some claims belong to no patient',
  'unmatched-registry': 'Registry rows that belong to no patient were left out',
  'unseen-class': 'A class occurs only in the rows that were tested',
  'unused-label': 'One of the labels of the event is in no row',
};

const UNKNOWN = 'The command printed a warning that is not repeated here, because it may hold a small count';

export const isSerious = ({ code }: Warning): boolean => SERIOUS.includes(code);

/** With `hide`, the text has no count, even for a warning that is not listed above. */
export function warningOnPage({ code, column, message }: Warning, hide: boolean): string {
  if (code in OF_COLUMN) return `${column === undefined ? 'A column' : quote(column)} ${OF_COLUMN[code]}.`;
  if (!hide || WITHOUT_COUNTS.includes(code)) return message;
  return `${MEANINGS[code] ?? UNKNOWN}.${column === undefined ? '' : ` This concerns ${quote(column)}.`}`;
}
