import type { Command } from 'commander';
import { loadModel } from '../node/files.js';
import {
  type ClassifierEvaluation,
  type EvaluateOptions,
  type Evaluation,
  evaluate,
} from '../validation/evaluate.js';
import { openDataArgument, withReadFlags } from './data.js';
import { brief, columns, count, fixed, showResult, showWarning } from './terminal.js';

const FIGURES = {
  auc: 'AUC',
  averagePrecision: 'Average precision',
  logLoss: 'Log loss',
  brier: 'Brier score',
  accuracy: 'Accuracy',
  majorityAccuracy: 'Accuracy of the commonest class',
  weightedAccuracy: 'Weighted accuracy',
  kappa: 'Kappa',
  mcc: 'MCC',
  sensitivity: 'Sensitivity',
  specificity: 'Specificity',
  precision: 'Precision',
  f1: 'F1',
} as const;

function classifierTables(result: ClassifierEvaluation): string[][][] {
  const labels = result.classes.map(String);
  return [
    Object.entries(FIGURES).map(([key, title]) => [title, fixed(result[key as keyof typeof FIGURES])]),
    [['actual \\ predicted', ...labels], ...result.confusion.map((row, k) => [labels[k], ...row.map(count)])],
    [
      ['class', 'rows', 'sensitivity', 'specificity', 'precision', 'F1', 'AUC'],
      ...result.byClass.map((c, k) => [
        labels[k],
        count(c.support),
        ...[c.sensitivity, c.specificity, c.precision, c.f1, c.auc].map(fixed),
      ]),
    ],
  ];
}

function evaluationText(result: Evaluation): string {
  const tables =
    result.kind === 'classifier'
      ? classifierTables(result)
      : [
          [
            ['target', 'RMSE', 'MAE', 'R²'],
            ...result.byTarget.map((t) => [t.target, brief(t.rmse), brief(t.mae), fixed(t.r2)]),
          ],
        ];
  const left = result.leftOut.missingTarget + result.leftOut.zeroWeight;
  const heading = `${count(result.rows)} rows${left > 0 ? `; ${count(left)} more have no target or weight 0` : ''}`;
  return [heading, ...tables.map((table) => columns(table, true))].join('\n\n');
}

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('measure a model on a labelled table')
    .argument('<model>', 'a saved model')
    .argument('<data>', 'the table')
    .option('--target <column>', 'the true labels (default: the column that the model was trained on)')
    .option('--weights <column>', 'row weights')
    .option('--json', 'print the result as JSON');
  withReadFlags(command).action(
    async (modelPath: string, path: string, all: EvaluateOptions & { json?: boolean }) => {
      const model = await loadModel(modelPath);
      const [table, { json, ...options }] = await openDataArgument(path, all);
      const result = await evaluate(model, table, options);
      result.warnings.forEach(showWarning);
      showResult(result, json, () => evaluationText(result));
    },
  );
}
