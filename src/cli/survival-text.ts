// What a survival model adds to the lines of `train` and `inspect`.
import type { HorizonSummary, SurvivalModel } from '../api/types.js';
import { brief, columns, count, fixed } from './terminal.js';

export function followUpLines({ time, event, positive, summary }: SurvivalModel): string[][] {
  const lines = [['Follow-up', `${time}; the event is ${event} = ${positive ?? 1}`]];
  if (!summary.censoring) return lines;
  const kind = summary.weighting === 'paper' ? "the paper's weights" : 'inverse probability weights';
  const basis = summary.censoring === 'conditional' ? 'conditional on the inputs' : 'marginal';
  return [...lines, ['Censoring', `${kind}, ${basis}`]];
}

const FIGURES: Readonly<Record<string, (part: HorizonSummary) => string | undefined>> = {
  horizon: (part) => String(part.horizon),
  events: (part) => count(part.events),
  survivors: (part) => count(part.survivors),
  'censored earlier': (part) => count(part.censored),
  'mean risk': (part) => fixed(part.prevalence),
  'effective rows': ({ effectiveSampleSize: size }) => (size ? count(Math.round(size)) : undefined),
  units: ({ hidden }) => hidden?.toString(),
  gamma: ({ gamma }) => (gamma ? brief(gamma) : undefined),
  'tuning AUC': ({ tuning }) => tuning && fixed(tuning.auc),
};

export function horizonLines({ summary: { byHorizon = [] } }: SurvivalModel): string[][] {
  const shown = Object.entries(FIGURES).filter(([, of]) => byHorizon.some((part) => of(part) !== undefined));
  const rows = byHorizon.map((part) => shown.map(([, of]) => of(part) ?? ''));
  return columns([shown.map(([title]) => title), ...rows], true)
    .split('\n')
    .map((line, at) => [at === 0 ? 'Risk by' : '', line]);
}
