// The page. Text from the user's file goes in through `textContent`, `append` and `Option`, never as HTML.
import { openTable } from 'extreme-logistic';
import { auc, brier, calibrationMetrics } from 'extreme-logistic/metrics';
import { calibrationPlot, rocPlot } from './plots.js';

const $ = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const optionsFor = (names) => names.map((name, at) => new Option(name, at));
/** A message without its advice on options, which are named in backticks and which this page lacks. */
const plain = (message) =>
  message
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((sentence, at) => at === 0 || !/`[a-z]/.test(sentence))
    .join(' ');
let data;
let worker;

/** Ends any training, and says why. */
function stop({ status = '', error = '' } = {}) {
  worker?.terminate();
  const focused = document.activeElement === $('cancel');
  $('choices').disabled = $('train').hidden = false;
  $('busy').hidden = true;
  $('status').textContent = status;
  $('error').textContent = plain(error);
  if (focused) $('train').focus();
}

async function open(file) {
  stop();
  $('setup').hidden = $('results').hidden = true;
  $('chosen').textContent = '';
  try {
    const { names } = await openTable(file);
    data = { file, names };
  } catch (error) {
    return stop({ error: error.message });
  }
  $('chosen').textContent = `${file.name}: ${data.names.length} columns`;
  $('target').replaceChildren(...optionsFor(data.names));
  $('target').value = data.names.length - 1;
  $('inputs').replaceChildren();
  for (const name of data.names)
    $('inputs')
      .appendChild(create('label'))
      .append(create('input', { type: 'checkbox', checked: true }), name);
  hideTarget();
  $('setup').hidden = false;
  $('target').focus();
}

function hideTarget() {
  for (const [at, label] of [...$('inputs').children].entries())
    label.hidden = at === $('target').selectedIndex;
}

function train() {
  stop({ status: 'Starting…' });
  const { file, names } = data;
  const target = names[$('target').value];
  const boxes = $('inputs').querySelectorAll('input');
  const ignore = names.filter((name, at) => name !== target && !boxes[at].checked);
  $('choices').disabled = $('train').hidden = $('results').hidden = true;
  $('busy').hidden = false;
  $('progress').value = 0;
  $('cancel').focus();

  worker = new Worker(new URL('./train.js', import.meta.url), { type: 'module' });
  worker.onerror = () => stop({ error: 'Training could not run in this browser.' });
  worker.onmessage = ({ data: { progress, name, stage, error, result } }) => {
    if (error) return stop({ error });
    if (result) return show(result);
    $('progress').value = progress;
    const status = `${name}: ${stage}…`;
    if ($('status').textContent !== status) $('status').textContent = status;
  };
  worker.postMessage({ file, target, ignore });
}

function show({ classes, warnings, bytes }) {
  stop({ status: `Trained on ${classes[0].risk.length.toLocaleString('en')} rows.` });
  $('class').replaceChildren(...optionsFor(classes.map(({ label }) => label)));
  $('class').value = classes.length - 1;
  $('class').onchange = () => draw(classes[$('class').value]);
  draw(classes.at(-1));
  $('warnings').replaceChildren(
    ...warnings.map(({ message }) => create('li', { textContent: plain(message) })),
  );
  URL.revokeObjectURL($('download').href);
  $('download').href = URL.createObjectURL(new Blob([bytes]));
  $('download').download = `${data.file.name.replace(/\.\w+$/, '')}.elr`;
  $('results').hidden = false;
  $('results-title').focus();
}

function draw({ actual, risk }) {
  const { slope } = calibrationMetrics(actual, risk);
  for (const [id, value] of Object.entries({ auc: auc(actual, risk), brier: brier(actual, risk), slope }))
    $(id).textContent = Number.isNaN(value) ? 'none' : value.toFixed(3);
  $('roc').replaceChildren(rocPlot({ actual, risk }));
  $('calibration').replaceChildren(calibrationPlot({ actual, risk }));
}

$('choose').onclick = () => $('file').click();
$('file').onchange = ({ target }) => {
  if (target.files[0]) open(target.files[0]);
  // So that the same file, once mended, can be chosen again.
  target.value = '';
};
$('example').onclick = () =>
  fetch('wdbc.csv').then(
    async (response) => open(new File([await response.blob()], 'wdbc.csv')),
    () => stop({ error: 'The example could not be fetched. Is its server still running?' }),
  );
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files[0]) open(event.dataTransfer.files[0]);
};
$('target').onchange = hideTarget;
$('train').onclick = train;
$('cancel').onclick = () => stop({ status: 'Cancelled.' });
