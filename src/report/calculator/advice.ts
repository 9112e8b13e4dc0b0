// The library's advice names options. The page offers some of them as controls, and advises changing the file for the rest.
import { optionsNamedIn, respellOptions } from '../../core/option-names.js';

/** What a reader of the page can do in place of giving an option. */
export const REMEDIES: Readonly<Record<string, string>> = {
  missing: 'Correct the file and choose it again. If a word stands for a blank, name it below.',
  headerLine: 'The column names belong on the first line.',
  encoding: 'Choose its encoding below.',
  delimiter: 'If the columns are split wrongly, choose the separator below.',
  decimal: 'Choose the decimal mark below.',
  dateOrder: 'Choose the order of its dates below.',
};

/** The page reads none of the other formats that this advice names. */
const OTHER_FORMATS = /(?<=Save the data as CSV)[^.]+(?=\.$)/;

/** A sentence. A user's quoted text and an option are never split. */
const SENTENCE = /(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^.]|\.(?! |$))+\.? ?/g;
const MARK = '\0';

/** The message without the sentences that name an option, followed by the remedies that the page can offer. */
export function forThePage(message: string): string {
  const [first = '', ...rest] = message.replace(OTHER_FORMATS, '').match(SENTENCE) ?? [];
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
