// Our side of the arena's cases. python/arena.py is the same for the peers.
import { fit } from 'extreme-logistic';
import { geometricMean, pooledLoss, readObjects, rowLosses, splitsOf, TARGET } from '../arena.js';

const SCORING_SECONDS = 0.1;

function processorSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Seconds a row, after one call that is not timed. */
function timeScoring(model, rows) {
  const score = () => (model.classes ? model.probabilitiesBatch(rows) : model.predictBatch(rows));
  score();
  const start = performance.now();
  for (let calls = 1; ; calls++) {
    score();
    const seconds = (performance.now() - start) / 1000;
    if (seconds >= SCORING_SECONDS) return seconds / calls / rows.length;
  }
}

/** The output is each table's test loss. The times are geometric means over the tables. */
export async function fitTables({ tables, options }) {
  const splits = [];
  for (const { path } of tables) splits.push(splitsOf(await readObjects(path))[0]);
  const [fitting, scoring, losses] = [[], [], []];
  async function run() {
    const models = [];
    for (const [at, { task }] of tables.entries()) {
      const given = {
        ...options,
        target: TARGET,
        task: task === 'regression' ? task : undefined,
        threads: 1,
      };
      const start = processorSeconds();
      models.push(await fit(splits[at].train, given));
      fitting.push(processorSeconds() - start);
    }
    return models;
  }
  const read = (models) =>
    models.map((model, at) => {
      scoring.push(timeScoring(model, splits[at].test));
      losses.push(pooledLoss(tables[at].task, rowLosses(model, splits[at].test)));
      return losses.at(-1);
    });
  const measure = () => ({
    seconds: geometricMean(fitting),
    scoring: geometricMean(scoring),
    byTable: Object.fromEntries(
      tables.map(({ name }, at) => [name, { seconds: fitting[at], loss: losses[at] }]),
    ),
  });
  return { run, read, measure };
}
