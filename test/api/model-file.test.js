import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { ElrError, fit, load } from '../../src/index.ts';
import { readContainer, writeContainer } from '../../src/io/container.ts';
import { load as loadToScore } from '../../src/score.ts';
import { patients, projectPath } from '../support/data.js';
import { largestGap } from '../support/plain.js';
import { expectThrow } from '../support/refusal.js';

const rows = patients(120).map((row, i) => (i % 9 ? row : { ...row, marker: null }));
const text = (content) => new TextEncoder().encode(content);
let bytes;
beforeAll(async () => {
  bytes = Buffer.from((await fit(rows, { target: 'died', hidden: 8, gamma: 10 })).toBytes());
});

function changed(change) {
  const copy = Buffer.from(bytes);
  change(copy);
  return copy;
}

/** A file with a right checksum, whose header or arrays were edited. */
function rewritten(change) {
  const container = readContainer(new Uint8Array(bytes));
  change(container);
  return writeContainer(container);
}

/** Loading either fails with an ElrError, or gives a model that works. */
function expectRefusedOrSound(saved) {
  try {
    const model = load(saved);
    const row = model.inputs.map((input) => (input.type === 'number' ? 1 : input.levels[0]));
    model.check(row);
    expect(model.classes).toContain(model.predict(row));
    expect(model.probabilities(row)).toHaveLength(model.classes.length);
    return model.probabilities(row);
  } catch (error) {
    if (!(error instanceof ElrError)) throw error;
    expect(['BAD_MODEL', 'UNSUPPORTED_MODEL']).toContain(error.code);
    return [];
  }
}

test('the layout is the documented one', () => {
  expect(bytes.toString('latin1', 0, 8)).toBe('\x89ELR\r\n\x1a\n');
  const [version, checksum, length, headerLength] = [8, 12, 16, 20].map((at) => bytes.readUInt32LE(at));
  expect([version, checksum, length]).toEqual([2, crc32(bytes.subarray(16)), bytes.length]);
  const { meta, sections } = JSON.parse(bytes.toString('utf8', 24, 24 + headerLength));
  expect(meta).toMatchObject({ type: 'model', learner: 'ls-elr' });
  expect(sections.reduce((end, [, size, count]) => end + size * count, 24 + headerLength)).toBe(length);
});

test('a model loads from the middle of a larger buffer', () => {
  const inside = Buffer.concat([Buffer.alloc(3), bytes, Buffer.alloc(3)]).subarray(3, -3);
  expect(load(inside).probabilitiesBatch(rows)).toEqual(load(bytes).probabilitiesBatch(rows));
});

describe.each([
  ['load', load],
  ["/score's load", loadToScore],
])('%s', (_, read) => {
  test('scores a file of format 1 as the release that wrote it did', () => {
    const model = read(readFileSync(projectPath('test/fixtures/format-1.elr')));
    const expected = JSON.parse(readFileSync(projectPath('test/fixtures/format-1.json'), 'utf8'));
    expect(model).toMatchObject({ classes: ['benign', 'malignant'], positive: 'malignant', threshold: 0.5 });
    expect(largestGap(model.scoresBatch(expected.rows), expected.scores)).toBeLessThan(1e-3);
    expect(
      largestGap(
        expected.rows.map((row) => model.probabilities(row)[1]),
        expected.probabilities,
      ),
    ).toBeLessThan(1e-3);
  });

  test('says that a file is truncated, wherever it was cut', () => {
    expectThrow(() => read(bytes.subarray(0, 0)), 'BAD_MODEL', /empty/);
    for (let length = 1; length < bytes.length; length += length < 40 ? 1 : 37)
      expectThrow(() => read(bytes.subarray(0, length)), 'BAD_MODEL', /truncated/);
  });

  test('says that a file is corrupt, newer or something else', () => {
    expectThrow(() => read(changed((copy) => copy[copy.length - 1]++)), 'BAD_MODEL', /corrupt/);
    expectThrow(() => read(Buffer.concat([bytes, text('\n')])), 'BAD_MODEL', /corrupt/);
    expectThrow(
      () => read(changed((copy) => copy.writeUInt32LE(3, 8))),
      'UNSUPPORTED_MODEL',
      /version 3.*Update/,
    );
    const unknown = rewritten(({ meta }) => Object.assign(meta, { learner: 'constructor' }));
    expectThrow(() => read(unknown), 'UNSUPPORTED_MODEL', /"constructor"/);
    expectThrow(() => read(text('age,died\n63,no\n')), 'BAD_MODEL', /not an extreme-logistic model/);
    expectThrow(() => read(text(bytes.toString('utf8'))), 'BAD_MODEL', /not an extreme-logistic model/);
  });

  test('says that a web page is one', () => {
    const page = '\n<!DOCTYPE html><title>404 Not Found</title>';
    for (const given of [page, text(page), text(`\ufeff${page}`)])
      expectThrow(() => read(given), 'BAD_MODEL', /web page, not a model/);
  });

  test('refuses what is no file at all', () => {
    for (const given of [undefined, null, 5, 'model.elr', {}, [], { format: 'extreme-logistic', bytes: '?' }])
      expectThrow(() => read(given), 'BAD_MODEL');
  });
});

describe('fuzzing', () => {
  const edits = fc.array(fc.tuple(fc.nat(1e6), fc.integer({ min: 1, max: 255 })), {
    minLength: 1,
    maxLength: 3,
  });
  const damage = (list) =>
    changed((copy) => {
      for (const [at, mask] of list) copy[at % copy.length] ^= mask;
    });

  test('any damage is refused', () => {
    const property = fc.property(edits, (list) => {
      fc.pre(!damage(list).equals(bytes));
      expect(() => load(damage(list))).toThrow(ElrError);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('damage under a repaired checksum is refused or harmless', () => {
    const property = fc.property(edits, (list) => {
      const copy = damage(list);
      copy.writeUInt32LE(crc32(copy.subarray(16)), 12);
      expectRefusedOrSound(copy);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test('so is a wrong value for any field that scoring reads', () => {
    const pathsIn = (value, path) => [
      path,
      ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) =>
        pathsIn(inner, [...path, key]),
      ),
    ];
    const { summary, ...fields } = readContainer(new Uint8Array(bytes)).meta;
    for (const path of pathsIn(fields, ['meta'])) {
      for (const value of [undefined, null, -1, 0.5, 1e9, 'text', [], {}]) {
        const saved = rewritten((container) => {
          path.slice(0, -1).reduce((owner, key) => owner[key], container)[path.at(-1)] = value;
        });
        const probabilities = expectRefusedOrSound(saved);
        expect(
          probabilities.every((p) => p >= 0 && p <= 1),
          `${path.join('.')} = ${value}`,
        ).toBe(true);
      }
    }
  });

  test('an array of the wrong length, or with a NaN, is refused', () => {
    for (const [name, values] of Object.entries(readContainer(new Uint8Array(bytes)).arrays)) {
      const wrong = [Float64Array.of(...values, ...new Array(101).fill(0)), values.map(() => NaN)];
      for (const replacement of wrong.filter(({ length }) => length > 0))
        expectThrow(
          () => load(rewritten(({ arrays }) => Object.assign(arrays, { [name]: replacement }))),
          'BAD_MODEL',
        );
    }
  });
});
