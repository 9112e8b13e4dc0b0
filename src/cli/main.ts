import { Command, CommanderError } from 'commander';
import { ElrError } from '../core/errors.js';
import { version } from '../engine/generated/version.js';
import { addClinical } from './clinical.js';
import { addCompare } from './compare.js';
import { addDrift, DriftFound } from './drift.js';
import { addEvaluate } from './evaluate.js';
import { addExplain } from './explain.js';
import { addExport } from './export.js';
import { addInspect } from './inspect.js';
import { addPredict } from './predict.js';
import { addRecalibrate } from './recalibrate.js';
import { withFlags } from './spelling.js';
import { addSumsCommands } from './sums.js';
import { clearProgress, printable } from './terminal.js';
import { addTrain } from './train.js';
import { addValidate } from './validate.js';

const BAD_DATA = 1;
const WRONG_CALL = 2;
const DRIFT_FOUND = 3;

export function createProgram(): Command {
  const program = new Command('elr')
    .description(
      'Train, validate and use models that predict a class, a number or the risk of an event from a table.',
    )
    .version(version)
    .exitOverride()
    .showHelpAfterError('(--help lists the options)')
    .addHelpText(
      'after',
      '\nResults go to stdout, progress and warnings to stderr. Give - as <data> to read stdin.\nExit codes: 0 for success, 1 for bad data, 2 for a mistake in the command,\nand 3 if drift --fail-on-drift finds drift.',
    );
  for (const add of [
    addTrain,
    addPredict,
    addEvaluate,
    addValidate,
    addCompare,
    addRecalibrate,
    addExplain,
    addDrift,
    addExport,
    addInspect,
    addSumsCommands,
    addClinical,
  ])
    add(program);
  return program;
}

/** Runs one command and returns its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  // It is no fault if the reader of stdout stops early, as `head` does.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.stderr.write(`error: Cannot write the output: ${error.message}\n`);
    process.exit(error.code === 'EPIPE' ? 0 : BAD_DATA);
  });
  try {
    await createProgram().parseAsync(argv);
    return 0;
  } catch (error) {
    clearProgress();
    if (error instanceof DriftFound) return DRIFT_FOUND;
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_CALL;
    if (!(error instanceof ElrError)) throw error;
    process.stderr.write(`error: ${printable(withFlags(error.message))}\n`);
    return error.code === 'BAD_OPTION' ? WRONG_CALL : BAD_DATA;
  }
}
