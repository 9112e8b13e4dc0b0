// Starts contestants as child processes, so that none warms, or litters, another's engine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { LIBRARIES } from './libraries.js';
import { inBench, pythonEnvironment } from './machine.js';

/** JSON in which each Float64Array is the name of a file that holds it. */
function createEncoder(folder) {
  const files = new WeakMap();
  let written = 0;
  function replace(_, value) {
    if (!(value instanceof Float64Array)) return value;
    if (!files.has(value)) {
      files.set(value, join(folder, `${written++}.f64`));
      writeFileSync(files.get(value), value);
    }
    return { f64: files.get(value) };
  }
  return (job) => JSON.stringify(job, replace);
}

/** `ended` gives nothing if the child succeeded, or else why it did not. */
function start(command, args, threads) {
  const child = spawn(command, args, { env: pythonEnvironment(threads) });
  // A child that has died is reported through `ended`.
  child.stdin.on('error', () => {});
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(
    ([[code, signal], errors]) => (code === 0 ? undefined : `exit ${code ?? signal}\n${errors.slice(-2000)}`),
    (error) => error.message,
  );
  return { child, ended };
}

/** A child that is sent a job and then one line for each run, and answers each with a line of JSON. */
async function launchTask(command, script, job, threads) {
  const { child, ended } = start(command, [inBench(script)], threads);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function run(message) {
    child.stdin.write(`${message}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error((await ended) ?? 'it ended without an answer');
    return JSON.parse(value);
  }
  function stop() {
    child.stdin.end();
    return ended;
  }
  await run(job);
  return { run, stop };
}

/** A whole command, timed from its start to its exit. `read(stdout)` gives `{ output, megabytes }`. */
function launchCommand(command, { args, threads, read }) {
  async function run() {
    const started = performance.now();
    const { child, ended } = start(command, args, threads);
    const [stdout, failure] = await Promise.all([text(child.stdout), ended]);
    const seconds = (performance.now() - started) / 1000;
    if (failure) throw new Error(failure);
    return { seconds, ...(await read(stdout)) };
  }
  return { run, stop() {} };
}

export function createLauncher(folder, python) {
  const encode = createEncoder(folder);
  return (contestant) => {
    const { library, task, input, args } = contestant;
    const { module, python: isPython } = LIBRARIES[library];
    const command = isPython ? python : process.execPath;
    if (args) return launchCommand(command, contestant);
    const script = isPython ? 'python/serve.py' : 'harness/serve.js';
    return launchTask(command, script, encode({ module, task, input }), input.threads);
  };
}
