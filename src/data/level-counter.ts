import { quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { isUsualBlank } from './cell-value.js';
import { UNSEEN } from './schema.js';
import { isPaddedCode, type Label, labelNumber, plainText, toNumber } from './values.js';

/** A column's levels in their final order. */
export interface Levels {
  readonly labels: Label[];
  readonly counts: number[];
  /** From the codes that `add` gave to indices of `labels`. */
  readonly recode: number[];
}

/** Compares two labels, given by their places: numbers by value, and anything else by its text without letter case. */
function comparer(labels: readonly Label[]): (a: number, b: number) => number {
  const number = (label: Label): number => (isPaddedCode(label) ? NaN : (toNumber(label) ?? NaN));
  const numbers = labels.some((label) => Number.isNaN(number(label))) ? undefined : labels.map(number);
  const texts = labels.map(plainText);
  const lower = texts.map((text) => text.toLowerCase());
  const order = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
  return (a, b) =>
    (numbers ? numbers[a] - numbers[b] : 0) || order(lower[a], lower[b]) || order(texts[a], texts[b]);
}

/** `spellings` has the different texts of each level. */
function warnOfMerges(
  column: string,
  spellings: readonly string[][],
  warn: (warning: Warning) => void,
): void {
  const merged = spellings.filter((texts) => texts.length > 1);
  for (const numeric of [false, true]) {
    const list = merged
      .filter(([text]) => Number.isNaN(labelNumber(text)) !== numeric)
      .slice(0, 5)
      .map((texts) => texts.map(quote).join(' = '))
      .join('; ');
    const found = numeric
      ? `spellings of the same number were merged: ${list}. If they are different codes, put a letter before each.`
      : `spellings that differ only in case were merged: ${list}. Keep them apart with ${optionName('caseSensitive')}.`;
    if (list) warn({ code: 'merged-levels', column, message: `In ${quote(column)}, ${found}` });
  }
}

/** Warns of two levels such as "north" and "north.", which are kept apart though one is probably a slip. */
export function warnOfSimilarLevels(
  column: string,
  levels: readonly Label[],
  warn: (warning: Warning) => void,
): void {
  const texts = new Set(levels.map(String));
  const value = [...texts].find((text) => /\p{L}[.,;]$/u.test(text) && texts.has(text.slice(0, -1)));
  if (value === undefined) return;
  const found = `In ${quote(column)}, ${quote(value)} and ${quote(value.slice(0, -1))} were treated as different categories`;
  warn({
    code: 'similar-levels',
    column,
    value,
    message: `${found}. If they mean the same, correct the cells.`,
  });
}

/** Warns if NA was read as a blank beside levels such as EU and US, where it may be North America or Namibia. */
export function warnOfBlankedCode(
  column: string,
  levels: readonly Label[],
  warn: (warning: Warning) => void,
): void {
  const codes = levels.map(String).filter((level) => /^(?!YES$|NO$)[A-Z]{2,5}$/.test(level));
  if (2 * codes.length < levels.length || !codes.some((code) => code.length === 2)) return;
  const found = `In ${quote(column)}, "NA" was read as a blank, though it looks like the codes beside it, such as ${quote(codes[0])}`;
  warn({
    code: 'blank-code',
    column,
    value: 'NA',
    message: `${found}. If it is a code, name it in ${optionName('notMissing')}.`,
  });
}

/** Counts a column's levels as its rows go by. */
export class LevelCounter {
  private readonly spellings = new Map<Label, { code: number; count: number }>();
  private readonly codes = new Map<string | number, number>();
  private readonly keyOf: (label: Label) => string | number;

  /** With `byValue`, `1.0` and `1` are one level. That suits classes, but not codes such as 250.0 and 250.00. */
  constructor(caseSensitive: boolean, byValue: boolean) {
    this.keyOf = (label) => {
      const number = byValue ? labelNumber(label) : NaN;
      if (!Number.isNaN(number)) return number;
      return caseSensitive ? plainText(label) : plainText(label).toLowerCase();
    };
  }

  get size(): number {
    return this.codes.size;
  }

  /** The usual words for a blank, such as NA, that were counted as values. */
  get blankWords(): string[] {
    return [...this.spellings.keys()]
      .filter((label) => typeof label === 'string' && isUsualBlank(label))
      .map(String)
      .sort();
  }

  /** Returns a code by order of first appearance. */
  add(label: Label): number {
    const spelling = this.spellings.get(label) ?? this.addSpelling(label);
    spelling.count++;
    return spelling.code;
  }

  /** Writes the cells' codes, or NaN for a blank, to every `stride`-th place from `offset`. It returns the number of blanks. */
  addAll(cells: readonly (Label | null)[], out: Float64Array, offset: number, stride: number): number {
    let blanks = 0;
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row];
      out[offset + row * stride] = cell === null ? NaN : this.add(cell);
      blanks += +(cell === null);
    }
    return blanks;
  }

  private addSpelling(label: Label): { code: number; count: number } {
    const key = this.keyOf(label);
    const spelling = { code: this.codes.get(key) ?? this.codes.size, count: 0 };
    this.codes.set(key, spelling.code);
    this.spellings.set(label, spelling);
    return spelling;
  }

  /** Whether this spelling has been counted. */
  has(label: Label): boolean {
    return this.spellings.has(label);
  }

  /**
   * Each level takes its commonest spelling. They are sorted, or in `declared` order. Those with fewer than
   * `leastRows` rows are dropped, and recoded as UNSEEN.
   */
  finish(
    column: string,
    warn: (warning: Warning) => void,
    declared?: readonly string[],
    leastRows = 1,
  ): Levels {
    const rows = new Float64Array(this.size);
    for (const { code, count } of this.spellings.values()) rows[code] += count;
    const byCode = new Map<number, { label: Label; count: number }[]>();
    for (const [label, { code, count }] of this.spellings) {
      if (rows[code] < leastRows) continue;
      if (!byCode.get(code)?.push({ label, count })) byCode.set(code, [{ label, count }]);
    }
    const [codes, groups] = [[...byCode.keys()], [...byCode.values()]];
    for (const group of groups)
      group.sort((a, b) => b.count - a.count || (String(a.label) < String(b.label) ? 1 : -1));
    warnOfMerges(
      column,
      groups
        .filter(({ length }) => length > 1)
        .map((group) => [...new Set(group.map(({ label }) => plainText(label)))]),
      warn,
    );
    // JSON, and so a model file, has no infinity.
    const labels = groups.map(([{ label }]) =>
      label === Infinity || label === -Infinity ? String(label) : label,
    );
    const declaredRanks = new Map(declared?.map((level, rank) => [level, rank]));
    const ranks = labels.map((label) => declaredRanks.get(String(label)) ?? declaredRanks.size);
    const compare = comparer(labels);
    const order = [...labels.keys()].sort((a, b) => ranks[a] - ranks[b] || compare(a, b));
    const recode = new Array<number>(this.size).fill(UNSEEN);
    for (const [index, at] of order.entries()) recode[codes[at]] = index;
    return { labels: order.map((at) => labels[at]), counts: order.map((at) => rows[codes[at]]), recode };
  }
}
