// Writes a result of `npm run -s bench -- --json` into docs/performance.md and its two charts.
import { readFileSync, writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { cells, figure, HEADINGS, remarks } from './harness/format.js';
import { INSTALL_NPM } from './harness/libraries.js';
import { inBench, machineText, npmVersion } from './harness/machine.js';

const line = (row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (headings, rows) => [headings, headings.map(() => '---'), ...rows].map(line).join('\n');

function resultsSection(cases) {
  const rows = cases.flatMap((result) => result.rows);
  const skipped = new Set(cases.flatMap((result) => result.skipped.map(({ name }) => name)));
  return [
    '![Our speed as a multiple of the speed of each peer](performance.svg)',
    table(HEADINGS, rows.map(cells)),
    ...(skipped.size ? [`Not installed, and so not measured: ${[...skipped].join(', ')}.`] : []),
  ].join('\n\n');
}

const timingsSection = (cases) =>
  table(
    ['Case', 'Contestant', 'Median', 'Rounds', 'Check of its output'],
    cases.flatMap(({ name, size, contestants }) =>
      contestants.map((contestant, at) => [
        at ? '' : `\`${name}\`: ${size}`,
        contestant.name,
        figure(contestant),
        String(contestant.seconds.length),
        remarks(contestant),
      ]),
    ),
  );

const program = new Command('node bench/report.js').argument('<result>', 'the JSON of a full run').parse();

function readResult(path) {
  try {
    const text = readFileSync(path, 'utf8');
    // Without -s, npm prints its own lines first.
    const result = JSON.parse(text.slice(text.indexOf('{')));
    if (!Array.isArray(result.cases)) throw new Error('it has no cases');
    return result;
  } catch (error) {
    program.error(`${path} is not a result of "npm run bench -- --json": ${error.message}`);
  }
}

function replaceSection(page, [name, text]) {
  const [open, close] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const [from, to] = [page.indexOf(open), page.indexOf(close)];
  if (from < 0 || to < from) program.error(`docs/performance.md lacks the markers ${open} and ${close}.`);
  return `${page.slice(0, from)}${open}\n\n${text}\n\n${page.slice(to)}`;
}

const { date, quick, machine, cases } = readResult(program.args[0]);
const failed = cases.find((result) => result.failed);
if (failed) program.error(`The case ${failed.name} failed, so this run cannot be published.`);
if (quick) program.error('The timings of a --quick run mean little, so it cannot be published.');
if (!npmVersion('@observablehq/plot')) program.error(`The chart needs Observable Plot: ${INSTALL_NPM}`);

const sections = {
  results: resultsSection(cases),
  timings: timingsSection(cases),
  machine: `${machineText(machine)}\nMeasured on ${date.slice(0, 10)}.`,
};
const pagePath = inBench('../docs/performance.md');
const page = Object.entries(sections).reduce(replaceSection, readFileSync(pagePath, 'utf8'));
const besideOthers = cases.flatMap(({ rows, contestants }) =>
  rows.filter(({ peer }) => contestants.some(({ name, own }) => name === peer && !own)),
);
const { drawSpeeds, drawAccuracyAndTime } = await import('./chart.js');
writeFileSync(inBench('../docs/performance.svg'), drawSpeeds(besideOthers));
writeFileSync(inBench('../docs/accuracy-time.svg'), drawAccuracyAndTime(cases));
writeFileSync(pagePath, page);
console.log('Wrote docs/performance.md, docs/performance.svg and docs/accuracy-time.svg.');
