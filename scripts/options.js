// Writes docs/reference/options.md and commands.md from the declarations in src. Run it after `npm run build`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { commandsPage } from './commands-page.js';
import { markdownTable } from './markdown-table.js';
import { loadOptionTables, loadProgram } from './option-tables.js';

const INTRODUCTION = `# Options

<!-- Written by scripts/options.js from the declarations in src. Change those, and run the script. -->

This page lists the options of the library's functions. Each row also gives the flag that sets the option on the command
line. [Commands](commands.md) lists the flags command by command, including those that have no option here.

- An option that is unknown, or that the chosen learner does not take, is an error.
- An option whose value is \`undefined\` counts as not given.
- Values are shown as you write them in a program. See [Writing values](cli.md#writing-values) for the command line.
- \`crossValidate\`, \`compare\` and \`specify\` also take the options under [fit](#fit) and [Learners](#learners).`;

const code = (value) => (value === undefined ? '' : `\`${value}\``);

const COLUMNS = {
  Option: ({ name }) => code(name),
  Flag: ({ flags }) => flags.map(code).join(', '),
  Learners: ({ learners = '' }) => learners,
  Values: ({ allowed }) =>
    allowed.replace(/ or (?=.* or )/g, ', ').replace(/"[^"]*"|\{.*?\}|\btrue\b|\bfalse\b/g, code),
  Default: (option) => code(JSON.stringify(option.default)),
  Meaning: ({ help }) => help,
};

function section({ heading, command, rows }) {
  const columns = Object.entries(COLUMNS).filter(([, cell]) => rows.some(cell));
  const table = [columns.map(([title]) => title), ...rows.map((row) => columns.map(([, cell]) => cell(row)))];
  return `## ${heading}\n\nThe flags are those of \`elr ${command}\`.\n\n${markdownTable(table)}`;
}

/** The text of each generated page, by its path in the project. */
export const generatedPages = async () => ({
  'docs/reference/options.md': `${[INTRODUCTION, ...(await loadOptionTables()).map(section)].join('\n\n')}\n`,
  'docs/reference/commands.md': commandsPage(await loadProgram()),
});

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const [path, text] of Object.entries(await generatedPages()))
    writeFileSync(new URL(`../${path}`, import.meta.url), text);
