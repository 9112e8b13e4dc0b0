// The ways of sorting codes into categories, behind one interface.
import { ElrError, quote } from '../../core/errors.js';
import { CHARLSON_1987, CHARLSON_HIERARCHY, CHARLSON_ICD9, CHARLSON_ICD10, QUAN_2011 } from './charlson.js';
import { type CodeSystem, expandRanges, stemOf } from './codes.js';
import {
  ELIXHAUSER_1998,
  ELIXHAUSER_HIERARCHY,
  ELIXHAUSER_ICD9,
  ELIXHAUSER_ICD10,
  VAN_WALRAVEN,
} from './elixhauser.js';

type ByCategory<T> = Readonly<Record<string, T>>;

/** Each code's one category, by the code in upper case and without its dot. */
export type CodeGroups = ReadonlyMap<string, string>;
export type IndexName = 'elixhauser' | 'elixhauser1998' | 'charlson';
export type WeightsName = 'vanWalraven' | 'charlson1987' | 'quan2011';

interface Index {
  readonly lists: Partial<Record<CodeSystem, ByCategory<string>>>;
  readonly hierarchy: ByCategory<string>;
  /** The first is the default. */
  readonly weights: Partial<Record<WeightsName, ByCategory<number>>>;
}

const ELIXHAUSER = { hierarchy: ELIXHAUSER_HIERARCHY, weights: { vanWalraven: VAN_WALRAVEN } };
const INDICES: Record<IndexName, Index> = {
  elixhauser: { ...ELIXHAUSER, lists: { icd9: ELIXHAUSER_ICD9, icd10: ELIXHAUSER_ICD10 } },
  elixhauser1998: { ...ELIXHAUSER, lists: { icd9: ELIXHAUSER_1998 } },
  charlson: {
    lists: { icd9: CHARLSON_ICD9, icd10: CHARLSON_ICD10 },
    hierarchy: CHARLSON_HIERARCHY,
    weights: { charlson1987: CHARLSON_1987, quan2011: QUAN_2011 },
  },
};
export const INDEX_NAMES = Object.keys(INDICES) as IndexName[];

export interface Grouping {
  /** All the categories in their order, where that is fixed. */
  readonly categories?: readonly string[];
  /** A tidy code's categories, or undefined if a table that should have every code lacks it. */
  of(code: string): readonly string[] | undefined;
}

const byPrefix = new Map<ByCategory<string>, Grouping>();

function prefixGrouping(lists: ByCategory<string>): Grouping {
  const owners = new Map<string, string[]>();
  for (const [category, ranges] of Object.entries(lists))
    for (const prefix of expandRanges(ranges)) owners.set(prefix, [...(owners.get(prefix) ?? []), category]);
  return {
    categories: Object.keys(lists),
    of: (code) => [...new Set([...code].flatMap((_, at) => owners.get(code.slice(0, at + 1)) ?? []))],
  };
}

export function groupingOf(index: IndexName | 'three-digit' | CodeGroups, system: CodeSystem): Grouping {
  if (index === 'three-digit') return { of: (code) => [stemOf(code, system)] };
  if (typeof index !== 'string')
    return { of: (code) => (index.has(code) ? [index.get(code) as string] : undefined) };
  const { lists } = INDICES[index];
  const list = lists[system];
  if (!list) {
    const systems = Object.keys(lists).map(quote).join(' and ');
    throw new ElrError('BAD_OPTION', `${quote(index)} is defined for ${systems}, not for ${quote(system)}.`);
  }
  if (!byPrefix.has(list)) byPrefix.set(list, prefixGrouping(list));
  return byPrefix.get(list) as Grouping;
}

const NUMERICALLY = new Intl.Collator('en', { numeric: true });

/** In the grouping's own order, or else with 9 before 10. */
export const inOrder = (found: ReadonlySet<string>, { categories }: Grouping): string[] =>
  categories?.filter((category) => found.has(category)) ?? [...found].sort(NUMERICALLY.compare);

/** Without the categories that a more severe one among them supersedes. */
export const withHierarchy = (found: readonly string[], index: IndexName): string[] =>
  found.filter((category) => !found.includes(INDICES[index].hierarchy[category]));

/** Gives the sum of some categories' weights. */
export function scorerOf(index: IndexName, name?: WeightsName): (found: readonly string[]) => number {
  const { weights } = INDICES[index];
  const chosen = name ? weights[name] : Object.values(weights)[0];
  if (chosen) return (found) => found.reduce((sum, category) => sum + (chosen[category] ?? 0), 0);
  const names = Object.keys(weights).map(quote).join(' or ');
  throw new ElrError('BAD_OPTION', `The weights of ${quote(index)} are ${names}, not ${quote(name)}.`);
}
