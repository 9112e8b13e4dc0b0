// How a message names an option. The library writes `ignore` or `model: 'elm'`, in backticks. That spelling survives
// being joined to other text, sent from a worker and saved in a model, and the command line or a page can replace it.

/** An option as the library's messages name it, with a value where the message means only that value. */
export function optionName(name: string, value?: string | number | boolean): string {
  if (value === undefined) return `\`${name}\``;
  return `\`${name}: ${typeof value === 'string' ? `'${value}'` : value}\``;
}

/** The first alternative matches a user's quoted text, so that nothing inside it is taken for an option. */
const QUOTED_OR_OPTION = /"(?:[^"\\]|\\.)*"|`([a-z]\w*)(?:: '?([^`]*?)'?)?`/g;

export const optionsNamedIn = (message: string): string[] => [
  ...new Set([...message.matchAll(QUOTED_OR_OPTION)].flatMap((match) => match[1] ?? [])),
];

/** The message with each option written as `spell` says, such as by its flag. */
export const respellOptions = (message: string, spell: (name: string, value?: string) => string): string =>
  message.replace(QUOTED_OR_OPTION, (text, name?: string, value?: string) =>
    name ? spell(name, value) : text,
  );
