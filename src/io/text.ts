import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { ByteSource } from './bytes.js';
import { LIMITS, type Reading } from './source.js';

/** Small enough that a piece and its index stay in the processor's cache. */
const PIECE = 1 << 16;
const NEWLINE = 10;

export const ENCODING_ADVICE = `Name its encoding with ${optionName('encoding')}: windows-1252 for most files from Excel, utf-16le for "Unicode text".`;

function strictDecoder(encoding = 'utf-8'): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    const message = `${optionName('encoding')} takes a name such as utf-8, windows-1252 or utf-16le, not "${encoding}".`;
    throw new ElrError('BAD_OPTION', message, { cause });
  }
}

/** Decodes pieces in turn. Node decodes UTF-8 several times faster when it is given whole characters. */
function pieceDecoder(decoder: TextDecoder): (bytes?: Uint8Array) => string {
  const whole = decoder.encoding === 'utf-8' && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  let between = false;
  return (bytes) => {
    const starts = between;
    between = bytes !== undefined && bytes[bytes.length - 1] < 128;
    return whole && starts && between
      ? whole.decode(bytes)
      : decoder.decode(bytes, { stream: bytes !== undefined });
  };
}

/** The text of a source in pieces of bounded size, with every line end as `\n`. */
export async function* readText(source: ByteSource, { name, options }: Reading): AsyncGenerator<string> {
  const decoder = strictDecoder(options.encoding);
  const decodePiece = pieceDecoder(decoder);
  // A carriage return waits for the next piece, which may open with its line feed.
  let held = '';
  const decode = (bytes?: Uint8Array): string => {
    let text: string;
    try {
      text = held + decodePiece(bytes);
    } catch (cause) {
      throw new ElrError('BAD_FILE', `${name} is not ${decoder.encoding} text. ${ENCODING_ADVICE}`, {
        cause,
      });
    }
    if (!text.includes('\r')) return text;
    held = bytes && text.endsWith('\r') ? '\r' : '';
    return (held ? text.slice(0, -1) : text).replace(/\r\n?/g, '\n');
  };
  for await (const bytes of source.open())
    for (let at = 0; at < bytes.length; at += PIECE) yield decode(bytes.subarray(at, at + PIECE));
  yield decode();
}

/** The start of a text: all of it, or at least `length` characters. */
export async function readStart(pieces: AsyncIterable<string>, length: number): Promise<string> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length >= length) break;
  }
  return text;
}

export function countLines(text: string, end = text.length): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Whole lines, each ended by `\n`, and the number of the first. */
export interface Lines {
  readonly text: string;
  readonly line: number;
}

function joined(first: Uint8Array, second: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(first.length + second.length);
  bytes.set(first);
  bytes.set(second, first.length);
  return bytes;
}

/** A source's bytes in pieces of whole lines. They stop with an empty one at a line that is too long for a piece. */
export async function* readLineBytes(source: ByteSource): AsyncGenerator<Uint8Array> {
  let rest: Uint8Array = new Uint8Array(0);
  for await (const chunk of source.open())
    for (let at = 0; at < chunk.length; at += PIECE) {
      const end = Math.min(at + PIECE, chunk.length);
      const start = at - rest.length;
      const bytes = start >= 0 ? chunk.subarray(start, end) : joined(rest, chunk.subarray(at, end));
      const cut = bytes.length < PIECE / 2 ? 0 : bytes.lastIndexOf(NEWLINE) + 1;
      rest = bytes.subarray(cut);
      if (cut > 0) yield bytes.subarray(0, cut);
      if (rest.length > PIECE) return yield new Uint8Array(0);
    }
  if (rest.length > 0) yield rest.at(-1) === NEWLINE ? rest : joined(rest, Uint8Array.of(NEWLINE));
}

/** Cuts a source at line ends, from line `from` on. */
export async function* readLines(source: ByteSource, reading: Reading, from = 1): AsyncGenerator<Lines> {
  let line = 1;
  let whole = '';
  let partial = '';
  for await (let piece of readText(source, reading)) {
    for (; line < from && piece; line++) {
      const end = piece.indexOf('\n');
      piece = end < 0 ? '' : piece.slice(end + 1);
      if (end < 0) break;
    }
    const cut = piece.lastIndexOf('\n') + 1;
    if (partial.length + (cut ? piece.indexOf('\n') : piece.length) > LIMITS.lineLength)
      throw reading.tooLong(line + countLines(whole), 'a length', LIMITS.lineLength);
    if (cut) {
      whole += partial + piece.slice(0, cut);
      partial = '';
    }
    partial += piece.slice(cut);
    if (whole.length < PIECE / 2) continue;
    yield { text: whole, line };
    line += countLines(whole);
    whole = '';
  }
  if (whole || partial) yield { text: partial ? `${whole}${partial}\n` : whole, line };
}
