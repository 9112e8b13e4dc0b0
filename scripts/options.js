// Writes docs/reference/options.md from the declarations of the options. Run it after `npm run build`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { loadOptionTables } from './option-tables.js';

const INTRODUCTION = `# Options

<!-- Written by scripts/options.js from the declarations in src. Change those, and run the script. -->

These tables list each option of the library with its flag. An option that is unknown, or that the learner does not take,
is an error, and one that is \`undefined\` counts as not given. Values are shown as a program writes them;
[cli.md](cli.md#writing-values) says how to type them after a flag.

\`crossValidate\`, \`compare\` and \`specify\` also take the options of \`fit\` and of the learners. The flags of the clinical
commands are in their \`--help\`.`;

const code = (value) => (value === undefined ? '' : `\`${value}\``);

/** The columns are padded, as the formatter wants them. */
function markdownTable(given) {
  const [head, ...body] = given.map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = head.map((_, j) => Math.max(...[head, ...body].map((row) => row[j].length)));
  const rows = [head, widths.map((width) => '-'.repeat(width)), ...body];
  return rows.map((row) => `| ${row.map((cell, j) => cell.padEnd(widths[j])).join(' | ')} |`).join('\n');
}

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

export const optionsPage = async () =>
  `${[INTRODUCTION, ...(await loadOptionTables()).map(section)].join('\n\n')}\n`;

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(new URL('../docs/reference/options.md', import.meta.url), await optionsPage());
