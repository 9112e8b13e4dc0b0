// The zip archive of a workbook. Its parts are XML, which is parsed as it is unpacked.
import { type FileEntry, Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { SaxesParser } from 'saxes';
import { ElrError } from '../core/errors.js';
import { type ByteSource, type RandomAccess, randomAccessTo } from './bytes.js';
import { count } from './source.js';

/** The most bytes that the XML of a workbook may unpack to. */
const MAX_XML_BYTES = 250_000_000;

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Receives the elements of a part, by their names without a namespace prefix. */
export interface XmlHandler {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
  /** Whether the rest of the part is not needed. Its checksum is then not checked. */
  readonly isDone?: boolean;
}

export const tooLarge = (name: string, limit: number, unit: string): ElrError =>
  new ElrError('LIMIT', `${name} holds more than ${count(limit)} ${unit}, the limit. Save the sheet as CSV.`);

export const damaged = (name: string, cause?: unknown): ElrError =>
  cause instanceof ElrError
    ? cause
    : new ElrError('BAD_FILE', `${name} is a damaged or cut-off xlsx workbook.`, { cause });

class FileReader extends Reader<RandomAccess> {
  constructor(
    private readonly file: RandomAccess,
    size: number,
  ) {
    super(file);
    this.size = size;
  }

  // The bytes are copied, since zip.js may hand them to a stream that takes them over.
  override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return new Uint8Array(await this.file.read(start, Math.min(start + length, this.size)));
  }
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

function parserFor(handler: XmlHandler): SaxesParser {
  const parser = new SaxesParser({ position: false });
  parser.on('opentag', ({ name, attributes }) => handler.open(localName(name), attributes as Attributes));
  parser.on('closetag', ({ name }) => handler.close?.(localName(name)));
  parser.on('text', (text) => handler.text?.(text));
  parser.on('cdata', (text) => handler.text?.(text));
  return parser;
}

export class Archive {
  private constructor(
    readonly name: string,
    /** By path in lower case, since the paths of a workbook's parts ignore case. */
    private readonly parts: ReadonlyMap<string, FileEntry>,
  ) {}

  static async open(source: ByteSource): Promise<Archive> {
    const file = await randomAccessTo(source);
    const zip = new ZipReader(new FileReader(file, await file.size()), {
      useWebWorkers: false,
      checkCrc32: true,
    });
    const entries = await zip.getEntries().catch((cause: unknown) => {
      throw damaged(source.name, cause);
    });
    const parts = entries.filter(
      (entry): entry is FileEntry => !entry.directory && /\.(?:xml|rels)$/i.test(entry.filename),
    );
    // zip.js stops at a part that unpacks to more than it states.
    if (parts.reduce((bytes, part) => bytes + part.uncompressedSize, 0) > MAX_XML_BYTES)
      throw tooLarge(source.name, MAX_XML_BYTES, 'bytes unpacked');
    return new Archive(source.name, new Map(parts.map((part) => [part.filename.toLowerCase(), part])));
  }

  has(path: string): boolean {
    return this.parts.has(path.toLowerCase());
  }

  async parse(path: string, handler: XmlHandler): Promise<void> {
    const part = this.parts.get(path.toLowerCase());
    if (!part) throw damaged(this.name);
    const parser = parserFor(handler);
    const decoder = new TextDecoder();
    // Damage can look like any other fault, so a fault is reported only after the checksum has passed.
    let fault: unknown;
    function write(bytes: Uint8Array): void {
      if (handler.isDone) throw new Error('The rest of the part is not needed.');
      try {
        if (!fault) parser.write(decoder.decode(bytes, { stream: true }));
      } catch (error) {
        fault = error;
      }
    }
    try {
      await part.getData(new WritableStream({ write }));
      if (fault) throw fault;
      parser.close();
    } catch (cause) {
      if (!handler.isDone) throw damaged(this.name, cause);
    }
  }
}
