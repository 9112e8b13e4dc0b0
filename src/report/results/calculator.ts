// What a calculator says about its model, under the form.
import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import type { Evaluation } from '../../validation/evaluate.js';
import { readEvaluationData } from '../../validation/evaluation-data.js';
import type { Block } from '../blocks.js';
import { count, counted, present } from '../format.js';
import { presenterOf } from '../tasks/index.js';
import { predictingText, type Source } from './cohort.js';
import { trainingRowsNotice } from './evaluation.js';
import { exposure, modelSummary } from './model.js';
import { performanceSection } from './performance.js';

const NOT_A_DEVICE =
  'For research and teaching. This is not a medical device, and it does not replace clinical judgement.';
const NOT_VALIDATED = 'This page shows no validation: it does not say how the model does on new patients.';
const HOLDS_ROWS = "Patients' rows can be read out of this file. Guard it as you do the data.";

export interface CalculatorText {
  readonly title?: string;
  readonly about?: string;
  readonly timeUnit?: string;
}

/** How the model did on the test data. */
export async function testSection(
  model: Model,
  result: Evaluation,
  { table, options }: Source<{ readonly group?: string; readonly weights?: string }>,
  timeUnit?: string,
): Promise<Block> {
  const { whole } = await readEvaluationData(coreOf(model), table, options, () => {});
  const { bootstrap } = result;
  const note = present(
    `On ${counted(result.rows, 'row')} given as test data.`,
    bootstrap &&
      `Ranges are ${count(100 * bootstrap.level)}% intervals from ${bootstrap.resamples} resamples of the ${bootstrap.groups ? 'groups' : 'rows'}.`,
  );
  return performanceSection({
    heading: 'How it performed',
    parts: presenterOf(result)
      .evaluationParts(result)
      .map(({ values }) => values),
    rows: async () => whole,
    notes: [...trainingRowsNotice(model, whole), note.join(' ')],
    tables: () => [],
    mostCharts: 2,
    timeUnit,
  });
}

export function calculatorDocument(
  model: Model,
  { title, about, timeUnit }: CalculatorText,
  test?: Block,
): Block[] {
  const header = {
    kind: presenterOf(model).calculator(model).risks ? 'Risk calculator' : 'Calculator',
    title: title?.trim() || predictingText(coreOf(model).meta.outcome, timeUnit),
    summary: present(about, NOT_A_DEVICE).join(' '),
  };
  return [
    { header },
    ...(exposure(model) ? [{ notice: HOLDS_ROWS }] : []),
    test ?? { notice: NOT_VALIDATED },
    { heading: 'About the model' },
    ...modelSummary(model, { details: false }),
  ];
}
