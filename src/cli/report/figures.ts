// How some predictions did: the main figures, the plots, then every figure.

import type { Block } from '../../report/blocks.js';
import { horizonText, short } from '../../report/format.js';
import { type Drawn, isTooFew, performanceOf } from '../../report/performance.js';
import type { Interval } from '../../stats/bootstrap.js';
import type { Evaluation } from '../../validation/evaluate.js';
import { type FigureName, type Figures, namesIn, titleOf } from '../figures.js';
import { TOO_FEW } from './cohort.js';

export type Estimated = Figures & { readonly intervals?: Partial<Record<FigureName, Interval>> };
export type Assessed = Estimated & { readonly score?: Estimated; readonly difference?: Estimated };

const HEADLINES: FigureName[] = [
  'concordance',
  'auc',
  'brier',
  'rmse',
  'mae',
  'r2',
  'calibrationSlope',
  'accuracy',
];
/** Figures that are not a ratio of counts. */
const SMOOTH: FigureName[] = [
  'concordance',
  'unoConcordance',
  'auc',
  'logLoss',
  'brier',
  'rmse',
  'mae',
  'r2',
  'calibrationSlope',
  'calibrationIntercept',
];

export function figure(value: number | undefined, name?: FigureName): string {
  if (value === undefined || !Number.isFinite(value)) return 'n/a';
  return name === 'rmse' || name === 'mae' ? short(value) : value.toFixed(3).replace(/^-(?=0.000)/, '');
}

function intervalText({ intervals }: Estimated, name: FigureName): string | undefined {
  const interval = intervals?.[name];
  return interval?.every(Number.isFinite) ? interval.map((end) => figure(end, name)).join(' to ') : undefined;
}

export function estimateText(figures: Estimated | undefined, name: FigureName): string {
  if (figures?.[name] === undefined) return '';
  const interval = intervalText(figures, name);
  return figure(figures[name], name) + (interval ? ` (${interval})` : '');
}

export const headlinesOf = (figures: Figures, countable: boolean): FigureName[] =>
  HEADLINES.filter((name) => namesIn(figures).includes(name) && (countable || SMOOTH.includes(name))).slice(
    0,
    4,
  );

/** A result's figures for each horizon or target, or else its own. */
export function partsOf(result: object): readonly Assessed[] {
  const { byHorizon, byTarget } = result as Partial<Record<'byHorizon' | 'byTarget', Assessed[]>>;
  return byHorizon ?? byTarget ?? [result];
}

export function partTitles({ observations: { outcome } }: Drawn, timeUnit?: string): string[] {
  if (outcome.kind === 'survival')
    return outcome.horizons.map((horizon) => `, by ${horizonText(outcome, horizon, timeUnit)}`);
  return outcome.kind === 'regressor' && outcome.targets.length > 1
    ? outcome.targets.map((target) => `: ${target}`)
    : [''];
}

export const intervalNote = ({ bootstrap }: Evaluation): string =>
  bootstrap
    ? ` Ranges are ${short(100 * bootstrap.level)}% intervals from ${bootstrap.resamples} resamples of the ${bootstrap.groups ? 'groups' : 'rows'}.`
    : '';

export interface Section {
  readonly heading: string;
  /** Which rows were judged, and how. */
  readonly note: string;
  /** The figures of each horizon or target. */
  readonly parts: readonly Assessed[];
  readonly drawn: Drawn;
  /** Only the main figures and the first two plots. */
  readonly brief?: boolean;
  readonly timeUnit?: string;
  /** The figures are means over repeats, whose counts the drawn predictions do not vouch for. */
  readonly averaged?: boolean;
}

export function performanceBlocks(
  { heading, note, parts, drawn, brief, timeUnit, averaged }: Section,
  hide: boolean,
): Block[] {
  if (hide && isTooFew(drawn)) return [{ heading }, TOO_FEW];
  const { charts, countable: safe } = performanceOf(drawn, hide);
  const countable = safe && !(hide && averaged);
  return parts.flatMap((part, k): Block[] => {
    const tiles = headlinesOf(part, countable).map((name) => [
      titleOf(name),
      figure(part[name], name),
      ...[intervalText(part, name) ?? []].flat(),
    ]);
    // Average precision is a sum of ratios of counts, and with few values it gives them back.
    const names = namesIn(part).filter(
      (name) => !hide || SMOOTH.includes(name) || (countable && name !== 'averagePrecision'),
    );
    const beside = part.score ? [part.score, part.difference] : [];
    const table = [
      ['Figure', 'Model', String(drawn.scoreName), 'Difference'],
      ...names.map((name) => [
        titleOf(name),
        estimateText(part, name),
        ...beside.map((other) => (hide && !SMOOTH.includes(name) ? '' : estimateText(other, name))),
      ]),
    ];
    return [
      { heading: heading + partTitles(drawn, timeUnit)[k] },
      ...(k === 0 ? [note] : []),
      { tiles },
      { charts: brief ? charts[k].slice(0, 2) : charts[k] },
      ...(brief ? [] : [part.score ? { table } : { figures: table.slice(1) }]),
    ];
  });
}
