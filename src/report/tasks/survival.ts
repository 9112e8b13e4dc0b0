// How survival models and their results are presented.
import type { SurvivalModel } from '../../api/types.js';
import type { HorizonSummary } from '../../learners/details.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import { horizonClasses } from '../../tasks/survival/horizon-view.js';
import type { SurvivalEvaluation } from '../../validation/evaluate.js';
import { ANY_COUNT, type Fact } from '../blocks.js';
import type { Chart } from '../chart.js';
import { kaplanMeierChart } from '../curves.js';
import { brief, count, fixed, horizonText } from '../format.js';
import { learnerDetails, withoutEmptyColumns } from '../learner-details.js';
import { curvesOf, hasBothStates, type PredictedRows, riskCharts, tally } from '../predicted-rows.js';
import { eventsBy, statesAt } from './follow-up.js';
import type { Presenter } from './presenter.js';
import { survivalComparison } from './survival-comparison.js';

const HORIZON_COLUMNS: Readonly<Record<string, (part: HorizonSummary) => string | undefined>> = {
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

function modelFacts({ time, event, positive, summary }: SurvivalModel): Fact[] {
  const { censoring, weighting, byHorizon = [] } = summary;
  const facts: Fact[] = [['Follow-up', `${time}; the event is ${event} = ${positive ?? 1}`]];
  if (censoring) {
    const weights = weighting === 'paper' ? "the paper's weights" : 'inverse probability weights';
    facts.push([
      'Censoring',
      `${weights}, ${censoring === 'conditional' ? 'conditional on the inputs' : 'marginal'}`,
    ]);
  }
  const rows = byHorizon.map((part) => Object.values(HORIZON_COLUMNS).map((cell) => cell(part) ?? ''));
  return [...facts, ['Risk by', { table: withoutEmptyColumns([Object.keys(HORIZON_COLUMNS), ...rows]) }]];
}

/** What the learner found for all horizons, and then at each one. */
function learnerFacts({ inputs, event, summary }: SurvivalModel): Fact[] {
  const { classes } = horizonClasses(event);
  const subject = { inputs, classes, positive: classes[1] };
  const atHorizons = (summary.byHorizon ?? []).flatMap((part): Fact[] => {
    const facts = learnerDetails(part, subject);
    return facts.length > 0 ? [['At horizon', String(part.horizon)], ...facts] : [];
  });
  return [...learnerDetails(summary, subject), ...atHorizons];
}

function charts({ horizons, time }: SurvivalOutcome, rows: PredictedRows, coarse: boolean): Chart[][] {
  return horizons.map((horizon, k) => {
    const last = k === horizons.length - 1;
    // The curves of two horizons could be subtracted from each other.
    if (coarse && !last) return [];
    if (!hasBothStates({ states: statesAt(rows.observations.targets, horizon) })) return [];
    const { followUp, ...events } = eventsBy(rows.observations, horizon);
    const curves = curvesOf(rows, k, events, coarse).map((curve) => ({ ...curve, followUp }));
    return [
      ...riskCharts(curves, rows, coarse),
      ...(last ? [kaplanMeierChart(curves[0], time, coarse)] : []),
    ];
  });
}

const titled = <Values extends { readonly horizon: number }>(byHorizon: readonly Values[]) =>
  byHorizon.map((values) => ({ title: `horizon ${values.horizon}`, values }));

export const survival: Presenter<'survival'> = {
  subject: (outcome, unit) => `${outcome.event} by ${horizonText(outcome, outcome.horizons, unit)}`,
  headings: (outcome, unit) =>
    outcome.horizons.map((horizon) => `, by ${horizonText(outcome, horizon, unit)}`),

  groupNames: ({ horizons }) => [
    `No event by ${horizons.at(-1)}`,
    `Event by ${horizons.at(-1)}`,
    'Censored earlier',
  ],
  groupsOf: ({ horizons }, targets) => statesAt(targets, horizons[horizons.length - 1]),
  outcomeCounts: ({ horizons }, targets) => horizons.flatMap((horizon) => tally(statesAt(targets, horizon))),
  // Censoring weights disguise these counts, so they cannot be checked.
  decisionCounts: () => ANY_COUNT,
  charts,

  modelJson: ({ time, event, positive, horizons }) => ({ time, event, positive, horizons }),
  modelFacts,
  learnerFacts,
  trainingCounts: ({ summary: { byHorizon = [] } }) =>
    byHorizon.slice(-1).flatMap((last) => [last.survivors, last.events]),
  // The losses of two horizons differ by far more than γ moves either.
  tuningLoss: { label: 'Log loss above the least', relative: true },
  calculator: (model, unit) => ({
    risks: true,
    answers: model.horizons.map((horizon, index) => ({
      name: `Risk by ${horizonText(model, horizon, unit)}`,
      index,
    })),
    main: 'last',
    outputs: Object.fromEntries(
      model.horizons.map((horizon) => [horizon, `the event by ${horizonText(model, horizon, unit)}`]),
    ),
  }),

  evaluationParts: ({ byHorizon }: SurvivalEvaluation) => titled(byHorizon),
  scoreWording: () => ({ higher: 'an earlier event', rankFigures: 'concordance and AUC' }),

  validationOutcome: ({ kind, time, event, byHorizon }) => ({
    kind,
    time,
    event,
    horizons: byHorizon.map(({ horizon }) => horizon),
  }),
  validationParts: ({ byHorizon }) => titled(byHorizon),
  stratifies: true,

  comparison: survivalComparison,
};
