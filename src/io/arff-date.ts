import { isoDate } from '../data/values.js';
import { monthNumber, writtenDate } from './dates.js';

/** What each letter of Java's SimpleDateFormat matches, where that is not digits. */
const WORDS: Readonly<Record<string, string>> = {
  E: '[a-z]{2,9}',
  a: '[ap]m',
  X: 'Z|[-+]\\d\\d(?::?\\d\\d)?',
  Z: 'Z|[-+]\\d\\d:?\\d\\d',
  z: 'UTC|GMT(?:[-+]\\d\\d:\\d\\d)?|[-+]\\d{4}',
};
const DIGIT_LETTERS = 'yMdHhmsS';

/**
 * Compiles the pattern of an ARFF date attribute, or gives undefined if it cannot.
 * The result turns a date into ISO 8601, or gives undefined for text that does not fit.
 */
export function dateReader(pattern: string): ((text: string) => string | undefined) | undefined {
  const tokens = pattern.match(/([a-zA-Z])\1*|'[^']*'|[^a-zA-Z]/g) ?? [];
  const isField = (token = ''): boolean => /^[a-zA-Z]/.test(token);
  const letters = tokens.filter(isField).map((token) => token[0]);
  const known = letters.every((letter) => letter in WORDS || DIGIT_LETTERS.includes(letter));
  if (!known || letters.length === 0 || new Set(letters).size < letters.length || pattern.length > 100)
    return undefined;
  const parts = tokens.map((token, i) => {
    if (!isField(token)) return token.replace(/^'(.+)'$/s, '$1').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    // Fields that touch, as in yyyyMMdd, are told apart by their widths.
    const digits = isField(tokens[i + 1]) ? `\\d{${token.length}}` : '\\d{1,4}';
    return `(?<${token[0]}>${WORDS[token[0]] ?? (token.startsWith('MMM') ? '[a-z]{3,9}' : digits)})`;
  });
  const form = new RegExp(`^${parts.join('')}$`, 'i');
  return (text) => {
    const fields = form.exec(text)?.groups;
    if (!fields) return undefined;
    const { y = '1970', M = '1', d = '1', H, h = '0', m = '0', s = '0', S = '0', a = '', X, Z, z } = fields;
    const clock = `${H ?? h}:${m.padStart(2, '0')}:${s.padStart(2, '0')}.${S.padStart(3, '0')}`;
    const date = writtenDate(`${y}-${monthNumber(M) || M}-${d} ${clock}${a}${X ?? Z ?? z ?? ''}`);
    return date && Number.isFinite(date.ymd) ? isoDate(date.ymd * 86_400_000) : undefined;
  };
}
