// The arena: public tables with fixed folds, and the losses that LightGBM, CatBoost and a linear model have on them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openFile } from 'extreme-logistic/node';

export const TARGET = 'y';
const FOLDS = 3;
/** A larger table is tested on its first fold alone. */
const POOLED_ROWS = 5000;
const LEAST_PROBABILITY = 1e-6;

export function sharedFolder() {
  if (process.env.ELR_SHARED) return process.env.ELR_SHARED;
  console.error('Set ELR_SHARED to the folder that holds arena/, data/ and reference/.');
  process.exit(2);
}

export const arenaPath = (name) => join(sharedFolder(), 'arena', name);

/** For each table: its task, its number of rows, and each peer's loss. */
export const arenaTables = () => JSON.parse(readFileSync(arenaPath('peers.json'), 'utf8'));

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** A file's rows as objects, with numbers in the columns that hold nothing else. */
export async function readObjects(path) {
  const table = await openFile(path);
  const columns = table.names.map(() => []);
  for await (const batch of table.batches())
    for (const [j, column] of columns.entries()) column.push(...batch.cells(j));
  const typed = columns.map((cells) =>
    cells.every((cell) => cell === null || Number.isFinite(Number(cell)))
      ? cells.map((cell) => cell && Number(cell))
      : cells,
  );
  return typed[0].map((_, i) => Object.fromEntries(table.names.map((name, j) => [name, typed[j][i]])));
}

/** The training and test rows of each fold that is tested. */
export function splitsOf(rows) {
  return Array.from({ length: rows.length > POOLED_ROWS ? 1 : FOLDS }, (_, fold) => ({
    train: rows.filter((_, i) => i % FOLDS !== fold),
    test: rows.filter((_, i) => i % FOLDS === fold),
  }));
}

/** Each row's log loss, or its squared error. */
export function rowLosses(model, rows) {
  if (!model.classes) return rows.map((row) => (model.predict(row) - row[TARGET]) ** 2);
  return rows.map(
    (row) =>
      -Math.log(
        Math.max(LEAST_PROBABILITY, model.probabilities(row)[model.classes.indexOf(row[TARGET])] ?? 0),
      ),
  );
}

/** Log loss, or RMSE, over the pooled test rows. */
export function pooledLoss(task, losses) {
  const mean = losses.reduce((sum, loss) => sum + loss, 0) / losses.length;
  return task === 'regression' ? Math.sqrt(mean) : mean;
}
