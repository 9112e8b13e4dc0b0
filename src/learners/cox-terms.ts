// The columns of a Cox model: those of a logistic regression, with chosen reference levels, and then any splines.

import { ElrError, quote } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { OptionValues } from '../core/options.js';
import { LABEL, NAMES, OBJECT, option, rule, wholeNumber } from '../core/options.js';
import { findColumn } from '../data/columns.js';
import { MAX_COLUMNS } from '../data/scaling.js';
import type { Input } from '../data/schema.js';
import type { Label } from '../data/values.js';
import { levelFinder } from '../data/values.js';
import { type Matrix, zeros } from '../engine/dense.js';
import { columnOf } from '../linalg/matrix.js';
import type { KNOT_QUANTILES } from '../stats/survival/splines.js';
import { splineBasis, splineKnots } from '../stats/survival/splines.js';
import type { Dataset } from '../tasks/dataset.js';
import type { Run } from './contract.js';
import type { HazardTerm } from './details.js';
import type { Coding, RowEncoder } from './logistic/terms.js';
import { learnCoding, listTerms, rowEncoder } from './logistic/terms.js';

type References = Readonly<Record<string, Label>> | readonly string[];

const isPair = (value: unknown): boolean => typeof value === 'string' && value.includes('=');

export const TERM_OPTIONS = {
  splines: option(
    NAMES,
    'The numeric inputs to fit with a curve (a restricted cubic spline) instead of a straight line.',
  ),
  knots: option(
    wholeNumber(3, 7),
    `The number of knots in each spline, 4 by default. Without ${optionName('splines')}, it makes a spline of every numeric input that has at least 10 different values.`,
  ),
  reference: option(
    rule<References>(
      'a level for each named category, as an object or as name=level',
      (value) =>
        Array.isArray(value)
          ? value.every(isPair)
          : OBJECT.test(value) && Object.values(value).every(LABEL.test),
      'words',
    ),
    'The reference level of a category, with which its other levels are compared, such as grade=2. The default is the first level.',
  ),
};
type TermOptions = OptionValues<typeof TERM_OPTIONS>;

const DEFAULT_KNOTS = 4;
const LEAST_SPLINE_VALUES = 10;
const MAX_VALUES = 100_000_000;

/** What a model saves of its terms, beside their coding. */
export interface TermPlan {
  /** For each input, the index of its reference level, which changes places with the first. */
  readonly references: readonly number[];
  /** Each spline's straight term, counting the intercept, and its knots on that term's scale. */
  readonly splines: readonly { readonly term: number; readonly knots: readonly number[] }[];
}

export const PLAIN_TERMS: TermPlan = { references: [], splines: [] };

export interface Terms {
  readonly encode: RowEncoder;
  /** The number of columns, counting the intercept. */
  readonly width: number;
}

export const swapFirst = <Item>(items: readonly Item[], at = 0): Item[] =>
  items.with(0, items[at]).with(at, items[0]);

export function createTerms(
  inputs: readonly Input[],
  coding: Coding,
  { references, splines }: TermPlan,
): Terms {
  const encodePlain = rowEncoder(inputs, coding);
  const plain = coding.gains.length;
  const width = splines.reduce((total, { knots }) => total + knots.length - 2, plain);
  if (width === plain && !references.some(Boolean)) return { encode: encodePlain, width };
  const row = new Float64Array(inputs.length);
  return {
    width,
    encode(values, from, out, to) {
      for (let j = 0; j < row.length; j++) {
        const [value, reference] = [values[from + j], references[j]];
        row[j] = reference && (value === 0 || value === reference) ? reference - value : value;
      }
      encodePlain(row, 0, out, to);
      let at = to + plain;
      for (const { term, knots } of splines)
        for (const bend of splineBasis(out[to + term], knots).slice(1)) out[at++] = bend;
    },
  };
}

function inputIndex(inputs: readonly Input[], name: string, type: Input['type'], option: string): number {
  const j = findColumn(
    { names: inputs.map((input) => input.name) },
    name,
    `an input for ${optionName(option)}`,
  );
  if (inputs[j].type === type) return j;
  throw new ElrError(
    'BAD_OPTION',
    `${optionName(option)} is for a ${type}, but ${quote(name)} is a ${inputs[j].type}.`,
  );
}

