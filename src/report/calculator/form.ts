// The form's fields: what each holds, and what is said beside it.
import type { Meta } from '../../api/model.js';
import { type Input, isEmpty, type NumberInput } from '../../data/schema.js';
import type { Cell } from '../../data/table.js';
import { columnLabel } from '../labels.js';
import { byId } from './dom.js';
import { blankText, cellText, OTHER, readTyped, shownEnds, shownRange, typicalText } from './fields.js';
import type { CalculatorData } from './results.js';

/** What a field holds now. */
export interface Entry {
  /** The position of its input in the model. */
  readonly index: number;
  readonly label: string;
  readonly cell: Cell;
  readonly text: string;
  readonly state: 'given' | 'assumed' | 'blank' | 'outside' | 'wrong';
  readonly note: string;
}

const NOTE_CLASSES: Partial<Record<Entry['state'], string>> = { outside: 'warning', wrong: 'error' };

export class Field {
  private readonly input: Input;
  private readonly control: HTMLInputElement;
  /** Where a number that is not in the list is typed. */
  private readonly other: HTMLInputElement | null;
  private readonly listed?: readonly Cell[];
  private assumed = false;

  constructor(
    private readonly meta: Meta,
    private readonly data: CalculatorData,
    private readonly index: number,
  ) {
    this.input = meta.inputs[index];
    this.control = byId(`input-${index}`);
    this.other = byId(`other-${index}`);
    this.listed = this.input.type === 'category' ? this.input.levels : data.choices[index]?.values;
    this.control.addEventListener('input', () => {
      this.assumed = false;
    });
  }

  private read(): Cell | { readonly error: string } {
    const { control, listed } = this;
    if (listed && control.value !== OTHER) return control.value === '' ? null : listed[Number(control.value)];
    if (control.validity.badInput) return { error: 'Finish the date, or clear it.' };
    const value = readTyped(this.input as NumberInput, (this.other ?? control).value);
    const mustBeWhole = this.data.choices[this.index]?.other === 'whole';
    return mustBeWhole && typeof value === 'number' && !Number.isInteger(value)
      ? { error: 'Type a whole number.' }
      : value;
  }

  private entry(): Entry {
    const { input, index, data } = this;
    const cell = this.read();
    const field = { index, label: columnLabel(data.labels, input.name) ?? input.name };
    if (cell === null)
      return {
        ...field,
        cell,
        text: 'unknown',
        state: 'blank',
        note: blankText(this.meta, index, data.blankHandling),
      };
    if (typeof cell === 'object')
      return {
        ...field,
        cell: null,
        text: (this.other ?? this.control).value,
        state: 'wrong',
        note: cell.error,
      };
    const isTyped = !this.listed || this.control.value === OTHER;
    const filled = { ...field, cell, text: cellText(input, cell, data.labels, isTyped ? String : undefined) };
    if (this.assumed) return { ...filled, state: 'assumed', note: 'Assumed: the typical value in training.' };
    if (input.type === 'number' && isTyped) {
      const [low, high] = shownEnds(input);
      if (Number(cell) < low || Number(cell) > high)
        return { ...filled, state: 'outside', note: `Outside the training range, ${shownRange(input)}.` };
    }
    return { ...filled, state: 'given', note: this.control.value.includes(',') ? `Read as ${cell}.` : '' };
  }

  get isBlank(): boolean {
    return this.read() === null;
  }

  /** Reads the field, and updates its note. Blanks get no note until something has been entered in the form. */
  refresh(started: boolean): Entry {
    const entry = this.entry();
    const className = `note ${NOTE_CLASSES[entry.state] ?? ''}`;
    Object.assign(byId(`note-${this.index}`), { className, textContent: started ? entry.note : '' });
    byId(`printed-${this.index}`).textContent = started ? entry.text : '';
    if (this.other) this.other.hidden = this.control.value !== OTHER;
    for (const control of [this.control, this.other])
      control?.setAttribute('aria-invalid', String(entry.state === 'wrong'));
    return entry;
  }

  clear(): void {
    this.control.value = '';
    if (this.other) this.other.value = '';
    this.assumed = false;
  }

  /** Fills the field with the typical value, unless it has one already. */
  assumeTypical(): void {
    if (!this.isBlank) return;
    const { input, control, listed } = this;
    this.assumed = true;
    if (input.type === 'category') control.value = String(input.levels.indexOf(input.commonest));
    else if (listed) {
      // A median may lie between two of the choices.
      const distances = listed.map((value) => Math.abs(Number(value) - input.fill));
      control.value = String(distances.indexOf(Math.min(...distances)));
    } else control.value = typicalText(input);
  }
}

/** An input that was always blank has no effect, and no field. */
export const fieldsOf = (meta: Meta, data: CalculatorData): Field[] =>
  meta.inputs.flatMap((input, index) => (isEmpty(input) ? [] : new Field(meta, data, index)));
