// The ELR paper's study: six sets of inputs and five learners, fitted on one part of the men and judged on the rest.
import { fit } from '../../api/fit.js';
import type { LearnerName } from '../../api/learners.js';
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName, respellOptions } from '../../core/option-names.js';
import { pickRows, sum } from '../../linalg/matrix.js';
import { prepareSurvival } from '../../stats/survival/metrics.js';
import type { SurvivalOutcome } from '../../tasks/outcome.js';
import type { Cohort } from '../../validation/cohort.js';
import {
  type CompareOptions,
  type Entrant,
  readSetup,
  type Setup,
} from '../../validation/compare/options.js';
import { LEVEL } from '../../validation/compare/survival.js';
import { holdoutPlan } from '../../validation/holdout.js';
import { predictSubset } from '../../validation/subset.js';
import { type Analysis, isSimulated, isText, tableOf } from '../cohort/analysis.js';
import type { CohortSummary } from '../cohort/build.js';
import { type Categories, type Design, designsOf } from './inputs.js';
import { type Judged, judge } from './judge.js';
import { PUBLISHED } from './published.js';
import { TRUE_RISK, trueRiskColumn } from './simulate.js';

export type { Judged };

export interface ProstateOptions
  extends Pick<CompareOptions, 'models' | 'bootstrap' | 'seed' | 'threads' | 'onWarning'> {
  /** In months. */
  readonly horizon?: number;
  /** The share of the men that trains. */
  readonly holdout?: number;
  /** The paper's censoring weights, hidden layer and solver, and no calibration. */
  readonly paper?: boolean;
  readonly onProgress?: (stage: string, done: number, total?: number) => void;
}

export interface StudyModel {
  readonly name: string;
  readonly description: string;
  readonly inputs: number;
  /** `seconds` is the time of the fit. */
  readonly learners: readonly (Judged & { readonly name: string; readonly seconds: number })[];
  readonly failed: readonly { readonly name: string; readonly message: string }[];
}

export interface ProstateStudy {
  readonly simulated: boolean;
  readonly paper: boolean;
  /** How the table was built, where the study built it. */
  readonly cohort?: CohortSummary;
  readonly men: number;
  readonly trainRows: number;
  readonly testRows: number;
  readonly horizon: number;
  /** By the horizon. */
  readonly deaths: number;
  /** The training men's risk by the horizon: the λ and the cut of weighted accuracy. */
  readonly prevalence: number;
  readonly categories: Categories;
  readonly bootstrap?: { readonly resamples: number; readonly level: number };
  /** `seconds` is for all the models, and null if one of them failed. */
  readonly learners: readonly {
    readonly name: string;
    readonly model: LearnerName;
    readonly seconds: number | null;
  }[];
  readonly models: readonly StudyModel[];
  /** The figures of the simulator's true risk. */
  readonly ceiling?: Judged;
  readonly published: typeof PUBLISHED;
  readonly warnings: readonly Warning[];
}

export const HORIZON = 120;
export const LEARNERS = ['ls-elr', 'elm', 'logistic', 'naive-bayes', 'cox'] as const;
const PAPER_WEIGHTS = { weighting: 'paper', censoring: 'conditional' } as const;
const PAPER_LEARNERS: Partial<Record<LearnerName, object>> = {
  'ls-elr': { preset: 'paper' },
  elm: { scale: 'standard', clip: false, layer: 'uniform', calibration: 'none' },
};
/** Men share their few flags by chance, and the oldest of them is as likely to be tested as trained. */
const EXPECTED = ['repeated-rows', 'out-of-range', 'missing'];

/** Checks the options, before any work. */
export function setupOf(options: ProstateOptions): Setup {
  const {
    models = LEARNERS,
    horizon = HORIZON,
    holdout = true,
    bootstrap: resamples,
    seed,
    threads,
  } = options;
  const setup = readSetup({
    models,
    horizon,
    holdout: holdout || NaN,
    bootstrap: resamples,
    seed,
    threads,
    time: 'months',
    event: 'died',
  });
  if (!options.paper) return setup;
  const entrants = setup.entrants.map((entrant) => {
    const { model } = entrant.options;
    return {
      ...entrant,
      options: { ...(model !== 'cox' && PAPER_WEIGHTS), ...PAPER_LEARNERS[model], ...entrant.options },
    };
  });
  return { ...setup, entrants };
}

function checkFollowUp(time: Float64Array, event: Float64Array, horizon: number, who: string): number {
  const deaths = sum(event.map((died, row) => Number(died === 1 && time[row] <= horizon)));
  const men = `the ${time.length} ${who}`;
  if (deaths === 0) {
    const when = event.includes(1) ? `within ${horizon} months` : 'during follow-up';
    throw new ElrError(
      'BAD_DATA',
      `Nobody dies ${when} among ${men}, so no risk of death can be fitted or judged. The study needs more men, or longer follow-up.`,
    );
  }
  const longest = time.reduce((a, b) => Math.max(a, b));
  if (longest > horizon || time.some((months, row) => months === horizon && !event[row])) return deaths;
  throw new ElrError(
    'BAD_DATA',
    `None of ${men} is followed beyond ${longest} months. Give a --horizon below that.`,
  );
}

/** A learner's advice names the flags of `elr train`. Here its options follow its name. */
const withStudyFlags = (message: string, { options: { model } }: Entrant): string =>
  respellOptions(message, (name, value) =>
    ['penalty', 'gamma', 'calibration', 'hidden'].includes(name)
      ? optionName('models', `${model}:${name}=${value ?? '...'}`)
      : optionName(name, value),
  );

