// One patient's comorbidities, from codes or from dated claims.
import { ElrError, quote, type Warning } from '../../core/errors.js';
import {
  BOOLEAN,
  checkOptions,
  either,
  FUNCTION,
  oneOf,
  type Rule,
  rule,
  wholeNumber,
} from '../../core/options.js';
import { CODE_SYSTEMS, type CodeSystem, prefixTest, tidyCode, unknownCodesWarning } from './codes.js';
import { dayOf } from './days.js';
import {
  type CodeGroups,
  groupingOf,
  INDEX_NAMES,
  type IndexName,
  inOrder,
  scorerOf,
  type WeightsName,
  withHierarchy,
} from './indices.js';

type Code = string | null | undefined;

/** Options of `comorbidities`. */
export interface ComorbidityOptions {
  /** `'elixhauser'` and `'charlson'` are Quan's lists. A table of groups comes from `codeGroups`. */
  readonly index: IndexName | 'three-digit' | CodeGroups;
  readonly system: CodeSystem;
  /** Clears a category when a more severe form of it is present. */
  readonly hierarchy?: boolean;
  /** Codes that start with any of these are ignored. Use it for the cancer under study. */
  readonly exclude?: readonly string[];
  /** Called with how many codes were unknown, and which. */
  readonly onWarning?: (warning: Warning) => void;
}

/** One code on one claim. */
export interface Claim {
  readonly source: 'inpatient' | 'outpatient' | 'carrier';
  /** `'2009-03-31'`, `'20090331'` or a `Date`, which is read in UTC. */
  readonly date: string | Date;
  readonly code: Code;
}

export const CONFIRMATION_RULES = ['same-code', 'same-category', 'any'] as const;
export type ConfirmationRule = (typeof CONFIRMATION_RULES)[number];

/** Options of `confirmedComorbidities`. */
export interface ConfirmationOptions extends ComorbidityOptions {
  /** The day of diagnosis, which is itself outside the look-back. */
  readonly before: string | Date;
  /** 365 by default. */
  readonly lookbackDays?: number;
  /** What has to recur outside hospital: the code (the default), any code of the category, or nothing. */
  readonly rule?: ConfirmationRule;
  /** Gives each category with the claims that set it. */
  readonly explain?: boolean;
}

/** Claims outside hospital confirm each other if they are more than this many days apart. */
export const CONFIRMING_GAP = 30;
export const SOURCES = ['inpatient', 'outpatient', 'carrier'] as const;
export const LOOKBACK = wholeNumber(1, 30_000);

const RULES = {
  index: either(
    oneOf(...INDEX_NAMES, 'three-digit'),
    rule('a table from codeGroups', (value) => value instanceof Map),
  ),
  system: oneOf(...CODE_SYSTEMS),
  hierarchy: BOOLEAN,
  exclude: rule('an array of codes', (v) => Array.isArray(v) && v.every((code) => typeof code === 'string')),
  onWarning: FUNCTION,
};
const DATE = rule('a date such as "2009-03-31"', (value) => dayOf(value) !== undefined);
const isNamed = (index: unknown): index is IndexName => INDEX_NAMES.includes(index as IndexName);

function check(list: unknown, options: ComorbidityOptions, more: Record<string, Rule>, owner: string): void {
  const rules: Record<string, Rule> = { ...RULES, ...more };
  checkOptions(options, rules, owner);
  for (const name of ['index', 'system', 'before'])
    if (rules[name] && options[name as 'index'] === undefined)
      throw new ElrError('BAD_OPTION', `${owner} needs ${quote(name)}: ${rules[name].allowed}.`);
  if (options.hierarchy && !isNamed(options.index))
    throw new ElrError('BAD_OPTION', 'Only Elixhauser and Charlson have a hierarchy.');
  if (!Array.isArray(list)) throw new ElrError('BAD_DATA', `${owner} takes an array, not ${quote(list)}.`);
}

/** Sorts codes one at a time, and at the end reports the unknown ones and orders the categories. */
function sorter({ index, system, hierarchy, exclude, onWarning }: ComorbidityOptions) {
  const grouping = groupingOf(index, system);
  const excluded = prefixTest(exclude);
  const unknown = new Map<string, number>();
  return {
    sort(written: Code, at: number): { code?: string; categories: readonly string[] } {
      if (typeof (written ?? '') !== 'string')
        throw new ElrError(
          'BAD_VALUE',
          `Code ${at} is ${quote(written)}. Codes must be text, which keeps their zeros.`,
        );
      const text = written?.trim();
      if (!text) return { categories: [] };
      const code = tidyCode(text, system);
      const categories = code === undefined ? undefined : excluded(code) ? [] : grouping.of(code);
      if (!categories) unknown.set(text, (unknown.get(text) ?? 0) + 1);
      return { code, categories: categories ?? [] };
    },
    finish(found: Iterable<string>): string[] {
      if (unknown.size > 0) onWarning?.(unknownCodesWarning(unknown, system));
      const ordered = inOrder(new Set(found), grouping);
      return hierarchy && isNamed(index) ? withHierarchy(ordered, index) : ordered;
    },
  };
}

