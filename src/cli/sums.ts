// The commands that fit in steps: spec, accumulate, merge, solve and update.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { ACCUMULATE_OPTIONS, type AccumulateOptions, accumulate } from '../api/sums/accumulate.js';
import { FADE_OPTIONS } from '../api/sums/fade.js';
import { isSums, partsOf, sumsPartsOf, toSpec, toSums } from '../api/sums/files.js';
import { addSums } from '../api/sums/merge.js';
import { SHARD_OPTIONS } from '../api/sums/shard.js';
import { SOLVE_OPTIONS, type SolveOptions, solve } from '../api/sums/solve.js';
import { SPECIFY_OPTIONS, type SpecifyOptions, specify } from '../api/sums/specify.js';
import type { Spec, Sums, SumsParts } from '../api/sums/types.js';
import { ElrError, type Warning } from '../core/errors.js';
import { readSaved } from '../io/node/files.js';
import { versionOf, writeIfUnchanged } from '../io/node/lock.js';
import type { OutputFile } from '../io/node/write.js';
import { checkWritable, destinationOf, writeAtomically, writeTogether } from '../io/node/write.js';
import { count } from '../report/format.js';
import { modelJson, modelSummary } from '../report/results/model.js';
import { fadedFacts, sumsFacts, sumsJson } from '../report/results/sums.js';
import { checkOutput, openDataArgument, replayable, withReadFlags } from './data.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { addFlags, FILE } from './flags.js';
import { showResult } from './output.js';
import { showProgress, showWarning } from './terminal.js';

interface Output {
  readonly out: string;
  readonly json?: boolean;
}
type SolveFlags = Omit<SolveOptions, 'calibrateOn'> & { readonly calibrateOn?: string };

const REPORTING = { onProgress: showProgress, onWarning: showWarning };

const command = (program: Command, name: string, out: string, example: string): Command =>
  program
    .command(name)
    .requiredOption(`--out <${out}>`, `Where to save the ${out}.`)
    .option('--json', 'Prints the result as JSON.')
    .addHelpText('after', `\nExample:\n  elr ${name} ${example}`);

const withSolveFlags = (target: Command): Command => addFlags(target, SOLVE_OPTIONS, { calibrateOn: FILE });

const readSums = async (path: string): Promise<SumsParts> =>
  readSaved(await replayable(path), sumsPartsOf, 'sums');

async function saveStep(step: Spec | Sums, { out, json }: Output): Promise<void> {
  await writeAtomically(out, [step.toBytes()]);
  const parts = partsOf(step);
  showResult({ json }, sumsJson(parts), [{ facts: [...sumsFacts(parts), ['Saved', out]] }]);
}

async function runSpec(path: string, all: SpecifyOptions & Output): Promise<void> {
  checkOutput(all.out, [path]);
  const [table, { out, json, ...flags }] = await openDataArgument(path, all);
  await saveStep(await specify(table, toFitOptions(flags)), all);
}

async function runAccumulate(specPath: string, path: string, all: AccumulateOptions & Output): Promise<void> {
  checkOutput(all.out, [specPath, path]);
  const parts = await readSaved(await replayable(specPath), partsOf, 'sums');
  const [table, { out, json, ...flags }] = await openDataArgument(path, all);
  const from = isSums(parts) ? toSums(parts) : toSpec(parts);
  await saveStep(await accumulate(from, table, { ...flags, ...REPORTING }), all);
}

/** One file at a time, so that memory does not follow their number. */
async function runMerge([first, ...rest]: string[], flags: Output): Promise<void> {
  checkOutput(flags.out, [first, ...rest]);
  let total = await readSums(first);
  for (const [at, path] of rest.entries())
    total = addSums(total, await readSums(path), showWarning, [at === 0 ? first : 'the earlier files', path]);
  await saveStep(toSums(total), flags);
}

async function runSolve(sumsPath: string, all: SolveFlags & Output): Promise<void> {
  checkOutput(all.out, [sumsPath, all.calibrateOn ?? sumsPath]);
  const sums = toSums(await readSums(sumsPath));
  const [table, { out, json, ...flags }] = all.calibrateOn
    ? await openDataArgument(all.calibrateOn, all)
    : [undefined, all];
  const model = await solve(sums, { ...flags, ...REPORTING, calibrateOn: table });
  await writeAtomically(out, [model.toBytes()]);
  showResult({ json }, modelJson(model), [...modelSummary(model), { facts: [['Saved', out]] }]);
}

