import type { Command } from 'commander';
import { coreOf } from '../api/model.js';
import { loadModel } from '../api/node.js';
import type { Model } from '../api/types.js';
import { ElrError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import { version } from '../engine/generated/version.js';
import { writeAtomically } from '../io/node/files.js';
import type { Block } from '../report/blocks.js';
import { calculatorHtml, exposure } from '../report/calculator/page.js';
import { evaluate } from '../validation/evaluate.js';
import { readEvaluationData } from '../validation/evaluation-data.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { showSteps } from './figures.js';
import { outcomeText, rowsText } from './report/cohort.js';
import { trainingRowsNotice } from './report/evaluation.js';
import { intervalNote, partsOf, performanceBlocks } from './report/figures.js';
import { modelFactsBlock } from './report/model.js';
import { columns, count, showResult, showWarning } from './terminal.js';

interface Flags {
  readonly out: string;
  readonly title?: string;
  readonly about?: string;
  readonly timeUnit?: string;
  readonly test?: string;
  readonly group?: string;
  readonly weights?: string;
  readonly includeTrainingRows?: boolean;
  readonly json?: boolean;
}

const RESAMPLES = 200;

const NOT_A_DEVICE =
  'For research and teaching. This is not a medical device, and it does not replace clinical judgement.';
const NOT_VALIDATED = 'This page shows no validation: it does not say how the model does on new patients.';
const EXAMPLE = `
Example:
  elr export risk.elr --out risk.html --title "Five-year risk" --test held-out.csv`;

async function testBlocks(model: Model, table: Table, { group, weights, timeUnit }: Flags): Promise<Block[]> {
  const options = { group, weights };
  const result = await evaluate(model, table, {
    ...options,
    bootstrap: RESAMPLES,
    onProgress: showSteps('resampling'),
  });
  result.warnings.forEach(showWarning);
  const { whole: drawn } = await readEvaluationData(coreOf(model), table, options, () => {});
  const notices = trainingRowsNotice(model, drawn);
  const note = `On ${rowsText(result.rows, false)} given as test data.${intervalNote(result)}`;
  const section = { heading: 'How it performed', note, parts: partsOf(result), drawn, brief: true, timeUnit };
  return performanceBlocks(section, false).toSpliced(1, 0, ...notices);
}

export function addExport(program: Command): void {
  const command = program
    .command('export')
    .description('write a model as a risk calculator: one HTML file that works offline')
    .argument('<model>', 'a saved model')
    .requiredOption('--out <page>', 'where to write the page')
    .option('--title <text>', "the page's title (default: what the model predicts)")
    .option('--about <text>', 'a sentence or two under it: for which patients, and in what units')
    .option('--time-unit <word>', 'for survival: what the horizons are counted in, such as months')
    .option('--include-training-rows', "export a model even though patients' rows can be read out of it")
    .option('--json', 'print the summary as JSON')
    .optionsGroup('Showing how it performed:')
    .option('--test <data>', 'labelled rows that the model was not trained on')
    .option('--group <column>', "whose row it is; one patient's rows are resampled together")
    .option('--weights <column>', 'row weights')
    .addHelpText('after', EXAMPLE);
  withReadFlags(command).action(async (path: string, flags: Flags) => {
    const { out, test, title, about, timeUnit, includeTrainingRows, json } = flags;
    const idle = test === undefined && (['group', 'weights'] as const).find((name) => name in flags);
    if (idle) command.error(`error: --${idle} needs --test`);
    checkOutput(out, test === undefined ? [path] : [path, test]);
    const model = await loadModel(path);
    if (timeUnit !== undefined && model.kind !== 'survival')
      command.error('error: --time-unit is for a survival model');
    const exposed = exposure(model);
    if (exposed && !includeTrainingRows)
      throw new ElrError(
        'BAD_DATA',
        `Anyone with the page could read patients' rows out of it: ${exposed}. Export another model, or insist with --include-training-rows.`,
      );
    const table = test === undefined ? undefined : (await openDataArgument(test, flags))[0];
    const blocks: Block[] = [
      { heading: 'About the model' },
      ...(exposed
        ? [{ notice: "Patients' rows can be read out of this file. Guard it as you do the data." }]
        : []),
      modelFactsBlock(model, false, timeUnit),
      ...(table ? await testBlocks(model, table, flags) : [{ notice: NOT_VALIDATED }]),
    ];
    const page = {
      kind: model.kind === 'regressor' ? 'Calculator' : 'Risk calculator',
      title: title?.trim() || `Predicting ${outcomeText(coreOf(model).meta.outcome, timeUnit)}`,
      summary: [about, NOT_A_DEVICE].filter(Boolean).join(' '),
      footer: `Made with extreme-logistic ${version}. This page works offline: nothing that you enter leaves this device.`,
    };
    const html = await calculatorHtml(model, page, timeUnit, blocks);
    await writeAtomically(out, [html]);
    const bytes = Buffer.byteLength(html);
    showResult({ out, bytes, holdsRows: exposed !== undefined }, json, () =>
      columns([
        ['Saved', `${out} (${count(Math.ceil(bytes / 1000))} kB)`],
        [
          'Training rows',
          exposed ? 'can be read out of this page: guard it as you do the data' : 'not in the page',
        ],
      ]),
    );
  });
}
