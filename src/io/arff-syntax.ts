import { type ElrError, quote } from '../core/errors.js';
import { LIMITS, type Reading } from './source.js';

const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
/** The escapes of Java's StreamTokenizer, which Weka reads with: an octal number up to 377, or one character. */
const ESCAPE = /\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))/gs;
const SEPARATORS = /[\s,]*/y;
const BARE_WORD = /[^\s,{}%]+/y;

/** The words of one line of ARFF. Spaces and commas separate them, and `%` starts a comment. */
export class ArffLine {
  private at = 0;

  constructor(
    private readonly text: string,
    readonly line: number,
    private readonly reading: Reading,
  ) {}

  error(fault: string): ElrError {
    return this.reading.error(this.line, fault);
  }

  /** The next character that matters, or nothing at the end. */
  private peek(): string {
    SEPARATORS.lastIndex = this.at;
    SEPARATORS.test(this.text);
    this.at = SEPARATORS.lastIndex;
    const next = this.text.charAt(this.at);
    return next === '%' ? '' : next;
  }

  get done(): boolean {
    return this.peek() === '';
  }

  /** Passes a brace, if it comes next. */
  take(brace: '{' | '}'): boolean {
    const found = this.peek() === brace;
    if (found) this.at++;
    return found;
  }

  /** The next word, without its quotes. `what` says what it should be, for the error if there is none. */
  word(what: string): string {
    const first = this.peek();
    if (first === '' || first === '{' || first === '}')
      throw this.error(`has ${first ? quote(first) : 'nothing'} where ${what} should be.`);
    const word = first === "'" || first === '"' ? this.quoted(first) : this.bare();
    if (word.length > LIMITS.cellLength) throw this.reading.tooLong(this.line, 'a cell', LIMITS.cellLength);
    return word;
  }

  /** The next word, or null for a `?` that is not in quotes. */
  value(what: string): string | null {
    const bare = this.peek() === '?';
    const word = this.word(what);
    return bare && word === '?' ? null : word;
  }

  end(): void {
    if (!this.done) throw this.error(`has ${quote(this.text.slice(this.at))} where it should end.`);
  }

  private bare(): string {
    const start = this.at;
    BARE_WORD.lastIndex = start;
    BARE_WORD.test(this.text);
    this.at = BARE_WORD.lastIndex;
    return this.text.slice(start, this.at);
  }

  private quoted(mark: string): string {
    const start = this.at + 1;
    let end = start;
    while (end < this.text.length && this.text[end] !== mark) end += this.text[end] === '\\' ? 2 : 1;
    if (end >= this.text.length) throw this.error('has a quote that is never closed.');
    this.at = end + 1;
    return this.text
      .slice(start, end)
      .replace(ESCAPE, (_, octal: string | undefined, char: string) =>
        octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[char] ?? char),
      );
  }
}
