import { quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { type Label, labelNumber, plainText } from './values.js';

/** A column's levels in their final order. */
export interface Levels {
  readonly labels: Label[];
  readonly counts: number[];
  /** From the codes that `add` gave to indices of `labels`. */
  readonly recode: number[];
}

/** Sorts numbers by value and anything else by its text without letter case, so false comes first. */
function comparer(labels: readonly Label[]): (a: Label, b: Label) => number {
  const numeric = labels.every((label) => !Number.isNaN(labelNumber(label)));
  const order = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
  return (a, b) =>
    (numeric ? labelNumber(a) - labelNumber(b) : 0) ||
    order(String(a).toLowerCase(), String(b).toLowerCase()) ||
    order(String(a), String(b));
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

  /** Returns a code by order of first appearance. */
  add(label: Label): number {
    let spelling = this.spellings.get(label);
    if (!spelling) {
      const key = this.keyOf(label);
      spelling = { code: this.codes.get(key) ?? this.codes.size, count: 0 };
      this.codes.set(key, spelling.code);
      this.spellings.set(label, spelling);
    }
    spelling.count++;
    return spelling.code;
  }

  /** Each level takes its commonest spelling. They are sorted, or in `declared` order. */
  finish(column: string, warn: (warning: Warning) => void, declared?: readonly string[]): Levels {
    const groups = Array.from({ length: this.size }, (): { label: Label; count: number }[] => []);
    for (const [label, { code, count }] of this.spellings) groups[code].push({ label, count });
    for (const group of groups)
      group.sort((a, b) => b.count - a.count || (String(a.label) < String(b.label) ? 1 : -1));
    const merged = groups
      .map((group) => [...new Set(group.map(({ label }) => plainText(label)))])
      .filter((texts) => texts.length > 1 && Number.isNaN(labelNumber(texts[0])));
    if (merged.length > 0) {
      const list = merged.slice(0, 5).map((texts) => texts.map(quote).join(' = '));
      const way = `Keep them apart with ${optionName('caseSensitive')}.`;
      const message = `In ${quote(column)}, spellings that differ only in case were merged: ${list.join('; ')}. ${way}`;
      warn({ code: 'merged-levels', column, message });
    }
    // JSON, and so a model file, has no infinity.
    const labels = groups.map(([{ label }]) =>
      label === Infinity || label === -Infinity ? String(label) : label,
    );
    const ranks = new Map(declared?.map((level, rank) => [level, rank]));
    const rank = (code: number): number => ranks.get(String(labels[code])) ?? ranks.size;
    const compare = comparer(labels);
    const order = labels
      .map((_, code) => code)
      .sort((a, b) => rank(a) - rank(b) || compare(labels[a], labels[b]));
    const recode: number[] = new Array(order.length);
    for (const [index, code] of order.entries()) recode[code] = index;
    return {
      labels: order.map((code) => labels[code]),
      counts: order.map((code) => groups[code].reduce((sum, { count }) => sum + count, 0)),
      recode,
    };
  }
}