async function fitAndPredict(
  table: Analysis,
  { options }: Entrant,
  train: Int32Array,
  test: Int32Array,
  onWarning: (warning: Warning) => void,
) {
  const started = performance.now();
  // Registries code a stage as a number, which is no quantity.
  const categorical = [...table.columns].flatMap(([name, values]) => (isText(values) ? name : []));
  const model = await fit(tableOf(table, train), { categorical, ...options, onWarning });
  const seconds = (performance.now() - started) / 1000;
  const numbered = test.map((_, at) => at);
  const tested = {
    table: tableOf(table, test),
    positions: new Float64Array(numbered),
    outcome: { kind: 'survival' },
  };
  const { values: risks } = await predictSubset(model, tested as Cohort, numbered, onWarning);
  return { seconds, risks };
}

/** Runs the study on an analysis table. `cohort` tells how that was built, if it is known. */
export async function studyProstate(
  analysis: Analysis,
  options: ProstateOptions,
  cohort?: CohortSummary,
): Promise<ProstateStudy> {
  const { horizon = HORIZON, seed = 1, paper = false, onProgress, onWarning } = options;
  const setup = setupOf(options);
  const { entrants, resamples } = setup;
  const warnings = [...(cohort?.warnings ?? [])];
  const warn = (warning: Warning): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  const { rows, columns } = analysis;
  const [months, died] = ['months', 'died'].map((name) => columns.get(name) as Float64Array);
  const deaths = checkFollowUp(months, died, horizon, 'men of the table');
  const splittable = { rows, targets: died, outcome: { kind: 'survival' } as SurvivalOutcome };
  const [{ train, test }] = holdoutPlan(splittable, setup.split.holdout as number, {}, seed).splits();
  const [trained, tested] = [train, test].map((part) => {
    const [time, event] = [months, died].map((values) => pickRows(values, 1, part));
    checkFollowUp(time, event, horizon, part === train ? 'men who train' : 'men who are tested');
    return { time, event };
  });
  const prevalence = prepareSurvival(trained.time, trained.event, new Float64Array(train.length), horizon)()
    .observedRisk;
  const truth = { ...tested, horizon, prevalence };
  const { designs, categories } = designsOf(analysis, train, warn);

  const truthColumn = columns.get(trueRiskColumn(horizon)) as Float64Array | undefined;
  const steps = designs.length * (entrants.length + 1) + Number(truthColumn !== undefined);
  let step = 0;
  const judging = (title: string) => {
    const at = step++;
    return (done: number) => onProgress?.(`${title}: intervals`, at + done / resamples, steps);
  };
  const told = new Set<string>();
  async function runModel({ name, description, inputs }: Design): Promise<StudyModel> {
    const table = { rows, columns: new Map([['months', months], ['died', died], ...inputs]) };
    const fits: { entrant: Entrant; seconds: number; risks: Float64Array }[] = [];
    const failed: { name: string; message: string }[] = [];
    for (const entrant of entrants) {
      onProgress?.(`${name}: fitting ${entrant.name}`, step++, steps);
      const onFitWarning = (warning: Warning): void => {
        const key = `${warning.code} ${warning.code === 'censored-as-survivors' || entrant.name}`;
        if (EXPECTED.includes(warning.code) || told.size === told.add(key).size) return;
        warn({
          ...warning,
          message: `For ${quote(entrant.name)}, first in ${name}: ${withStudyFlags(warning.message, entrant)}`,
        });
      };
      try {
        fits.push({ entrant, ...(await fitAndPredict(table, entrant, train, test, onFitWarning)) });
      } catch (cause) {
        if (!(cause instanceof ElrError)) throw cause;
        const message = `${quote(entrant.name)} failed in ${name}: ${withStudyFlags(cause.message, entrant)}`;
        if (failed.push({ name: entrant.name, message }) === entrants.length)
          throw new ElrError(cause.code, message, { cause });
        warn({ code: 'learner-failed', value: entrant.name, message });
      }
    }
    const cox = fits.findIndex(({ entrant }) => entrant.options.model === 'cox');
    const judged = judge(
      fits.map(({ risks }) => risks),
      cox,
      truth,
      setup,
      judging(name),
    );
    const learners = fits.map(({ entrant, seconds }, at) => ({ name: entrant.name, seconds, ...judged[at] }));
    return { name, description, inputs: inputs.size, learners, failed };
  }
  const models: StudyModel[] = [];
  for (const design of designs) models.push(await runModel(design));

  return {
    simulated: isSimulated(analysis) || [...columns.keys()].some((name) => name.startsWith(TRUE_RISK)),
    paper,
    cohort,
    men: rows,
    trainRows: train.length,
    testRows: test.length,
    horizon,
    deaths,
    prevalence,
    categories,
    bootstrap: resamples > 0 ? { resamples, level: LEVEL } : undefined,
    learners: entrants.map(({ name, options: { model } }) => {
      const times = models.flatMap(
        ({ learners }) => learners.find((one) => one.name === name)?.seconds ?? [],
      );
      return { name, model, seconds: times.length === models.length ? sum(times) : null };
    }),
    models,
    ceiling:
      truthColumn && judge([pickRows(truthColumn, 1, test)], -1, truth, setup, judging('true risk'))[0],
    published: PUBLISHED,
    warnings,
  };
}
