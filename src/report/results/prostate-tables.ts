// The tables and sentences of the prostate study, and its CSV records.
import type { RiskFigures } from '../../clinical/prostate/figures.js';
import { RAREST } from '../../clinical/prostate/inputs.js';
import type { ProstateStudy, StudyModel } from '../../clinical/prostate/study.js';
import { optionName } from '../../core/option-names.js';
import type { Cell } from '../../data/table.js';
import type { Block } from '../blocks.js';
import {
  type Estimates,
  estimateCells,
  estimateColumns,
  estimateText,
  type FigureName,
  figureMeanings,
  roundedFigureText,
} from '../figures.js';
import { count, fixed, percent, rounded } from '../format.js';
import { selectionBlocks } from './claims-cohort.js';

const TITLES = { weightedAccuracy: 'Weighted accuracy', concordance: 'C-index' } as const;
const CAPTIONS = {
  weightedAccuracy:
    'Weighted accuracy is the share of men whose outcome is predicted rightly, allowing for censoring. Each line is a set of inputs, and each column is a learner.',
  concordance:
    'The C-index is how often the man who died earlier had the higher predicted risk. A value of 0.5 is chance, and 1 is perfect.',
};
const RECORDED = ['weightedAccuracy', 'concordance', 'auc', 'brier', 'observedOverExpected'] as const;

const withInterval = (estimates: Estimates | undefined, name: FigureName): string =>
  estimateText(estimates, name, roundedFigureText);

const resultOf = ({ learners }: StudyModel, name: string) =>
  learners.find((learner) => learner.name === name);

function paperTable({ learners, models }: ProstateStudy, figure: keyof typeof TITLES): Block {
  const rows = models.map((model) => [
    model.name,
    ...learners.map(({ name }) => fixed(resultOf(model, name)?.[figure])),
  ]);
  const times = learners.map(({ seconds }) => seconds?.toFixed(1) ?? 'n/a');
  return {
    table: [['model', ...learners.map(({ name }) => name)], ...rows, ['seconds', ...times]],
    caption: CAPTIONS[figure],
  };
}

/** Every learner on every model, and then the true risk. */
function everyResult({ models, ceiling }: ProstateStudy): [string, RiskFigures][] {
  const fitted = models.flatMap(({ name, learners }) =>
    learners.map((one): [string, RiskFigures] => [`${name} ${one.name}`, one]),
  );
  return ceiling ? [...fitted, ['true risk', ceiling]] : fitted;
}

/** The observed risk in each group of the last model, beside the predicted one. */
function groupsBlocks({ models }: ProstateStudy): Block[] {
  const { name, learners } = models[models.length - 1];
  const groups = Math.max(...learners.map(({ calibration }) => calibration.length));
  const rows = Array.from({ length: groups }, (_, at) => [
    String(at + 1),
    ...learners.map(({ calibration: { [at]: group } }) =>
      group ? [group.predicted, group.observed].map(rounded).join(' / ') : '',
    ),
  ]);
  return [
    `The men are grouped by the risk that ${name} predicts. Each cell has a group's predicted risk, and then its observed risk.`,
    { table: [['group', ...learners.map((learner) => learner.name)], ...rows] },
  ];
}

function cancerDeathBlocks({ cancerDeath, horizon }: ProstateStudy, heading: Block): Block[] {
  if (!cancerDeath) return [];
  const { name, deaths, learners } = cancerDeath;
  const figures = ['concordance', 'auc', 'brier', 'observedOverExpected'] as const;
  const rows = learners.map((one) => [
    `${name} ${one.name}`,
    ...figures.map((figure) => withInterval(one, figure)),
  ]);
  return [
    heading,
    `Deaths from prostate cancer within ${horizon} months: ${count(deaths)}. Other deaths compete with it, so each risk is a ` +
      `cumulative incidence. The Aalen-Johansen estimate for the tested men is ${percent(learners[0].observedRisk)}.`,
    { table: [['model', 'C-index', 'AUC', 'Brier score', 'Observed / expected'], ...rows] },
  ];
}

function publishedBlocks({ published }: ProstateStudy): Block[] {
  const tables = (['weightedAccuracy', 'concordance'] as const).map((figure) => {
    const columns = Object.entries(published[figure]);
    const rows = columns[0][1].figures.map((_, at) => [
      `M${at + 1}`,
      ...columns.map(([, { figures }]) => figures[at].toFixed(2)),
    ]);
    const times = columns.map(([, { seconds }]) => seconds.toFixed(1));
    return { table: [[TITLES[figure], ...columns.map(([name]) => name)], ...rows, ['seconds', ...times]] };
  });
  return [
    { heading: 'As published' },
    "Ngufor et al.'s figures for 105,000 men of SEER-Medicare, on their own machine. That data is not public: these are context, and the results above do not reproduce them.",
    ...tables,
  ];
}

