// How survival models and their results are presented.

import { coreOf } from '../../api/model.js';
import type { Summary, SurvivalModel } from '../../api/types.js';
import type { HorizonSummary } from '../../learners/details.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import { horizonClasses } from '../../tasks/survival/horizon-view.js';
import { labelsWhere } from '../../tasks/survival/labels.js';
import type { SurvivalEvaluation } from '../../validation/evaluate.js';
import { ANY_COUNT, type Fact } from '../blocks.js';
import type { Chart } from '../chart.js';
import { kaplanMeierChart } from '../curves.js';
import { brief, count, fixed, horizonText, present } from '../format.js';
import { columnLabel, valueLabel } from '../labels.js';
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
  'observed risk': (part) => fixed(part.prevalence),
  'mean risk': ({ meanRisk }) => (meanRisk === undefined ? undefined : fixed(meanRisk)),
  'effective rows': ({ effectiveSampleSize: size }) => (size ? count(Math.round(size)) : undefined),
  units: ({ hidden }) => hidden?.toString(),
  gamma: ({ gamma }) => (gamma ? brief(gamma) : undefined),
  'tuning AUC': ({ tuning }) => tuning && fixed(tuning.auc),
};

const outcomeOf = (model: SurvivalModel): SurvivalOutcome => coreOf(model).meta.outcome as SurvivalOutcome;

/** What a risk means, where more than one thing can end follow-up or it starts late. */
function riskMeaning(outcome: SurvivalOutcome): string | undefined {
  const { causes = [], labels, entry } = outcome;
  const event = causes[0] ?? labels?.[0];
  const censored = labelsWhere(outcome, (code) => code === 0);
  const sentences = present(
    causes.length > 1 &&
      `This is the risk of “${event}”. It allows that “${causes.slice(1).join('” or “')}” may happen first.`,
    censored.length > 1 &&
      `This is the risk of “${event}” if none of these could prevent it: ${censored.join('; ')}. If any of them can, the real risk is lower.`,
    entry &&
      `It is counted from the earliest ${entry} in the training data, and not from this patient's own.`,
  );
  return sentences.join(' ') || undefined;
}

function censoringText({ censoring, weighting, timeVarying }: Summary): string {
  if (censoring === 'hazard')
    return `a hazard likelihood, with effects that ${timeVarying ? 'change with time' : 'stay the same over time'}`;
  const weights = weighting === 'paper' ? "the paper's weights" : 'inverse probability weights';
  return `${weights}, ${censoring === 'conditional' ? 'conditional on the inputs' : 'marginal'}`;
}

function observedText({ censoring, weighting }: Summary, competing: boolean): string {
  if (weighting === 'paper' || censoring === 'conditional')
    return 'the share of events under the censoring weights';
  return `the ${competing ? 'Aalen-Johansen' : 'Kaplan-Meier'} estimate`;
}

