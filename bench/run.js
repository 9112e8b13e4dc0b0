// The speed benchmark. docs/performance.md gives the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { BROWSER_CASES } from './browser/cases.js';
import { runInChromium } from './browser/drive.js';
import { CASES } from './cases/index.js';
import { caseText, rowsText } from './harness/format.js';
import { createLauncher } from './harness/launch.js';
import { machineText, surveyMachine } from './harness/machine.js';
import { runCase } from './harness/rounds.js';

const NAMES = Object.keys({ ...CASES, ...BROWSER_CASES });

function wholeNumber(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

const program = new Command('npm run bench --')
  .argument('[filter...]', 'run the cases whose names contain one of these')
  .option('--json', 'print the results as JSON, and the text on stderr')
  .option('--quick', 'small sizes: checks every output, but the timings mean little')
  .option('--rounds <n>', 'rounds in every case', wholeNumber)
  .addHelpText('after', `\nCases: ${NAMES.join(', ')}`)
  .parse();
// npm keeps the flags that come before a "--", and passes them on as settings.
const { json = process.env.npm_config_json === 'true', rounds } = program.opts();
const { quick = process.env.npm_config_quick === 'true' } = program.opts();
const matching = (filter) => NAMES.filter((name) => name.includes(filter));
const unknown = program.args.find((filter) => matching(filter).length === 0);
if (unknown)
  program.error(`No case matches "${unknown}". Cases: ${matching('').join(', ')}`, { exitCode: 2 });
const names = new Set((program.args.length ? program.args : ['']).flatMap(matching));

const say = json ? console.error : console.log;
const { machine, missing, python } = surveyMachine();
say(
  `${machineText(machine)}\nApart from the arena's tables, all data is simulated.${quick ? ' Quick sizes: the timings mean little.' : ''}\n`,
);

const folder = mkdtempSync(join(tmpdir(), 'elr-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const host = { ...machine, quick, rounds, folder, missing, launch: createLauncher(folder, python) };
const cases = [];
for (const name of names) {
  cases.push(await (CASES[name] ? runCase(name, CASES[name], host) : runInChromium(name, host)));
  say(`${caseText(cases.at(-1))}\n`);
}

if (cases.length > 1) say(rowsText(cases.flatMap(({ rows }) => rows)).join('\n'));
const failed = cases.filter((result) => result.failed).map(({ name }) => name);
if (failed.length) say(`\nFAILED: ${failed.join(', ')}`);
if (json) console.log(JSON.stringify({ date: new Date().toISOString(), quick, machine, cases }, null, 2));
process.exitCode = failed.length ? 1 : 0;
