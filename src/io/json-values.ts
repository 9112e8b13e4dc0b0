// The records of a JSON text, found as it streams.
import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { ElrError } from '../core/errors.js';
import type { ByteSource } from './bytes.js';
import { count, type Reading } from './source.js';
import { countLines, readText } from './text.js';

/** An object or an array, and the line on which it starts. */
export interface JsonValue {
  readonly value: object;
  readonly line: number;
}

type Token = Parameters<TokenParser['write']>[0];

/** The limits of one record, or of a file that is one object. Such a value is held in memory whole. */
const JSON_LIMITS = {
  depth: 64,
  characters: 128_000_000,
  values: 20_000_000,
  containers: 4_000_000,
  keys: 4_000_000,
};
/** How much text may wait for the end of a record before it goes to the streaming parser. */
const MAX_WAITING = 1 << 20;

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN|-?\d[\d.eE+-]*/g;
const NEEDS_QUOTES = /[:,[]\s*-?(?:\d{16}|NaN|Infinity)/;
/** Python writes these words, which JSON does not have. They are read as text. */
const PYTHON_WORD = /(-?Infinity|NaN)/;

/** An integer too long for a double, such as an id, is read as text to keep its digits. */
const isLongInteger = (token: string): boolean =>
  token.length > 15 && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

export const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

function isDeeperThan(value: object, levels: number): boolean {
  if (levels === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value))
    if (isNested(item) && isDeeperThan(item, levels - 1)) return true;
  return false;
}

/** Undefined if the text is not one whole object or array within the limit of depth. */
function parseWhole(text: string): object | undefined {
  const quoted = (token: string): string =>
    isLongInteger(token) || /^-?[NI]/.test(token) ? `"${token}"` : token;
  try {
    const value: unknown = JSON.parse(NEEDS_QUOTES.test(text) ? text.replace(TOKEN, quoted) : text);
    const isFlat = !text.includes('{', 1) && !text.includes('[', 1);
    return isNested(value) && (isFlat || !isDeeperThan(value, JSON_LIMITS.depth)) ? value : undefined;
  } catch {
    return undefined;
  }
}

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return (isLongInteger(text) ? text : Number(text)) as number;
  }
}

/** Reads records however they are laid out and however long they are, and says what is wrong with a bad one. */
class StreamingParser {
  private readonly tokenizer = new ExactTokenizer({ separator: '\n', emitPartialTokens: true });
  private readonly parser = new TokenParser({ separator: '', paths: ['$'] });
  private found: JsonValue[] = [];
  private depth = 0;
  /** By depth, the keys of each open object. One with many millions is very slow to build. */
  private readonly keys: number[] = [];
  /** Whether the text that was last written ends inside a string. */
  private isInString = false;
  /** The letters at the end of a piece, which may be the start of one of Python's words. */
  private held = '';
  /** Where the open record starts, and its size so far. */
  private record = { line: 0, characters: 0, values: 0, containers: 0 };

  /** `outer` is the depth at which records stand: 1 in an array of records, and otherwise 0. */
  constructor(
    private readonly outer: number,
    private line: number,
    private readonly reading: Reading,
  ) {
    this.tokenizer.onToken = (token) => this.take(token);
    this.parser.onValue = ({ value }) => this.found.push({ value: value as object, line: this.record.line });
  }

  write(piece: string): JsonValue[] {
    const text = this.held + piece;
    this.held = piece ? (/-?[A-Za-z]{0,8}$/.exec(text.slice(-9))?.[0] ?? '') : '';
    const parts = text.slice(0, text.length - this.held.length).split(PYTHON_WORD);
    for (const [at, part] of parts.entries()) this.tokenize(at % 2 && !this.isInString ? `"${part}"` : part);
    if (this.depth > this.outer) this.record.characters += piece.length;
    if (this.record.characters > JSON_LIMITS.characters)
      throw this.reading.tooLong(this.record.line, 'a JSON value', JSON_LIMITS.characters);
    return this.found.splice(0);
  }

  end(): void {
    this.write('');
    if (this.depth > this.outer)
      throw this.reading.error(this.record.line, 'starts a record that is never closed.');
    if (this.depth > 0) throw this.reading.error(this.line, 'ends before the "]" that closes the records.');
    // A line end completes a stray number or word after the last record, which is then refused.
    this.tokenize('\n');
  }

  private tokenize(text: string): void {
    if (!text) return;
    try {
      this.tokenizer.write(text);
    } catch (cause) {
      if (cause instanceof ElrError) throw cause;
      const fault = (cause as Error).message.replace(/ (?:at chunk position|in state).*/s, '');
      if (fault === 'Unexpected "\n"')
        throw this.reading.error(this.line, 'has a quote that is never closed, or a word that is cut short.');
      if (this.depth <= this.outer) throw this.misplaced(fault.replace('Unexpected ', ''));
      throw this.reading.error(
        this.record.line,
        `starts a record that is not valid JSON: ${fault} on line ${this.line}.`,
      );
    }
  }

