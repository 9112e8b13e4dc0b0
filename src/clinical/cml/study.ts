// The whole of the CML paper: its learners and ELR, its two ways of testing, and its choice.

import { RUN_OPTIONS } from '../../api/run.js';
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { NAME, type OptionValues, option, rule, SEED, withDefaults } from '../../core/options.js';
import { describeCell, findColumn } from '../../data/columns.js';
import { openData } from '../../data/memory-table.js';
import type { Batch, Table } from '../../data/table.js';
import { levelFinder } from '../../data/values.js';
import { type PaperChoice, paperChoice } from '../../stats/paper-choice.js';
import { paperChoiceOf } from '../../tasks/classification/comparison.js';
import { type Comparison, compare } from '../../validation/compare/compare.js';
import type { CompareOptions } from '../../validation/compare/options.js';
import { COMPARE_OPTIONS } from '../../validation/compare/options.js';
import {
  checkPatients,
  findSources,
  headingWords,
  MEASUREMENT_OPTIONS,
  type MeasurementColumns,
  missingColumns,
  readPatients,
} from './patients.js';
import { PUBLISHED_COUNTS, PUBLISHED_SHARES, PUBLISHED_TABLE } from './published.js';
import { FORMULAS, scoreOf } from './scores.js';
import { simulateCmlCohort } from './simulate.js';

export const CML_STUDY_OPTIONS = {
  target: option(
    NAME,
    'The column of risk groups. The default is a column headed "risk" or "risk group"; without one, the EUTOS group is computed.',
  ),
  low: option(
    rule<string>('a label', (value) => typeof value === 'string', 'word'),
    'The label that means low risk, if it is not "low".',
  ),
  basophils: MEASUREMENT_OPTIONS.basophils,
  spleen: MEASUREMENT_OPTIONS.spleen,
  units: MEASUREMENT_OPTIONS.units,
  // Two inputs need few hidden units.
  models: option(COMPARE_OPTIONS.models, 'The learners.', [
    'bayes-net',
    'mlp',
    'part',
    'logistic',
    { model: 'ls-elr', hidden: 100 },
  ]),
  losses: COMPARE_OPTIONS.losses,
  costs: COMPARE_OPTIONS.costs,
  seed: option(SEED, 'The random seed for the simulated patients, the splits and the fits.', 1),
  threads: RUN_OPTIONS.threads,
  onWarning: RUN_OPTIONS.onWarning,
};
export type CmlStudyOptions = OptionValues<typeof CML_STUDY_OPTIONS> & Pick<CompareOptions, 'onProgress'>;

type Reading = MeasurementColumns & Pick<CmlStudyOptions, 'target' | 'low'>;

export interface CmlStudy {
  readonly simulated: boolean;
  /** The columns that were read. `risk` is absent where the label was computed. */
  readonly columns: { readonly basophils: string; readonly spleen: string; readonly risk?: string };
  /** The share of the labels that are the EUTOS group of the two inputs. */
  readonly eutosAgreement: number;
  readonly holdout: Comparison;
  readonly crossValidation: Comparison;
  readonly choice: PaperChoice;
  /** The paper's own table, and the choice computed from its counts. */
  readonly published: { readonly table: typeof PUBLISHED_TABLE; readonly choice: PaperChoice };
  readonly warnings: readonly Warning[];
}

const GROUPS = ['low', 'high'];
/** From this agreement on, the label counts as a formula of the inputs, which allows for a few typing errors. */
const FORMULA_AGREEMENT = 0.95;

/** Reads a column of two labels as low and high. */
function labelReader(table: Table, column: number, low?: string): (batch: Batch) => (string | null)[] {
  const isLow = (cell: unknown): boolean =>
    low === undefined ? /^ low( risk)? $/.test(headingWords(String(cell))) : levelFinder([low])(cell) === 0;
  let high: string | undefined;
  return (batch) =>
    batch.cells(column).map((cell, row) => {
      if (cell === null) return null;
      if (isLow(cell)) return 'low';
      high ??= String(cell);
      if (levelFinder([high])(cell) === 0) return 'high';
      const found = `${describeCell(batch, column, table.names[column], row)}, which is neither ${quote(low ?? 'low')} nor ${quote(high)}`;
      throw new ElrError(
        'BAD_VALUE',
        `${found}. The study takes two risk groups: name the low one with ${optionName('low')}, or use elr compare.`,
      );
    });
}

function labelColumn(table: Table, { target, low }: Reading): number | undefined {
  if (target !== undefined) return findColumn(table, target, 'the risk group');
  const found = table.names.findIndex((name) => /^ risk ?(group)? $/.test(headingWords(name)));
  if (found < 0 && low !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      `${optionName('low')} needs a column of risk groups (${optionName('target')}).`,
    );
  return found < 0 ? undefined : found;
}

