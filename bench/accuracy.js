// The default model's loss on each table of the arena, beside the recorded losses of its peers on the same folds.
// Usage: npm run bench:accuracy -- [filter] [--model NAME] [--effort quick] [--seed N] [--json]
import { parseArgs } from 'node:util';
import { fit } from 'extreme-logistic';
import {
  arenaPath,
  arenaTables,
  geometricMean,
  pooledLoss,
  readObjects,
  rowLosses,
  splitsOf,
  TARGET,
} from './arena.js';

const PEERS = {
  catboost_default: 'CatBoost',
  lightgbm_bagged: 'Bagged LightGBM',
  lightgbm_default: 'LightGBM',
  linear: 'Linear',
};

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: text, effort: text, seed: text, json: { type: 'boolean' } },
});
const options = {
  model: flags.model,
  effort: flags.effort,
  seed: flags.seed && Number(flags.seed),
  threads: 1,
};

async function measure(name, task) {
  const [losses, seconds] = [[], []];
  for (const { train, test } of splitsOf(await readObjects(arenaPath(`${name}.csv.gz`)))) {
    const started = process.cpuUsage();
    const model = await fit(train, {
      ...options,
      target: TARGET,
      task: task === 'regression' ? task : undefined,
    });
    const { user, system } = process.cpuUsage(started);
    seconds.push((user + system) / 1e6);
    losses.push(...rowLosses(model, test));
  }
  return { loss: pooledLoss(task, losses), seconds: geometricMean(seconds) };
}

const print = (cells) => flags.json || console.log(`| ${cells.join(' | ')} |`);
const header = ['Table', 'Task', 'Rows', 'Ours', ...Object.values(PEERS), 'Ours over the best', 'Seconds'];
print(header);
print(header.map(() => '---'));

const results = [];
for (const [name, { task, rows, peers }] of Object.entries(arenaTables())) {
  if (!new RegExp(positionals[0] ?? '').test(name)) continue;
  const { loss, seconds } = await measure(name, task);
  const losses = [loss, ...Object.keys(PEERS).map((peer) => peers[peer]?.loss)];
  const best = Math.min(...losses.slice(1).filter(Boolean));
  const ratios = losses.map((value) => value && value / best);
  results.push({ name, task, rows, loss, seconds, ratios });
  const shown = losses.map((value) => value?.toPrecision(4) ?? 'n/a');
  print([name, task, rows.toLocaleString('en-US'), ...shown, ratios[0].toFixed(3), seconds.toFixed(2)]);
}

const scores = results[0].ratios.map((_, k) =>
  geometricMean(results.flatMap(({ ratios }) => ratios[k] ?? [])),
);
const seconds = geometricMean(results.map((result) => result.seconds));
print(['**Score**', '', '', ...scores.map((score) => score.toFixed(3)), '', seconds.toFixed(2)]);
if (flags.json) console.log(JSON.stringify({ score: scores[0], seconds, tables: results }, null, 2));
