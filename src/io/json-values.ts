import type { ByteSource } from './bytes.js';
import { LIMITS, type Reading } from './source.js';
import { readText } from './text.js';

/** An object or an array, and the line on which it starts. */
export interface JsonValue {
  readonly value: object;
  readonly line: number;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN|-?\d[\d.eE+-]*/g;
const AWKWARD = /[:,[]\s*-?(?:\d{16}|NaN|Infinity)/;

/** Puts quotes around Python's NaN and Infinity, and around identifiers too long for a double. */
function quoteAwkward(token: string): string {
  const isLong = /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return isLong || /^-?[NI]/.test(token) ? `"${token}"` : token;
}

/** Finds where each record of a JSON text ends, so that `JSON.parse` can take one at a time. */
class Splitter {
  private line = 1;
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** The start of a record that runs on into the next piece. */
  private held = '';
  private startLine = 1;

  /** `outer` is the depth at which records stand: 1 in an array of records, and otherwise 0. */
  constructor(
    private readonly outer: number,
    private readonly reading: Reading,
  ) {}

  split(text: string): JsonValue[] {
    const values: JsonValue[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (char === '\n') {
        if (this.inString) throw this.reading.error(this.line, 'has a quote that is never closed.');
        this.line++;
      } else if (this.inString) {
        this.inString = this.escaped || char !== '"';
        this.escaped = !this.escaped && char === '\\';
      } else if (this.depth <= this.outer) {
        this.between(char);
        start = at;
      } else if (char === '"') this.inString = true;
      else if (char === '{' || char === '[') this.descend();
      else if ((char === '}' || char === ']') && --this.depth === this.outer)
        values.push(this.parse(text.slice(start, at + 1)));
    }
    if (this.depth > this.outer) this.held += text.slice(start);
    if (this.held.length > LIMITS.jsonValueLength)
      throw this.reading.tooLong(this.startLine, 'a JSON value', LIMITS.jsonValueLength);
    return values;
  }

  end(): void {
    if (this.depth > this.outer)
      throw this.reading.error(this.startLine, 'starts a record that is never closed.');
    if (this.depth > 0) throw this.reading.error(this.line, 'ends before the "]" that closes the records.');
  }

  private between(char: string): void {
    if (char === '[' || (char === '{' && this.depth === this.outer)) {
      this.depth++;
      this.startLine = this.line;
    } else if (char === ']' && this.depth === 1) this.depth--;
    else if (char !== ',' && char.trim())
      throw this.reading.error(
        this.line,
        `has ${JSON.stringify(char)} where a record should start with "{".`,
      );
  }

  private descend(): void {
    if (++this.depth > LIMITS.jsonDepth)
      throw this.reading.error(
        this.line,
        `is nested more than ${LIMITS.jsonDepth} deep, the limit.`,
        'LIMIT',
      );
  }

  private parse(end: string): JsonValue {
    const text = this.held + end;
    this.held = '';
    try {
      return {
        value: JSON.parse(AWKWARD.test(text) ? text.replace(TOKEN, quoteAwkward) : text),
        line: this.startLine,
      };
    } catch (error) {
      throw this.reading.error(
        this.startLine,
        `starts a record that is not valid JSON: ${(error as Error).message}.`,
      );
    }
  }
}

/** The items of one outer array if `inArray`, or else the values that follow each other, some at a time. */
export async function* jsonValues(
  source: ByteSource,
  reading: Reading,
  inArray: boolean,
): AsyncGenerator<JsonValue[]> {
  const splitter = new Splitter(inArray ? 1 : 0, reading);
  for await (const text of readText(source, reading)) yield splitter.split(text);
  splitter.end();
}