/** A table does not tell whether it was built with a landmark. */
export function landmarkBlocks({ cohort, models }: ProstateStudy): Block[] {
  const treated = models.filter(({ description }) => description.endsWith('treatment'));
  if (treated.length === 0 || cohort?.settings.landmark) return [];
  const when = `${cohort ? 'Without' : 'Unless the table was built with'} ${optionName('landmark')}`;
  const names = treated.map(({ name }) => name).join(' and ');
  return [
    {
      notice: `${when}, men who died before they could be treated count as untreated, which flatters ${names}.`,
    },
  ];
}

export function prostateTables(study: ProstateStudy): Block[] {
  const {
    simulated,
    paper,
    cohort,
    men,
    horizon,
    deaths,
    prevalence,
    categories,
    bootstrap,
    models,
    ceiling,
  } = study;
  const heading = (text: string): Block => ({ heading: text + (simulated ? ' (simulated)' : '') });
  const ceilingOf = (figure: keyof typeof TITLES): string[] =>
    ceiling ? [`The true risk scores ${fixed(ceiling[figure])}.`] : [];
  const results = everyResult(study);
  return [
    { heading: `The prostate cancer study, on ${count(men)} ${simulated ? 'SIMULATED ' : ''}men` },
    `${simulated ? "No real patient is in these results, and they are not the paper's. " : ''}Within ${horizon} months, ${count(deaths)} men died. ` +
      `The learners were trained on ${count(study.trainRows)} men and tested on ${count(study.testRows)}. Allowing for censoring, the training men's risk is ${percent(prevalence)}.` +
      (paper
        ? " The fits follow the paper's choices to the letter; the figures still allow for censoring in the standard way."
        : ''),
    ...(cohort ? selectionBlocks(cohort) : []),
    {
      table: [
        ['model', 'inputs'],
        ...models.map(({ name, description, inputs }) => [`${name}: ${description}`, String(inputs)]),
      ],
    },
    ...(categories.grouping === 'none'
      ? []
      : [
          `Categories in under ${100 * RAREST}% of the training men were dropped: ${categories.dropped.length}, leaving ${categories.kept}.`,
        ]),
    ...landmarkBlocks(study),
    heading(TITLES.weightedAccuracy),
    paperTable(study, 'weightedAccuracy'),
    [
      `Saying that nobody dies scores ${fixed(1 - prevalence)}.`,
      ...ceilingOf('weightedAccuracy'),
      'The seconds are the time to fit all the models.',
    ].join(' '),
    heading(TITLES.concordance),
    paperTable(study, 'concordance'),
    ...ceilingOf('concordance').map(
      (text) => `${text} That is the ceiling for every model, though on few men one may pass it by chance.`,
    ),
    heading(bootstrap ? 'Intervals' : 'Against Cox'),
    ...(bootstrap
      ? [
          `In brackets: ${count(100 * bootstrap.level)}% intervals from ${count(bootstrap.resamples)} resamples of the tested men.`,
        ]
      : []),
    {
      table: [
        ['model', ...Object.values(TITLES), 'C-index minus Cox'],
        ...results.map(([name, one]) => [
          name,
          withInterval(one, 'weightedAccuracy'),
          withInterval(one, 'concordance'),
          withInterval(one.difference, 'concordance'),
        ]),
      ],
    },
    heading('Calibration'),
    {
      caption: `${figureMeanings(['brier'])} Observed / expected should be near 1; above 1, the risks are too low.`,
      table: [
        ['model', 'Brier score', 'Observed / expected'],
        ...results.map(([name, one]) => [
          name,
          withInterval(one, 'brier'),
          withInterval(one, 'observedOverExpected'),
        ]),
      ],
    },
    ...groupsBlocks(study),
    ...cancerDeathBlocks(study, heading('Death from prostate cancer')),
    ...publishedBlocks(study),
  ];
}

/** A head, and a record for each model and learner. */
export function prostateRecords({ simulated, models, cancerDeath, ceiling }: ProstateStudy): Cell[][] {
  const record = (
    model: string | null,
    learner: string,
    seconds: number | null,
    one?: RiskFigures,
    error: Cell = null,
  ): Cell[] => [
    simulated ? 'simulated' : 'file',
    model,
    learner,
    seconds,
    ...RECORDED.flatMap((name) => estimateCells(one, name)),
    ...estimateCells(one?.difference, 'concordance'),
    error,
  ];
  return [
    [
      'cohort',
      'model',
      'learner',
      'seconds',
      ...[...RECORDED, 'concordance_minus_cox'].flatMap(estimateColumns),
      'error',
    ],
    ...models.flatMap(({ name, learners, failed }) => [
      ...learners.map((one) => record(name, one.name, one.seconds, one)),
      ...failed.map((one) => record(name, one.name, null, undefined, one.message)),
    ]),
    ...(ceiling ? [record(null, 'true risk', null, ceiling)] : []),
    ...(cancerDeath?.learners.map((one) =>
      record(`${cancerDeath.name}, cancer death`, one.name, one.seconds, one),
    ) ?? []),
  ];
}
