// Running the built package, as a user would. `npm test` builds it first.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { projectPath } from './data.js';

/** Gives paths in a folder that lasts as long as the test file. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'elr-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name = '') => join(folder, name);
}

/** Runs Node in the project, where the package can be imported by its name. */
export const runNode = (args, options) =>
  spawnSync(process.execPath, args, {
    cwd: projectPath(''),
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    timeout: 110_000,
    ...options,
  });

export const elr = (args, options) => runNode([projectPath('dist/cli.js'), ...args], options);
