// What a readable learner found, in words and tables, for `train` and `inspect`.
import type { Classifier, Model } from '../api/types.js';
import { type Input, isEmpty, valueText } from '../data/schema.js';
import type { Label } from '../data/values.js';
import type { Coefficient, Distribution, NetworkNode } from '../learners/details.js';
import { brief, columns, count } from './terminal.js';

export const termName = (input: string, level?: Label): string =>
  level === undefined ? input : `${input} = ${level}`;

export function figure(value?: number): string {
  if (value === undefined) return '';
  return value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e6)
    ? value.toExponential(3)
    : brief(value);
}

/** A table without the columns that are empty under their heading. */
export function table(rows: readonly string[][], numeric: boolean): string {
  const used = rows[0].map((_, j) => rows.some((row, i) => i > 0 && row[j]));
  return columns(
    rows.map((row) => row.filter((_, j) => used[j])),
    numeric,
  );
}

const inputNamed = (inputs: readonly Input[], name: string): Input =>
  inputs.find((input) => input.name === name) as Input;

function coefficientTables(
  { summary, positive, inputs }: Classifier,
  coefficients: readonly Coefficient[],
): string[] {
  const { penalty = 'none', baseline, deviance = NaN, nullDeviance = NaN } = summary;
  const firstLevels = new Map(
    inputs.map((input) => [input.name, input.type === 'category' ? input.levels[0] : undefined]),
  );
  const tables = [...new Set(coefficients.map((term) => term.class))].map((label) => {
    const rows = coefficients
      .filter((term) => term.class === label)
      .map(({ input, level, estimate, standardError, oddsRatio, interval, note }) => [
        input === undefined
          ? '(intercept)'
          : termName(input, level) +
            (level === undefined
              ? 'date' in inputNamed(inputs, input)
                ? ' (a day)'
                : ''
              : ` (vs ${firstLevels.get(input)})`),
        ...[estimate, standardError, oddsRatio].map(figure),
        interval?.map(figure).join(' to ') ?? '',
        note ?? '',
      ]);
    const title =
      baseline === undefined ? `Score of ${label}` : `Log-odds of ${label ?? positive} against ${baseline}`;
    return `${title}\n${table([['term', 'coefficient', 'std. error', 'odds ratio', '95% interval', 'note'], ...rows], true)}`;
  });
  const penalised =
    penalty === 'none'
      ? ''
      : ` The ${penalty.toUpperCase()} penalty shrinks the coefficients, so they have no standard errors.`;
  return [
    ...tables,
    `Deviance ${count(deviance)}, against ${count(nullDeviance)} with no inputs.${penalised}`,
  ];
}

function distributionTable({ classes, inputs }: Classifier, distributions: readonly Distribution[]): string {
  const rows = distributions.map((line) =>
    'share' in line
      ? [termName(line.input, line.level), ...line.share.map((share) => `${(100 * share).toFixed(1)}%`)]
      : [
          line.input,
          ...line.mean.map(
            (mean, k) => `${valueText(inputNamed(inputs, line.input), mean, figure)} (${figure(line.sd[k])})`,
          ),
        ],
  );
  return `In each class: mean (sd), or a level's smoothed share\n${columns([['input', ...classes.map(String)], ...rows], true)}`;
}

function networkTable({ inputs }: Classifier, network: readonly NetworkNode[]): string {
  const rows = network.map(({ input, parents, cuts }) => [
    input,
    parents.join(', '),
    cuts?.length === 0
      ? 'none, so it has no effect'
      : (cuts
          ?.map((cut) => valueText(inputNamed(inputs, input), cut, () => String(+cut.toPrecision(10))))
          .join(', ') ?? ''),
  ]);
  return table([['input', 'parents', 'cuts'], ...rows], false);
}

function ruleList(rules: readonly string[]): string {
  const width = String(rules.length).length;
  return [
    'The first that fits a row decides.',
    ...rules.map((rule, i) => `${String(i + 1).padStart(width)}. ${rule}`),
  ].join('\n');
}

/** What becomes of a blank, for the learners that do not fill it with the median or the levels' shares. */
const BLANKS: Readonly<Record<string, string>> = {
  'naive-bayes': 'skipped',
  'bayes-net': 'taken as the commonest range or level',
  mlp: 'taken as the middle of the range',
  part: 'shared among the rules',
};

export const section = (heading: string, text: string): string[][] =>
  text.split('\n').map((line, i) => [i === 0 ? heading : '', line]);

/** A model's headed `lines`, followed by its coefficients, distributions, network or rules. */
export function withLearnerDetails(model: Model, lines: readonly string[][]): string[][] {
  if (model.kind !== 'classifier') return [...lines];
  const { coefficients, distributions, network, rules, rows } = model.summary;
  const inputs = model.inputs.filter((input) => !isEmpty(input));
  const blanks = inputs.reduce((sum, { missing }) => sum + missing, 0);
  const way = blanks > 0 && BLANKS[model.learner];
  return [
    ...lines.map((line) =>
      way && line[0] === 'Blanks'
        ? [line[0], `${count(blanks)} of ${count(rows * inputs.length)} cells, ${way}`]
        : line,
    ),
    ...(coefficients ? section('Coefficients', coefficientTables(model, coefficients).join('\n\n')) : []),
    ...(distributions ? section('Distributions', distributionTable(model, distributions)) : []),
    ...(network ? section('Network', networkTable(model, network)) : []),
    ...(rules ? section('Rules', ruleList(rules)) : []),
  ];
}