/** The categories that a patient's codes fall in, each once. Blanks are skipped. */
export function comorbidities(codes: readonly Code[], options: ComorbidityOptions): string[] {
  check(codes, options, {}, 'comorbidities');
  const { sort, finish } = sorter(options);
  return finish(codes.flatMap((code, at) => sort(code, at).categories));
}

/** The weighted score of categories that `comorbidities` or `confirmedComorbidities` gave, with hierarchy unless it is turned off. */
export function comorbidityScore(
  categories: readonly string[],
  options: { readonly index: IndexName; readonly weights?: WeightsName; readonly hierarchy?: boolean },
): number {
  const rules = {
    index: oneOf(...INDEX_NAMES),
    weights: oneOf('vanWalraven', 'charlson1987', 'quan2011'),
    hierarchy: BOOLEAN,
  };
  checkOptions({ ...options, index: options?.index ?? null }, rules, 'comorbidityScore');
  const { index, weights, hierarchy = true } = options;
  if (!Array.isArray(categories))
    throw new ElrError('BAD_DATA', 'comorbidityScore takes an array of categories.');
  const known = groupingOf(index, 'icd9').categories ?? [];
  for (const category of categories)
    if (!known.includes(category))
      throw new ElrError(
        'BAD_VALUE',
        `${quote(category)} is not a category of ${quote(index)}. Pass codes through comorbidities first.`,
      );
  const found = [...new Set<string>(categories)];
  return scorerOf(index, weights)(hierarchy ? withHierarchy(found, index) : found);
}

interface Dated {
  readonly claim: Claim;
  readonly day: number;
}

/** The inpatient claims, or else the first and last of the others if they are far enough apart. */
function proofOf(claims: readonly Dated[]): readonly Dated[] {
  const inpatient = claims.filter(({ claim }) => claim.source === 'inpatient');
  const [first, last] = [claims[0], claims[claims.length - 1]];
  if (inpatient.length > 0) return inpatient;
  return last.day - first.day > CONFIRMING_GAP ? [first, last] : [];
}

/** The categories that the look-back confirms: by one inpatient claim, or by others more than 30 days apart. */
export function confirmedComorbidities(
  claims: readonly Claim[],
  options: ConfirmationOptions & { readonly explain: true },
): { category: string; claims: Claim[] }[];
export function confirmedComorbidities(
  claims: readonly Claim[],
  options: ConfirmationOptions & { readonly explain?: false },
): string[];
export function confirmedComorbidities(
  claims: readonly Claim[],
  options: ConfirmationOptions,
): string[] | { category: string; claims: Claim[] }[] {
  const more = { before: DATE, lookbackDays: LOOKBACK, rule: oneOf(...CONFIRMATION_RULES), explain: BOOLEAN };
  check(claims, options, more, 'confirmedComorbidities');
  const { lookbackDays = 365, rule: confirmation = 'same-code' } = options;
  const end = dayOf(options.before) as number;
  const { sort, finish } = sorter(options);
  const dated = Array.from(claims, (claim, at) => {
    const refuse = (field: keyof Claim, { allowed }: Rule): ElrError =>
      new ElrError(
        'BAD_VALUE',
        `The ${field} of claim ${at} must be ${allowed}, not ${quote(claim?.[field])}.`,
      );
    const day = dayOf(claim?.date);
    if (day === undefined) throw refuse('date', DATE);
    if (!SOURCES.includes(claim.source)) throw refuse('source', oneOf(...SOURCES));
    return { claim, day, at };
  });

  // The claims that may confirm each other, by category and then by code.
  const kin = new Map<string, Map<string | undefined, Dated[]>>();
  for (const one of dated.sort((a, b) => a.day - b.day)) {
    if (one.day >= end || one.day < end - lookbackDays) continue;
    const { code, categories } = sort(one.claim.code, one.at);
    const key = confirmation === 'same-code' ? code : undefined;
    for (const category of categories) {
      const byCode = kin.get(category) ?? new Map<string | undefined, Dated[]>();
      kin.set(category, byCode);
      if (!byCode.get(key)?.push(one)) byCode.set(key, [one]);
    }
  }
  const proofs = new Map<string, Claim[]>();
  for (const [category, byCode] of kin) {
    const proof = [...byCode.values()].flatMap((group) => (confirmation === 'any' ? group : proofOf(group)));
    if (proof.length > 0)
      proofs.set(
        category,
        proof.sort((a, b) => a.day - b.day).map(({ claim }) => claim),
      );
  }
  const found = finish(proofs.keys());
  return options.explain
    ? found.map((category) => ({ category, claims: proofs.get(category) ?? [] }))
    : found;
}
