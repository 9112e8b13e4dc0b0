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
  encoding: option(TEXT, "The file's text encoding, such as windows-1252. The default is UTF-8."),
  delimiter: option(
    rule<string>(
      'one character or "tab"',
      (value) => TEXT.test(value) && /^(?:[^"\r\n]|tab|\\t)$/.test(value),
      'word',
    ),
    'The character between cells. By default it is detected from the first rows.',
  ),
  decimal: option(oneOf('.', ','), 'The decimal separator. By default it is detected from the values.'),
  sheet: option(
    either(TEXT, numberThat('a position', Number.isInteger)),
    'The worksheet to read, by name or by position from 1. The default is the first that holds a table.',
  ),
  headerLine: option(
    numberThat('a line number, or 0 for no header', (line) => Number.isInteger(line) && line >= 0),
    'The number of the line that holds the column names, counting from 1. Give 0 if there are no names.',
  ),
  missing: option(TEXTS, 'Further texts to read as missing values, such as n.d. or -999.'),
  notMissing: option(
    TEXTS,
    'Texts that normally mean a missing value, such as NA, but are real values in this file.',
  ),
  dateOrder: option(
    oneOf('dmy', 'mdy', 'ymd'),
    'The order of day, month and year in a date such as 01/02/2024. By default it is detected from the values.',
  ),
  onWarning: option(callback<Warning>(), 'Called with each warning about how the file was read.'),
};

/** How to read a file that can be read in more than one way. */
export interface ReadOptions extends OptionValues<typeof READ_OPTIONS> {}
