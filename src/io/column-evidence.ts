// What the cells of a file show of how its numbers and dates are written.
import type { Cell } from '../data/table.js';
import { isPaddedCode } from '../data/values.js';
import { type DateOrder, type WrittenDate, writtenDate } from '../data/written-date.js';
import { type DecimalMark, type WrittenNumber, writtenNumber } from '../data/written-number.js';

/** The form of a column of dates. Any other form is a unit: `%`, a currency sign or nothing. */
export const DATE = 'date';

/** The decimal marks and the date orders that some cell proves, because it has no other reading. */
export class Conventions {
  readonly marks = new Set<DecimalMark>();
  readonly orders = new Set<DateOrder>();

  include(other: Conventions): void {
    for (const mark of other.marks) this.marks.add(mark);
    for (const order of other.orders) this.orders.add(order);
  }
}

/** Whether the cell has two values, as `1,234` has. */
export const isAmbiguous = (number: WrittenNumber): boolean => Math.abs(number['.'] - number[',']) > 0;

/** The evidence of one column. */
export class ColumnEvidence extends Conventions {
  /** How many cells have each form, and how many are text. */
  private forms = new Map<string, number>();
  texts = 0;
  /** Whether some cell is a code such as `007`, which makes the column a category. */
  hasCodes = false;
  /** The first number with two readings, and the separators that such numbers have. */
  ambiguousNumber?: string;
  readonly ambiguousMarks = new Set<string>();
  ambiguousDate?: WrittenDate;
  /** Whether some date cannot have its year first. */
  hasYearLast = false;
  /** Whether some number must have a thousands separator, as `1,234.5` must. */
  hasThousands = false;
  /** The greatest magnitude among the numbers that have one reading. */
  largest = 0;
  /** How many numbers have a decimal comma, and how many of those are two rising choices if it is none, as `1,4` is. */
  commas = 0;
  risingPairs = 0;

  add(cell: NonNullable<Cell>): void {
    const form = typeof cell === 'string' ? this.addText(cell) : typeof cell === 'number' ? '' : undefined;
    if (form === undefined) this.texts++;
    else this.forms.set(form, (this.forms.get(form) ?? 0) + 1);
  }

  private addText(cell: string): string | undefined {
    const number = writtenNumber(cell);
    if (number) {
      this.hasCodes ||= isPaddedCode(cell);
      this.addNumber(number, cell);
      return number.unit;
    }
    const date = writtenDate(cell);
    if (!date) return undefined;
    this.hasYearLast ||= Number.isNaN(date.ymd);
    if (Number.isNaN(date.dmy) !== Number.isNaN(date.mdy))
      this.orders.add(Number.isNaN(date.mdy) ? 'dmy' : 'mdy');
    else if (date.dmy !== date.mdy) this.ambiguousDate ??= date;
    return DATE;
  }

  private addNumber(number: WrittenNumber, cell: string): void {
    if (isAmbiguous(number)) {
      this.ambiguousNumber ??= cell;
      this.ambiguousMarks.add(cell.includes('.') ? '.' : ',');
      return;
    }
    const mark = Number.isNaN(number['.']) ? ',' : '.';
    this.largest = Math.max(this.largest, Math.abs(number[mark]));
    if (number['.'] === number[',']) return;
    this.marks.add(mark);
    this.hasThousands ||= cell.includes(mark === '.' ? ',' : '.');
    if (mark === '.') return;
    this.commas++;
    const pair = /^([1-9]\d?),([1-9]\d?)$/.exec(cell);
    if (pair && Number(pair[1]) < Number(pair[2])) this.risingPairs++;
  }

  /** How many cells are numbers or dates. */
  get values(): number {
    return [...this.forms.values()].reduce((sum, cells) => sum + cells, 0);
  }

  get isMostlyText(): boolean {
    return this.texts > this.values;
  }

  get commonestForm(): string | undefined {
    return [...this.forms].sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  /** A copy. With `recount` it has no counts of cells, since other words for a blank would change those. */
  copy(recount: boolean): ColumnEvidence {
    const copy = Object.assign(new ColumnEvidence(), structuredClone({ ...this }));
    if (recount) [copy.forms, copy.texts] = [new Map(), 0];
    return copy;
  }
}
