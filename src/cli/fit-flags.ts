// The flags of every command that trains. Each is the option of `fit` of the same name.
import type { Command } from 'commander';
import type { FitOptions } from '../api/fit.js';
import { LEARNERS } from '../api/learners.js';
import { list, number, numberOrWord, numbers, pairsOrWord, THREADS_FLAG } from './flags.js';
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
    .optionsGroup('Censored follow-up, in place of --target:')
    .option('--time <column>', 'how long each row was followed')
    .option(
      '--event <column>',
      'whether the event ended it: 0/1, false/true, or the label that --positive names',
    )
    .option('--horizon <times>', 'the time by which the risk is wanted; a list, for several', numbers)
    .option('--censoring <kind>', 'marginal (default), or conditional on the inputs')
    .option('--weighting <kind>', 'ipcw (default), or paper, which understates risk')
    .option('--truncate <n>', 'the largest censoring weight (default: 20)', number)
    .optionsGroup('Model:')
    .option('--model <name>', `${Object.keys(LEARNERS).join(', ')} (default: ls-elr)`)
    .option('--task <task>', 'classification (default), or regression with --model elm')
    .option(
      '--hidden <n>',
      'hidden units (default: 1000; for mlp, half of inputs plus classes)',
      numberOrWord,
    )
    .option('--layer <kind>', 'mixed (default), sigmoid or uniform')
    .option('--gamma <auto|n>', 'larger follows the data more closely (default: auto)', numberOrWord)
    .option('--calibration <kind>', 'auto (default) or none')
    .option('--class-weights <weights>', 'balanced, or a list such as yes=3,no=1', pairsOrWord)
    .option('--threshold <rule>', `${THRESHOLD_HELP} (default: 0.5)`, pairsOrWord)
    .option('--scale <kind>', 'robust (default), standard or none', scale)
    .option('--clip', 'for logistic and cox, which by default do not: clip numbers')
    .option('--no-clip', 'do not clip numbers to their 0.1% and 99.9% quantiles')
    .option('--solver <name>', 'auto (default), primal, dual or eq14')
    .option('--preset <name>', '"paper": LS-ELR exactly as published')
    .option('--kernel <name>', 'for ls-klr and irls-klr: rbf (default), polynomial or linear')
    .option('--width <auto|n>', "the kernel's width (default: auto)", numberOrWord)
    .option('--degree <n>', "the polynomial kernel's degree (default: 3)", number)
    .option('--penalty <kind>', 'for logistic: none (default), l2 (default with --gamma) or l1')
    .option('--smoothing <n>', 'added to every count (default: 1 for naive-bayes, 0.5 for bayes-net)', number)
    .option(
      '--parents <n>',
      'for bayes-net: most parents of an input, the target included (default: 1)',
      number,
    )
    .option('--epochs <n>', 'for mlp: passes over the rows (default: 500)', number)
    .option('--learning-rate <n>', 'for mlp (default: 0.3)', number)
    .option('--momentum <n>', 'for mlp (default: 0.2)', number)
    .option('--confidence <n>', 'for part: a smaller one prunes more (default: 0.25)', number)
    .option('--min-rows <n>', 'for part: fewest rows in two branches of a test (default: 2)', number)
    .option('--ties <method>', 'for cox: efron (default) or breslow')
    .option('--ridge <n>', 'for cox: a penalty on the standardised coefficients (default: 0)', number)
    .optionsGroup('Running:')
    .option('--seed <n>', 'decides the hidden layer and the folds (default: 1)', number)
    .option(...THREADS_FLAG)
    .option('--precision <kind>', 'fast (default) or f64');

export function toFitOptions(flags: FitOptions): FitOptions {
  const { target, task } = flags;
  return {
    ...flags,
    target: task === 'regression' && typeof target === 'string' ? list(target) : target,
    onProgress: showProgress,
    onWarning: showWarning,
  };
}
