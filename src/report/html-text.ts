// Plain text as HTML. All of a page's text goes through `escaped`.

/** A word that is longer than this may be broken across lines. */
export const LONG_WORD = 12;

export const escaped = (text: unknown): string =>
  String(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const each = <T>(items: readonly T[], html: (item: T, at: number) => string): string =>
  items.map(html).join('');

/** The parts between which a word may be broken. A long name breaks after an underscore, or before a capital. */
export const partsOfWord = (word: string): string[] =>
  word.length > LONG_WORD
    ? word.split(/(?<=_)(?=[^_])|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L}[./])(?=\p{L})/u)
    : [word];

/** Text in which a name such as readmitted_within_30d can wrap at its joints. */
export const wrapping = (text: string): string =>
  each(text.split(/(?= )/), (word) => partsOfWord(word).map(escaped).join('<wbr>'));
