import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SpanGrid } from '../../src/io/span-grid.ts';

test('both scans find the same cells as splitting does, and the same numbers', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0179.,- aé€😀'), maxLength: 6 });
  const cell = fc.oneof(text, fc.double({ min: -1e6, max: 1e6, noNaN: true }).map(String));
  const rows = fc.array(fc.array(cell, { minLength: 1, maxLength: 4 }), { minLength: 1 });
  const property = fc.property(rows, fc.constantFrom(44, 46), (table, mark) => {
    const lines = { text: table.map((row) => `${row.join(';')}\n`).join(''), line: 1 };
    const numbers = [false, true].map((asked) => {
      const grid = SpanGrid.split(lines.text, 1, ';', { numbers: asked });
      const cells = grid.lines.map((_, row) =>
        Array.from({ length: grid.width(row) }, (_, at) => grid.cell(row, at)),
      );
      expect(cells).toEqual(table);
      const out = new Float64Array(table.length);
      grid.plainNumbers(0, mark, out, 0, 1);
      return out;
    });
    expect(numbers[1]).toEqual(numbers[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the kernel gives the nearest double, however many the digits and wherever the point', () => {
  const digits = (maxLength) =>
    fc.string({ unit: fc.constantFrom(...'00123456789'), maxLength, size: 'max' });
  const number = fc
    .tuple(fc.constantFrom('', '-'), digits(21), fc.constantFrom('.', '.0000000', ''), digits(21))
    .map((parts) => parts.join(''))
    .filter((text) => /\d/.test(text));
  const written = fc.integer().map((whole) => String(whole / 2 ** 31 / 7));
  const cells = [number, written].flatMap((kind) => fc.sample(kind, { seed: 1, numRuns: 10_000 }));
  const bytes = new TextEncoder().encode(`${cells.join('\n')}\n`);
  const out = new Float64Array(cells.length);
  SpanGrid.split(bytes, 1, ',', { numbers: true }).plainNumbers(0, 46, out, 0, 1);
  expect(cells.filter((cell, row) => !Object.is(out[row], Number(cell)))).toEqual([]);
});
