// What a survival model adds to the lines of `train` and `inspect`.

import type { Classifier, SurvivalModel } from '../api/types.js';
import type { HazardTerm, HorizonSummary } from '../learners/details.js';
import { horizonClasses } from '../tasks/survival/horizon-view.js';
import { figure, section, table, termName, withLearnerDetails } from './learner-details.js';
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
  return section('Risk by', columns([shown.map(([title]) => title), ...rows], true));
}

function hazardTable({ inputs }: SurvivalModel, terms: readonly HazardTerm[]): string {
  const first = new Map(inputs.map((input) => [input.name, input.type === 'category' && input.levels[0]]));
  const rows = terms.map(({ input, level, estimate, standardError, hazardRatio, interval, note }) => [
    termName(input, level) + (level === undefined ? '' : ` (vs ${first.get(input)})`),
    ...[estimate, standardError, hazardRatio].map(figure),
    interval?.map(figure).join(' to ') ?? '',
    note ?? '',
  ]);
  return table(
    [['term', 'coefficient', 'std. error', 'hazard ratio', '95% interval', 'note'], ...rows],
    true,
  );
}

/** A model's headed `lines`, followed by Cox's hazard ratios or by what a readable learner found at each horizon. */
export function withSurvivalDetails(model: SurvivalModel, lines: readonly string[][]): string[][] {
  const { hazardRatios, byHorizon = [] } = model.summary;
  if (hazardRatios) return [...lines, ...section('Hazard ratios', hazardTable(model, hazardRatios))];
  const { classes } = horizonClasses(model.event);
  return byHorizon.reduce<string[][]>(
    (before, part) => {
      const summary = { ...model.summary, ...part };
      const classifier = { ...model, kind: 'classifier', classes, positive: classes[1], summary };
      const after = withLearnerDetails(classifier as unknown as Classifier, before);
      return after.length > before.length
        ? after.toSpliced(before.length, 0, ['At horizon', String(part.horizon)])
        : after;
    },
    [...lines],
  );
}
