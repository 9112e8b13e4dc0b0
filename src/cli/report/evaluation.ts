// The report of `evaluate`.
import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import type { Table } from '../../data/table.js';
import type { Block } from '../../report/blocks.js';
import { type Drawn, isTooFew, kindsOf } from '../../report/performance.js';
import type { EvaluateOptions, Evaluation } from '../../validation/evaluate.js';
import {
  type EvaluationData,
  readEvaluationData,
  selectEvaluationRows,
} from '../../validation/evaluation-data.js';
import { titleOf } from '../figures.js';
import { count } from '../terminal.js';
import { cohortBlocks, outcomeText, rowsText } from './cohort.js';
import {
  estimateText,
  headlinesOf,
  intervalNote,
  partsOf,
  partTitles,
  performanceBlocks,
} from './figures.js';
import { gammaCharts, importanceCharts, modelFactsBlock } from './model.js';
import type { Report } from './write.js';

const FEWEST_ROWS = 3;

/** A model does not keep its rows, but the same counts of each outcome are no coincidence. */
export function trainingRowsNotice(
  { summary }: Model,
  { observations: { outcome, targets, weights } }: Drawn,
): Block[] {
  const { rows, classRows, byHorizon } = summary;
  const last = byHorizon?.at(-1);
  const kinds = kindsOf(outcome, targets);
  const counts = classRows ?? (last ? [last.survivors, last.events] : []);
  const same =
    rows === weights.length && counts.every((size, k) => kinds.filter((kind) => kind === k).length === size);
  const notice =
    'These look like the very rows that the model was trained on. If so, the figures flatter it and are not a validation.';
  return same ? [{ notice }] : [];
}

function subgroupBlocks({ subgroups = [] }: Evaluation, evidence: EvaluationData, hide: boolean): Block[] {
  // One hidden subgroup would follow from the others, so its whole column goes.
  const withheld = new Set(
    evidence.subgroups
      .filter(({ members }) => hide && isTooFew(selectEvaluationRows(evidence.whole, members)))
      .map(({ column }) => column),
  );
  const allowed = subgroups.filter(({ column }) => !withheld.has(column));
  // Figures of one or two rows would be those rows.
  const shown = allowed.filter(({ rows }) => rows >= FEWEST_ROWS);
  const tables = partTitles(evidence.whole).flatMap((title, k): Block[] => {
    if (shown.length === 0) return [];
    const names = headlinesOf(Object.assign({}, ...shown.map((group) => partsOf(group)[k])), !hide);
    const rows = shown.map((group) => [
      `${group.column}: ${group.value ?? '(blank)'}`,
      count(group.rows),
      ...names.map((name) => estimateText(partsOf(group)[k], name)),
    ]);
    return [{ table: [[`Subgroup${title}`, 'Rows', ...names.map(titleOf)], ...rows] }];
  });
  const notices = [...withheld].map((column) => ({
    notice: `The subgroups of ${column} are hidden: some have small counts.`,
  }));
  return subgroups.length > 0
    ? [
        { heading: 'Subgroups' },
        ...tables,
        ...notices,
        ...(shown.length < allowed.length
          ? [`Subgroups of fewer than ${FEWEST_ROWS} rows are left out.`]
          : []),
      ]
    : [];
}

/** `subject` is a model, or the name of a score column. */
export async function evaluationReport(
  subject: Model | string,
  table: Table,
  options: EvaluateOptions & { readonly score?: string },
  result: Evaluation,
  hide: boolean,
): Promise<Report> {
  const [model, score] = typeof subject === 'string' ? [undefined, subject] : [subject, options.score];
  const evidence = await readEvaluationData(model && coreOf(model), table, { ...options, score }, () => {});
  const drawn = { ...evidence.whole, scoreName: score, ranks: evidence.scoreKind === 'ranking' };
  const { outcome } = drawn.observations;
  const { rows, leftOut, warnings } = result;
  const positive = 'positive' in result ? ` The positive class is ${result.positive}.` : '';
  const note = `On the ${rowsText(rows, hide)} of this table.${positive}${intervalNote(result)}`;
  const shuffled =
    model && !(hide && isTooFew(drawn)) ? await importanceCharts(model, table, options, 'these rows') : [];
  const blocks = [
    ...(model ? trainingRowsNotice(model, drawn) : []),
    ...performanceBlocks({ heading: 'Performance', note, parts: partsOf(result), drawn }, hide),
    ...subgroupBlocks(result, evidence, hide),
    ...(model
      ? [
          { heading: 'The model' },
          modelFactsBlock(model, hide),
          { charts: [...shuffled, ...gammaCharts(model)] },
        ]
      : []),
    ...(await cohortBlocks(
      { table, inputs: model?.inputs ?? [], outcome, rows, leftOut, roles: { ...options, score } },
      hide,
    )),
  ];
  const judged = [
    model && `A saved ${model.learner} model`,
    score && `${model ? 'the' : 'The'} score ${score}`,
  ];
  const summary = `${judged.filter(Boolean).join(' and ')}, measured on ${rowsText(rows, hide)}.`;
  return {
    kind: 'Evaluation report',
    title: `Predicting ${outcomeText(outcome)}`,
    summary,
    blocks,
    warnings,
  };
}
