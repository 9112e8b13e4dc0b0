// What `evaluate` found, as tables.
import type { Interval } from '../stats/bootstrap.js';
import type { ClassifierEvaluation, Evaluation, RegressorEvaluation } from '../validation/evaluate.js';
import { type FigureName, type Figures, figureText, namesIn, titleOf } from './figures.js';
import { columns, count, fixed } from './terminal.js';

type Estimated = Figures & { readonly intervals?: Partial<Record<FigureName, Interval>> };
type Assessed = Estimated & { readonly score?: Estimated; readonly difference?: Estimated };
type Rows = string[][];

const READ_AS = {
  probability: 'probabilities',
  ranking: 'a ranking, so only AUC and average precision apply to it',
  prediction: 'predictions of the target',
};

export function cell(figures: Estimated | undefined, name: FigureName): string {
  if (figures?.[name] === undefined) return '';
  const interval = figures.intervals?.[name];
  const [value, ...ends] = [figures[name], ...(interval ?? [])].map((number) => figureText(name, number));
  return interval && !Number.isNaN(interval[0]) ? `${value} (${ends.join(' to ')})` : value;
}

function figureTable(result: Assessed, score?: string, corner = ''): Rows {
  const parts = result.score ? [result, result.score, result.difference] : [result];
  const rows = namesIn(result).map((name) => [titleOf(name), ...parts.map((part) => cell(part, name))]);
  if (result.score) return [[corner, 'model', String(score), 'difference'], ...rows];
  return corner ? [[corner, ''], ...rows] : rows;
}

function classTables(result: ClassifierEvaluation): Rows[] {
  const labels = result.classes.map(String);
  return [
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

function targetTables({ byTarget, bootstrap }: RegressorEvaluation, score?: string): Rows[] {
  if (bootstrap || byTarget[0].score)
    return byTarget.map((result) => figureTable(result, score, result.target));
  const sets: FigureName[][] = [
    ['rmse', 'mae', 'r2'],
    ['calibrationSlope', 'calibrationIntercept', 'observedOverExpected'],
  ];
  return sets.map((names) => [
    ['target', ...names.map(titleOf)],
    ...byTarget.map((result) => [result.target, ...names.map((name) => cell(result, name))]),
  ]);
}

/** A line for each subgroup, with the figures that matter most. */
function subgroupTable(
  corner: string,
  subgroups: readonly (Assessed & { title: string; rows: number })[],
): Rows {
  const [first] = subgroups;
  const known = new Set(subgroups.flatMap(namesIn));
  const wanted: FigureName[] = first.intervals
    ? ['concordance', 'auc', 'rmse', 'calibrationSlope', 'observedOverExpected']
    : [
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
  const names = wanted.filter((name) => known.has(name));
  const beside = first.score ? (['score', 'difference'] as const) : [];
  return [
    [corner, 'rows', ...names.map(titleOf), ...beside.map((part) => `${titleOf(names[0])}, ${part}`)],
    ...subgroups.map((group) => [
      group.title,
      count(group.rows),
      ...names.map((name) => cell(group, name)),
      ...beside.map((part) => cell(group[part], names[0])),
    ]),
  ];
}

function subgroupTables(result: Evaluation): Rows[] {
  const titled = <T extends { column: string; value: unknown }>(group: T) => ({
    ...group,
    title: `${group.column}: ${group.value ?? '(blank)'}`,
  });
  if (!result.subgroups?.length) return [];
  if (result.kind === 'survival') {
    const { byHorizon, subgroups } = result;
    return byHorizon.map(({ horizon }, k) =>
      subgroupTable(
        `horizon ${horizon}, by subgroup`,
        subgroups.map((group) => ({ ...titled(group), ...group.byHorizon[k] })),
      ),
    );
  }
  if (result.kind !== 'regressor')
    return [
      subgroupTable(
        'subgroup',
        result.subgroups.map((group) => titled(group)),
      ),
    ];
  const { byTarget, subgroups } = result;
  return byTarget.map(({ target }, k) =>
    subgroupTable(
      `${target}, by subgroup`,
      subgroups.map((group) => ({ ...titled(group), ...group.byTarget[k] })),
    ),
  );
}

function heading(result: Evaluation, score?: string): string {
  const { rows, leftOut, scoreKind, bootstrap } = result;
  const left = leftOut.missingTarget + leftOut.zeroWeight;
  const counts = [
    `${count(rows)} rows`,
    left > 0 && `${count(left)} more had no target or weight 0`,
    leftOut.missingScore && `${count(leftOut.missingScore)} more have no score`,
  ];
  const meaning =
    result.kind === 'regressor'
      ? ''
      : `; higher means ${result.kind === 'survival' ? 'an earlier event' : result.positive}`;
  const readAs =
    result.kind === 'survival'
      ? { ...READ_AS, ranking: 'a ranking, so only concordance and AUC apply to it' }
      : READ_AS;
  const drawn = bootstrap?.groups ? `${count(bootstrap.groups)} groups` : 'rows';
  const lines = [
    counts.filter(Boolean).join('; '),
    scoreKind && `${score} is read as ${readAs[scoreKind]}${meaning}`,
    bootstrap &&
      `In brackets: ${count(100 * bootstrap.level)}% intervals from ${count(bootstrap.resamples)} resamples of the ${drawn}`,
  ];
  return lines.filter(Boolean).join('\n');
}

function mainTables(result: Evaluation, score?: string): Rows[] {
  if (result.kind === 'regressor') return targetTables(result, score);
  if (result.kind === 'survival')
    return result.byHorizon.map((part) => figureTable(part, score, `horizon ${part.horizon}`));
  return [figureTable(result, score), ...(result.kind === 'classifier' ? classTables(result) : [])];
}

/** `score` is the name of the score column, if there is one. */
export function evaluationText(result: Evaluation, score?: string): string {
  const tables = [...mainTables(result, score), ...subgroupTables(result)];
  return [heading(result, score), ...tables.map((table) => columns(table, true))].join('\n\n');
}
