import type { Command } from 'commander';
import { loadModel } from '../api/node.js';
import { evaluationDocument } from '../report/results/evaluation.js';
import { EVALUATE_OPTIONS, type EvaluateOptions, evaluate } from '../validation/evaluate.js';
import { SCORE_ALONE_OPTIONS } from '../validation/evaluation-data.js';
import { openDataArgument, withReadFlags } from './data.js';
import { hasSeveralTargets, targetsOf } from './fit-flags.js';
import { addFlags, omit, pick } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { planReport, withReportFlags } from './report.js';
import { showSteps, showWarning } from './terminal.js';

type Flags = EvaluateOptions & { target?: string; score?: string; json?: boolean };

const ABOUT_INTERVALS = ['bootstrap', 'group', 'level', 'seed'] as const;
const ABOUT_A_SCORE = ['score', 'scoreKind'] as const;

const EXAMPLES = `
Examples:
  elr evaluate risk.elr test.csv --bootstrap 1000 --group patient --by sex,site
  elr evaluate risk.elr test.csv --score sokal --bootstrap 1000
  elr evaluate test.csv --score sokal --target died`;

export function addEvaluate(program: Command): void {
  const command: Command = program
    .command('evaluate')
    .description('measure how well a model, or an existing score, predicts known outcomes')
    .usage('[options] [model] <data>')
    .argument('[model]', 'a saved model; with --score it may be left out')
    .argument('[data]', 'the table')
    .addHelpText('after', EXAMPLES);
  addFlags(withJsonFlag(command), omit(EVALUATE_OPTIONS, [...ABOUT_INTERVALS, ...ABOUT_A_SCORE]));
  addFlags(command.optionsGroup('Intervals:'), pick(EVALUATE_OPTIONS, ABOUT_INTERVALS));
  addFlags(command.optionsGroup('An existing score:'), {
    ...pick(EVALUATE_OPTIONS, ABOUT_A_SCORE),
    ...SCORE_ALONE_OPTIONS,
  });
  withReadFlags(withReportFlags(command)).action(
    async (first: string | undefined, second: string | undefined, all: Flags) => {
      const subject = first !== undefined && second !== undefined ? await loadModel(first) : all.score;
      if (first === undefined || subject === undefined || (second === undefined && first.endsWith('.elr')))
        command.error(`error: missing required argument '${first === undefined ? 'model' : 'data'}'`);
      const [writeReport, rest] = planReport(all, [first, second]);
      const [table, { json, score, target, ...flags }] = await openDataArgument(second ?? first, rest);
      const alone = typeof subject === 'string';
      const options = {
        ...flags,
        target: targetsOf(target, !alone && hasSeveralTargets(subject)),
        score: alone ? undefined : score,
        onProgress: showSteps('resampling'),
      };
      const result = await evaluate(subject, table, options);
      result.warnings.forEach(showWarning);
      const document = evaluationDocument(result, subject, { table, options, progressOf: showSteps });
      showResult({ json }, result, document);
      await writeReport(document);
    },
  );
}
