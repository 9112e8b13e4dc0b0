// Five-fold accuracy on public tables of censored follow-up, beside Cox regression on the same folds.
// Usage: node bench/accuracy-survival.js [filter] [--hidden auto] [--model NAME] [--seed N] [--json]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { crossValidate } from 'extreme-logistic';
import { openFile } from 'extreme-logistic/node';

const TABLES = ['flchain', 'rotterdam', 'gbsg', 'prostate_byar'];
const FOLDS = 5;
/** Our concordance minus Cox's must reach these on each table, and on average. */
const LEAD = { each: -0.003, mean: 0.005 };

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { hidden: text, model: text, seed: text, threads: text, json: { type: 'boolean' } },
});
const numeric = (value) => (value === undefined || value === 'auto' ? value : Number(value));
const folder = process.env.ELR_SHARED;
if (!folder) {
  console.error('Set ELR_SHARED to the folder that holds data/ and reference/datasets.json.');
  process.exit(2);
}

async function measure({ file, horizon, features }, learner) {
  const started = performance.now();
  const { byHorizon } = await crossValidate(await openFile(join(folder, 'data', file)), {
    time: 'time',
    event: 'event',
    horizon,
    // The reference lists a category as its indicators, such as sex=M.
    features: [...new Set(features.map((feature) => feature.split('=')[0]))],
    folds: FOLDS,
    seed: numeric(flags.seed),
    threads: numeric(flags.threads),
    ...learner,
  });
  const { concordance, brier } = byHorizon[0].mean;
  return { concordance, brier, fit_seconds: (performance.now() - started) / 1000 / FOLDS };
}

const print = (line) => flags.json || console.log(line);
const leadOf = ({ ours, cox }) => ours.concordance - cox.concordance;

function show(name, results) {
  const cell = ({ concordance, brier, fit_seconds }) =>
    `${concordance.toFixed(4)} / ${brier.toFixed(4)} / ${fit_seconds.toFixed(2)}`;
  const lead = leadOf(results);
  print(
    `| ${name} | ${cell(results.ours)} | ${cell(results.cox)} | ${lead < 0 ? '' : '+'}${lead.toFixed(4)} |`,
  );
}

const { survival } = JSON.parse(readFileSync(join(folder, 'reference/datasets.json'), 'utf8'));
const names = TABLES.filter((name) => new RegExp(positionals[0] ?? '').test(name));
if (names.length === 0) process.exit(0);
print("\nHarrell's concordance / Brier score at the horizon / seconds a fold.\n");
print('| Table | ours | Cox | concordance over Cox |\n|---|---|---|---|');
const all = {};
for (const name of names) {
  all[name] = {
    ours: await measure(survival[name], { model: flags.model, hidden: numeric(flags.hidden) }),
    cox: await measure(survival[name], { model: 'cox' }),
  };
  show(name, all[name]);
}
const averaged = (learner) =>
  Object.fromEntries(
    Object.keys(all[names[0]][learner]).map((key) => [
      key,
      names.reduce((sum, name) => sum + all[name][learner][key], 0) / names.length,
    ]),
  );
const mean = { ours: averaged('ours'), cox: averaged('cox') };
show('mean', mean);
const targets = {
  [`no table more than ${-LEAD.each} below Cox`]: names.every((name) => leadOf(all[name]) >= LEAD.each),
  [`ahead by ${LEAD.mean} on average`]: leadOf(mean) >= LEAD.mean,
  'no worse a mean Brier score': mean.ours.brier <= mean.cox.brier,
};
print('');
for (const [target, met] of Object.entries(targets)) print(`${met ? 'met' : 'MISSED'}: ${target}`);
if (flags.json) console.log(JSON.stringify({ ...all, mean, targets }, null, 2));