  private misplaced(found: string): ElrError {
    return this.reading.error(this.line, `has ${found} where a record should start with "{".`);
  }

  private take(token: Token): void {
    const { token: type, partial } = token;
    this.isInString = partial === true && type === TokenType.STRING;
    if (partial) return;
    if (type === TokenType.SEPARATOR) this.line++;
    else if (this.depth > this.outer) this.takeInRecord(token);
    else if (
      this.depth === this.outer &&
      (type === TokenType.LEFT_BRACE || type === TokenType.LEFT_BRACKET)
    ) {
      this.record = { line: this.line, characters: 0, values: 0, containers: 0 };
      this.takeInRecord(token);
    } else if (type === TokenType.LEFT_BRACKET) this.depth++;
    else if (type === TokenType.RIGHT_BRACKET && this.depth > 0) this.depth--;
    else if (type !== TokenType.COMMA) throw this.misplaced(JSON.stringify(String(token.value).slice(0, 20)));
  }

  private takeInRecord(token: Token): void {
    const { token: type } = token;
    if (type === TokenType.LEFT_BRACE || type === TokenType.LEFT_BRACKET) {
      if (++this.depth > JSON_LIMITS.depth)
        throw this.reading.error(
          this.line,
          `is nested more than ${JSON_LIMITS.depth} deep, the limit.`,
          'LIMIT',
        );
      this.keys[this.depth] = 0;
      this.check(++this.record.containers, JSON_LIMITS.containers, 'objects and arrays');
    } else if (type === TokenType.COMMA) this.check(++this.record.values, JSON_LIMITS.values, 'values');
    else if (type === TokenType.COLON)
      this.check(++this.keys[this.depth], JSON_LIMITS.keys, 'keys in one object');
    this.parser.write(token);
    if (type === TokenType.RIGHT_BRACE || type === TokenType.RIGHT_BRACKET) this.depth--;
  }

  private check(found: number, limit: number, what: string): void {
    if (found <= limit) return;
    const fault = `starts a JSON value that holds more than ${count(limit)} ${what}, the limit. Save the data as JSON Lines.`;
    throw this.reading.error(this.record.line, fault, 'LIMIT');
  }
}

/** The records at the start of a text, how much of it they take, and whether what follows is not a record. */
type Taken = [records: JsonValue[], length: number, isStuck: boolean];

function takeLines(text: string, firstLine: number): Taken {
  const records: JsonValue[] = [];
  let start = 0;
  for (let end = text.indexOf('\n'), line = firstLine; end >= 0; end = text.indexOf('\n', start), line++) {
    const written = text.slice(start, end);
    const value = written.trim() ? parseWhole(written) : null;
    if (value === undefined) return [records, start, true];
    if (value) records.push({ value, line });
    start = end + 1;
  }
  return [records, start, false];
}

/** Cuts after the last item of an array that seems to have ended. If the text up to there parses, it has. */
function takeItems(text: string, line: number): Taken {
  const [opener, closer] = /^\s*\[/.test(text) ? '[]' : '{}';
  const length = new RegExp(`^[^]*\\${closer}\\s*,(?=\\s*\\${opener})`).exec(text)?.[0].length ?? 0;
  if (length === 0) return [[], 0, false];
  const items = parseWhole(`[${text.slice(0, length - 1)}]`) as unknown[] | undefined;
  // The items of an array are known by their position, so their lines are not needed.
  return items?.every(isNested) ? [items.map((value) => ({ value, line })), length, false] : [[], 0, true];
}

/**
 * The items of one outer array if `inArray`, or else the values that follow each other, some at a time.
 * `JSON.parse` is several times quicker than the streaming parser, so it reads for as long as it can.
 */
export async function* jsonValues(
  source: ByteSource,
  reading: Reading,
  inArray: boolean,
): AsyncGenerator<JsonValue[]> {
  let streaming: StreamingParser | undefined;
  let waiting = '';
  let line = 1;
  let isOpen = false;
  function stream(): StreamingParser {
    const parser = new StreamingParser(inArray ? 1 : 0, line, reading);
    if (isOpen) parser.write('[');
    return parser;
  }
  for await (const piece of readText(source, reading)) {
    if (streaming) {
      yield streaming.write(piece);
      continue;
    }
    waiting += piece;
    if (inArray && !isOpen && waiting.includes('[')) {
      isOpen = true;
      waiting = waiting.replace('[', '');
    }
    const [records, length, isStuck] = (inArray ? takeItems : takeLines)(waiting, line);
    yield records;
    line += countLines(waiting, length);
    waiting = waiting.slice(length);
    if (!isStuck && waiting.length <= MAX_WAITING) continue;
    streaming = stream();
    yield streaming.write(waiting);
    waiting = '';
  }
  streaming ??= stream();
  yield streaming.write(waiting);
  streaming.end();
}