function findReferences(inputs: readonly Input[], given: References): number[] {
  const pairs = Array.isArray(given) ? given.map((pair) => pair.split(/=(.*)/s, 2)) : Object.entries(given);
  const references = inputs.map(() => 0);
  for (const [name, level] of pairs) {
    const j = inputIndex(inputs, name, 'category', 'reference');
    const { levels } = inputs[j] as Input & { type: 'category' };
    references[j] = levelFinder(levels)(level);
    if (references[j] < 0)
      throw new ElrError(
        'BAD_OPTION',
        `${quote(name)} has no level ${quote(level)}: it has ${levels.map(quote).join(', ')}.`,
      );
  }
  return references;
}

/** The knots of each input that gets a spline, in its own units. */
function findKnots(
  { inputs, sample }: Dataset,
  { splines, knots }: TermOptions,
  run: Run,
): Map<string, number[]> {
  const found = new Map<string, number[]>();
  if ((splines ?? knots) === undefined) return found;
  const chosen = splines?.map((name) => inputIndex(inputs, name, 'number', 'splines'));
  for (const j of chosen ?? inputs.keys()) {
    const { name, type } = inputs[j];
    const values = columnOf(sample.values, j, inputs.length).filter(Number.isFinite);
    if (type !== 'number' || (!chosen && new Set(values).size < LEAST_SPLINE_VALUES)) continue;
    const places = splineKnots(values, (knots ?? DEFAULT_KNOTS) as keyof typeof KNOT_QUANTILES);
    if (places.length > 0) found.set(name, places);
    else if (chosen) {
      const message = `${quote(name)} has too few different values for a spline, so its effect is a straight line.`;
      run.warn({ code: 'no-spline', column: name, message });
    }
  }
  return found;
}

/** A column of the model other than the intercept. `gain` turns its coefficient into the input's own units. */
export type NamedTerm = Pick<HazardTerm, 'input' | 'level' | 'reference' | 'spline'> & {
  readonly gain: number;
};

export function planTerms(data: Dataset, options: TermOptions, clip: boolean, run: Run) {
  const references = findReferences(data.inputs, options.reference ?? []);
  const inputs = data.inputs.map((input, j) =>
    input.type === 'category' ? { ...input, levels: swapFirst(input.levels, references[j]) } : input,
  );
  const facts = data.facts.map((own, j) =>
    references[j] ? { ...own, shares: swapFirst([...own.shares], references[j]) } : own,
  );
  const coding = learnCoding({ ...data, facts }, clip);
  const knots = findKnots(data, options, run);
  const plain = listTerms(inputs).map(({ input = '', level }, term): NamedTerm => {
    const j = inputs.findIndex(({ name }) => name === input);
    const reference = references[j] ? (inputs[j] as Input & { type: 'category' }).levels[0] : undefined;
    return { input, level, reference, spline: knots.has(input) ? 0 : undefined, gain: coding.gains[term] };
  });
  const splines = [...knots].map(([name, places]) => {
    const term = plain.findLastIndex(({ input }) => input === name);
    return { term, knots: places.map((place) => (place - coding.centres[term]) * coding.gains[term]) };
  });
  const bends = splines.flatMap(({ term, knots }) =>
    knots.slice(2).map((_, at) => ({ ...plain[term], spline: at + 1 })),
  );
  return { coding, plan: { references, splines }, named: [...plain.slice(1), ...bends], knots };
}

/** Every row's terms, without the intercept. `user` names who needs them. */
export async function termMatrix(
  data: Dataset,
  { encode, width }: Terms,
  user: string,
  run: Run,
): Promise<Matrix> {
  const { inputs, rows } = data;
  const cols = width - 1;
  if (cols === 0) throw new ElrError('BAD_DATA', `${user} needs an input that varies.`);
  if (cols > MAX_COLUMNS || rows * cols > MAX_VALUES) {
    const found = `The data has ${rows} rows of ${cols} columns, counting each category`;
    throw new ElrError(
      'LIMIT',
      `${user} holds at most ${MAX_COLUMNS} columns and ${MAX_VALUES} values. ${found}.`,
    );
  }
  const x = zeros(rows, cols);
  const terms = new Float64Array(width);
  const withoutIntercept = terms.subarray(1);
  let seen = 0;
  for await (const { count, values } of data.blocks()) {
    // Rows that were not there before are reported by `blocks`, when the pass ends.
    for (let row = 0; row < count && seen < rows; row++) {
      encode(values, row * inputs.length, terms, 0);
      x.data.set(withoutIntercept, seen++ * cols);
    }
    await run.report('reading', seen, rows);
  }
  return x;
}
