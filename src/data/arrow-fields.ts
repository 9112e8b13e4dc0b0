// An Arrow schema as fields. It describes types as both apache-arrow and Flechette, which reads the files, do.
import {
  binaryCell,
  dateCell,
  decimalCell,
  durationCell,
  hexCell,
  integerCell,
  PER_SECOND,
  plainCell,
  type ToCell,
  timeCell,
  timestampCell,
} from './typed-cells.js';
import type { Field } from './typed-columns.js';

export interface ArrowType {
  readonly typeId: number;
  readonly unit?: number;
  readonly scale?: number;
  /** The type of a dictionary's values. */
  readonly dictionary?: ArrowType;
  readonly children?: readonly ArrowField[] | null;
  /** The length of a fixed-size list, under each library's name for it. */
  readonly listSize?: number;
  readonly stride?: number;
}

export interface ArrowField {
  readonly name: string;
  readonly type: ArrowType;
}

export interface ArrowSchema {
  readonly fields: readonly ArrowField[];
  readonly metadata?: ReadonlyMap<string, string> | null;
}

/** A field, with the position of its column in the schema and the keys that lead to it through structs. */
export type LocatedField = Field & { readonly column: number; readonly keys: readonly string[] };

/** Arrow's types, in the order of the numbers that the format gives them. */
const TYPES = [
  'None',
  'Null',
  'Int',
  'Float',
  'Binary',
  'Utf8',
  'Bool',
  'Decimal',
  'Date',
  'Time',
  'Timestamp',
  'Interval',
  'List',
  'Struct',
  'Union',
  'FixedSizeBinary',
  'FixedSizeList',
  'Map',
  'Duration',
  'LargeBinary',
  'LargeUtf8',
  'LargeList',
  'RunEndEncoded',
  'BinaryView',
  'Utf8View',
  'ListView',
  'LargeListView',
] as const;

/** Dictionaries and runs are ways to store the values of another type. */
function valueType(type: ArrowType): ArrowType {
  const inner = TYPES[type.typeId] === 'RunEndEncoded' ? type.children?.[1].type : type.dictionary;
  return inner ? valueType(inner) : type;
}

/** apache-arrow gives a decimal as 32-bit words in two's complement, the lowest first. */
function unscaled(value: unknown): unknown {
  if (typeof value !== 'object') return value;
  const words = Array.from(value as Uint32Array);
  const bits = words.reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);
  return BigInt.asIntN(32 * words.length, bits);
}

function converter({ typeId, unit = 0, scale = 0 }: ArrowType): ToCell | undefined {
  const perSecond = Object.values(PER_SECOND)[unit];
  switch (TYPES[typeId]) {
    case 'Null':
    case 'Bool':
    case 'Float':
    case 'Utf8':
    case 'LargeUtf8':
    case 'Utf8View':
      return plainCell;
    case 'Int':
      return integerCell;
    case 'Decimal': {
      const toCell = decimalCell(scale);
      return (value) => toCell(unscaled(value));
    }
    case 'Date':
      return dateCell;
    case 'Timestamp': {
      // Flechette gives the stored integer, and apache-arrow gives milliseconds.
      const stored = timestampCell(perSecond);
      return (value) => (typeof value === 'bigint' ? stored(value) : dateCell(value));
    }
    case 'Time':
      return timeCell(perSecond);
    case 'Duration':
      return durationCell(perSecond);
    case 'Binary':
    case 'LargeBinary':
    case 'BinaryView':
      return binaryCell;
    case 'FixedSizeBinary':
      return hexCell;
    default:
      return undefined;
  }
}

function describe(name: string, type: ArrowType): Field {
  const toCell = converter(type);
  if (toCell) return { name, kind: 'value', toCell };
  const typeName = TYPES[type.typeId] ?? 'unknown';
  if (!typeName.includes('List') || !type.children)
    return { name, kind: 'unreadable', holds: `values of the type ${typeName}` };
  const item = valueType(type.children[0].type);
  const toItem = ['Int', 'Float', 'Decimal'].includes(TYPES[item.typeId]) && converter(item);
  if (!toItem) return { name, kind: 'unreadable', holds: 'lists of something other than numbers' };
  return { name, kind: 'numbers', toCell: toItem, size: type.listSize ?? type.stride };
}

export function arrowFields({ fields }: ArrowSchema): LocatedField[] {
  function flatten(field: ArrowField, column: number, above: readonly string[]): LocatedField[] {
    const type = valueType(field.type);
    const path = [...above, field.name];
    if (TYPES[type.typeId] === 'Struct')
      return (type.children ?? []).flatMap((child) => flatten(child, column, path));
    return [{ ...describe(path.join('.'), type), column, keys: path.slice(1) }];
  }
  return fields.flatMap((field, column) => flatten(field, column, []));
}

/** A field's values in some rows. `valueAt` gives a row of the column, which may be a struct around the field. */
export function fieldValues(
  { keys }: LocatedField,
  start: number,
  end: number,
  valueAt: (row: number) => unknown,
): unknown[] {
  const values: unknown[] = [];
  for (let row = start; row < end; row++) {
    let value = valueAt(row);
    for (const key of keys) value = (value as Record<string, unknown> | null)?.[key];
    values.push(value ?? null);
  }
  return values;
}
