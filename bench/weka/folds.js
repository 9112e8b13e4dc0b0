// One file's folds, both as ARFF files for Weka and as parsed tables for `fit`, so that neither side's time has parsing in it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openFile } from 'extreme-logistic/node';

const FOLDS = 10;

/** The file's columns, with the target last: `levels` is absent for a number, and a missing cell is null. */
async function readColumns(path) {
  const table = await openFile(path);
  const texts = table.names.map(() => []);
  for await (const batch of table.batches())
    for (const [j, cells] of texts.entries()) cells.push(...batch.cells(j));
  return table.names.map((name, j) => {
    const declared = table.declared?.[j] ?? (j + 1 < texts.length ? 'number' : [...new Set(texts[j])].sort());
    if (declared !== 'number') return { name, levels: declared, cells: texts[j] };
    return { name, cells: texts[j].map((cell) => (cell === null ? null : Number(cell))) };
  });
}

function toArff(columns) {
  const quoted = (text) => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const show = (cell) => (typeof cell === 'string' ? quoted(cell) : (cell ?? '?'));
  return [
    '@relation fold',
    ...columns.map(
      ({ name, levels }) => `@attribute ${quoted(name)} ${levels ? `{${levels.map(quoted)}}` : 'numeric'}`,
    ),
    '@data',
    ...columns[0].cells.map((_, row) => columns.map(({ cells }) => show(cells[row])).join()),
  ].join('\n');
}

/** The same kind of table that `openFile` gives, held in memory. */
function toTable(columns) {
  const rows = columns[0].cells.length;
  const numbers = columns.map(({ cells }) => Float64Array.from(cells, (cell) => cell ?? Number.NaN));
  const batch = {
    rows,
    place: (row) => `row ${row}`,
    cells: (j) => columns[j].cells,
    numbers(j, out, offset, stride) {
      const column = numbers[j];
      for (let row = 0; row < rows; row++) out[offset + row * stride] = column[row];
      return -1;
    },
  };
  return {
    names: columns.map(({ name }) => name),
    declared: columns.map(({ levels }) => levels ?? 'number'),
    defaultTarget: columns.at(-1).name,
    async *batches() {
      yield batch;
    },
  };
}

/** The first `count` of ten folds; row i is tested in fold i mod 10. The ARFF files go to `folder`. */
export async function makeFolds(name, path, count, folder) {
  const all = await readColumns(path);
  return Array.from({ length: count }, (_, fold) => {
    const [train, test] = [false, true].map((tested) =>
      all.map((column) => ({
        ...column,
        cells: column.cells.filter((_, row) => (row % FOLDS === fold) === tested),
      })),
    );
    const files = [train, test].map((columns, part) => {
      const file = join(folder, `${name}-${fold}-${part}.arff`);
      writeFileSync(file, toArff(columns));
      return file;
    });
    const labels = test.at(-1).cells;
    const x = labels.map((_, row) => test.slice(0, -1).map(({ cells }) => cells[row]));
    return { files, table: toTable(train), x, labels };
  });
}
