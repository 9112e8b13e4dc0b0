// What `evaluate` found.
import { coreOf } from '../../api/model.js';
import type { Model } from '../../api/types.js';
import type { EvaluateOptions, Evaluation } from '../../validation/evaluate.js';
import {
  type EvaluationData,
  readEvaluationData,
  selectEvaluationRows,
} from '../../validation/evaluation-data.js';
import { ANY_COUNT, type Block, once, onPage, revealing, rowLevel, withoutCounts } from '../blocks.js';
import {
  estimateText,
  type FigureFilter,
  type FigureName,
  figureTable,
  isContinuous,
  namesIn,
  titleOf,
} from '../figures.js';
import { count, present } from '../format.js';
import type { PredictedRows } from '../predicted-rows.js';
import type { Count } from '../shown-counts.js';
import { FEWEST_ROWS } from '../small-counts.js';
import { presenterOf } from '../tasks/index.js';
import { cohortSection, predictingText, reportHeader, type Source } from './cohort.js';
import { effectsBlock } from './effects.js';
import { gammaBlock, importanceBlock, modelSummary } from './model.js';
import { basicCounts, decisionCounts, performanceSection } from './performance.js';

const SUBGROUP_FIGURES: FigureName[] = [
  'concordance',
  'auc',
  'brier',
  'sensitivity',
  'specificity',
  'rmse',
  'r2',
  'calibrationSlope',
  'observedOverExpected',
];
/** Intervals take room, so these are left out beside them. */
const ONLY_WITHOUT_INTERVALS: FigureName[] = ['brier', 'sensitivity', 'specificity', 'r2'];

type Subgroups = readonly NonNullable<Evaluation['subgroups']>[number][];

/** A model does not keep its rows, but the same counts of each outcome are no coincidence. */
export function trainingRowsNotice(
  model: Model,
  { observations: { outcome, targets, weights } }: PredictedRows,
): Block[] {
  const presenter = presenterOf(model);
  const groups = presenter.groupsOf(outcome, targets);
  const same =
    model.summary.rows === weights.length &&
    presenter.trainingCounts(model).every((size, k) => groups.filter((group) => group === k).length === size);
  const notice =
    'These look like the very rows that the model was trained on. If so, the figures flatter it and are not a validation.';
  return same ? [{ notice }] : [];
}

function scoreLine(result: Evaluation, scoreName?: string): string | undefined {
  if (!result.scoreKind) return undefined;
  const wording = presenterOf(result).scoreWording?.(result);
  const readAs = {
    probability: 'probabilities',
    ranking: `a ranking, so only ${wording?.rankFigures} apply to it`,
    prediction: 'predictions of the target',
  };
  return `${scoreName} is read as ${readAs[result.scoreKind]}${wording ? `; higher means ${wording.higher}` : ''}`;
}

/** Which rows were measured, and how. */
function evaluationIntroduction(result: Evaluation, scoreName?: string): Block {
  const { rows, leftOut, bootstrap } = result;
  const left = leftOut.missingTarget + leftOut.zeroWeight;
  const counts = present(
    `${count(rows)} rows`,
    left && `${count(left)} more had no target or weight 0`,
    leftOut.missingScore && `${count(leftOut.missingScore)} more have no score`,
  );
  const intervals = ({ level, resamples }: NonNullable<typeof bootstrap>, units: string): string =>
    `${count(100 * level)}% intervals from ${count(resamples)} resamples of the ${units}`;
  const method = present(
    scoreLine(result, scoreName),
    bootstrap &&
      `In brackets: ${intervals(bootstrap, bootstrap.groups ? `${count(bootstrap.groups)} groups` : 'rows')}`,
  );
  const printed = { lines: [counts.join('; '), ...method] };
  // The header and the cohort's table give a page its counts.
  const sentences = present(
    result.scoreKind && `The score ${scoreLine(result, scoreName)}.`,
    bootstrap && `Ranges are ${intervals(bootstrap, bootstrap.groups ? 'groups' : 'rows')}.`,
  );
  return withoutCounts([onPage(present(sentences.join(' ')), [printed])]);
}

/** For each horizon or target, a table with a line for each subgroup. */
function subgroupTables(result: Evaluation, subgroups: Subgroups, shows: FigureFilter = () => true): Block[] {
  if (subgroups.length === 0) return [];
  const { evaluationParts } = presenterOf(result);
  return evaluationParts(result).map(({ title }, k) => {
    const parts = subgroups.map((group) => evaluationParts(group)[k].values);
    const known = new Set(parts.flatMap(namesIn));
    const names = SUBGROUP_FIGURES.filter(
      (name) =>
        known.has(name) && shows(name) && !(parts[0].intervals && ONLY_WITHOUT_INTERVALS.includes(name)),
    );
    const beside = parts[0].score ? (['score', 'difference'] as const) : [];
    const head = [
      title === undefined ? 'subgroup' : `${title}, by subgroup`,
      'rows',
      ...names.map(titleOf),
      ...beside.map((other) => `${titleOf(names[0])}, ${other}`),
    ];
    const lines = subgroups.map(({ column, value, rows }, at) => [
      `${column}: ${value ?? '(blank)'}`,
      count(rows),
      ...names.map((name) => estimateText(parts[at], name)),
      ...beside.map((other) => estimateText(parts[at][other], names[0])),
    ]);
    const caption = present(
      'The figures of a small subgroup vary widely by chance.',
      beside.length > 0 &&
        "The column “score” has the existing score's figure, and “difference” has the model's minus the score's.",
    );
    return { table: [head, ...lines], caption: caption.join(' ') };
  });
}

