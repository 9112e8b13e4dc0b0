// A worker that validates and fits one model. Here even the steps that use one thread leave the page free.
import { crossValidate, fit, openTable, readRows } from 'extreme-logistic';

const FOLDS = 5;

/** Whether a cell, as it was written, means this class: `YES` is `yes`, and `1.0` is 1. */
function means(cell, label) {
  const text = (value) => String(value).trim().normalize().toLowerCase();
  const number = text(cell ?? '') ? Number(cell) : NaN;
  return text(cell) === text(label) || number === Number(label);
}

async function train({ file, target, ignore }) {
  const table = await openTable(file);
  const report = (step, name, { stage }) => postMessage({ progress: step / (FOLDS + 1), name, stage });
  const model = await fit(table, { target, ignore, onProgress: (now) => report(0, 'The model', now) });
  const { predictions } = await crossValidate(table, {
    target,
    ignore,
    folds: FOLDS,
    onProgress: (now) => now.fit > 0 && report(now.fit, `Fold ${now.fit} of ${FOLDS}`, now),
  });

  // Each row's risk comes from the fold that left it out. Fold 0 marks a row with no outcome.
  const [{ fold, probabilities }] = predictions;
  const tested = [...fold.keys()].filter((row) => fold[row] > 0);
  const rows = await readRows(model, table, { keep: [target] });
  const outcomes = tested.map((row) => model.classes.findIndex((label) => means(rows[row][target], label)));
  if (outcomes.includes(-1)) throw new Error(`Spell each outcome in "${target}" in one way.`);
  const classes = model.classes.map((label, k) => ({
    label,
    actual: outcomes.map((outcome) => Number(outcome === k)),
    risk: tested.map((row) => probabilities[row * model.classes.length + k]),
  }));
  return { classes, warnings: model.summary.warnings, bytes: model.toBytes() };
}

self.onmessage = ({ data }) =>
  train(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: error.message }),
  );
