// The page's first two steps: reading a file, and training on it in a worker.
import { openTable } from 'extreme-logistic';
import { $, create, setChoices } from './dom.js';
import { choicesFor, forThePage, READ_CHOICES } from './messages.js';
import { showResults } from './results.js';

/** The chosen file, its column names once it has been read, and whether Train has been pressed for it. */
let data;
/** The worker, while it trains. */
let worker;
/** What the results on the page were trained from. */
let shown;

const boxes = () => [...$('inputs').querySelectorAll('input')];
const readOptions = () =>
  Object.fromEntries(Object.keys(READ_CHOICES).map((name) => [name, $(name).value || undefined]));

/** All that decides a model, as the page now stands. */
function request() {
  const { file, names = [] } = data;
  const target = names[$('target').selectedIndex];
  const unticked = boxes().map((box) => !box.checked);
  const ignore = names.filter((name, at) => name !== target && unticked[at]);
  return { file, reading: readOptions(), target, task: $('task').value || undefined, ignore };
}

/** Results stay until new ones replace them, so they must say when they no longer match the choices. */
function markOldResults() {
  const now = request();
  $('outdated').hidden = shown?.file === now.file && JSON.stringify(shown) === JSON.stringify(now);
}

/** Shows the choices that a message calls for. They stay until another file is chosen. */
function offerChoices(message) {
  for (const name of choicesFor(message)) $('reading').hidden = $(name).parentElement.hidden = false;
}

/** Train keeps its place and the focus, so that a second click or key press cannot land on Cancel. */
function setBusy(busy) {
  if (!busy && document.activeElement === $('cancel')) $('train').focus();
  $('choices').disabled = busy;
  $('train').setAttribute('aria-disabled', busy);
  $('cancel').hidden = $('progress').hidden = !busy;
}

/** Ends any training, and says why. */
function stop({ status = '', error = '' } = {}) {
  worker?.terminate();
  worker = undefined;
  setBusy(false);
  $('status').textContent = status;
  $('error').textContent = forThePage(error);
  offerChoices(error);
}

function listColumns(names) {
  // A file that is read again has the same columns, even if they are spelt anew, and so keeps the choices.
  const isSameFile = data.names?.length === names.length;
  const ticked = boxes().map((box) => box.checked);
  data.names = names;
  setChoices($('target'), names, isSameFile ? $('target').selectedIndex : names.length - 1);
  const box = (at) => create('input', { type: 'checkbox', checked: !isSameFile || ticked[at] });
  $('inputs').replaceChildren(...names.map((name, at) => create('label', {}, box(at), name)));
  hideTarget();
}

function hideTarget() {
  for (const [at, label] of [...$('inputs').children].entries())
    label.hidden = at === $('target').selectedIndex;
}

/** Reads the file's header with the present choices, and tells whether that worked. */
async function read() {
  stop();
  const { file } = data;
  const reading = readOptions();
  const { names, message } = await openTable(file, reading).catch((error) => error);
  if (file !== data.file || JSON.stringify(reading) !== JSON.stringify(readOptions())) return false;
  $('setup').hidden = !names;
  $('chosen').textContent = names ? `${file.name}: ${names.length} columns` : '';
  if (names) listColumns(names);
  else stop({ error: message });
  markOldResults();
  return Boolean(names);
}

async function open(file) {
  data = { file };
  $('setup').hidden = $('reading').hidden = true;
  for (const name of Object.keys(READ_CHOICES)) $(name).parentElement.hidden = true;
  for (const name of [...Object.keys(READ_CHOICES), 'task']) $(name).value = '';
  if (await read()) $('target').focus();
}

function finish(asked, result) {
  stop({ status: `Trained on ${result.rows.toLocaleString('en')} rows.` });
  for (const message of result.warnings) offerChoices(message);
  shown = asked;
  markOldResults();
  showResults(asked, result);
}

function train() {
  if (worker) return;
  stop({ status: 'Starting…' });
  setBusy(true);
  $('progress').value = 0;
  data.trained = true;
  const asked = request();
  worker = new Worker(new URL('./train.js', import.meta.url), { type: 'module' });
  worker.onerror = () => stop({ error: 'Training could not run in this browser.' });
  worker.onmessage = ({ data: { progress, status, error, result } }) => {
    if (error) return stop({ error });
    if (result) return finish(asked, result);
    $('progress').value = progress;
    if ($('status').textContent !== status) $('status').textContent = status;
  };
  worker.postMessage(asked);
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
$('reading').onchange = async () => {
  if ((await read()) && data.trained) train();
};
$('choices').onchange = () => {
  hideTarget();
  markOldResults();
};
$('train').onclick = train;
$('cancel').onclick = () => stop({ status: 'Cancelled.' });
