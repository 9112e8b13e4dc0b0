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
  const columns = Object.entries(flags).map(([prefix, columnCount]) => `${columnCount} ${prefix}`);
  const lines = count(claims.reduce((sum, file) => sum + file.rows, 0));
  return [
    { table: [['step', 'removed', 'remaining', 'deaths'], ...rows] },
    `The cohort has ${count(men)} men of mean age ${meanAge.toFixed(1)}. Deaths during follow-up${settings.landmark ? ', which starts at the landmark' : ''}: ${count(deaths)}. ` +
      `Treated within ${settings.treatmentDays} days: ${count(treated)} (${percent(treated / men)}). With no claims: ${count(withoutClaims)}.`,
    `From ${lines} rows of claims, by the index ${settings.index} and the rule ${settings.rule}, over ${settings.lookbackDays} days. Columns of flags: ${columns.join(', ')}.`,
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
