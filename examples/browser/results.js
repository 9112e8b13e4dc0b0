// The page's last step: the figures and plots of a validated model, and its download.
import { auc, brier, calibrationMetrics, regressionMetrics } from 'extreme-logistic/metrics';
import { $, create, setChoices } from './dom.js';
import { forThePage } from './messages.js';
import { calibrationPlot, errorPlot, predictionPlot, rocPlot } from './plots.js';

const fraction = (value) => value.toFixed(3);
const amount = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

function figure(id, name, value, hint, format = fraction) {
  const text = Number.isNaN(value) ? 'none' : format(value);
  const note = create('dd', { className: 'quiet' }, hint);
  return create('div', {}, create('dt', {}, name), create('dd', { id }, text), note);
}

const plot = (id, title, hint, svg) =>
  create('figure', { id }, create('figcaption', {}, create('b', {}, title), ` ${hint}`), svg);

function drawClass({ actual, risk }) {
  $('figures').replaceChildren(
    figure('auc', 'AUC', auc(actual, risk), '1 is perfect, 0.5 is chance'),
    figure('brier', 'Brier score', brier(actual, risk), 'Lower is better'),
    figure('slope', 'Calibration slope', calibrationMetrics(actual, risk).slope, 'Ideally 1'),
  );
  $('plots').replaceChildren(
    plot('roc', 'ROC curve', 'Nearer the top left is better.', rocPlot({ actual, risk })),
    plot(
      'calibration',
      'Calibration',
      'By tenths of the rows. Nearer the diagonal is better.',
      calibrationPlot({ actual, risk }),
    ),
  );
}

function drawNumbers({ actual, predicted }) {
  const { r2, rmse, mae } = regressionMetrics(actual, predicted);
  $('figures').replaceChildren(
    figure('r2', 'R²', r2, '1 is perfect, 0 is as good as the mean'),
    figure('mae', 'Mean absolute error', mae, "In the outcome's units", amount),
    figure('rmse', 'Root mean squared error', rmse, 'Large errors count for more', amount),
  );
  $('plots').replaceChildren(
    plot(
      'predictions',
      'Predictions',
      'Nearer the diagonal is better.',
      predictionPlot({ actual, predicted }),
    ),
    plot('errors', 'Errors', 'Closer around 0 is better.', errorPlot({ actual, predicted })),
  );
}

export function showResults({ file, target }, { classes, numbers, rows, inputs, folds, warnings, bytes }) {
  const columns = `${inputs} input${inputs === 1 ? '' : 's'}`;
  $('subject').textContent =
    `This model predicts "${target}" as a ${classes ? 'class' : 'number'}, from ${columns}. ` +
    `It was trained on ${rows.toLocaleString('en')} rows of ${file.name}.`;
  $('method').textContent =
    `Cross-validated in ${folds} folds: each row is scored by a model that did not see it.`;
  $('class').parentElement.hidden = !classes;
  if (classes) {
    setChoices(
      $('class'),
      classes.map(({ label }) => label),
      classes.length - 1,
    );
    $('class').onchange = () => drawClass(classes[$('class').value]);
    drawClass(classes.at(-1));
  } else drawNumbers(numbers);
  $('warnings').replaceChildren(...warnings.map((message) => create('li', {}, forThePage(message))));
  URL.revokeObjectURL($('download').href);
  $('download').href = URL.createObjectURL(new Blob([bytes]));
  $('download').download = `${file.name.replace(/\.\w+$/, '')}.elr`;
  $('results').hidden = false;
  $('results-title').focus();
}
