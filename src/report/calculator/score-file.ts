// A chosen or dropped file, scored where it is.
import { coreOf } from '../../api/model.js';
import { openTable } from '../../api/open-table.js';
import type { Model } from '../../api/types.js';
import { ElrError, type Warning } from '../../core/errors.js';
import { rowsToPredict, tableValues } from '../../data/table-values.js';
import { csvLine } from '../../io/csv-cell.js';
import { resultColumns, taskOf } from '../../tasks/index.js';
import { outputCount } from '../../tasks/scoring.js';
import { count } from '../format.js';
import { forThePage } from './advice.js';
import { byId, element } from './dom.js';

/** Tells a spreadsheet that the file is UTF-8. */
const BYTE_ORDER_MARK = '\ufeff';

async function score(model: Model, file: File, onRows: (rows: number) => void) {
  const { meta, scorer } = coreOf(model);
  const warnings: Warning[] = [];
  const table = await openTable(file, { onWarning: (warning) => warnings.push(warning) });
  const reader = tableValues(meta.inputs, table);
  const added = taskOf(meta.outcome).resultNames.map((name) =>
    table.names.includes(name) ? `${name}_new` : name,
  );
  const parts = [BYTE_ORDER_MARK, csvLine([...table.names, ...added])];
  let rows = 0;
  for await (const batch of rowsToPredict(table)) {
    const scores = new Float64Array(batch.rows * outputCount(meta.outcome));
    scorer.score(reader.read(batch), batch.rows, scores);
    const columns = [...table.names.map((_, j) => batch.cells(j)), ...resultColumns(meta, scores)];
    const lines = Array.from({ length: batch.rows }, (_, row) => csvLine(columns.map((cells) => cells[row])));
    parts.push(lines.join(''));
    rows += batch.rows;
    onRows(rows);
  }
  if (rows === 0) throw new ElrError('BAD_DATA', `${file.name} has no rows.`);
  return { rows, blob: new Blob(parts, { type: 'text/csv' }), warnings: [...warnings, ...reader.warnings()] };
}

export function takeFiles(model: Model): void {
  const [picker, zone, status] = [byId<HTMLInputElement>('file'), byId('drop'), byId('scored')];
  let latest: File | undefined;
  let address = '';

  async function take(file: File): Promise<void> {
    latest = file;
    URL.revokeObjectURL(address);
    const show = (...parts: HTMLElement[]): void =>
      void (latest === file && status.replaceChildren(...parts));
    const showRows = (rows: number): void =>
      show(element('p', 'quiet', `Scoring ${file.name}: ${count(rows)} rows…`));
    showRows(0);
    try {
      const { rows, blob, warnings } = await score(model, file, showRows);
      if (latest !== file) return;
      address = URL.createObjectURL(blob);
      const download = `${file.name.replace(/\.\w+(?:\.gz)?$/, '')}-scored.csv`;
      show(
        element('p', '', `Scored ${count(rows)} row${rows === 1 ? '' : 's'} of ${file.name}.`),
        ...warnings.map(({ message }) => element('p', 'notice', forThePage(message))),
        Object.assign(element('a', 'button primary', 'Download the scores'), { href: address, download }),
      );
    } catch (error) {
      const reason =
        error instanceof ElrError ? forThePage(error.message) : `${file.name} could not be read.`;
      show(element('p', 'notice error', `Nothing was scored. ${reason}`));
    }
  }

  picker.addEventListener('change', () => {
    const [file] = picker.files ?? [];
    // So that the same file, once corrected, can be chosen again.
    picker.value = '';
    if (file) void take(file);
  });
  // Anywhere on the page: a file dropped beside the zone would otherwise replace the page.
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      zone.classList.toggle('over', type === 'dragover');
      if (type !== 'drop') return;
      const { files } = event.dataTransfer;
      zone.scrollIntoView({ block: 'center' });
      if (files.length === 1) void take(files[0]);
      else status.replaceChildren(element('p', 'notice error', 'Drop one file at a time.'));
    });
  }
}
