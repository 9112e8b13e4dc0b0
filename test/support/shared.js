import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe } from 'vitest';

const folder = process.env.ELR_SHARED;

/**
 * A `describe` for tests that need something a fresh clone lacks. They skip with a notice,
 * except where ELR_NO_SKIP is set, as it is in CI.
 */
export function describeIf(available, lack) {
  if (available) return describe;
  if (process.env.ELR_NO_SKIP) throw new Error(`These tests may not skip: ${lack}`);
  return (title, body) => {
    process.stderr.write(`Skipping "${title}": ${lack}\n`);
    describe.skip(title, body);
  };
}

/** The path of the first of these programs that is on PATH. */
export const onPath = (...programs) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => programs.map((program) => join(directory, program)))
    .find(existsSync);

/** Read reference files inside `test` or `beforeAll`: the body of a skipped `describe` still runs. */
export const describeShared = describeIf(
  folder !== undefined && existsSync(join(folder, 'reference')),
  'ELR_SHARED does not name the folder of reference data',
);

export const sharedPath = (path) => join(folder, path);
export const reference = (name) => JSON.parse(readFileSync(sharedPath(`reference/${name}.json`), 'utf8'));

/** The row weights that the reference results use. */
export const referenceWeights = (rows) => Array.from({ length: rows }, (_, i) => 0.5 + ((7 * i) % 10) / 4);
