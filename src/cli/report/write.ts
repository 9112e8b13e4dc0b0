// What every command's --report shares: its flags, its last sections and the writing of the file.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { ElrError, quote, type Warning } from '../../core/errors.js';
import { version } from '../../engine/generated/version.js';
import { readBytes, writeAtomically } from '../../io/node/files.js';
import type { Block } from '../../report/blocks.js';
import { blocksHtml, pageHtml } from '../../report/html.js';
import { checkOutput } from '../data.js';

export interface ReportFlags {
  readonly report?: string;
  readonly hideSmallCounts?: boolean;
}

export interface Report {
  /** Such as "Training report". */
  readonly kind: string;
  readonly title: string;
  readonly summary: string;
  readonly blocks: readonly Block[];
  readonly warnings: readonly Warning[];
}

/** Makes a report, if one was asked for, and writes it. With `hide`, it must give no small count away. */
export type ReportWriter = (make: (hide: boolean) => Promise<Report>) => Promise<void>;

const HIDING =
  'Counts from 1 to 10 are hidden. Small groups are pooled, curves are drawn in steps of at least 11 rows, and figures that would give such a count away are left out.';
/** Warnings that quote no cell and count no rows. */
const PLAIN_WARNINGS = [
  'constant-column',
  'empty-column',
  'id-column',
  'row-number',
  'reversed-score',
  'marginal-judging',
];
/** Warnings that quote a cell of one row, in other words. */
const REWORDED: Readonly<Record<string, string>> = {
  'out-of-range': 'has values outside the training range',
  'unseen-level': 'has a level not seen in training',
};

/** What is said in place of the commonest warnings that count rows or quote cells. */
const UNCOUNTED: Readonly<Record<string, string>> = {
  'merged-levels': 'Spellings that differ only in case were merged',
  'missing-target': 'Rows with no outcome were left out',
  missing: 'Blanks were filled where training had none',
};

export const withReportFlags = (command: Command): Command =>
  command
    .optionsGroup('Report:')
    .option('--report <file>', 'also write the results, with plots, as one offline HTML page')
    .option(
      '--hide-small-counts',
      "keep counts from 1 to 10 out of that page, as Medicare's data rules require",
    );

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function warningBlocks(warnings: readonly Warning[], hide: boolean): Block[] {
  const texts = warnings.map(({ code, column, message }) => {
    if (column !== undefined && code in REWORDED) return `${quote(column)} ${REWORDED[code]}.`;
    if (!hide || PLAIN_WARNINGS.includes(code)) return message;
    return `${UNCOUNTED[code] ?? `The warning ${quote(code)} was given`}${column === undefined ? '' : `, for ${quote(column)}`}. The command printed the details.`;
  });
  return texts.length > 0
    ? [{ heading: 'Warnings' }, ...[...new Set(texts)].map((notice) => ({ notice }))]
    : [];
}

/** A pipe cannot be read again, so it has none. */
async function fingerprints(paths: readonly string[]): Promise<string[][]> {
  const facts: string[][] = [];
  for (const path of paths.filter(
    (path) => path !== '-' && statSync(path, { throwIfNoEntry: false })?.isFile(),
  )) {
    const hash = createHash('sha256');
    for await (const bytes of readBytes(path)) hash.update(bytes);
    facts.push([basename(path), `SHA-256 ${hash.digest('hex')}`]);
  }
  return facts;
}

async function repeatBlocks(seed: number, inputs: readonly string[]): Promise<Block[]> {
  const facts = [
    ['Version', `extreme-logistic ${version}, on Node ${process.versions.node}`],
    ['Seed', String(seed)],
    ['Options', "Those in the command; all others have this version's defaults"],
    ['Date', new Date().toISOString().slice(0, 10)],
    ...(await fingerprints(inputs)),
  ];
  return [
    { heading: 'To repeat this run' },
    { code: ['elr', ...process.argv.slice(2)].map(shellWord).join(' ') },
    { facts },
  ];
}

/**
 * Takes the report's flags from the others, and refuses a bad path before any work is done.
 * `inputs` and `outputs` are the command's other files.
 */
export function planReport<Flags extends object>(
  { report: path, hideSmallCounts: hide = false, ...rest }: Flags & ReportFlags & { readonly seed?: number },
  inputs: readonly (string | undefined)[],
  outputs: readonly (string | undefined)[] = [],
): [ReportWriter, Flags] {
  const flags = rest as Flags & { readonly seed?: number };
  if (path === undefined) {
    if (hide) throw new ElrError('BAD_OPTION', '--hide-small-counts needs --report.');
    return [async () => {}, flags];
  }
  if (path === '' || path === '-') throw new ElrError('BAD_OPTION', '--report needs the name of a file.');
  const files = inputs.filter((input) => input !== undefined);
  checkOutput(path, files);
  if (outputs.some((output) => output !== undefined && resolve(output) === resolve(path)))
    throw new ElrError('BAD_OPTION', `--report names ${path}, and so does another output.`);
  const write: ReportWriter = async (make) => {
    const { blocks, warnings, ...page } = await make(hide);
    const all = [
      ...(hide ? [{ notice: HIDING }] : []),
      ...blocks,
      ...warningBlocks(warnings, hide),
      ...(await repeatBlocks(flags.seed ?? 1, files)),
    ];
    const footer = `Made with extreme-logistic ${version}. This page holds no rows of the data, and makes no network request.`;
    await writeAtomically(path, [await pageHtml({ ...page, footer }, blocksHtml(all))]);
  };
  return [write, flags];
}
