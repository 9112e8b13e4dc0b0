// The benchmark's host in a page: workers stand in for processes.
import { INSTALL_NPM, LIBRARIES } from '../harness/libraries.js';
import { runCase } from '../harness/rounds.js';
import { timeTask } from '../harness/time.js';
import { BROWSER_CASES } from './cases.js';
import { resultCard } from './result-card.js';

const installed = await (await fetch('/installed.json')).json();
const missing = (library) => (installed.includes(library) ? undefined : INSTALL_NPM);

async function launch({ library, task, input, onMainThread }) {
  if (onMainThread) {
    const prepared = await (await import(`/${LIBRARIES[library].module}`))[task](input);
    return { run: (atLeast) => timeTask(prepared, atLeast), stop() {} };
  }
  const worker = new Worker('/browser/worker.js', { type: 'module' });
  const run = (message) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
      worker.onerror = ({ message }) => reject(new Error(message ?? 'The worker did not start.'));
      worker.postMessage(message);
    });
  await run({ url: `/${LIBRARIES[library].module}`, task, input });
  return { run, stop: () => worker.terminate() };
}

// drive.js calls this too.
globalThis.runBrowserCase = (name, options) =>
  runCase(name, BROWSER_CASES[name], { ...options, launch, missing });

const TITLES = {
  'browser-training': 'Training',
  'browser-small': 'Training a small model',
  'browser-blocking': 'Training on the main thread',
  'browser-batch': 'Scoring a batch',
  'browser-row': 'Scoring one row',
};
const [button, quick, status, results, footer] = ['button', 'input', '#status', '#results', 'footer'].map(
  (selector) => document.querySelector(selector),
);
footer.textContent = navigator.userAgent;
button.addEventListener('click', async () => {
  button.disabled = true;
  results.replaceChildren();
  try {
    for (const name of Object.keys(BROWSER_CASES)) {
      status.textContent = `${TITLES[name]}…`;
      results.append(
        resultCard(TITLES[name], await globalThis.runBrowserCase(name, { quick: quick.checked })),
      );
    }
    status.textContent = 'Done.';
  } catch (error) {
    status.textContent = `The run stopped: ${error.message}`;
  }
  button.disabled = false;
});
button.disabled = false;
