import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { Scanner } from '../../src/engine/scanner.ts';
import { plainNumber } from '../../src/io/numbers.ts';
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

const cellsOf = (grid) =>
  grid.lines.map((_, row) => Array.from({ length: grid.width(row) }, (_, at) => grid.cell(row, at)));
const parsed = (text) =>
  new Papa.Parser({ delimiter: ',', newline: '\n' }).parse(text.replace(/\r\n?/g, '\n'), 0, true);

test('quoted cells and CRLF stay with the scanner, which finds the cells and numbers that papaparse does', () => {
  const text = fc.string({ unit: fc.constantFrom(...'019.,-" aé'), maxLength: 10 });
  const cell = fc
    .tuple(fc.oneof(text, fc.integer().map(String)), fc.boolean())
    .map(([content, quoted]) =>
      quoted || /[",]/.test(content) ? `"${content.replaceAll('"', '""')}"` : content,
    );
  const line = fc
    .tuple(fc.array(cell, { minLength: 1, maxLength: 5 }), fc.constantFrom('\n', '\r\n'))
    .map(([cells, end]) => cells.join() + end);
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 30, size: 'max' }), (lines) => {
    const csv = lines.join('');
    const { data } = parsed(csv);
    const grid = SpanGrid.split(csv, 1, ',', { numbers: true });
    expect(cellsOf(grid)).toEqual(data);
    for (const mark of [44, 46]) {
      const out = new Float64Array(data.length);
      grid.plainNumbers(0, mark, out, 0, 1);
      expect([...out]).toEqual(data.map(([first]) => plainNumber(first, 0, first.length, mark)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('whatever text the scanner takes, papaparse reads alike, wherever it falls in a block of 64 bytes', () => {
  const endings = fc.sample(fc.string({ unit: fc.constantFrom(...'""",,\n\ra '), maxLength: 8 }), {
    seed: 1,
    numRuns: 10_000,
  });
  let taken = 0;
  for (const [index, ending] of endings.entries()) {
    const csv = `${'x'.repeat(54 + (index % 11))},${ending}\n`;
    const grid = SpanGrid.split(csv, 1, ',', { numbers: false });
    if (!grid) continue;
    taken++;
    expect(parsed(csv), csv).toMatchObject({ data: cellsOf(grid), errors: [] });
    expect(grid.lines.length, csv).toBe(csv.split('\n').length - 1);
  }
  expect(taken).toBeGreaterThan(1000);
});

test('a cell has one code, whether it is quoted or ends its line', () => {
  const csv = 'a\r\n"a"\n"a long, ""quoted"" cell"\r\n"a long, ""quoted"" cell"\n""\r\n\n';
  const grid = SpanGrid.split(csv, 1, ',', { numbers: false });
  const scanner = Scanner.create();
  const out = new Int32Array(6);
  scanner.code(scanner.createTable(), grid.bytes, 0, out, (row) => row);
  expect([...out]).toEqual([0, 0, 2, 2, 4, 4]);
});
