// Decides which blocks of a document are shown. Small counts are hidden here, and nowhere else.
import type { Warning } from '../core/errors.js';
import type { Block, Content, Fact, Lazy, MayShow, Notice } from './blocks.js';
import { ShownCounts } from './shown-counts.js';
import { isSerious, warningOnPage } from './warning-text.js';

/** Rewrites a message of the library so that it names options as the reader knows them. */
export type Respell = (message: string) => string;

type Chosen = Content | { readonly warnings: readonly Warning[] };

const HIDING =
  'This page hides counts from 1 to 10. Small groups are pooled, curves are drawn in steps of at least 11 rows, and figures that would give such a count away are left out.';
const UNCHECKED = 'Some results are left out here, because they may hold a small count.';

const forced = async <Value extends readonly unknown[]>(lazy: Lazy<Value>): Promise<Value> =>
  typeof lazy === 'function' ? lazy() : lazy;

function chooseForText(block: Block): Chosen[] {
  if (typeof block === 'string') return [block];
  if ('twoForms' in block) return [];
  if ('onPage' in block) return block.inText.flatMap(chooseForText);
  if ('counts' in block) return block.blocks.flatMap(chooseForText);
  return 'rowLevel' in block ? block.rowLevel.flatMap(chooseForText) : [block];
}

/** What stands for a block whose presenter has not said which counts it reveals. Without a digit it can stay. */
function withoutNumbers(block: Chosen): Chosen {
  if (!/\d/.test(JSON.stringify(block))) return block;
  if (typeof block === 'object' && 'warnings' in block) return block;
  if (typeof block === 'string' || !('header' in block)) return { notice: UNCHECKED };
  const { kind } = block.header;
  return { header: { kind, title: kind, summary: UNCHECKED } };
}

/** Blocks are taken in order, so of two counts that cannot both be shown, the later one is hidden. */
async function chooseForPage(document: readonly Block[], hide: boolean): Promise<Chosen[]> {
  const chosen: Chosen[] = [];
  const shown = new ShownCounts();
  const mayShow: MayShow = (counts) => !hide || shown.admit(counts);
  async function add(blocks: readonly Block[], isChecked: boolean): Promise<void> {
    const keep = (block: Chosen) => chosen.push(isChecked ? block : withoutNumbers(block));
    for (const block of blocks) {
      if (typeof block === 'string') keep(block);
      else if ('onPage' in block) await add(await forced(block.onPage), isChecked);
      else if ('rowLevel' in block) await add(block.instead, isChecked);
      else if ('twoForms' in block) await add(await block.twoForms(hide, mayShow), true);
      else if ('counts' in block)
        await add(!hide || mayShow(await forced(block.counts)) ? block.blocks : block.instead, true);
      else keep(block);
    }
  }
  await add(document, !hide);
  return chosen;
}

/** Neighbouring lists of facts become one, so that they are aligned. So do sets of charts, and equal notices. */
function joined(last: Content | undefined, next: Content): Content | undefined {
  if (typeof last !== 'object' || typeof next !== 'object') return undefined;
  if ('notice' in last && 'notice' in next && last.notice === next.notice) return last;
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

const warningsIn = (chosen: readonly Chosen[]): Warning[] =>
  chosen.flatMap((block) => (typeof block === 'object' && 'warnings' in block ? block.warnings : []));

const noticesOf = (texts: readonly string[]): Notice[] => [...new Set(texts)].map((notice) => ({ notice }));

/** `warnings` are the texts that go last, under a heading of their own. */
function arrange(chosen: readonly Chosen[], respell: Respell, warnings: readonly string[] = []): Content[] {
  const content: Content[] = [];
  for (const block of chosen) {
    if (typeof block === 'object' && 'warnings' in block) continue;
    const both = joined(content.at(-1), block);
    if (both) content.pop();
    content.push(both ?? block);
  }
  if (warnings.length > 0) content.push({ heading: 'Warnings' }, ...noticesOf(warnings));
  return content.map((block) => respelled(block, respell));
}

/** A terminal has had the warnings on stderr already. */
export const layOutForTerminal = (document: readonly Block[], respell: Respell): Content[] =>
  arrange(document.flatMap(chooseForText), respell);

export function layOutForMarkdown(document: readonly Block[], respell: Respell): Content[] {
  const chosen = document.flatMap(chooseForText);
  return arrange(
    chosen,
    respell,
    warningsIn(chosen).map(({ message }) => `Warning: ${message}`),
  );
}

const isConclusion = (block: Chosen): boolean => typeof block === 'object' && 'conclusion' in block;

/**
 * A page opens with its conclusion and with the warnings that put its figures in doubt, wherever the document has them.
 * With `hide`, no count from 1 to 10 is shown, or follows from what is shown.
 */
export async function layOutForPage(
  document: readonly Block[],
  respell: Respell,
  hide = false,
): Promise<Content[]> {
  const chosen = await chooseForPage(document, hide);
  const [serious, others] = [true, false].map((wanted) =>
    warningsIn(chosen)
      .filter((warning) => isSerious(warning) === wanted)
      .map((warning) => warningOnPage(warning, hide)),
  );
  const opening = [...chosen.filter(isConclusion), ...noticesOf(hide ? [...serious, HIDING] : serious)];
  return arrange([...opening, ...chosen.filter((block) => !isConclusion(block))], respell, others);
}
