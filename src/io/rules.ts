// The options that say how to read a data file.

import type { Warning } from '../core/errors.js';
import { callback, either, numberThat, type OptionValues, oneOf, option, rule } from '../core/options.js';

export const TEXT = rule<string>('text', (value) => typeof value === 'string', 'word');
const TEXTS = rule<readonly string[]>(
  'a list of texts',
  (value) => Array.isArray(value) && value.every(TEXT.test),
  'words',
);

export const READ_OPTIONS = {
  encoding: option(TEXT, "The file's encoding, such as windows-1252, which by default is UTF-8."),
  delimiter: option(
    rule<string>(
      'one character or "tab"',
      (value) => TEXT.test(value) && /^(?:[^"\r\n]|tab|\\t)$/.test(value),
      'word',
    ),
    'The character between cells, or "tab", which by default is found from the first rows.',
  ),
  decimal: option(oneOf('.', ','), 'The decimal mark, which by default is found from the values.'),
  sheet: option(
    either(TEXT, numberThat('a position', Number.isInteger)),
    "A worksheet's name, or its position from 1, which by default is the first that holds a table.",
  ),
  headerLine: option(
    numberThat('a line number, or 0 for no header', (line) => Number.isInteger(line) && line >= 0),
    'The line that holds the column names, from 1, or 0 if none does.',
  ),
  missing: option(TEXTS, 'More spellings of a missing value, such as n.d. or -999.'),
  notMissing: option(TEXTS, 'Usual spellings of a missing value, such as NA, that are real values here.'),
  dateOrder: option(
    oneOf('dmy', 'mdy', 'ymd'),
    'The order of day, month and year in a date such as 01/02/2024, which by default is found from the values.',
  ),
  onWarning: option(callback<Warning>(), 'Called with each warning about how the file was read.'),
};

/** How to read a file that can be read in more than one way. */
export interface ReadOptions extends OptionValues<typeof READ_OPTIONS> {}
