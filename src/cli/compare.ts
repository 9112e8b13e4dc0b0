import { type Command, InvalidArgumentError } from 'commander';
import { toNumber } from '../data/values.js';
import { type Comparison, type ComparisonPredictions, runComparison } from '../validation/compare/compare.js';
import type { CompareOptions, LearnerChoice } from '../validation/compare/options.js';
import { learnerChoices, loadLosses, showFits, withComparisonFlags } from './compare-flags.js';
import {
  comparisonBlocks,
  comparisonRecords,
  PAPER_CAVEAT,
  paperBlocks,
  splitText,
} from './comparison-text.js';
import { openDataArgument, withReadFlags } from './data.js';
import { type Block, type FormatFlags, formatOf, showDocument, withFormatFlags } from './document.js';
import { withFitFlags } from './fit-flags.js';
import { number } from './flags.js';
import { comparisonReport } from './report/comparison.js';
import { planReport, withReportFlags } from './report/write.js';
import { survivalBlocks, survivalRecords } from './survival-comparison-text.js';
import { count, showWarning } from './terminal.js';

interface Flags extends Omit<CompareOptions, 'test' | 'losses'>, FormatFlags {
  readonly model?: LearnerChoice[];
  readonly test?: string;
  readonly losses?: string[];
}

/** 66%, 66 or 0.66. */
function share(text: string): number {
  const given = toNumber(text.replace(/%$/, '')) ?? NaN;
  const value = given > 1 || text.endsWith('%') ? given / 100 : given;
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError(
    'It must be the share of the rows that trains, such as 66% or 0.66. Put the data before --holdout.',
  );
}

/** Weka prints one for every run, so it is what its users check first. */
const confusionBlocks = ({ learners, classes }: Comparison): Block[] =>
  learners.map(({ name, confusion }) => ({
    table: [
      [`${name}: actual \\ predicted`, ...classes.map(String)],
      ...confusion.map((row, k) => [String(classes[k]), ...row.map(count)]),
    ],
  }));

function blocksOf(result: Comparison): Block[] {
  const { target, rows, classes, positive, paper } = result;
  const rates =
    positive === undefined
      ? `Rates are means over the ${classes.length} classes`
      : `The positive class is ${positive}`;
  return [
    `Predicting ${target} from ${count(rows)} rows. ${splitText(result)}. ${rates}.`,
    ...comparisonBlocks(result),
    ...(result.weka ? confusionBlocks(result) : []),
    ...(paper ? [{ heading: "The CML paper's loss" }, ...paperBlocks(paper, classes), PAPER_CAVEAT] : []),
  ];
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('fit several learners on identical splits, and find the one with the least loss')
    .argument('<data>', 'the table');
  withComparisonFlags(
    command,
    'ls-elr,logistic,naive-bayes,bayes-net,mlp,part; with --horizon, ls-elr,logistic,cox',
  )
    .option('--paper-loss', "add the CML paper's own loss and two-stage choice")
    .option('--folds <n>', 'cross-validate, as by default, in this many folds (default: 10)', number)
    .option('--holdout [share]', 'one split instead: the share of the rows that trains (default: 66%)', share)
    .option('--test <file>', 'train on all of the data, and test on this file instead')
    .option('--repeats <n>', 'times to split the rows afresh (default: 1)', number)
    .option('--no-stratify', 'do not give each part its share of each class')
    .option('--order-by <column>', 'a date or number: train on earlier rows and test on later ones')
    .option(
      '--bootstrap <n>',
      'with --horizon: resamples for the intervals, or 0 for none (default: 200)',
      (text) => number(text) || false,
    )
    .option('--weka', "use Weka's splits, row for row")
    .addHelpText(
      'after',
      '\nAn option under "Model" goes to every learner that has it.\n\nExample:\n  elr compare patients.csv --target died --models logistic,part,ls-elr:hidden=200 --losses log,zero-one',
    );
  withReadFlags(withReportFlags(withFitFlags(withFormatFlags(command))));
  // Here --model is another spelling of --models, and there is one task.
  for (const option of command.options) {
    if (option.long === '--model') option.argParser(learnerChoices);
    if (['model', 'task'].includes(option.name())) option.hideHelp();
  }
  command.action(async (path: string, all: Flags) => {
    const format = formatOf(all);
    if (path === '-' && all.test === '-') command.error('error: only one of the two tables can be stdin');
    const [writeReport, rest] = planReport(all, [path, all.test]);
    const losses = await loadLosses(all.losses);
    const [table, { model, models, test, format: _, json: __, ...flags }] = await openDataArgument(
      path,
      rest,
    );
    let heldOut: ComparisonPredictions | undefined;
    const options = {
      ...flags,
      models: (models || model) && [...(models ?? []), ...(model ?? [])],
      losses,
      test: test === undefined ? undefined : (await openDataArgument(test, all))[0],
      // Commander sets a --no- flag's option to true when the flag is absent.
      stratify: flags.stratify === false ? false : undefined,
      onProgress: showFits,
      onWarning: showWarning,
    };
    const result = await runComparison(table, options, (predicted) => {
      heldOut = predicted;
    });
    showDocument(format, result, {
      blocks: () => (result.kind === 'survival' ? survivalBlocks(result) : blocksOf(result)),
      records: () =>
        result.kind === 'survival' ? survivalRecords(result) : comparisonRecords(result, result.paper),
    });
    await writeReport((hide) =>
      comparisonReport(table, { ...flags, onProgress: undefined }, result, heldOut, hide),
    );
  });
}
