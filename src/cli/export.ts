import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { coreOf } from '../api/model.js';
import { loadModel } from '../api/node.js';
import type { Model } from '../api/types.js';
import { ElrError } from '../core/errors.js';
import { toOnnx } from '../export/onnx.js';
import { ioError } from '../io/node/files.js';
import { writeAtomically } from '../io/node/write.js';
import type { Block, Fact } from '../report/blocks.js';
import { calculatorHtml } from '../report/calculator/page.js';
import { count } from '../report/format.js';
import { type Labels, parseLabels } from '../report/labels.js';
import { layOutForPage } from '../report/layout.js';
import { type CalculatorText, calculatorDocument, testSection } from '../report/results/calculator.js';
import { exposure } from '../report/results/model.js';
import { taskOf } from '../tasks/index.js';
import { EVALUATE_OPTIONS, evaluate } from '../validation/evaluate.js';
import { checkOutput, openDataArgument, withReadFlags } from './data.js';
import { addFlags, pick } from './flags.js';
import { showResult, withJsonFlag } from './output.js';
import { withFlags } from './spelling.js';
import { showSteps, showWarning } from './terminal.js';

interface Flags extends CalculatorText {
  readonly out: string;
  readonly labels?: string;
  readonly test?: string;
  readonly group?: string;
  readonly weights?: string;
  readonly includeTrainingRows?: boolean;
  readonly json?: boolean;
}

const RESAMPLES = 200;

const ABOUT_THE_TEST = ['group', 'weights'] as const;

/** The flags that mean nothing for an ONNX file. */
const FOR_A_PAGE = ['title', 'about', 'timeUnit', 'labels', 'test'];

const EXAMPLE = `
Examples:
  elr export risk.elr --out risk.html --title "Five-year risk" --test held-out.csv
  elr export risk.elr --out risk.onnx`;

async function testOn(model: Model, path: string, flags: Flags): Promise<Block> {
  const [table] = await openDataArgument(path, flags);
  const options = pick(flags, ABOUT_THE_TEST);
  const result = await evaluate(model, table, {
    ...options,
    bootstrap: RESAMPLES,
    onProgress: showSteps('resampling'),
  });
  result.warnings.forEach(showWarning);
  return testSection(model, result, { table, options, progressOf: showSteps }, flags.timeUnit);
}

async function readLabels(model: Model, path: string): Promise<Labels> {
  const bytes = await readFile(path).catch((cause) => Promise.reject(ioError('read', path, cause)));
  const { inputs, outcome } = coreOf(model).meta;
  const { target, event } = taskOf(outcome).columnOptions;
  const ofOutcome = [target ?? event ?? []].flat();
  return parseLabels(new TextDecoder().decode(bytes), path, [
    ...inputs.map(({ name }) => name),
    ...ofOutcome,
  ]);
}

async function calculatorPage(model: Model, path: string, flags: Flags): Promise<string> {
  const labels = flags.labels === undefined ? undefined : await readLabels(model, flags.labels);
  const tested = flags.test === undefined ? undefined : await testOn(model, flags.test, flags);
  const document = calculatorDocument(model, flags, tested);
  return calculatorHtml(model, await layOutForPage(document, withFlags), {
    timeUnit: flags.timeUnit,
    labels,
    fileName: basename(path),
  });
}

export function addExport(program: Command): void {
  const command = program
    .command('export')
    .description('write a model as a risk calculator (one HTML file that works offline), or as ONNX')
    .argument('<model>', 'a saved model')
    .requiredOption('--out <file>', 'Where to write the page, or the ONNX model if the name ends in .onnx.')
    .option('--title <text>', "The page's title, which by default says what the model predicts.")
    .option('--about <text>', 'A sentence or two under the title: for which patients, and in what units.')
    .option('--time-unit <word>', 'For survival, what the horizons are counted in, such as months.')
    .option('--labels <file>', "A JSON file of the words to show in place of the columns' names and values.")
    .option('--include-training-rows', "Exports a model even though patients' rows can be read out of it.")
    .addHelpText('after', EXAMPLE);
  withJsonFlag(command)
    .optionsGroup('Showing how it performed:')
    .option('--test <data>', 'Labelled rows that the model was not trained on.');
  addFlags(command, pick(EVALUATE_OPTIONS, ABOUT_THE_TEST));
  withReadFlags(command).action(async (path: string, flags: Flags) => {
    const { out, test, timeUnit, includeTrainingRows } = flags;
    const idle = test === undefined && ABOUT_THE_TEST.find((name) => name in flags);
    if (idle) command.error(`error: --${idle} needs --test`);
    const isOnnx = /\.onnx$/i.test(out);
    const misplaced = command.options.find(
      (option) => isOnnx && FOR_A_PAGE.includes(option.attributeName()) && option.attributeName() in flags,
    );
    if (misplaced)
      command.error(`error: ${misplaced.long} is for a calculator page, and not for an ONNX file`);
    checkOutput(
      out,
      [path, test, flags.labels].filter((file) => file !== undefined),
    );
    const model = await loadModel(path);
    if (timeUnit !== undefined && taskOf(coreOf(model).meta.outcome).columnOptions.time === undefined)
      command.error('error: --time-unit is for a survival model');
    // A learner that has no ONNX form is refused first, since insisting would not help.
    const onnx = isOnnx ? toOnnx(model) : undefined;
    const product = isOnnx ? 'file' : 'page';
    const exposed = exposure(model);
    if (exposed && !includeTrainingRows)
      throw new ElrError(
        'BAD_DATA',
        `Anyone with the ${product} could read patients' rows out of it: ${exposed}. Export another model, or allow this with --include-training-rows.`,
      );
    const contents = onnx ?? (await calculatorPage(model, path, flags));
    await writeAtomically(out, [contents]);
    const bytes = Buffer.byteLength(contents);
    const facts: Fact[] = [
      ['Saved', `${out} (${count(Math.ceil(bytes / 1000))} kB)`],
      [
        'Training rows',
        exposed ? `can be read out of this ${product}: guard it as you do the data` : `not in the ${product}`,
      ],
    ];
    showResult(flags, { out, bytes, holdsRows: exposed !== undefined }, [{ facts }]);
  });
}
