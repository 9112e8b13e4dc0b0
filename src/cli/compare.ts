import { type Command, InvalidArgumentError, Option } from 'commander';
import { toNumber } from '../data/values.js';
import { comparisonDocument, comparisonRecords } from '../report/results/comparison.js';
import { type ComparisonPredictions, runComparison } from '../validation/compare/compare.js';
import { COMPARE_OPTIONS, type CompareOptions, type LearnerChoice } from '../validation/compare/options.js';
import { COMPARISON_ARGUMENTS, learnerChoices, loadLosses } from './compare-flags.js';
import { openDataArgument, withReadFlags } from './data.js';
import { toFitOptions, withFitFlags } from './fit-flags.js';
import { addFlags, FILE } from './flags.js';
import { type FormatFlags, formatOf, showResult, withFormatFlags } from './output.js';
import { number } from './parsers.js';
import { planReport, withReportFlags } from './report.js';
import { showFits, showSteps } from './terminal.js';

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
    'It must be the share of the rows to train on, such as 66% or 0.66. If that was the data file, put it before --holdout.',
  );
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('compare several learners on the same training and test rows')
    .argument('<data>', 'the table')
    .addHelpText(
      'after',
      '\nAn option under "Model" goes to every learner that has it.\n\nExample:\n  elr compare patients.csv --target died --models logistic,part,ls-elr:hidden=200 --losses log,zero-one',
    );
  addFlags(command, COMPARE_OPTIONS, {
    ...COMPARISON_ARGUMENTS,
    holdout: { placeholder: '[share]', parse: share },
    test: FILE,
    bootstrap: { parse: (text) => number(text) || false, values: '0 for none' },
  });
  // Here --model is another spelling of --models.
  command.addOption(new Option('--model <list>').argParser(learnerChoices).hideHelp());
  withReadFlags(withReportFlags(withFitFlags(withFormatFlags(command)))).action(
    async (path: string, all: Flags) => {
      const format = formatOf(all);
      if (path === '-' && all.test === '-') command.error('error: only one of the two tables can be stdin');
      const [writeReport, rest] = planReport(all, [path, all.test]);
      const losses = await loadLosses(all.losses);
      const [table, { model, models, test, format: _, json: __, ...flags }] = await openDataArgument(
        path,
        rest,
      );
      const predictions: ComparisonPredictions[] = [];
      const common = toFitOptions(flags);
      const options = {
        ...common,
        models: (models || model) && [...(models ?? []), ...(model ?? [])],
        losses,
        test: test === undefined ? undefined : (await openDataArgument(test, all))[0],
        onProgress: showFits('comparing'),
      };
      const result = await runComparison(table, options, (first) => predictions.push(first));
      const document = comparisonDocument(result, predictions[0], {
        table,
        options: common,
        progressOf: showSteps,
      });
      showResult({ format }, result, document, comparisonRecords(result));
      await writeReport(document);
    },
  );
}