async function runUpdate(
  sumsPath: string,
  path: string,
  all: AccumulateOptions & SolveFlags & Output,
): Promise<void> {
  if (typeof destinationOf(sumsPath) === 'number' || statSync(sumsPath, { throwIfNoEntry: false })?.isFIFO())
    throw new ElrError('BAD_OPTION', 'update replaces the sums, so they must be a file.');
  checkOutput(all.out, [sumsPath, path, all.calibrateOn ?? path]);
  if (resolve(path) === resolve(sumsPath))
    throw new ElrError('BAD_OPTION', `${path} is given as both the sums and the data.`);
  checkWritable(sumsPath);
  const [table, { out, json, gamma, calibration, threshold, calibrateOn: own, ...flags }] =
    await openDataArgument(path, all);
  const calibrateOn =
    own === undefined ? undefined : own === path ? table : (await openDataArgument(own, all))[0];
  const choices = { gamma, calibration, threshold, calibrateOn, id: calibrateOn && all.id };
  // If another update saves first, this one starts again from the sums that it left.
  for (;;) {
    const version = versionOf(sumsPath);
    const old = toSums(await readSums(sumsPath));
    const warnings: Warning[] = [];
    const onWarning = (warning: Warning): void => {
      warnings.push(warning);
      showWarning(warning);
    };
    const sums = await accumulate(old, table, { ...flags, ...REPORTING, onWarning });
    const model = await solve(sums, { ...choices, threads: flags.threads, ...REPORTING });
    // The sums go last: until they are replaced, the same update can be run again.
    const files: OutputFile[] = [
      [out, [model.toBytes()]],
      [sumsPath, [sums.toBytes()]],
    ];
    if (!(await writeIfUnchanged(sumsPath, version, () => writeTogether(files)))) continue;
    const added = sums.rows - old.rows;
    const update = { addedRows: added, effectiveRows: sums.effectiveRows, warnings };
    const saved = `${out}; ${sumsPath} now has ${count(added)} more row${added === 1 ? '' : 's'}`;
    return showResult({ json }, { ...modelJson(model), update }, [
      ...modelSummary(model),
      { facts: [...fadedFacts(sumsPartsOf(sums)), ['Saved', saved]] },
    ]);
  }
}

export function addSumsCommands(program: Command): void {
  const spec = command(program, 'spec', 'spec', 'sample.csv --target died --id patient --out risk.spec')
    .description("start training in steps: save the model's design (a spec), chosen from a sample")
    .argument('<data>', 'the table, or a sample of it');
  withReadFlags(withFitFlags(addFlags(spec, SPECIFY_OPTIONS))).action(runSpec);

  const accumulating = command(
    program,
    'accumulate',
    'sums',
    'risk.spec north.csv --id patient --out north.sums',
  )
    .description('reduce a table to the sums that training needs, using a spec')
    .argument('<spec>', 'a saved spec, or sums to add to')
    .argument('<data>', 'the table');
  withReadFlags(addFlags(accumulating, ACCUMULATE_OPTIONS)).action(runAccumulate);

  command(program, 'merge', 'sums', 'north.sums south.sums --out all.sums')
    .description('combine files of sums that were made with the same spec')
    .argument('<sums...>', 'the files')
    .action(runMerge);

  const solving = command(program, 'solve', 'model', 'all.sums --out risk.elr')
    .description('fit a model from saved sums')
    .argument('<sums>', 'saved sums');
  withReadFlags(withSolveFlags(solving)).action(runSolve);

  const updating = command(program, 'update', 'model', 'all.sums march.csv --out risk.elr')
    .description('add new rows to saved sums, in place, and write the new model')
    .argument('<sums>', 'saved sums; the file is replaced')
    .argument('<data>', 'a table of only the new rows');
  withReadFlags(withSolveFlags(addFlags(updating, { ...SHARD_OPTIONS, ...FADE_OPTIONS }))).action(runUpdate);
}
