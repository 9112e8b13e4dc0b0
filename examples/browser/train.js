// A worker that validates and fits one model. Here even the steps that use one thread leave the page free.
import { crossValidate, fit, openTable, readRows } from 'extreme-logistic';

const FOLDS = 5;
/** Unless the user says otherwise, an outcome with more different numbers than this is a quantity. */
const MOST_NUMERIC_CLASSES = 12;

/** Whether a cell, as it was written, means this class: `YES` is `yes`, and `1.0` is 1. */
function means(cell, label) {
  const text = (value) => String(value).trim().normalize().toLowerCase();
  const number = text(cell ?? '') ? Number(cell) : NaN;
  return text(cell) === text(label) || number === Number(label);
}

/** For each class, whether each tested row belongs to it, and the row's risk of it. */
async function byClass(model, table, probabilities, tested) {
  const rows = await readRows(model, table, { keep: [model.target] });
  const outcomes = tested.map((row) =>
    model.classes.findIndex((label) => means(rows[row][model.target], label)),
  );
  if (outcomes.includes(-1)) throw new Error(`Spell each outcome in "${model.target}" in one way.`);
  return model.classes.map((label, k) => ({
    label,
    actual: outcomes.map((outcome) => Number(outcome === k)),
    risk: tested.map((row) => probabilities[row * model.classes.length + k]),
  }));
}

/** A column's numbers without its blanks, or undefined if it holds text. The table knows forms such as `1.234,5`. */
async function readNumbers(table, name) {
  const found = [];
  for await (const batch of table.batches()) {
    const numbers = new Float64Array(batch.rows);
    const firstText = batch.numbers(table.names.indexOf(name), numbers, 0, 1);
    if (firstText >= 0) return undefined;
    for (const number of numbers) if (!Number.isNaN(number)) found.push(number);
  }
  return found;
}

async function train({ file, reading, target, task: chosenTask, ignore }) {
  const table = await openTable(file, reading);
  const actual = chosenTask === 'classification' ? undefined : await readNumbers(table, target);
  const task = chosenTask ?? (new Set(actual).size > MOST_NUMERIC_CLASSES ? 'regression' : 'classification');
  const options = { target, task, ignore };
  const report = (progress, name, { stage }) => postMessage({ progress, status: `${name}: ${stage}…` });
  const model = await fit(table, { ...options, onProgress: (now) => report(0, 'The model', now) });
  // A rare class makes the library use fewer folds than are asked for.
  const { folds, predictions, warnings } = await crossValidate(table, {
    ...options,
    folds: FOLDS,
    onProgress: (now) =>
      now.fit > 0 && report(now.fit / (now.fits + 1), `Fold ${now.fit} of ${now.fits}`, now),
  });

  // Each row's prediction comes from the fold that left it out. Fold 0 marks a row with no outcome.
  const [{ fold, values, probabilities }] = predictions;
  const tested = [...fold.keys()].filter((row) => fold[row] > 0);
  const ofFolds = warnings.filter(({ code }) => code === 'few-validation-folds');
  return {
    classes: probabilities && (await byClass(model, table, probabilities, tested)),
    numbers: values && { actual, predicted: tested.map((row) => values[row]) },
    rows: model.summary.rows,
    inputs: model.inputs.length,
    folds,
    warnings: [...model.summary.warnings, ...ofFolds].map(({ message }) => message),
    bytes: model.toBytes(),
  };
}

self.onmessage = ({ data }) =>
  train(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: error.message }),
  );
