// The part of the page that takes a file, and says what came of scoring it.
import { openTable } from '../../api/open-table.js';
import type { Model } from '../../api/types.js';
import { ElrError, type Warning } from '../../core/errors.js';
import { optionsNamedIn } from '../../core/option-names.js';
import type { Table } from '../../data/table.js';
import { count, counted, firstFew } from '../format.js';
import { forThePage, REMEDIES } from './advice.js';
import { type BadCells, findBadCells } from './bad-cells.js';
import { byId, element } from './dom.js';
import { readingChoices } from './reading-choices.js';
import { type ScoredFile, scoreFile } from './score-file.js';

const NOTE_KINDS: Readonly<Record<string, string>> = {
  'out-of-range': 'a value outside the training range',
  'unseen-level': 'a category that the model does not know',
  missing: 'a blank',
};

const listOf = (items: readonly string[]): HTMLElement =>
  element('ul', '', ...items.map((item) => element('li', '', item)));

function notesElement({ noted, notes, notesColumn }: ScoredFile): HTMLElement {
  if (noted === 0) return element('p', 'quiet', 'No row has a blank or an unusual value.');
  const kinds = Object.entries(NOTE_KINDS).flatMap(([code, kind]) => {
    const tally = notes.get(code);
    return tally ? `${counted(tally.rows, 'row')} with ${kind}: ${firstFew([...tally.columns])}` : [];
  });
  return element(
    'div',
    'notice',
    `Check ${counted(noted, 'row')}. The download’s column “${notesColumn}” says why.`,
    listOf(kinds),
  );
}

function badCellsElement({ count: total, first }: BadCells): HTMLElement {
  const opening = `Nothing was scored. ${counted(total, 'cell')} could not be read${total > first.length ? `, and these are the first ${first.length}` : ''}:`;
  return element('div', 'notice error', opening, listOf(first), REMEDIES.missing);
}

/** A file with tabs keeps its ending, by which a spreadsheet knows how to open it. */
function downloadName({ name }: File, { style }: ScoredFile): string {
  const [ending = '', extension = ''] = /\.(\w+)(?:\.gz)?$/.exec(name) ?? [];
  const keeps = style.delimiter !== ',' && /^(?:tsv|tab|txt)$/i.test(extension);
  return `${name.slice(0, name.length - ending.length)}-scored.${keeps ? extension : 'csv'}`;
}

export function takeFiles(model: Model): void {
  const [picker, zone, status] = [byId<HTMLInputElement>('file'), byId('drop'), byId('scored')];
  let current: File | undefined;
  let attempts = 0;
  let address = '';
  const choices = readingChoices(byId('reading'), () => current && score(current));

  async function score(file: File): Promise<void> {
    const attempt = ++attempts;
    URL.revokeObjectURL(address);
    /** `options` are those whose controls would help. A later attempt silences this one. */
    function show(options: readonly string[], ...parts: HTMLElement[]): void {
      if (attempt !== attempts) return;
      status.replaceChildren(...parts);
      choices.offer(options);
    }
    const showRows = (rows: number): void =>
      show([], element('p', 'quiet', `Scoring ${file.name}: ${count(rows)} rows…`));
    showRows(0);
    const warnings: Warning[] = [];
    const options = { ...choices.options(), onWarning: (warning: Warning) => warnings.push(warning) };
    let table: Table | undefined;
    try {
      table = await openTable(file, options);
      const scored = await scoreFile(model, table, options, showRows);
      if (scored.rows === 0) throw new ElrError('BAD_DATA', `${file.name} has no rows.`);
      if (attempt !== attempts) return;
      // The notes count the blanks already, and the download keeps the row labels.
      const told = ['missing', ...(table.written ? ['index-column'] : [])];
      const messages = [...warnings, ...scored.warnings]
        .filter(({ code }) => !told.includes(code))
        .map(({ message }) => message);
      address = URL.createObjectURL(scored.blob);
      show(
        messages.flatMap(optionsNamedIn),
        element('p', 'done', `Scored ${counted(scored.rows, 'row')} of ${file.name}.`),
        notesElement(scored),
        ...messages.map((message) => element('p', 'notice', forThePage(message))),
        Object.assign(element('a', 'button primary', 'Download the scores'), {
          href: address,
          download: downloadName(file, scored),
        }),
      );
    } catch (error) {
      const known = error instanceof ElrError ? error : new ElrError('IO', `${file.name} could not be read.`);
      // If the search meets a fault of another kind further on, the first fault is still the one to report.
      const bad =
        table &&
        known.code === 'BAD_VALUE' &&
        (await findBadCells(model.inputs, table).catch(() => undefined));
      const failure = element('p', 'notice error', `Nothing was scored. ${forThePage(known.message)}`);
      show(known.options, bad && bad.count > 0 ? badCellsElement(bad) : failure);
    }
  }

  function take(file: File): void {
    current = file;
    choices.reset();
    void score(file);
  }

  picker.addEventListener('change', () => {
    const [file] = picker.files ?? [];
    // So that the same file, once corrected, can be chosen again.
    picker.value = '';
    if (file) take(file);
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
      if (files.length === 1) take(files[0]);
      else status.replaceChildren(element('p', 'notice error', 'Drop one file at a time.'));
    });
  }
}
