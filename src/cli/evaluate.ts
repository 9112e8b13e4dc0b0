import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import { type EvaluateOptions, evaluate } from '../validation/evaluate.js';
import { openDataArgument, withReadFlags } from './data.js';
import { evaluationText } from './evaluation-text.js';
import { showSteps } from './figures.js';
import { list, number, numbers } from './flags.js';
import { evaluationReport } from './report/evaluation.js';
import { planReport, withReportFlags } from './report/write.js';
import { showResult, showWarning } from './terminal.js';

type Flags = EvaluateOptions & { target?: string; score?: string; json?: boolean };

const EXAMPLES = `
Examples:
  elr evaluate risk.elr test.csv --bootstrap 1000 --group patient --by sex,site
  elr evaluate risk.elr test.csv --score sokal --bootstrap 1000
  elr evaluate test.csv --score sokal --target died`;

export function addEvaluate(program: Command): void {
  const command: Command = program
    .command('evaluate')
    .description('measure a model, an existing score column, or both, on a labelled table')
    .usage('[options] [model] <data>')
    .argument('[model]', 'a saved model; with --score it may be left out')
    .argument('[data]', 'the table')
    .option('--target <column>', 'the true labels (default: the column that the model was trained on)')
    .option('--time <column>', 'for survival, the length of follow-up (default: as in training)')
    .option('--event <column>', 'for survival, whether the event ended it (default: as in training)')
    .option('--weights <column>', 'row weights')
    .option('--threshold <p>', "the probability from which a row is positive (default: the model's)", number)
    .option('--by <columns>', 'give the figures for each value of these columns too', list)
    .option('--case-sensitive', 'keep subgroups apart that differ only in letter case')
    .option('--json', 'print the result as JSON')
    .optionsGroup('Intervals:')
    .option('--bootstrap <n>', 'give intervals from this many resamples, such as 1000', number)
    .option('--group <column>', "whose row it is; one patient's rows are resampled together")
    .option('--level <share>', 'their coverage (default: 0.95)', number)
    .option('--seed <n>', 'decides the resamples (default: 1)', number)
    .optionsGroup('An existing score:')
    .option('--score <column>', 'its column; higher means the positive class, or an earlier event')
    .option('--score-kind <kind>', 'probability or ranking (default: by its values)')
    .option('--positive <label>', 'without a model, the positive class (default: the last in sorted order)')
    .option('--task <task>', 'without a model, classification (default) or regression')
    .option('--horizon <times>', 'without a model, the horizons at which to judge a risk score', numbers)
    .addHelpText('after', EXAMPLES);
  withReadFlags(withReportFlags(command)).action(
    async (first: string | undefined, second: string | undefined, all: Flags) => {
      const subject = first !== undefined && second !== undefined ? await loadModel(first) : all.score;
      if (first === undefined || subject === undefined || (second === undefined && first.endsWith('.elr')))
        command.error(`error: missing required argument '${first === undefined ? 'model' : 'data'}'`);
      const [writeReport, rest] = planReport(all, [first, second]);
      const [table, { json, score, target, ...flags }] = await openDataArgument(second ?? first, rest);
      const alone = typeof subject === 'string';
      const several = !alone && subject.kind === 'regressor' && subject.targets.length > 1;
      const options = {
        ...flags,
        target: several && target !== undefined ? list(target) : target,
        score: alone ? undefined : score,
        onProgress: showSteps('resampling'),
      };
      const result = await evaluate(subject, table, options);
      result.warnings.forEach(showWarning);
      showResult(result, json, () => evaluationText(result, score));
      await writeReport((hide) => evaluationReport(subject, table, options, result, hide));
    },
  );
}
