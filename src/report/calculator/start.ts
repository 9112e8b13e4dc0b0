// Runs the calculator: every change to the form gives a new result.
import { coreOf } from '../../api/model.js';
import type { Model, ModelJson } from '../../api/types.js';
import type { Cell } from '../../data/table.js';
import { firstFew } from '../format.js';
import { byId, element } from './dom.js';
import { driverElements } from './drivers.js';
import { takeFiles } from './file-panel.js';
import { type Entry, fieldsOf } from './form.js';
import { offerRecord } from './record.js';
import { type CalculatorData, type Result, resultElements, resultsOf } from './results.js';
import { curveElements } from './risk-curve.js';

/** Explaining takes thousands of scores, so it waits for a pause in typing. */
const PAUSE_MS = 120;
/** The most fields that a sentence names. Each field also has its own note. */
const NAMED = 12;

const CAUTIONS = [
  {
    state: 'outside',
    brief: 'out of range',
    text: (names: string) => `Outside the training range: ${names}. The result may be far off.`,
  },
  {
    state: 'assumed',
    brief: 'assumed',
    text: (names: string) => `Typical values were assumed for: ${names}.`,
  },
  {
    state: 'blank',
    brief: 'blank',
    text: (names: string) => `Left blank: ${names}. The result is less certain.`,
  },
] as const;

export function start(load: (saved: ModelJson) => Model): void {
  const data: CalculatorData = JSON.parse(byId('calculator').textContent ?? '');
  const model = load(data.model);
  const fields = fieldsOf(coreOf(model).meta, data);
  const [form, output, strip] = ['form', 'result', 'strip'].map((id) => byId(id));
  const picker = byId<HTMLSelectElement>('answer');
  let entries: Entry[] = [];
  let shown: { row: Cell[]; results: Result[] } | undefined;
  /** The answer whose details the reader asked for. Until then, they are those of the main one. */
  let picked: number | undefined;
  let timer = 0;

  const labelsOf = (state: Entry['state']): string[] =>
    entries.filter((entry) => entry.state === state).map(({ label }) => label);
  const chosen = (results: readonly Result[]): Result =>
    results.find(({ index }) => index === picked) ?? results[data.main === 'last' ? results.length - 1 : 0];

  function showDetails(): void {
    clearTimeout(timer);
    if (!shown) return;
    const result = chosen(shown.results);
    picker.value = String(result.index);
    byId('curve').replaceChildren(...curveElements(model, shown.row, shown.results, result, data));
    byId('drivers').replaceChildren(...driverElements(model, shown.row, result, data));
    byId('details').hidden = false;
  }

  function showNoResult(wrong: readonly string[]): void {
    shown = undefined;
    byId('details').hidden = true;
    const text = `No result until you correct ${firstFew(wrong, NAMED)}.`;
    output.replaceChildren(
      wrong.length > 0
        ? element('p', 'notice error', text)
        : element('p', 'quiet empty', 'Enter what you know, and the result appears here.'),
    );
    strip.replaceChildren(...(wrong.length > 0 ? [text] : []));
  }

  function showResult(): void {
    const row: Cell[] = model.inputs.map(() => null);
    for (const { index, cell } of entries) row[index] = cell;
    const results = resultsOf(model, row, data);
    shown = { row, results };
    const cautions = CAUTIONS.map((caution) => ({ ...caution, names: labelsOf(caution.state) })).filter(
      ({ names }) => names.length > 0,
    );
    output.replaceChildren(
      ...resultElements(model, row, results, data),
      ...cautions.map(({ text, names }) => element('p', 'notice', text(firstFew(names, NAMED)))),
    );
    const { name, text } = chosen(results);
    const counts = cautions.map(({ brief, names }) => `${names.length} ${brief}`).join(', ');
    strip.replaceChildren(element('span', '', name, element('i', '', counts)), element('b', '', text));
    timer = window.setTimeout(showDetails, PAUSE_MS);
  }

  function update(): void {
    clearTimeout(timer);
    const started = fields.some((field) => !field.isBlank);
    entries = fields.map((field) => field.refresh(started));
    const wrong = labelsOf('wrong');
    if (started && wrong.length === 0) showResult();
    else showNoResult(wrong);
    byId('record').hidden = !shown;
    byId('copied').textContent = '';
  }

  // A half-typed date sends no input event.
  for (const type of ['input', 'keyup'])
    form.addEventListener(type, (event) => {
      if (type === 'input' || (event.target as HTMLInputElement).type === 'date') update();
    });
  form.addEventListener('submit', (event) => event.preventDefault());
  for (const [id, action] of [
    ['clear', 'clear'],
    ['typical', 'assumeTypical'],
  ] as const)
    byId(id).addEventListener('click', () => {
      for (const field of fields) field[action]();
      update();
    });
  picker.addEventListener('change', () => {
    picked = Number(picker.value);
    update();
    showDetails();
  });
  offerRecord(data.modelName, () => {
    showDetails();
    return entries;
  });
  takeFiles(model);
  update();
}
