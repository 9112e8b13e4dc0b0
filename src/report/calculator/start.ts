// The calculator's form: every change gives a new result.
import { coreOf } from '../../api/model.js';
import type { Model, ModelJson } from '../../api/types.js';
import { type Input, isEmpty, type NumberInput, valueText } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { firstFew } from '../format.js';
import { byId, element } from './dom.js';
import { blankText, readTyped, shownRange } from './fields.js';
import { type CalculatorData, driverElements, resultElements, resultsOf } from './results.js';
import { takeFiles } from './score-file.js';

/** Explaining takes thousands of scores, so it waits for a pause in typing. */
const PAUSE_MS = 120;
const NAMED = 4;

function readControl(input: Input, control: HTMLInputElement): Cell | { readonly error: string } {
  if (input.type === 'category') return control.value === '' ? null : input.levels[Number(control.value)];
  return control.validity.badInput
    ? { error: 'Finish the date, or clear it.' }
    : readTyped(input, control.value);
}

export function start(load: (saved: ModelJson) => Model): void {
  const data: CalculatorData = JSON.parse(byId('calculator').textContent ?? '');
  const model = load(data.model);
  const { inputs } = model;
  // An input that was always blank has no effect, and no field.
  const controls = inputs.map((_, j) => byId<HTMLInputElement>(`input-${j}`));
  const [form, output, drivers, strip] = ['form', 'result', 'drivers', 'strip'].map((id) => byId(id));
  let timer = 0;

  function note(j: number, kind: string, text: string): void {
    Object.assign(byId(`note-${j}`), { className: `note ${kind}`, textContent: text });
    controls[j].setAttribute('aria-invalid', String(kind === 'error'));
  }

  function update(): void {
    clearTimeout(timer);
    const read = inputs.map((input, j) => (isEmpty(input) ? null : readControl(input, controls[j])));
    const row = read.map((cell) => (typeof cell === 'object' ? null : cell));
    const started = read.some((cell) => cell !== null);
    const doubts = model.check(row).filter(({ code }) => code === 'out-of-range');
    const [wrong, outside, blank]: string[][] = [[], [], []];
    inputs.forEach((input, j) => {
      if (isEmpty(input)) return;
      const cell = read[j];
      if (cell === null) {
        blank.push(input.name);
        note(j, '', started ? blankText(coreOf(model).meta, j, data.blankHandling) : '');
      } else if (typeof cell === 'object') {
        wrong.push(input.name);
        note(j, 'error', cell.error);
      } else if (doubts.some(({ column }) => column === input.name)) {
        outside.push(input.name);
        note(j, 'warning', `Outside the training range, ${shownRange(input as NumberInput)}.`);
      } else
        note(j, '', input.type === 'number' && controls[j].value.includes(',') ? `Read as ${cell}.` : '');
    });

    if (!started || wrong.length > 0) {
      const text = started
        ? `No result until you correct ${firstFew(wrong, NAMED)}.`
        : 'Enter what you know, and the result appears here.';
      output.replaceChildren(element('p', started ? 'notice error' : 'quiet empty', text));
      strip.replaceChildren(...(started ? [text] : []));
      drivers.replaceChildren();
      return;
    }
    const results = resultsOf(model, row, data);
    const cautions = [
      outside.length > 0 &&
        `Outside the training range: ${firstFew(outside, NAMED)}. The result may be far off.`,
      blank.length > 0 && `Left blank: ${firstFew(blank, NAMED)}. The result is less certain.`,
    ].filter((text) => text !== false);
    output.replaceChildren(
      ...resultElements(model, row, results, data),
      ...cautions.map((text) => element('p', 'notice', text)),
    );
    const main = results[data.main === 'last' ? results.length - 1 : 0];
    const flags = [
      outside.length > 0 && `${outside.length} out of range`,
      blank.length > 0 && `${blank.length} blank`,
    ];
    strip.replaceChildren(
      element('span', '', main.name, element('i', '', flags.filter(Boolean).join(', '))),
      element('b', '', main.text),
    );
    timer = window.setTimeout(() => drivers.replaceChildren(...driverElements(model, row, data)), PAUSE_MS);
  }

  function fill(textOf: (input: Input) => string): void {
    for (const [j, input] of inputs.entries()) if (!isEmpty(input)) controls[j].value = textOf(input);
    update();
  }

  // A half-typed date sends no input event.
  for (const type of ['input', 'keyup'])
    form.addEventListener(type, (event) => {
      if (type === 'input' || (event.target as HTMLInputElement).type === 'date') update();
    });
  form.addEventListener('submit', (event) => event.preventDefault());
  byId('clear').addEventListener('click', () => fill(() => ''));
  byId('typical').addEventListener('click', () =>
    fill((input) => {
      if (input.type === 'category') return String(input.levels.indexOf(input.commonest));
      return valueText(input, input.fill, (fill) => String(Number(fill.toPrecision(10))));
    }),
  );
  takeFiles(model);
  update();
}
