// How a cohort was built from claims.
import type { CohortSummary } from '../../clinical/cohort/build.js';
import type { Cell } from '../../data/table.js';
import type { Block } from '../blocks.js';
import { count, percent } from '../format.js';

export function selectionBlocks(summary: CohortSummary): Block[] {
  const { settings, steps, men, meanAge, deaths, treated, withoutClaims, flags, claims } = summary;
  const rows = steps.map(({ step, removed, remaining, deaths: dead }) => [
    step,
    ...[removed, remaining, dead].map(count),
  ]);
  const columns = Object.entries(flags).map(([prefix, columnCount]) => `${columnCount} named ${prefix}*`);
  const lines = count(claims.reduce((sum, file) => sum + file.rows, 0));
  return [
    { table: [['step', 'removed', 'remaining', 'deaths'], ...rows] },
    `The cohort has ${count(men)} men, whose mean age is ${meanAge.toFixed(1)}. Of these, ${count(deaths)} died during follow-up${settings.landmark ? ', which starts at the landmark' : ''}, ` +
      `${count(treated)} (${percent(treated / men)}) were treated within ${settings.treatmentDays} days, and ${count(withoutClaims)} had no claims.`,
    `Comorbidities were found in ${lines} rows of claims, looking back ${settings.lookbackDays} days, with the index ${settings.index} and the rule ${settings.rule}. The table has these columns of flags: ${columns.join(', ')}.`,
  ];
}

export const claimsCohortDocument = (summary: CohortSummary, path: string): Block[] => [
  { heading: `The ${summary.simulated ? 'SIMULATED ' : ''}cohort, written to ${path}` },
  ...selectionBlocks(summary),
  { warnings: summary.warnings },
];

export const claimsCohortRecords = ({ simulated, steps }: CohortSummary): Cell[][] => [
  ['cohort', 'step', 'removed', 'remaining', 'deaths'],
  ...steps.map(({ step, removed, remaining, deaths }) => [
    simulated ? 'simulated' : 'file',
    step,
    removed,
    remaining,
    deaths,
  ]),
];
