// The file container; docs/reference/file-formats.md has the layout. Reading it executes nothing.
import { ElrError } from '../core/errors.js';

const MAGIC = '\x89ELR\r\n\x1a\n';
const FORMAT_VERSION = 2;
/** The magic number, then four 32-bit words: version, checksum, file length and header length. */
const PREFIX_BYTES = 24;
const CHECKED_FROM = 16;

export interface Container {
  /** Anything that JSON keeps. */
  readonly meta: unknown;
  readonly arrays: Readonly<Record<string, Float64Array>>;
}

type Section = [name: string, bytesPerValue: 4 | 8, length: number];

let crcTable: Int32Array | undefined;

/** CRC-32, as in gzip. */
function checksum(bytes: Uint8Array): number {
  crcTable ??= new Int32Array(256).map((_, value) => {
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
    return value;
  });
  let crc = -1;
  for (let at = CHECKED_FROM; at < bytes.length; at++) crc = crcTable[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

export function writeContainer({ meta, arrays }: Container): Uint8Array<ArrayBuffer> {
  // An array is kept as f32 only where that loses nothing.
  const bodies = Object.values(arrays).map((values) =>
    values.every((value) => Math.fround(value) === value) ? new Float32Array(values) : values,
  );
  const sections = Object.keys(arrays).map((name, i) => [
    name,
    bodies[i].BYTES_PER_ELEMENT,
    bodies[i].length,
  ]);
  const header = new TextEncoder().encode(JSON.stringify({ meta, sections }));
  const parts = [header, ...bodies];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.byteLength, PREFIX_BYTES));
  let at = PREFIX_BYTES;
  for (const part of parts) {
    bytes.set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength), at);
    at += part.byteLength;
  }
  bytes.set([...MAGIC].map((letter) => letter.charCodeAt(0)));
  const words = new Uint32Array(bytes.buffer, MAGIC.length, 4);
  words.set([FORMAT_VERSION, 0, bytes.length, header.length]);
  words[1] = checksum(bytes);
  return bytes;
}

export const isContainer = (start: Uint8Array): boolean =>
  String.fromCharCode(...start.subarray(0, MAGIC.length)) === MAGIC;

const refuse = (text: string): ElrError => new ElrError('BAD_MODEL', text);

/** The format of a file that `readContainer` has accepted. */
export const formatVersion = (bytes: Uint8Array): number => bytes[MAGIC.length];

/** `bytes` must start at the beginning of its buffer. `kind` is what the file is expected to be, for messages. */
export function readContainer(bytes: Uint8Array, kind = 'model'): Container {
  const start = String.fromCharCode(...bytes.subarray(0, 64));
  if (!start) throw refuse(`The ${kind} file is empty.`);
  if (!MAGIC.startsWith(start.slice(0, MAGIC.length))) {
    const page = /^(\xef\xbb\xbf)?\s*</.test(start);
    throw refuse(
      page
        ? `This is a web page, not a ${kind} file: check the address it came from.`
        : `This is not an extreme-logistic ${kind} file.`,
    );
  }
  if (bytes.length < PREFIX_BYTES)
    throw refuse(`The ${kind} file is truncated: it has only ${bytes.length} bytes.`);
  const [version, expected, length, headerLength] = new Uint32Array(bytes.buffer, MAGIC.length, 4);
  if (version > FORMAT_VERSION) {
    const found = `The ${kind} file has format version ${version}, and this release reads up to ${FORMAT_VERSION}`;
    throw new ElrError('UNSUPPORTED_MODEL', `${found}. Update extreme-logistic.`);
  }
  if (bytes.length < length)
    throw refuse(`The ${kind} file is truncated: it has ${bytes.length} of ${length} bytes.`);
  if (version < 1 || checksum(bytes) !== expected)
    throw refuse(`The ${kind} file is corrupt: its checksum does not match.`);

  let at = PREFIX_BYTES + headerLength;
  const { meta, sections } = JSON.parse(new TextDecoder().decode(bytes.subarray(PREFIX_BYTES, at)));
  const entries = (sections as Section[]).map(([name, size, count]) => {
    const end = at + size * count;
    if (!(end >= at && end <= length))
      throw refuse(`The ${kind} file is corrupt: a section runs past its end.`);
    const { buffer } = bytes.slice(at, end);
    at = end;
    return [name, size === 4 ? new Float64Array(new Float32Array(buffer)) : new Float64Array(buffer)];
  });
  return { meta, arrays: Object.fromEntries(entries) };
}
