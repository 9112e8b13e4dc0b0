// Numbers as people and spreadsheets write them.

export type DecimalMark = '.' | ',';

/** A number as people write it, under each decimal mark: NaN under one that cannot give it. */
export type WrittenNumber = Readonly<Record<DecimalMark, number>> & {
  /** `%`, a currency sign, or nothing. */
  readonly unit: string;
};

const PARTS = /^([-+]?)([$€£¥]?) ?([-+]?)([\d.,](?:[\d.,' ]*[\d.,])?)(?:e([-+]?\d{1,3}))? ?([%$€£¥]?)$/i;
// Groups of three, or the Indian 12,34,567.
const DIGITS = {
  '.': /^(\d*|[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+|(?:'\d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?$/,
  ',': /^(\d*|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+))(?:,(\d+))?$/,
};
const LONGEST = 400;

/** Reads thousands separators, decimal commas, percent and currency signs, and every kind of minus. */
export function writtenNumber(cell: string): WrittenNumber | undefined {
  if (/^\d{1,15}$/.test(cell)) return { '.': Number(cell), ',': Number(cell), unit: '' };
  if (cell.length > LONGEST || !/^[-+−–－($€£¥\d０-９.,]/.test(cell)) return undefined;
  const text = cell
    .replace(/[−–]/g, '-')
    // Full-width digits and signs, and no-break or thin spaces.
    .replace(/[％-９\s]/g, (character) => character.normalize('NFKC'))
    .replace(/’/g, "'")
    // An accountant's negative. A bare (1) is more often a label or a footnote.
    .replace(/^\((.*[$€£¥.,].*)\)$/, '-$1')
    // A ledger's negative. A bare 1- is more often a grade.
    .replace(/^([^.,]*[.,].*\d)-$/, '-$1');
  const parts = PARTS.exec(text);
  if (!parts) return undefined;
  const [, outerSign, before, innerSign, body, exponent = '0', after] = parts;
  if ((outerSign && innerSign) || (before && after)) return undefined;
  const under = (mark: DecimalMark): number => {
    const [, whole = '', fraction = ''] = DIGITS[mark].exec(body) ?? [];
    // Moving the exponent, unlike dividing by 100, makes 1.1% the same double as 0.011.
    const power = Number(exponent) - (after === '%' ? 2 : 0);
    const value = Number(`${outerSign}${innerSign}${whole.replace(/\D/g, '')}.${fraction}e${power}`);
    return Number.isFinite(value) ? value : Number.NaN;
  };
  const number = { '.': under('.'), ',': under(','), unit: before || after };
  return Number.isNaN(number['.']) && Number.isNaN(number[',']) ? undefined : number;
}
