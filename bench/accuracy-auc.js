// Five-fold accuracy on public tables, beside the recorded results of three standard learners on the same folds.
// Usage: npm run bench:auc -- [filter] [--hidden auto] [--model NAME] [--seed N] [--json]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fit } from 'extreme-logistic';
import { auc, logLoss } from 'extreme-logistic/metrics';
import { readObjects, sharedFolder } from './arena.js';

const PEERS = { logistic: 'logistic', svc_rbf: 'RBF SVM', boosting: 'boosting' };
const FOLDS = 5;
/** Too small to rank learners by: it is shown, and left out of the means. */
const TOO_SMALL = 'labor';

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { hidden: text, model: text, seed: text, threads: text, json: { type: 'boolean' } },
});
const numeric = (value) => (value === undefined || value === 'auto' ? value : Number(value));
const options = {
  model: flags.model,
  hidden: numeric(flags.hidden),
  seed: numeric(flags.seed),
  threads: numeric(flags.threads),
};
const folder = sharedFolder();

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function measure({ data, positive }) {
  const rows = await readObjects(join(folder, data));
  const target = Object.keys(rows[0]).at(-1);
  // The recorded folds: a row's place among the rows of its class, modulo five.
  const seen = new Map();
  const folds = rows.map(
    (row) => seen.set(row[target], (seen.get(row[target]) ?? -1) + 1).get(row[target]) % FOLDS,
  );
  const results = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const [train, test] = [false, true].map((held) => rows.filter((_, i) => (folds[i] === fold) === held));
    const started = performance.now();
    const model = await fit(train, { ...options, target, positive });
    const seconds = (performance.now() - started) / 1000;
    const risks = test.map((row) => model.probabilities(row)[model.classes.indexOf(model.positive)]);
    const actual = test.map((row) => (String(row[target]) === positive ? 1 : 0));
    results.push({ auc: auc(actual, risks), log_loss: logLoss(actual, risks), fit_seconds: seconds });
  }
  return averaged(results);
}

function averaged(results) {
  return Object.fromEntries(
    ['auc', 'log_loss', 'fit_seconds'].map((key) => [key, mean(results.map((result) => result[key]))]),
  );
}

function show(name, results) {
  const cell = ({ auc, log_loss, fit_seconds }) =>
    `${auc.toFixed(4)} / ${log_loss.toFixed(3)} / ${fit_seconds.toFixed(2)}`;
  const lead = results.ours.auc - Math.max(...Object.keys(PEERS).map((peer) => results[peer].auc));
  const cells = [name, ...Object.values(results).map(cell), `${lead < 0 ? '' : '+'}${lead.toFixed(4)}`];
  if (!flags.json) console.log(`| ${cells.join(' | ')} |`);
}

const { datasets } = JSON.parse(readFileSync(join(folder, 'reference/accuracy_anchors.json'), 'utf8'));
if (!flags.json) {
  console.log(
    "AUC / log loss / seconds a fit. Our time includes tuning; the peers' was recorded elsewhere, without it.\n",
  );
  console.log(
    `| Table | ours | ${Object.values(PEERS).join(' | ')} | AUC over the best |\n|---|---|---|---|---|---|`,
  );
}
const all = {};
for (const [name, anchor] of Object.entries(datasets)) {
  if (!new RegExp(positionals[0] ?? '').test(name)) continue;
  all[name] = {
    ours: await measure(anchor),
    ...Object.fromEntries(Object.keys(PEERS).map((peer) => [peer, averaged([anchor[peer]])])),
  };
  show(name, all[name]);
}
const counted = Object.entries(all).flatMap(([name, results]) => (name === TOO_SMALL ? [] : results));
all.mean = Object.fromEntries(
  ['ours', ...Object.keys(PEERS)].map((learner) => [
    learner,
    averaged(counted.map((results) => results[learner])),
  ]),
);
show(`mean without ${TOO_SMALL}`, all.mean);
if (flags.json) console.log(JSON.stringify(all, null, 2));
