// Running exported models in Python's onnxruntime. The benchmark uses it too.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const LACKS_RUNTIME =
  'the `python` on PATH lacks onnx or onnxruntime, which conda-forge and PyPI have';

export const hasRuntime = () => spawnSync('python', ['-c', 'import onnx, onnxruntime']).status === 0;

const cellText = (cell, type) => String(cell ?? (type === 'number' ? NaN : ''));

/** The rows as run_onnx.py takes them: a list of texts for each input. */
export const columnsOf = (inputs, rows) =>
  Object.fromEntries(inputs.map(({ name, type }) => [name, rows.map((row) => cellText(row[name], type))]));

/** Runs each { bytes, columns } in one process. A result has `error`, or what run_onnx.py gives. */
export function runOnnx(jobs) {
  const folder = mkdtempSync(join(tmpdir(), 'elr-onnx-'));
  try {
    const files = jobs.map(({ bytes, columns }, at) => {
      const path = join(folder, `${at}.onnx`);
      writeFileSync(path, bytes);
      return { path, columns };
    });
    const script = fileURLToPath(new URL('run_onnx.py', import.meta.url));
    const options = { input: JSON.stringify(files), encoding: 'utf8', maxBuffer: 2 ** 29 };
    const { status, stdout, stderr } = spawnSync('python', ['-X', 'utf8', script], options);
    if (status !== 0) throw new Error(`Python failed: ${stderr}`);
    return JSON.parse(stdout, (key, value) => (key === 'values' ? value.map(Number) : value));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What a model itself gives for the graph's first output. */
export const answersOf = (model, rows) => [
  ...(model.probabilitiesBatch ?? model.riskBatch ?? model.predictBatch)(rows),
];
