import { either, FUNCTION, NUMBER, type Rule, rule } from '../core/options.js';
import type { ReadOptions } from './source.js';

export const TEXT = rule('text', (value) => typeof value === 'string', 'word');
/** Only the types: the readers check the values. */
export const READ_RULES: Record<keyof ReadOptions, Rule> = {
  encoding: TEXT,
  delimiter: TEXT,
  decimal: TEXT,
  sheet: either(TEXT, NUMBER),
  headerLine: NUMBER,
  missing: rule('an array of texts', (value) => Array.isArray(value) && value.every(TEXT.test)),
  dateOrder: TEXT,
  onWarning: FUNCTION,
};
