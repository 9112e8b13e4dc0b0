// What every command's --report shares: its flags, its last section and the writing of the file.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { ElrError } from '../core/errors.js';
import { version } from '../engine/generated/version.js';
import { readBytes } from '../io/node/files.js';
import { writeAtomically } from '../io/node/write.js';
import type { Block, Content, Fact } from '../report/blocks.js';
import { pageHtml } from '../report/html.js';
import { layOutForPage } from '../report/layout.js';
import { checkOutput, isSameOutput } from './data.js';
import { withFlags } from './spelling.js';

export interface ReportFlags {
  readonly report?: string;
  readonly hideSmallCounts?: boolean;
}

/** Writes a document as a page, if the user asked for one. */
type ReportWriter = (document: readonly Block[]) => Promise<void>;

export const withReportFlags = (command: Command): Command =>
  command
    .optionsGroup('Report:')
    .option('--report <file>', 'Also writes the results, with plots, as one offline HTML page.')
    .option(
      '--hide-small-counts',
      "Hides counts from 1 to 10 in the report, as Medicare's data rules require.",
    );

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A pipe cannot be read again, so it has no fingerprint. */
async function fingerprints(paths: readonly string[]): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const path of paths.filter(
    (path) => path !== '-' && statSync(path, { throwIfNoEntry: false })?.isFile(),
  )) {
    const hash = createHash('sha256');
    for await (const bytes of readBytes(path)) hash.update(bytes);
    facts.push([basename(path), `SHA-256 ${hash.digest('hex')}`]);
  }
  return facts;
}

async function repeatBlocks(seed: number, inputs: readonly string[]): Promise<Content[]> {
  const facts: Fact[] = [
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
  if (outputs.some((output) => output !== undefined && isSameOutput(output, path)))
    throw new ElrError('BAD_OPTION', `--report names ${path}, and so does another output.`);
  const write: ReportWriter = async (document) => {
    const blocks = [
      ...(await layOutForPage(document, withFlags, hide)),
      ...(await repeatBlocks(flags.seed ?? 1, files)),
    ];
    const footer = `Made with extreme-logistic ${version}. This page holds no rows of the data, and makes no network request.`;
    await writeAtomically(path, [await pageHtml(blocks, { footer })]);
  };
  return [write, flags];
}
