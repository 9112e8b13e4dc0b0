// What a learner found, in words and tables. It is chosen by the fields of the summary, never by the learner's name.
import { type Input, valueText } from '../data/schema.js';
import type { Label } from '../data/values.js';
import type { Coefficient, Details, Distribution, HazardTerm, NetworkNode } from '../learners/details.js';
import type { Fact, Rows, TableBlock } from './blocks.js';
import { brief, count } from './format.js';

/** What the details are about. */
interface Subject {
  readonly inputs: readonly Input[];
  readonly classes: readonly Label[];
  readonly positive?: Label;
}

type Values = (string | TableBlock)[];

const termName = (input: string, level?: Label): string =>
  level === undefined ? input : `${input} = ${level}`;

export const inputNamed = ({ inputs }: Pick<Subject, 'inputs'>, name: string): Input =>
  inputs.find((input) => input.name === name) as Input;

function numberText(value?: number): string {
  if (value === undefined) return '';
  return value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e6)
    ? value.toExponential(3)
    : brief(value);
}

export function withoutEmptyColumns(rows: Rows): Rows {
  const used = rows[0].map((_, j) => rows.some((row, i) => i > 0 && row[j]));
  return rows.map((row) => row.filter((_, j) => used[j]));
}

/** The terms of a linear model, with their odds ratios or hazard ratios. */
function termTable(
  subject: Subject,
  ratioName: string,
  terms: readonly (Coefficient | HazardTerm)[],
): TableBlock {
  const nameOf = ({
    input: name,
    level,
    reference,
    spline,
  }: Partial<Pick<HazardTerm, 'input' | 'level' | 'reference' | 'spline'>>): string => {
    if (name === undefined) return '(intercept)';
    const input = inputNamed(subject, name);
    if (input.type === 'category') return `${termName(name, level)} (vs ${reference ?? input.levels[0]})`;
    if (spline !== undefined) return `${name} (spline term ${spline + 1})`;
    return 'date' in input ? `${name} (a day)` : name;
  };
  const rows = terms.map(
    (term: Partial<Record<'oddsRatio' | 'hazardRatio', number>> & (Coefficient | HazardTerm)) => [
      nameOf(term),
      ...[term.estimate, term.standardError, term.oddsRatio ?? term.hazardRatio].map(numberText),
      term.interval?.map(numberText).join(' to ') ?? '',
      term.note ?? '',
    ],
  );
  return {
    table: withoutEmptyColumns([
      ['term', 'coefficient', 'std. error', ratioName, '95% interval', 'note'],
      ...rows,
    ]),
  };
}

function coefficientTables(
  coefficients: readonly Coefficient[],
  subject: Subject,
  details: Partial<Details>,
): Values {
  const { penalty = 'none', baseline, deviance = NaN, nullDeviance = NaN } = details;
  const tables = [...new Set(coefficients.map((term) => term.class))].flatMap((label) => [
    baseline === undefined
      ? `Score of ${label}`
      : `Log-odds of ${label ?? subject.positive} against ${baseline}`,
    termTable(
      subject,
      'odds ratio',
      coefficients.filter((term) => term.class === label),
    ),
    '',
  ]);
  const shrunk =
    penalty === 'none'
      ? ''
      : ` The ${penalty.toUpperCase()} penalty shrinks the coefficients, so they have no standard errors.`;
  return [...tables, `Deviance ${count(deviance)}, against ${count(nullDeviance)} with no inputs.${shrunk}`];
}

function hazardTables(
  terms: readonly HazardTerm[],
  subject: Subject,
  { splines = [] }: Partial<Details>,
): Values {
  const placeOf = (term: HazardTerm): number => terms.findIndex(({ input }) => input === term.input);
  const tables = [...new Set(terms.map(({ cause }) => cause))].flatMap(
    (cause): Values => [
      ...(cause === undefined ? [] : [`Hazard of ${cause}`]),
      termTable(
        subject,
        'hazard ratio',
        // A spline's terms stand together, where its first one does.
        terms.filter((term) => term.cause === cause).sort((a, b) => placeOf(a) - placeOf(b)),
      ),
    ],
  );
  return [
    ...tables,
    ...splines.map(({ input, knots }) => `The knots of ${input} are at ${knots.map(numberText).join(', ')}.`),
  ];
}

function hazardsTestTable(tests: NonNullable<Details['proportionalHazards']>): Values {
  const rows = tests.map(({ input = '(all)', chiSquared, degreesOfFreedom, p }) => [
    input,
    ...[chiSquared, degreesOfFreedom, p].map(numberText),
  ]);
  return [
    'A small p says that a hazard ratio changes with time.',
    { table: [['input', 'chi-squared', 'degrees of freedom', 'p'], ...rows] },
  ];
}

