// The library's advice names options, and the page has none. It advises changing the file instead.
import { optionsNamedIn, respellOptions } from '../../core/option-names.js';

/** What a reader of the page can do in place of giving an option. */
const REMEDIES: Readonly<Record<string, string>> = {
  missing: 'Correct the cell, or empty it.',
  headerLine: 'The column names belong on the first line.',
  encoding: 'Save the file as UTF-8 CSV.',
  delimiter: 'Save the file with commas between its cells.',
  decimal: 'Save the file with decimal points and no thousands separators.',
  dateOrder: 'Save the file with dates like 2024-12-31.',
};

/** A sentence. A user's quoted text and an option are never split. */
const SENTENCE = /(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^.]|\.(?! |$))+\.? ?/g;
const MARK = '\0';

/** The message without the sentences that name an option, followed by the remedies that the page can offer. */
export function forThePage(message: string): string {
  const [first = '', ...rest] = message.match(SENTENCE) ?? [];
  // The first sentence says what is wrong, so only the clause that names an option is cut from it.
  const marked = respellOptions(first, () => MARK);
  const start = marked.slice(0, marked.indexOf(MARK));
  const fault = marked.includes(MARK)
    ? `${start.replace(/,? (?:which|so|or|give) [^"]*$/, '').trim()}.`
    : first;
  const kept = rest.filter(
    (sentence) => optionsNamedIn(sentence).length === 0 && !sentence.startsWith('Give '),
  );
  const remedies = optionsNamedIn(message).flatMap((name) => REMEDIES[name] ?? []);
  return [fault, ...kept, ...remedies].map((sentence) => sentence.trim()).join(' ');
}
