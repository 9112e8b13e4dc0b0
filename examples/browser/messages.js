// The library's messages name its options in backticks, such as `encoding`. A reader of this page cannot type those.

/** The options for which the page has a choice, and what it calls them. */
export const READ_CHOICES = { encoding: 'encoding', decimal: 'decimal mark', dateOrder: 'order of dates' };

const WORDS = {
  "`decimal: '.'`": 'a decimal point',
  "`decimal: ','`": 'a decimal comma',
  '`dateOrder`': 'the order of dates',
};

/** Both patterns pass over the user's own text, which stands in double quotes and may hold anything. */
const SENTENCE = /(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^.]|\.(?! |$))+\.?/g;
const QUOTED_OR_OPTION = /"(?:[^"\\]|\\.)*"|`([a-z]\w*)[^`]*`/g;

const optionsIn = (text) => [...text.matchAll(QUOTED_OR_OPTION)].flatMap((match) => match[1] ?? []);

/** The page's choices that may mend what a message is about. */
export const choicesFor = (message) =>
  Object.keys(READ_CHOICES).filter((name) => optionsIn(message).includes(name));

/** A message without its advice on options. Its first sentence says what is wrong, and so always stays. */
export function forThePage(message) {
  const [first = '', ...rest] = message.match(SENTENCE) ?? [];
  const isAdvice = (sentence) => optionsIn(sentence).length > 0 || /\bgive one of them\b/i.test(sentence);
  return [
    first.replace(QUOTED_OR_OPTION, (text) => WORDS[text] ?? text),
    ...rest.filter((sentence) => !isAdvice(sentence)),
    ...choicesFor(message).map(
      (name) => ` You can choose the ${READ_CHOICES[name]} under "How to read the file".`,
    ),
  ].join('');
}
