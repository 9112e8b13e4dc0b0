// A Parquet schema as fields.
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import {
  binaryCell,
  dateCell,
  decimalCell,
  hexCell,
  integerCell,
  PER_SECOND,
  plainCell,
  type ToCell,
  timeCell,
  timestampCell,
} from '../data/typed-cells.js';
import type { Field } from '../data/typed-columns.js';
import { DAY_MS } from '../data/values.js';

/** A field, with the path from the schema's root to the column that stores it. */
export type ParquetField = Field & { readonly schemaPath: SchemaTree[] };

const UNITS = {
  MILLIS: PER_SECOND.milliseconds,
  MICROS: PER_SECOND.microseconds,
  NANOS: PER_SECOND.nanoseconds,
};

/** A type is annotated in a newer way, an older way, or both. */
const annotation = ({ logical_type, converted_type }: SchemaElement): string | undefined =>
  logical_type?.type ?? converted_type;

export const isText = (element: SchemaElement): boolean =>
  ['STRING', 'UTF8', 'ENUM', 'JSON'].includes(annotation(element) ?? '');

/** A long decimal is stored as bytes in two's complement, the highest first. */
function unscaled(value: unknown): unknown {
  if (!(value instanceof Uint8Array)) return value;
  return BigInt.asIntN(
    8 * value.length,
    value.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n),
  );
}

function numberConverter(element: SchemaElement): ToCell | undefined {
  const { type, logical_type: logical } = element;
  const name = annotation(element);
  if (name === 'FLOAT16') return (value) => parseFloat16(value as Uint8Array);
  if (name === 'DECIMAL') {
    const toCell = decimalCell((logical?.type === 'DECIMAL' ? logical.scale : element.scale) ?? 0);
    return (value) => toCell(unscaled(value));
  }
  if (type === 'FLOAT' || type === 'DOUBLE') return plainCell;
  if ((type !== 'INT32' && type !== 'INT64') || !/^U?INT/.test(name ?? 'INT')) return undefined;
  const isSigned = logical?.type === 'INTEGER' ? logical.isSigned : !name?.startsWith('UINT');
  if (isSigned) return integerCell;
  return type === 'INT32'
    ? (value) => (value as number) >>> 0
    : (value) => integerCell(BigInt.asUintN(64, value as bigint));
}

function otherConverter(element: SchemaElement): ToCell | undefined {
  const { type, logical_type: logical } = element;
  const name = annotation(element);
  if (type === 'BOOLEAN' || isText(element) || name === 'NULL') return plainCell;
  if (type === 'INT96') return timestampCell(UNITS.NANOS);
  if (name === 'DATE') return (days) => dateCell((days as number) * DAY_MS);
  if (name?.startsWith('TIME')) {
    const unit = logical && 'unit' in logical ? logical.unit : name.endsWith('MILLIS') ? 'MILLIS' : 'MICROS';
    return (name.startsWith('TIMESTAMP') ? timestampCell : timeCell)(UNITS[unit]);
  }
  if (name !== undefined && name !== 'UUID') return undefined;
  return type === 'BYTE_ARRAY' ? binaryCell : hexCell;
}

const isRepeated = ({ element }: SchemaTree): boolean => element.repetition_type === 'REPEATED';

/** The path from a list down to its item, which writers wrap in up to two groups. */
function itemPath(list: SchemaTree): SchemaTree[] {
  if (isRepeated(list)) return [];
  const [repeated] = list.children;
  return repeated.children.length === 1 ? [repeated, repeated.children[0]] : [repeated];
}

function flatten(schemaPath: SchemaTree[]): ParquetField[] {
  const node = schemaPath[schemaPath.length - 1];
  const name = node.path.join('.');
  const unreadable = (holds: string): ParquetField[] => [{ name, kind: 'unreadable', holds, schemaPath }];
  if (isRepeated(node) || isListLike(node)) {
    const path = [...schemaPath, ...itemPath(node)];
    const toCell =
      path.slice(1).filter(isRepeated).length === 1 && numberConverter(path[path.length - 1].element);
    if (!toCell) return unreadable('lists of something other than numbers');
    return [{ name, kind: 'numbers', toCell, schemaPath: path }];
  }
  if (isMapLike(node)) return unreadable('values of the type Map');
  if (node.children.length > 0 && annotation(node.element) === undefined)
    return node.children.flatMap((child) => flatten([...schemaPath, child]));
  const toCell = numberConverter(node.element) ?? otherConverter(node.element);
  if (!toCell) return unreadable(`values of the type ${annotation(node.element)}`);
  return [{ name, kind: 'value', toCell, schemaPath }];
}

export const parquetFields = (root: SchemaTree): ParquetField[] =>
  root.children.flatMap((child) => flatten([root, child]));