function baselineText({ baselineHazard = [], byHorizon = [] }: Partial<Details>): string {
  const shown = baselineHazard.filter(({ time }) => byHorizon.some(({ horizon }) => horizon === time));
  const values = shown.map(({ time, cumulativeHazard }) => `${numberText(cumulativeHazard)} by ${time}`);
  return `${values.join(', ')} (cumulative, at the mean of every term)`;
}

function distributionTable(distributions: readonly Distribution[], subject: Subject): Values {
  const rows = distributions.map((line) => {
    if ('share' in line)
      return [termName(line.input, line.level), ...line.share.map((share) => `${(100 * share).toFixed(1)}%`)];
    const input = inputNamed(subject, line.input);
    return [
      line.input,
      ...line.mean.map((mean, k) => `${valueText(input, mean, numberText)} (${numberText(line.sd[k])})`),
    ];
  });
  return [
    "In each class: mean (sd), or a level's smoothed share",
    { table: [['input', ...subject.classes.map(String)], ...rows] },
  ];
}

function networkTable(network: readonly NetworkNode[], subject: Subject): Values {
  const rows = network.map(({ input, parents, cuts }) => {
    const texts = cuts?.map((cut) =>
      valueText(inputNamed(subject, input), cut, () => String(+cut.toPrecision(10))),
    );
    return [input, parents.join(', '), texts ? texts.join(', ') || 'none, so it has no effect' : ''];
  });
  return [{ table: withoutEmptyColumns([['input', 'parents', 'cuts'], ...rows]), align: 'left' }];
}

const ruleList = (rules: readonly string[]): Values => [
  'The first that fits a row decides.',
  ...rules.map((rule, i) => `${String(i + 1).padStart(String(rules.length).length)}. ${rule}`),
];

const PART_NAMES = { trees: 'trees', hidden: 'hidden layer', linear: 'linear' };

const partTable = (parts: NonNullable<Details['parts']>): TableBlock => ({
  table: [
    ['part', 'weight', 'out-of-fold loss'],
    ...parts.map(({ name, weight, loss }) => [PART_NAMES[name], weight.toFixed(2), brief(loss)]),
  ],
});

/** A fact for each field that `details` has. A new field of `Details` is presented by adding a line here. */
export function learnerDetails(details: Partial<Details>, subject: Subject): Fact[] {
  const {
    coefficients,
    hazardRatios,
    proportionalHazards,
    baselineHazard,
    distributions,
    network,
    rules,
    parts,
    trees,
    sampledRows,
  } = details;
  const event = hazardRatios?.[0]?.cause;
  const ofEvent = event === undefined ? [] : [`For the hazard of ${event}:`];
  const facts: (Fact | undefined)[] = [
    parts && [
      'Parts',
      partTable(parts),
      ...(details.loss
        ? [`The weights give the lowest ${details.loss} loss, and need not add up to 1.`]
        : []),
    ],
    trees
      ? ['Trees', count(trees) + (sampledRows ? `, fitted to a sample of ${count(sampledRows)} rows` : '')]
      : undefined,
    coefficients && ['Coefficients', ...coefficientTables(coefficients, subject, details)],
    hazardRatios && ['Hazard ratios', ...hazardTables(hazardRatios, subject, details)],
    proportionalHazards?.[0] && ['Proportionality', ...ofEvent, ...hazardsTestTable(proportionalHazards)],
    baselineHazard && ['Baseline hazard', ...ofEvent, baselineText(details)],
    distributions && ['Distributions', ...distributionTable(distributions, subject)],
    network && ['Network', ...networkTable(network, subject)],
    rules && ['Rules', ...ruleList(rules)],
  ];
  return facts.filter((fact) => fact !== undefined);
}

/** What a model does with a blank if it does not fill it with the median or the levels' shares, by a field of its summary. */
const BLANK_HANDLING = [
  { field: 'distributions', ofAll: 'skipped', ofOne: 'the model leaves it out' },
  {
    field: 'network',
    ofAll: 'taken as the commonest range or level',
    ofOne: 'filled with the commonest value or range in training',
  },
  {
    field: 'epochs',
    ofAll: 'taken as the middle of the range',
    ofOne: 'filled with the middle of its range',
  },
  { field: 'rules', ofAll: 'shared among the rules', ofOne: 'the model weighs every rule that could apply' },
] as const;

/** Whether a summary has this field, for the whole model or at a horizon. */
export const hasDetail = (details: Details, field: keyof Details): boolean =>
  [details, ...(details.byHorizon ?? [])].some((part) => part[field] !== undefined);

export const blankHandling = (details: Details) =>
  BLANK_HANDLING.find(({ field }) => hasDetail(details, field));
