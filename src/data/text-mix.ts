// Tells a column of categories from a column of numbers that has some text in it. All the rows are counted, since a
// file may be sorted.
import { ElrError, type Place, quote, type Warning } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import { describeCell } from './columns.js';
import type { Batch } from './table.js';
import { isPaddedCode, type Label } from './values.js';
import { writtenDate } from './written-date.js';
import { writtenNumber } from './written-number.js';

/** Up to this many different whole numbers may be the codes of a category, such as stages 1, 2, 3 and 3b. */
export const FEW_VALUES = 12;

/** `found` describes the cell, and `reason` goes on from "the column". */
export const strayError = (found: string, reason: string, place?: Place): ElrError =>
  new ElrError(
    'BAD_VALUE',
    `${found}, but the column ${reason}. Correct the cell, read it as blank with ${optionName('missing')}, ` +
      `or name the column in ${optionName('categorical')} or ${optionName('ignore')}.`,
    { place },
  );

type Kind = 'number' | 'code' | 'text';

function kindOf(cell: Label): Kind {
  if (typeof cell !== 'string') return typeof cell === 'number' ? 'number' : 'text';
  if (isPaddedCode(cell)) return 'code';
  return (writtenNumber(cell) ?? writtenDate(cell)) ? 'number' : 'text';
}

interface Tally {
  levels: number;
  rows: number;
  /** Its first cell, described. */
  first: string;
  place?: Place;
}

const tally = (): Tally => ({ levels: 0, rows: 0, first: '', place: undefined });

export class TextMix {
  private readonly kinds: Record<Kind, Tally> = { number: tally(), code: tally(), text: tally() };
  private readonly ofLevel: Tally[] = [];

  constructor(
    private readonly column: number,
    private readonly name: string,
  ) {}

  /** The cells' levels are at every `stride`-th place from `offset`. They are numbered in order of appearance. */
  add(
    cells: readonly (Label | null)[],
    batch: Batch,
    levels: Float64Array,
    offset: number,
    stride: number,
  ): void {
    for (let row = 0; ; ) {
      row = this.countKnown(levels, offset, stride, row, batch.rows);
      if (row === batch.rows) return;
      const kind = this.kinds[kindOf(cells[row] as Label)];
      if (kind.levels++ === 0) {
        kind.first = describeCell(batch, this.column, this.name, row);
        kind.place = { ...batch.locate?.(row), column: this.name };
      }
      this.ofLevel.push(kind);
    }
  }

  /** Counts rows until one has a new level, and returns that row, or else `end`. */
  private countKnown(
    levels: Float64Array,
    offset: number,
    stride: number,
    first: number,
    end: number,
  ): number {
    for (let row = first; row < end; row++) {
      const level = levels[offset + row * stride];
      if (level >= this.ofLevel.length) return row;
      if (level >= 0) this.ofLevel[level | 0].rows++;
    }
    return end;
  }

  /** Many numbers beside a few texts are measurements, even if `<0.1` is in most rows. */
  refuseMeasurements(): void {
    const { number, code, text } = this.kinds;
    if (code.levels === 0 && text.levels > 0 && number.levels > Math.max(FEW_VALUES, 3 * text.levels))
      throw strayError(text.first, `has ${number.levels} different numbers`, text.place);
  }

  /** A warning if most of the `rows` with a value are numbers, and a few cells made the column a category. */
  doubt(rows: number): Warning | undefined {
    const { number, code, text } = this.kinds;
    if (2 * number.rows <= rows) return undefined;
    const byText = code.levels === 0 && text.levels > 0;
    if (!byText && !(code.levels > 0 && number.levels > FEW_VALUES)) return undefined;
    const way = byText
      ? `correct the cell or read it as blank with ${optionName('missing')}`
      : 'remove the leading zeros';
    const message =
      `${(byText ? text : code).first}, so the column was treated as ${this.ofLevel.length} categories. ` +
      `If it is a number, ${way}; if not, name ${quote(this.name)} in ${optionName('categorical')}.`;
    return { code: 'numbers-as-categories', column: this.name, message };
  }
}
