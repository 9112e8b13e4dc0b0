// Decides which blocks of a document are shown. Small counts are hidden here, and nowhere else.
import { quote, type Warning } from '../core/errors.js';
import type { Block, Content, Fact, Lazy, Notice } from './blocks.js';
import { isSmall } from './small-counts.js';

/** Rewrites a message of the library so that it names options as the reader knows them. */
export type Respell = (message: string) => string;

type Chosen = Content | { readonly warnings: readonly Warning[] };

const HIDING =
  'Counts from 1 to 10 are hidden. Small groups are pooled, curves are drawn in steps of at least 11 rows, and figures that would give such a count away are left out.';

/** Warnings that quote no cell and count no rows. */
const HARMLESS_WARNINGS = [
  'constant-column',
  'empty-column',
  'id-column',
  'row-number',
  'reversed-score',
  'marginal-judging',
];

/** What a page says of a column in place of the warnings that quote a cell of one row. */
const WITHOUT_CELL: Readonly<Record<string, string>> = {
  'out-of-range': 'has values outside the training range',
  'unseen-level': 'has a level not seen in training, or too rare there',
};

/** What is said, where small counts are hidden, in place of the commonest warnings that count rows. */
const WITHOUT_COUNT: Readonly<Record<string, string>> = {
  'merged-levels': 'Spellings that differ only in case were merged',
  'missing-target': 'Rows with no outcome were left out',
  missing: 'Blanks were filled where training had none',
};

function warningOnPage({ code, column, message }: Warning, hide: boolean): string {
  if (column !== undefined && code in WITHOUT_CELL) return `${quote(column)} ${WITHOUT_CELL[code]}.`;
  if (!hide || HARMLESS_WARNINGS.includes(code)) return message;
  const subject = column === undefined ? '' : `, for ${quote(column)}`;
  return `${WITHOUT_COUNT[code] ?? `The warning ${quote(code)} was given`}${subject}. The command printed the details.`;
}

const forced = async <Value extends readonly unknown[]>(lazy: Lazy<Value>): Promise<Value> =>
  typeof lazy === 'function' ? lazy() : lazy;

function chooseForText(block: Block): Chosen[] {
  if (typeof block === 'string') return [block];
  if ('onPage' in block) return [];
  if ('counts' in block) return block.blocks.flatMap(chooseForText);
  return 'rowLevel' in block ? block.rowLevel.flatMap(chooseForText) : [block];
}

async function chooseForPage(blocks: readonly Block[], hide: boolean): Promise<Chosen[]> {
  const chosen: Chosen[] = [];
  const add = async (inner: readonly Block[]) => chosen.push(...(await chooseForPage(inner, hide)));
  for (const block of blocks) {
    if (typeof block === 'string') chosen.push(block);
    else if ('onPage' in block) await add(await forced(block.onPage));
    else if ('rowLevel' in block) await add(block.instead);
    else if ('counts' in block)
      await add(hide && (await forced(block.counts)).some(isSmall) ? block.instead : block.blocks);
    else chosen.push(block);
  }
  return chosen;
}

/** Two lists of facts that follow each other become one, so that they are aligned, and so do two sets of charts. */
function joined(last: Content | undefined, next: Content): Content | undefined {
  if (typeof last !== 'object' || typeof next !== 'object') return undefined;
  if ('facts' in last && 'facts' in next) return { facts: [...last.facts, ...next.facts] };
  return 'charts' in last && 'charts' in next ? { charts: [...last.charts, ...next.charts] } : undefined;
}

const isNotice = (block: Content): block is Notice => typeof block === 'object' && 'notice' in block;

function respelled(block: Content, respell: Respell): Content {
  const value = <Item extends Content>(item: Item): Item | Notice =>
    isNotice(item) ? { notice: respell(item.notice) } : item;
  if (typeof block === 'string' || !('facts' in block)) return value(block);
  return { facts: block.facts.map(([name, ...values]): Fact => [name, ...values.map(value)]) };
}

/** The warnings of the whole document go last, each once. */
function arrange(
  chosen: readonly Chosen[],
  respell: Respell,
  word?: (warning: Warning) => string,
): Content[] {
  const content: Content[] = [];
  const warnings = new Set<string>();
  for (const block of chosen) {
    if (typeof block === 'object' && 'warnings' in block) {
      for (const text of word ? block.warnings.map(word) : []) warnings.add(text);
      continue;
    }
    const both = joined(content.at(-1), block);
    if (both) content.pop();
    content.push(both ?? block);
  }
  if (warnings.size > 0)
    content.push({ heading: 'Warnings' }, ...[...warnings].map((notice) => ({ notice })));
  return content.map((block) => respelled(block, respell));
}

/** A terminal has had the warnings on stderr already. */
export const layOutForTerminal = (document: readonly Block[], respell: Respell): Content[] =>
  arrange(document.flatMap(chooseForText), respell);

export const layOutForMarkdown = (document: readonly Block[], respell: Respell): Content[] =>
  arrange(document.flatMap(chooseForText), respell, ({ message }) => `Warning: ${message}`);

/** With `hide`, no count from 1 to 10 is shown, or follows from what is shown. */
export async function layOutForPage(
  document: readonly Block[],
  respell: Respell,
  hide = false,
): Promise<Content[]> {
  const chosen = await chooseForPage(hide ? [{ notice: HIDING }, ...document] : document, hide);
  return arrange(chosen, respell, (warning) => warningOnPage(warning, hide));
}