function subgroupSection(result: Evaluation, data: () => Promise<EvaluationData>): Block[] {
  const subgroups: Subgroups = result.subgroups ?? [];
  if (subgroups.length === 0) return [];
  const large = subgroups.filter(({ rows }) => rows >= FEWEST_ROWS);
  const note =
    large.length < subgroups.length ? [`Subgroups of fewer than ${FEWEST_ROWS} rows are left out.`] : [];
  // One hidden subgroup would follow from the others, so all those of its column are hidden.
  const byColumn = [...new Set(subgroups.map(({ column }) => column))].map((name) => {
    const ofColumn = ({ column }: { column: string }): boolean => column === name;
    const counts = async (): Promise<Count[]> => {
      const { whole, subgroups: all } = await data();
      const { outcome, targets } = whole.observations;
      const presenter = presenterOf(outcome);
      const groups = presenter.groupsOf(outcome, targets);
      return all.filter(ofColumn).flatMap(({ value, members }) => {
        const own = subgroups.filter((group) => ofColumn(group) && group.value === value);
        const parts = own.flatMap((group) => presenter.evaluationParts(group).map(({ values }) => values));
        const byOutcome = presenter
          .groupNames(outcome)
          .map((_, k) => members.filter((row) => groups[row] === k));
        return [
          ...basicCounts(selectEvaluationRows(whole, members), parts),
          ...byOutcome.map((rows) => ({ members: rows })),
        ];
      });
    };
    return revealing(counts, subgroupTables(result, subgroups.filter(ofColumn), isContinuous), [
      { notice: `The subgroups of ${name} are hidden, because their figures would give away a small count.` },
    ]);
  });
  return [
    onPage([{ heading: 'Subgroups' }]),
    revealing(
      ANY_COUNT,
      [rowLevel(subgroupTables(result, subgroups), [...subgroupTables(result, large), ...note])],
      byColumn,
    ),
  ];
}

/** `subject` is a model, or the name of a score column. */
export function evaluationDocument(
  result: Evaluation,
  subject: Model | string,
  source: Source<EvaluateOptions>,
): Block[] {
  const { table, options } = source;
  const [model, score] =
    typeof subject === 'string' ? [undefined, subject] : [subject, options.score as string | undefined];
  const core = model && coreOf(model);
  const data = once(() => readEvaluationData(core, table, { ...options, score }, () => {}));
  const rows = async (): Promise<PredictedRows> => ({
    ...(await data()).whole,
    scoreName: score,
    ranks: result.scoreKind === 'ranking',
  });
  const presenter = presenterOf(result);
  const parts = presenter.evaluationParts(result);
  const measured = present(
    model && `A saved ${model.learner} model`,
    score && `${model ? 'the' : 'The'} score ${score}`,
  );
  const positive = 'positive' in result ? ` The positive class is ${result.positive}.` : '';
  return [
    onPage(async () => [
      reportHeader(
        'Evaluation report',
        predictingText((await rows()).observations.outcome),
        result.rows,
        (text) =>
          `${measured.join(' and ')} ${measured.length > 1 ? 'were' : 'was'} measured on ${text}.${positive}`,
      ),
      ...(model ? trainingRowsNotice(model, await rows()) : []),
    ]),
    evaluationIntroduction(result, score),
    performanceSection({
      heading: 'Performance',
      parts: parts.map(({ values }) => values),
      rows,
      tables(k, shows = () => true) {
        const settings = { title: parts[k].title, scoreName: score, shows };
        return presenter.figureTables?.(result, k, settings) ?? [figureTable(parts[k].values, settings)];
      },
      details: presenter.evaluationDetails?.(result, options.threshold ?? core?.meta.threshold, async () =>
        decisionCounts(await rows()),
      ),
    }),
    ...subgroupSection(result, data),
    onPage(async () => {
      const predicted = await rows();
      const { outcome } = predicted.observations;
      const counts = () =>
        basicCounts(
          predicted,
          parts.map(({ values }) => values),
        );
      const aboutModel = model && [
        { heading: 'The model' },
        ...modelSummary(model, { details: false }),
        revealing(counts, [importanceBlock(model, source, 'these rows')]),
        gammaBlock(model),
        revealing(counts, [effectsBlock(model, source)]),
      ];
      const cohort = {
        table,
        inputs: model?.inputs ?? [],
        outcome,
        rows: result.rows,
        leftOut: result.leftOut,
      };
      return [...(aboutModel ?? []), ...cohortSection({ ...cohort, roles: { ...options, score } })];
    }),
    { warnings: result.warnings },
  ];
}
