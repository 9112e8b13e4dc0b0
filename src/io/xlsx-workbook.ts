// What the sheets of a workbook have in common: their list, the shared strings and the number formats.
import { ElrError } from '../core/errors.js';
import { type Archive, type Attributes, damaged, type XmlHandler } from './xlsx-archive.js';
import { type NumberFormat, numberFormat } from './xlsx-formats.js';

export interface Sheet {
  readonly name: string;
  /** Undefined for a sheet that has no cells, such as a chart. */
  readonly path: string | undefined;
  readonly isVisible: boolean;
}

export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  readonly strings: readonly string[];
  /** By the number of a cell's style. */
  readonly formats: readonly (NumberFormat | undefined)[];
}

const WORKBOOK = 'xl/workbook.xml';

/** Excel writes a character that XML cannot hold, such as a carriage return, as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** Gathers the text of a cell or a shared string. It may come in several runs, and its phonetic guide is left out. */
export class CellText implements XmlHandler {
  private gathered = '';
  private isInText = false;
  private isInGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.isInGuide = true;
    this.isInText = name === 'v' || (name === 't' && !this.isInGuide);
  }

  text(text: string): void {
    if (this.isInText) this.gathered += text;
  }

  close(name: string): void {
    if (name === 'rPh') this.isInGuide = false;
    this.isInText = false;
  }

  take(): string {
    const text = this.gathered;
    this.gathered = '';
    return text.includes('_x') ? unescaped(text) : text;
  }
}

async function readStrings(archive: Archive, path: string): Promise<string[]> {
  const strings: string[] = [];
  const content = new CellText();
  await archive.parse(path, {
    open: (name) => content.open(name),
    text: (text) => content.text(text),
    close: (name) => (name === 'si' ? strings.push(content.take()) : content.close(name)),
  });
  return strings;
}

async function readFormats(archive: Archive, path: string, is1904: boolean): Promise<Workbook['formats']> {
  const codes = new Map<number, string | undefined>();
  const ids: number[] = [];
  // The same elements describe named styles and conditional formats in other sections.
  let section = '';
  await archive.parse(path, {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      else if (name === 'numFmt' && section === 'numFmts') codes.set(Number(numFmtId), formatCode);
      else if (name === 'xf' && section === 'cellXfs') ids.push(Number(numFmtId ?? 0));
    },
    close(name) {
      if (name === section) section = '';
    },
  });
  const formats = new Map([...new Set(ids)].map((id) => [id, numberFormat(id, codes.get(id), is1904)]));
  return ids.map((id) => formats.get(id));
}

/** The parts that the workbook refers to, by id. A part's kind is the last word of its type. */
async function readRelations(archive: Archive): Promise<Map<string, { kind: string; path: string }>> {
  const relations = new Map<string, { kind: string; path: string }>();
  await archive.parse('xl/_rels/workbook.xml.rels', {
    open(name, { Id = '', Type = '', Target = '' }) {
      if (name !== 'Relationship') return;
      const path = decodeURI(new URL(Target, 'file:///xl/').pathname.slice(1));
      relations.set(Id, { kind: Type.slice(Type.lastIndexOf('/') + 1), path });
    },
  });
  return relations;
}

export async function readWorkbook(archive: Archive): Promise<Workbook> {
  if (!archive.has(WORKBOOK))
    throw new ElrError(
      'BAD_FILE',
      `${archive.name} is a zip archive but not an xlsx workbook. Unpack it, or save it as CSV.`,
    );
  const relations = await readRelations(archive);
  function sheetOf(attributes: Attributes): Sheet {
    const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
    const part = relations.get(id ?? '');
    if (id && !part) throw damaged(archive.name);
    const { name = '', state = 'visible' } = attributes;
    return { name, path: part?.kind === 'worksheet' ? part.path : undefined, isVisible: state === 'visible' };
  }
  const sheets: Sheet[] = [];
  let is1904 = false;
  await archive.parse(WORKBOOK, {
    open(name, attributes) {
      if (name === 'workbookPr') is1904 ||= attributes.date1904 === '1' || attributes.date1904 === 'true';
      else if (name === 'sheet') sheets.push(sheetOf(attributes));
    },
  });
  const [stringsPath, stylesPath] = ['sharedStrings', 'styles'].map(
    (wanted) => [...relations.values()].find(({ kind }) => kind === wanted)?.path ?? `xl/${wanted}.xml`,
  );
  return {
    archive,
    sheets,
    strings: archive.has(stringsPath) ? await readStrings(archive, stringsPath) : [],
    formats: archive.has(stylesPath) ? await readFormats(archive, stylesPath, is1904) : [],
  };
}