function modelFacts(model: SurvivalModel): Fact[] {
  const { time, event, positive, summary } = model;
  const { entry, origin, causes = [positive ?? 1] } = outcomeOf(model);
  const span = present(time, origin && `counted from ${origin}`, entry && `with entry at ${entry}`).join(
    ', ',
  );
  const facts: Fact[] = [['Follow-up', `${span}; the event is ${event} = ${causes[0]}`]];
  if (causes.length > 1) facts.push(['Competing', causes.slice(1).join('; ')]);
  if (summary.censoring) facts.push(['Censoring', censoringText(summary)]);
  const { byHorizon = [] } = summary;
  const rows = byHorizon.map((part) => Object.values(HORIZON_COLUMNS).map((cell) => cell(part) ?? ''));
  const note = present(
    causes.length > 1 && 'The survivors include those who had a competing event first.',
    `The observed risk is ${observedText(summary, causes.length > 1)}.`,
    byHorizon[0]?.meanRisk !== undefined && "The mean risk is the model's own.",
  );
  return [
    ...facts,
    ['Risk by', { table: withoutEmptyColumns([Object.keys(HORIZON_COLUMNS), ...rows]) }, note.join(' ')],
  ];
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

function charts(outcome: SurvivalOutcome, rows: PredictedRows, coarse: boolean): Chart[][] {
  const { horizons, time, origin } = outcome;
  const timeName = origin === undefined ? time : `Days since ${origin}`;
  return horizons.map((horizon, k) => {
    const last = k === horizons.length - 1;
    // The curves of two horizons could be subtracted from each other.
    if (coarse && !last) return [];
    if (!hasBothStates({ states: statesAt(rows.observations.targets, horizon) })) return [];
    const { followUp, ...events } = eventsBy(rows.observations, horizon);
    const curves = curvesOf(rows, k, events, coarse).map((curve) => ({ ...curve, followUp }));
    return [
      ...riskCharts(curves, rows, coarse),
      ...(last
        ? [kaplanMeierChart(curves[0], { timeName, horizonName: horizonText(outcome, horizon) }, coarse)]
        : []),
    ];
  });
}

const titled = <Values extends { readonly horizon: number }>(byHorizon: readonly Values[]) =>
  byHorizon.map((values) => ({ title: `horizon ${values.horizon}`, values }));

export const survival: Presenter<'survival'> = {
  subject: (outcome, unit) =>
    `${outcome.causes?.[0] ?? outcome.event} by ${horizonText(outcome, outcome.horizons, unit)}`,
  headings: (outcome, unit) =>
    outcome.horizons.map((horizon) => `, by ${horizonText(outcome, horizon, unit)}`),

  groupNames(outcome) {
    const horizon = horizonText(outcome, outcome.horizons.at(-1));
    return [`No event by ${horizon}`, `Event by ${horizon}`, 'Censored earlier'];
  },
  groupsOf: ({ horizons }, targets) => statesAt(targets, horizons[horizons.length - 1]),
  outcomeCounts: ({ horizons }, targets) => horizons.flatMap((horizon) => tally(statesAt(targets, horizon))),
  // Censoring weights disguise these counts, so they cannot be checked.
  decisionCounts: () => ANY_COUNT,
  charts,

  modelJson(model) {
    const { time, event, positive, causes, horizons } = model;
    const { entry, origin } = outcomeOf(model);
    return { time, event, entry, origin, positive, causes, horizons };
  },
  modelFacts,
  learnerFacts,
  trainingCounts: ({ summary: { byHorizon = [] } }) =>
    byHorizon.slice(-1).flatMap((last) => [last.survivors, last.events]),
  // The losses of two horizons differ by far more than γ moves either.
  tuningLoss: { label: 'Log loss above the least', relative: true },
  calculator(model, unit, labels) {
    const outcome = outcomeOf(model);
    const { event, time, origin, hazards } = outcome;
    const named = model.causes.map((cause) => valueLabel(labels, event, cause));
    const causes = model.causes.map((cause, c) => named[c] ?? String(cause));
    const subject = named[0] ?? columnLabel(labels, event);
    return {
      risks: true,
      note: riskMeaning(causes.length > 1 ? { ...outcome, causes } : outcome),
      answers: model.horizons.map((horizon, index) => ({
        name: `Risk${subject ? ` of ${subject}` : ''} by ${horizonText(outcome, horizon, unit)}`,
        shortName: `Risk by ${horizonText(outcome, horizon, unit)}`,
        index,
      })),
      main: 'last',
      outputs: Object.fromEntries(
        model.horizons.map((horizon) => [horizon, `the event by ${horizonText(outcome, horizon, unit)}`]),
      ),
      curve: hazards && {
        from: hazards.times[0],
        to: hazards.times[hazards.times.length - 1],
        axis: unit ?? (origin === undefined ? time : 'days'),
        causes,
        horizons: model.horizons.map((horizon) => horizonText(outcome, horizon, unit)),
      },
    };
  },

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
