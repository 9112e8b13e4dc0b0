// The manual's page of commands. It is made from the program itself, so it has every command and flag that --help has.
import { markdownTable } from './markdown-table.js';

const INTRODUCTION = `# Commands

<!-- Written by scripts/options.js from the declarations in src. Change those, and run the script. -->

This page lists every command of \`elr\` with its arguments and flags, as \`elr COMMAND --help\` does.
[Using the command line](cli.md) has what the commands share: how to write values, where output goes, and the exit codes.`;

const UNGROUPED = 'Options:';

const runnable = (command) => (command.commands.length > 0 ? command.commands.flatMap(runnable) : [command]);
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const link = (text, heading) =>
  `[${text}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

/** Help is plain text, so what Markdown would take for markup is escaped, and flags are set as code. */
const asMarkdown = (text) =>
  text
    .replace(/[<*_]/g, '\\$&')
    .replace(/--[a-z][a-z-]*/g, '`$&`')
    .replaceAll('\n', '<br>');

/** A command's flags under the headings that --help gives them, each with its table. */
function groupsOf(command) {
  const help = command.createHelp();
  const headingOf = (flag) => flag.helpGroupHeading ?? UNGROUPED;
  const row = (flag) => [
    `\`${flag.flags}\``,
    `${flag.mandatory ? 'Required. ' : ''}${asMarkdown(help.optionDescription(flag))}`,
  ];
  return [...new Set(command.options.map(headingOf))].map((heading) => ({
    heading,
    title: heading.replace(/:$/, ''),
    table: markdownTable([
      ['Flag', 'Meaning'],
      ...command.options.filter((flag) => headingOf(flag) === heading).map(row),
    ]),
  }));
}

/** A group of flags that an earlier command has too is a link to that command. `firstWith` remembers them by table. */
function section(command, firstWith) {
  const name = nameOf(command);
  const groups = groupsOf(command);
  const isRepeated = ({ heading, table }) => heading !== UNGROUPED && firstWith.has(table);
  const own = groups.filter((group) => !isRepeated(group));
  const repeated = groups
    .filter(isRepeated)
    .map(({ title, table }) => `- ${link(asMarkdown(title), firstWith.get(table))}`);
  const subheading = ({ title }) => `${name}: ${title}`;
  for (const group of own) if (group.heading !== UNGROUPED) firstWith.set(group.table, subheading(group));
  const inputs = command.registeredArguments.map((one) => [`\`${one.name()}\``, asMarkdown(one.description)]);
  return [
    `## ${name}`,
    asMarkdown(sentence(command.description())),
    `\`\`\`text\n${name} ${command.usage()}\n\`\`\``,
    ...(inputs.length > 0 ? [markdownTable([['Argument', 'Meaning'], ...inputs])] : []),
    ...own.filter(({ heading }) => heading === UNGROUPED).map(({ table }) => table),
    ...(repeated.length > 0 ? ['It also takes these groups of flags:', repeated.join('\n')] : []),
    ...own
      .filter(({ heading }) => heading !== UNGROUPED)
      .flatMap((group) => [`### ${subheading(group)}`, group.table]),
  ].join('\n\n');
}

export function commandsPage(program) {
  const commands = runnable(program);
  const contents = commands.map((command) => [
    link(`\`${nameOf(command)}\``, nameOf(command)),
    asMarkdown(sentence(command.description())),
  ]);
  const firstWith = new Map();
  const sections = commands.map((command) => section(command, firstWith));
  return `${[INTRODUCTION, markdownTable([['Command', 'What it does'], ...contents]), ...sections].join('\n\n')}\n`;
}
