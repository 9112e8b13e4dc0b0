import type { Command } from 'commander';
import { MEASUREMENT_NAMES, MEASUREMENTS, type Measurement } from '../clinical/cml/measurements.js';
import {
  checkPatients,
  findSources,
  MEASUREMENT_OPTIONS,
  type MeasurementColumns,
  type MeasurementSource,
  missingColumns,
  readPatients,
} from '../clinical/cml/patients.js';
import { FORMULAS, SCORE_NAMES, type ScoreName, scoreOf } from '../clinical/cml/scores.js';
import { ElrError, quote } from '../core/errors.js';
import { findColumn } from '../data/columns.js';
import type { Table } from '../data/table.js';
import { rowsToPredict } from '../data/table-values.js';
import { writeAtomically } from '../io/node/write.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags, pick } from './flags.js';
import { list, wordPairs } from './parsers.js';
import type { OutputBatches, OutputTable } from './table-output.js';
import { columnCopier, tableParts } from './table-output.js';
import { showWarning } from './terminal.js';

interface Flags extends MeasurementColumns {
  readonly scores?: string[];
  readonly keep?: string[];
  readonly out?: string;
  readonly json?: boolean;
}

export function withMeasurementFlags(command: Command, names: readonly Measurement[]): Command {
  const others = names.flatMap((name) =>
    Object.keys(MEASUREMENTS[name].units)
      .slice(1)
      .map((unit) => `${name}=${unit}`),
  );
  const units = { placeholder: '<list>', parse: wordPairs, values: others.join(', ') };
  command.optionsGroup('Naming the columns, if their headings are not recognised:');
  return addFlags(command, pick(MEASUREMENT_OPTIONS, [...names, 'units']), { units });
}

const needsOf = (scores: readonly ScoreName[]): Measurement[] =>
  MEASUREMENT_NAMES.filter((name) =>
    scores.some((score) => FORMULAS[score].needs.some((need) => need === name)),
  );

/** Those asked for, or else all that the table has the columns for. */
function chooseScores(table: Table, flags: Flags): { scores: ScoreName[]; sources: MeasurementSource[] } {
  const asked = [
    ...new Set(flags.scores?.map((name) => name.toLowerCase().replace(/^euro$/, 'hasford')) ?? SCORE_NAMES),
  ] as ScoreName[];
  const unknown = asked.find((name) => !SCORE_NAMES.includes(name));
  if (unknown !== undefined || asked.length === 0)
    throw new ElrError(
      'BAD_OPTION',
      `There is no score ${quote(unknown ?? '')}. Choose from ${SCORE_NAMES.join(', ')}.`,
    );
  const found = findSources(table, needsOf(asked), flags);
  const absent = needsOf(asked).filter((name) => !found.some((source) => source.name === name));
  const scores = asked.filter((score) => !needsOf([score]).some((name) => absent.includes(name)));
  if (absent.length > 0) {
    const error = missingColumns(table, absent);
    if (flags.scores || scores.length === 0) throw error;
    showWarning({
      code: 'missing-column',
      message: `Only ${scores.join(', ')} can be given. ${error.message}`,
    });
  }
  return { scores, sources: found.filter(({ name }) => needsOf(scores).includes(name)) };
}

/** One row for each patient, in order. The whole file is checked before the first. */
async function scoredTable(table: Table, flags: Flags): Promise<OutputTable> {
  const { scores, sources } = chooseScores(table, flags);
  const kept = flags.keep?.map((name) => findColumn(table, name, 'to keep')) ?? [...table.names.keys()];
  const added = scores.flatMap((name) => [name, `${name}_group`]);
  const names = [...kept.map((column) => table.names[column]), ...added];
  const twice = kept.find((column) => added.includes(table.names[column]));
  if (twice !== undefined)
    throw new ElrError(
      'BAD_OPTION',
      `The output would have two columns ${quote(table.names[twice])}. Name those to copy with --keep.`,
    );
  (await checkPatients(table, sources)).forEach(showWarning);
  const copy = await columnCopier(table, kept, flags.out ?? '-', flags.json);
  async function* batches(): OutputBatches {
    for await (const batch of rowsToPredict(table)) {
      const patients = readPatients(table, sources, batch);
      const results = scores.map((name) => patients.map((patient) => scoreOf(name, patient)));
      yield [
        ...copy(batch),
        ...results.flatMap((own) => [
          Float64Array.from(own, (result) => result?.score ?? Number.NaN),
          own.map((result) => result?.group ?? null),
        ]),
      ];
    }
  }
  return { names, batches: batches() };
}

export function addCmlScores(program: Command): void {
  const command = program
    .command('cml-scores')
    .description(
      'compute the Sokal, Hasford, EUTOS and ELTS risk scores for patients with chronic myeloid leukaemia (CML)',
    )
    .argument('<data>', 'one row for each patient, measured at diagnosis')
    .option(
      '--scores <list>',
      `The scores to compute, from ${SCORE_NAMES.join(', ')}. The default is every score whose measurements are in the table.`,
      list,
    )
    .option('--keep <columns>', 'Columns to copy to the output. The default is all of them.', list)
    .option(
      '--out <file>',
      'Writes to this file instead of stdout. It is CSV, or Parquet if the name ends in .parquet.',
    )
    .option('--json', 'Writes one JSON object for each row (JSON Lines) instead of CSV.')
    .addHelpText(
      'after',
      '\nA blank is never read as 0: the scores that need it stay blank.\n\nExample:\n  elr cml-scores clinic.csv --keep patient --units platelets=per-uL',
    );
  withReadFlags(withMeasurementFlags(command, MEASUREMENT_NAMES)).action(async (path: string, all: Flags) => {
    const out = all.out || '-';
    checkOutput(out, [path]);
    const scored = await scoredTable(...(await openDataArgument(path, all)));
    await writeAtomically(out, tableParts(scored, out, all.json));
  });
}
