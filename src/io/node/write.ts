// Writing files so that a failure or a signal leaves the old ones.
import { once } from 'node:events';
import fs, { type Stats } from 'node:fs';
import { chown, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { ioError } from './files.js';

/** A file's content, in pieces that are made while it is written. */
export type Parts = Iterable<Uint8Array | string> | AsyncIterable<Uint8Array | string>;

export type OutputFile = readonly [path: string, parts: Parts];

export const STDOUT = 1;
const STDERR = 2;
const DESCRIPTORS = new Map([
  ['-', STDOUT],
  ['/dev/stdout', STDOUT],
  ['/dev/stderr', STDERR],
]);
const MAX_LINKS = 40;
/** How much may wait to be written while the next parts are made. */
const BUFFER_BYTES = 1 << 20;
const [WRITE_BITS, STICKY_BIT] = [0o222, 0o1000];

/**
 * Where a write to `path` goes: the number of a descriptor that the process has open, or else an absolute path.
 * Links are followed one by one, since the last may lead to a file that does not exist yet.
 */
export function destinationOf(path: string): number | string {
  let next = path;
  try {
    for (let links = 0; links < MAX_LINKS; links++) {
      const descriptor = DESCRIPTORS.get(next) ?? /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(next)?.[1];
      if (descriptor !== undefined) return Number(descriptor);
      if (next.endsWith('/')) throw { code: 'EISDIR' };
      const folder = fs.realpathSync.native(dirname(next));
      const file = join(folder, basename(next));
      if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
      const target = fs.readlinkSync(file);
      next = isAbsolute(target) ? target : folder + sep + target;
    }
    throw { code: 'ELOOP' };
  } catch (cause) {
    throw ioError('write', path, cause);
  }
}

/** What is at `file` now. A rename asks no permission of the file that it replaces, so that is checked here. */
function writableStats(file: string): Stats | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw { code: 'EISDIR' };
  // The system would let root write such a file, but whoever made it read-only meant it to be kept.
  if (!(stats.mode & WRITE_BITS)) throw new Error('it is read-only');
  fs.accessSync(file, fs.constants.W_OK);
  return stats;
}

/** Throws now what a write to `path` would throw, so that no work is wasted. It changes no file. */
export function checkWritable(path: string): void {
  const file = destinationOf(path);
  try {
    if (typeof file === 'number') return void fs.fstatSync(file);
    const old = writableStats(file);
    if (old && !old.isFile()) return;
    // Only a trial shows whether the folder takes a new name as long as the temporary file's.
    fs.rmdirSync(fs.mkdtempSync(`${file}.tmp-`));
    // In a shared folder such as /tmp, only root and the owners may replace a file.
    const folder = fs.statSync(dirname(file));
    if (old && folder.mode & STICKY_BIT && ![0, old.uid, folder.uid].includes(process.geteuid?.() ?? 0))
      throw { code: 'EPERM' };
  } catch (cause) {
    throw ioError('write', path, cause);
  }
}

/** Opening /dev/stdout anew would empty the file that the shell is appending to, so the descriptor itself is used. */
async function writeToDescriptor(descriptor: number, parts: Parts): Promise<void> {
  const stream = descriptor === STDOUT ? process.stdout : descriptor === STDERR ? process.stderr : undefined;
  for await (const part of parts)
    if (!stream) await promisify(fs.writeFile)(descriptor, part);
    else if (!stream.write(part)) await once(stream, 'drain');
}

/** Only root may give a file away, but anyone may keep a group that they belong to. */
const keepOwner = (file: string, { uid, gid }: Stats): Promise<void> =>
  chown(file, uid, gid)
    .catch(() => chown(file, -1, gid))
    .catch(() => {});

/** Fills a temporary file, runs `beforeRename`, and puts the file in the place of the old one. */
async function replaceFile(
  file: string,
  old: Stats | undefined,
  parts: Parts,
  beforeRename: () => Promise<void>,
): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  // Node ignores the signal for a file over the size limit, and lets the write fail. The library would make it fatal.
  if (process.listenerCount('SIGXFSZ') === 0) process.on('SIGXFSZ', () => {});
  // The library names, renames and removes the temporary file, and keeps the mode. It gets no data, since it
  // takes no stream and does not notice a short write. Its own chown would lose the group along with the owner.
  await writeFileAtomic(file, '', {
    chown: false as never,
    async tmpfileCreated(temporary) {
      if (old) await keepOwner(temporary, old);
      const stream = fs.createWriteStream(temporary, { highWaterMark: BUFFER_BYTES, flush: true });
      // If the first part failed while the file was still being opened, that would create it again after its removal.
      await once(stream, 'ready');
      await pipeline(parts, stream);
      await beforeRename();
    },
  });
}

/**
 * Writes several files, and replaces the old ones, in order, only once all are whole.
 * A pipe, a device or an open descriptor cannot be replaced, so it is written to when its turn comes.
 */
export async function writeTogether(files: readonly OutputFile[]): Promise<void> {
  if (files.length === 0) return;
  const [path, parts] = files[files.length - 1];
  const writeEarlier = (): Promise<void> => writeTogether(files.slice(0, -1));
  const file = destinationOf(path);
  try {
    const old = typeof file === 'string' ? writableStats(file) : undefined;
    if (typeof file === 'string' && (!old || old.isFile()))
      return await replaceFile(file, old, parts, writeEarlier);
    await writeEarlier();
    await (typeof file === 'number' ? writeToDescriptor(file, parts) : writeFile(file, parts));
  } catch (cause) {
    throw ioError('write', path, cause);
  }
}

/** Writes one file. The path `-` is standard output. */
export const writeAtomically = (path: string, parts: Parts): Promise<void> => writeTogether([[path, parts]]);
