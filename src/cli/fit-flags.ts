// The flags of every command that trains. Each is the option of `fit` of the same name.
import type { Command } from 'commander';
import type { FitOptions } from '../api/fit.js';
import { LEARNERS } from '../api/learners.js';
import { list, number, numberOrWord, pairsOrWord } from './flags.js';
import { showProgress, showWarning } from './terminal.js';

const scale = (text: string): string | boolean => ({ robust: true, none: false })[text] ?? text;

export const THRESHOLD_HELP =
  'a probability, prevalence, sensitivity=0.9, or falsePositiveCost=1,falseNegativeCost=5';

export const withFitFlags = (command: Command): Command =>
  command
    .optionsGroup('Columns:')
    .option('--target <column>', 'the column to predict; a list, for a regression on several')
    .option('--positive <label>', 'the positive class of two (default: the last in sorted order)')
    .option('--features <columns>', 'the inputs (default: all other columns)', list)
    .option('--ignore <columns>', 'columns to leave out', list)
    .option('--categorical <columns>', 'columns whose numbers are codes', list)
    .option('--weights <column>', 'row weights')
    .option('--group <column>', "whose row it is; one patient's rows share a fold")
    .option('--case-sensitive', 'keep labels and levels apart that differ only in letter case')
    .optionsGroup('Model:')
    .option('--model <name>', `${Object.keys(LEARNERS).join(', ')} (default: ls-elr)`)
    .option('--task <task>', 'classification (default), or regression with --model elm')
    .option('--hidden <n>', 'hidden units (default: 1000)', numberOrWord)
    .option('--layer <kind>', 'mixed (default), sigmoid or uniform')
    .option('--gamma <auto|n>', 'larger follows the data more closely (default: auto)', numberOrWord)
    .option('--calibration <kind>', 'auto (default) or none')
    .option('--class-weights <weights>', 'balanced, or a list such as yes=3,no=1', pairsOrWord)
    .option('--threshold <rule>', `${THRESHOLD_HELP} (default: 0.5)`, pairsOrWord)
    .option('--scale <kind>', 'robust (default), standard or none', scale)
    .option('--no-clip', 'do not clip numbers to their 0.1% and 99.9% quantiles')
    .option('--solver <name>', 'auto (default), primal, dual or eq14')
    .option('--preset <name>', '"paper": LS-ELR exactly as published')
    .option('--kernel <name>', 'for ls-klr and irls-klr: rbf (default), polynomial or linear')
    .option('--width <auto|n>', "the kernel's width (default: auto)", numberOrWord)
    .option('--degree <n>', "the polynomial kernel's degree (default: 3)", number)
    .optionsGroup('Running:')
    .option('--seed <n>', 'decides the hidden layer and the folds (default: 1)', number)
    .option('--threads <n>', 'threads in all (default: as many cores as the work is worth)', number)
    .option('--precision <kind>', 'fast (default) or f64');

export function toFitOptions(flags: FitOptions): FitOptions {
  const { target, clip, task } = flags;
  return {
    ...flags,
    target: task === 'regression' && typeof target === 'string' ? list(target) : target,
    // Commander sets a --no- flag's option to true when the flag is absent.
    clip: clip === false ? false : undefined,
    onProgress: showProgress,
    onWarning: showWarning,
  };
}
