// One column of one row group of a Parquet file, decoded a page at a time.
import crc32 from 'crc-32';
import { gunzipSync } from 'fflate';
import { decompress as decompressZstd } from 'fzstd';
import type { ColumnMetaData, Compressors, SchemaTree } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getMaxDefinitionLevel } from 'hyparquet/src/schema.js';
import { decompressBlock } from 'lz4js';
import { ElrError, quote } from '../core/errors.js';
import { isText, type ParquetField } from './parquet-fields.js';
import { count } from './source.js';

type Decoder = Parameters<typeof readPage>[2];
type Page = ReturnType<typeof readPage>;
type Values = ArrayLike<unknown> & { slice(start: number, end: number): Values };

/** What one page may unpack to. Writers make pages of about 1 MB, and DuckDB of up to 100 MB. */
const PAGE_LIMITS = { bytes: 1_000_000_000, values: 32_000_000 };

/** The codecs besides Snappy, which hyparquet has built in. */
const COMPRESSORS: Compressors = {
  GZIP: (packed, length) => gunzipSync(packed, { out: new Uint8Array(length) }),
  ZSTD: (packed, length) => decompressZstd(packed, new Uint8Array(length)),
  LZ4_RAW(packed, length) {
    const bytes = new Uint8Array(length);
    return bytes.subarray(0, decompressBlock(packed, bytes, 0, packed.length, 0));
  },
};

/** Asks hyparquet for text and otherwise for the stored values, since its own conversions round. */
function decoderOf({ schemaPath }: ParquetField, { type, codec, path_in_schema }: ColumnMetaData): Decoder {
  const { element } = schemaPath[schemaPath.length - 1];
  return {
    pathInSchema: path_in_schema,
    type,
    codec,
    compressors: COMPRESSORS,
    schemaPath,
    element: { ...element, converted_type: undefined, logical_type: undefined },
    utf8: isText(element),
    parsers: { ...DEFAULT_PARSERS, timestampFromNanoseconds: (nanoseconds) => nanoseconds },
  };
}

function* dataPages(bytes: Uint8Array, decoder: Decoder, file: string): Generator<Page> {
  const column = `Column ${quote(decoder.pathInSchema.join('.'))} of ${file}`;
  if (!['UNCOMPRESSED', 'SNAPPY', ...Object.keys(COMPRESSORS)].includes(decoder.codec))
    throw new ElrError(
      'BAD_FILE',
      `${column} is compressed with ${decoder.codec}, which is not supported. Save it with Snappy, Zstandard or gzip.`,
    );
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  let dictionary: Page['data'];
  while (reader.offset < bytes.length) {
    const header = parquetHeader(reader);
    const packed = bytes.subarray(reader.offset, reader.offset + header.compressed_page_size);
    if (packed.length !== header.compressed_page_size) throw new Error('A page runs past its column.');
    if (header.crc !== undefined && header.crc !== crc32.buf(packed))
      throw new Error('A page fails its checksum.');
    const values =
      (header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header)?.num_values ??
      0;
    if (header.uncompressed_page_size > PAGE_LIMITS.bytes || values > PAGE_LIMITS.values)
      throw new ElrError(
        'LIMIT',
        `${column} has a page of more than ${count(PAGE_LIMITS.bytes)} bytes or ${count(PAGE_LIMITS.values)} values, the limit. Save it in smaller row groups.`,
      );
    const page = readPage(reader, header, decoder, dictionary, 0);
    if (header.type === 'DICTIONARY_PAGE') dictionary = convert(page.data ?? [], decoder);
    else if (Array.isArray(page.data) && page.data.includes(undefined))
      throw new Error('A value is not in its dictionary.');
    else yield page;
  }
}

/** The rows of each page. A value's definition level is below the greatest if it, or a struct around it, is null. */
function* valueRows(pages: Iterable<Page>, schemaPath: SchemaTree[]): Generator<Values> {
  const defined = getMaxDefinitionLevel(schemaPath);
  for (const { data = [], definitionLevels: levels = [] } of pages) {
    let next = 0;
    if (levels.length <= data.length) yield data;
    else yield Array.from(levels, (level) => (level === defined ? data[next++] : null));
  }
}

/** As `valueRows`, for lists. A repetition level of 0 starts a row, and a row may run on into the next page. */
function* listRows(pages: Iterable<Page>, schemaPath: SchemaTree[]): Generator<Values> {
  const defined = getMaxDefinitionLevel(schemaPath);
  const repeated = schemaPath.findLastIndex(({ element }) => element.repetition_type === 'REPEATED');
  const hasItem = getMaxDefinitionLevel(schemaPath.slice(0, repeated + 1));
  let rows: (unknown[] | null)[] = [];
  let list: unknown[] = [];
  for (const { data = [], definitionLevels: levels = [], repetitionLevels = [] } of pages)
    for (let at = 0, next = 0; at < levels.length; at++) {
      if (repetitionLevels[at] === 0) {
        if (rows.length === 256) {
          yield rows;
          rows = [];
        }
        list = [];
        rows.push(levels[at] < hasItem - 1 ? null : list);
      }
      if (levels[at] >= hasItem) list.push(levels[at] === defined ? data[next++] : null);
    }
  yield rows;
}

/** Reads ranges of rows from a column chunk. It keeps one page, so it is quick when the ranges come in order. */
export class ColumnChunk {
  private runs: Iterator<Values> | undefined;
  /** The rows that are decoded, and the number of the first. */
  private run: Values = [];
  private first = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly field: ParquetField,
    private readonly metadata: ColumnMetaData,
    private readonly file: string,
  ) {}

  private moveTo(row: number): void {
    if (!this.runs || row < this.first) {
      const pages = dataPages(this.bytes, decoderOf(this.field, this.metadata), this.file);
      this.runs = (this.field.kind === 'numbers' ? listRows : valueRows)(pages, this.field.schemaPath);
      [this.run, this.first] = [[], 0];
    }
    while (row >= this.first + this.run.length) {
      const next = this.runs.next();
      if (next.done) throw new Error('A column has fewer rows than its row group.');
      this.first += this.run.length;
      this.run = next.value;
    }
  }

  values(start: number, end: number): ArrayLike<unknown> {
    const parts: Values[] = [];
    for (let row = start; row < end; row = this.first + this.run.length) {
      this.moveTo(row);
      parts.push(this.run.slice(row - this.first, end - this.first));
    }
    return parts.length === 1 ? parts[0] : ([] as unknown[]).concat(...parts.map((part) => Array.from(part)));
  }
}
