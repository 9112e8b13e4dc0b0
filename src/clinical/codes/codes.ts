// Medical codes as text: tidying them, telling whether they are well formed, and ranges of them.
import type { Warning } from '../../core/errors.js';
import { quote } from '../../core/errors.js';

/** `'icd9'` and `'icd10'` are diagnoses. One string can be a code in several systems. */
export type CodeSystem = 'icd9' | 'icd10' | 'icd9-procedure' | 'icd10-procedure' | 'hcpcs';

/** `stem` is how many characters come before the dot. */
const SYSTEMS: Record<CodeSystem, { readonly form: RegExp; readonly stem: number }> = {
  icd9: { form: /^(?:\d{3}(?:\.?\d{0,2})|V\d\d\.?\d{0,2}|E\d{3}\.?\d?)$/, stem: 3 },
  icd10: { form: /^[A-Z]\d[\dA-Z]\.?[\dA-Z]{0,4}$/, stem: 3 },
  'icd9-procedure': { form: /^\d\d\.?\d{0,2}$/, stem: 2 },
  'icd10-procedure': { form: /^[\dA-Z]{7}$/, stem: 3 },
  hcpcs: { form: /^[\dA-Z]{5}$/, stem: 5 },
};

export const CODE_SYSTEMS = Object.keys(SYSTEMS) as CodeSystem[];

/**
 * A code in upper case and without its dot, or undefined if it is not in the system's form. A dot shows where
 * leading zeros were lost: 16.72 is 016.72. Without a dot they cannot be restored, so 42 is not a diagnosis.
 */
export function tidyCode(written: string, system: CodeSystem): string | undefined {
  const { form, stem } = SYSTEMS[system];
  const text = written
    .trim()
    .toUpperCase()
    .replace(/^\d+(?=\.)/, (digits) => digits.padStart(stem, '0'));
  return form.test(text) ? text.replace('.', '') : undefined;
}

/** The part of a tidy code before its dot. */
export const stemOf = (code: string, system: CodeSystem): string =>
  code.slice(0, SYSTEMS[system].stem + Number(system === 'icd9' && code.startsWith('E')));

/** Writes out `'4254-4256 I05-I06 428'`. The two ends of a range have the same letters and length. */
export function expandRanges(ranges: string): string[] {
  return ranges.split(' ').flatMap((range) => {
    const [, letter, from, to] = /^([A-Z]?)(\d+)-[A-Z]?(\d+)$/.exec(range) ?? [];
    if (!from) return range;
    return Array.from(
      { length: Number(to) - Number(from) + 1 },
      (_, step) => letter + String(Number(from) + step).padStart(from.length, '0'),
    );
  });
}

/** Whether a tidy code starts with one of these, which may have dots. */
export function prefixTest(prefixes: readonly string[] = []): (code: string) => boolean {
  const tidy = prefixes.map((prefix) => prefix.trim().toUpperCase().replace('.', '')).filter(Boolean);
  return (code) => tidy.some((prefix) => code.startsWith(prefix));
}

/** `counts` has how often each unknown code was met. */
export function unknownCodesWarning(counts: ReadonlyMap<string, number>, system: CodeSystem): Warning {
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  const total = sorted.reduce((sum, [, times]) => sum + times, 0);
  const shown = sorted.slice(0, 5).map(([code, times]) => `${quote(code)} (${times})`);
  const short = sorted.some(([code]) => /^\d+$/.test(code) && code.length < SYSTEMS[system].stem);
  const hint = short
    ? ' A spreadsheet may have dropped leading zeros, from these and from longer codes.'
    : '';
  const message = `Unknown ${system} codes: ${total}, such as ${shown.join(', ')}.${hint}`;
  return { code: 'unknown-codes', value: total, message };
}
