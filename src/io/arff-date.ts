// The dates of ARFF, whose patterns are those of Java's SimpleDateFormat. Luxon parses them, in patterns of its own.
import { DateTime, Settings } from 'luxon';
import { isoDate } from '../data/values.js';

/** Java puts a two-digit year at most 20 years ahead. That is fixed here, so that a file always reads the same. */
const LAST_TWO_DIGIT_YEAR = 46;
const OPTIONS = { zone: 'utc', locale: 'en-US' };

/** The abbreviations of time zones, by their offsets. Where one has several meanings, this is Java's. */
const ZONES: Readonly<Record<string, string>> = {
  '-10:00': 'HST',
  '-09:00': 'AKST',
  '-08:00': 'PST AKDT',
  '-07:00': 'MST PDT',
  '-06:00': 'CST MDT',
  '-05:00': 'EST CDT',
  '-04:00': 'EDT',
  '+00:00': 'Z UTC GMT WET',
  '+01:00': 'CET WEST BST',
  '+02:00': 'EET CEST SAST',
  '+03:00': 'EEST MSK',
  '+08:00': 'HKT SGT AWST',
  '+09:00': 'JST KST',
  '+10:00': 'AEST',
  '+11:00': 'AEDT',
  '+12:00': 'NZST',
  '+13:00': 'NZDT',
};
const OFFSETS = new Map(
  Object.entries(ZONES).flatMap(([offset, names]) => names.split(' ').map((name) => [name, offset] as const)),
);

const withOffsets = (text: string): string =>
  text.replace(/GMT(?=[-+])/, '').replace(/[A-Z]+/g, (word) => OFFSETS.get(word) ?? word);

const isField = (token = ''): boolean => /^[a-zA-Z]/.test(token);

/** Luxon's tokens for each form that Java accepts for one of its own, or none if it is not supported. */
function translate(token: string, touchesField: boolean): string[] {
  if (!isField(token)) return [token];
  const [letter] = token;
  if ('XZz'.includes(letter)) return ['ZZ', 'ZZZ'];
  if (letter === 'E') return ['EEE', 'EEEE'];
  if (token.startsWith('MMM')) return ['MMM', 'MMMM'];
  if (letter === 'a') return ['a'];
  if (letter === 'D') return ['o'];
  // Fields that touch, as in yyyyMMdd, are told apart by their widths. Any other takes as many digits as there are.
  if (letter === 'y') return [touchesField && token.length > 2 ? 'yyyy' : 'yy'];
  if ('MdHhmsS'.includes(letter)) return [touchesField ? token : letter];
  return [];
}

/**
 * Compiles the pattern of an ARFF date attribute, or gives undefined if it cannot.
 * The result turns a date into ISO 8601, or gives undefined for text that does not fit.
 */
export function dateReader(pattern: string): ((text: string) => string | undefined) | undefined {
  const tokens: string[] = pattern.match(/([a-zA-Z])\1*|'[^']*'|[^a-zA-Z]/g) ?? [];
  const letters = tokens.filter(isField).map((token) => token[0]);
  const has = (letter: string): boolean => letters.includes(letter);
  if (letters.length === 0 || new Set(letters).size < letters.length || pattern.length > 100)
    return undefined;
  // What the pattern leaves out, Java takes from the morning of 1 January 1970. So 12:30 under hh:mm is 00:30.
  const defaults = [...(has('y') ? [] : [['yyyy', '1970']]), ...(has('h') && !has('a') ? [['a', 'AM']] : [])];
  const [addedPattern, addedText] = [0, 1].map((part) => defaults.map((each) => `|${each[part]}`).join(''));
  // Luxon takes AM or PM only beside h, which also reads the hours above 12.
  const forms = tokens.reduce(
    (starts, token, at) =>
      starts.flatMap((start) =>
        translate(
          has('a') ? token.replace(/^H+$/, (hour) => hour.toLowerCase()) : token,
          isField(tokens[at - 1]) || isField(tokens[at + 1]),
        ).map((end) => start + end),
      ),
    [''],
  );
  if (forms.length === 0) return undefined;
  const parsers = forms.map((form) => DateTime.buildFormatParser(form + addedPattern, OPTIONS));
  const hasZone = [...'XZz'].some(has);
  return (text) => {
    const written = (hasZone ? withOffsets(text) : text) + addedText;
    // The setting is global, and the program that uses this package may use Luxon too.
    const before = Settings.twoDigitCutoffYear;
    Settings.twoDigitCutoffYear = LAST_TWO_DIGIT_YEAR;
    try {
      const date = parsers
        .map((parser) => DateTime.fromFormatParser(written, parser, OPTIONS))
        .find(({ isValid }) => isValid);
      return date && isoDate(date.toMillis());
    } catch {
      // Luxon throws for fields that conflict, such as a day of the year beside a month.
      return undefined;
    } finally {
      Settings.twoDigitCutoffYear = before;
    }
  };
}