/** The patients with both measurements and a risk group, in the study's units. */
export async function readStudyRows(table: Table, options: Reading, warn: (warning: Warning) => void) {
  const { needs } = FORMULAS.eutos;
  const sources = findSources(table, needs, options);
  const absent = needs.filter((name) => !sources.some((source) => source.name === name));
  if (absent.length > 0) throw missingColumns(table, absent);
  const label = labelColumn(table, options);
  for (const warning of await checkPatients(table, sources)) if (warning.code !== 'missing') warn(warning);

  const readLabels = label === undefined ? undefined : labelReader(table, label, options.low);
  const rows: { basophils: number; spleen: number; risk: string }[] = [];
  let [agreeing, incomplete] = [0, 0];
  for await (const batch of table.batches()) {
    const labels = readLabels?.(batch);
    readPatients(table, sources, batch).forEach((patient, row) => {
      const group = scoreOf('eutos', patient)?.group;
      const risk = labels ? labels[row] : group;
      if (group && risk) rows.push({ basophils: patient.basophils, spleen: patient.spleen, risk });
      else incomplete++;
      if (group && risk === group) agreeing++;
    });
  }
  if (incomplete > 0) {
    const message = `Patients left out because their basophils, spleen or risk group is blank: ${incomplete}.`;
    warn({ code: 'incomplete-patients', value: incomplete, message });
  }
  const lacking = GROUPS.find((group) => !rows.some(({ risk }) => risk === group));
  if (lacking) {
    const hint =
      label !== undefined && lacking === 'low'
        ? ` Say how ${quote(table.names[label])} writes it with ${optionName('low')}.`
        : '';
    throw new ElrError('BAD_DATA', `No patient with both measurements is at ${lacking} risk.${hint}`);
  }
  const [spleen, basophils] = sources.map(({ column }) => table.names[column]);
  const columns = { basophils, spleen, risk: label === undefined ? undefined : table.names[label] };
  return { rows, columns, eutosAgreement: agreeing / rows.length };
}

/** Runs the paper on a clinic's table or, without one, on simulated patients. */
export async function studyCml(clinic: Table | undefined, options: CmlStudyOptions): Promise<CmlStudy> {
  const { models, losses, costs, seed, threads, onProgress, onWarning } = withDefaults(
    options,
    CML_STUDY_OPTIONS,
  );
  const warnings: Warning[] = [];
  const warn = (warning: Warning): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  const source = clinic ?? (await openData(simulateCmlCohort(seed))).table;
  const { rows, columns, eutosAgreement } = await readStudyRows(source, options, warn);
  const isFormula = eutosAgreement >= FORMULA_AGREEMENT;
  if (isFormula) {
    const message =
      `The risk group can be computed from the inputs: for ${Number((100 * eutosAgreement).toFixed(1))}% of the patients it is the EUTOS group, ` +
      'high if 7 × basophils + 4 × spleen > 87. That is a straight line, so accuracy near 100% is to be expected and says nothing about prognosis. Validate against outcomes.';
    warn({ code: 'label-is-formula', value: eutosAgreement, message });
  }

  // These warnings are expected: rows of two whole numbers repeat by chance, and a formula separates the classes.
  const expected = ['repeated-rows', ...(isFormula ? ['label-determined', 'separation'] : [])];
  const { table } = await openData(rows);
  const run = (split: Omit<CompareOptions, 'horizon'>): Promise<Comparison> =>
    compare(
      { ...table, declared: ['number', 'number', GROUPS] },
      {
        target: 'risk',
        positive: 'low',
        weka: true,
        models,
        losses,
        costs,
        seed,
        threads,
        onProgress,
        ...split,
      },
    ).then((comparison) => {
      const kept = comparison.warnings.filter(({ code }) => !expected.includes(code));
      const told = [...warnings];
      for (const warning of kept)
        if (!told.some(({ code, value }) => code === warning.code && value === warning.value)) warn(warning);
      return { ...comparison, warnings: kept };
    });
  const holdout = await run({ holdout: true });
  const crossValidation = await run({ folds: 10 });
  return {
    simulated: !clinic,
    columns,
    eutosAgreement,
    holdout,
    crossValidation,
    choice: paperChoiceOf([holdout, crossValidation]),
    published: { table: PUBLISHED_TABLE, choice: paperChoice(PUBLISHED_COUNTS, PUBLISHED_SHARES) },
    warnings,
  };
}
