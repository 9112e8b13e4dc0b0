// Changing a file that other processes may be changing too.
import { statSync } from 'node:fs';
import { ioError } from './files.js';

/** A lock that has not been renewed for this long was left by a process that was killed. */
const STALE_MS = 30_000;
/** Tries again ten times a second, until even a stale lock would have been taken over. */
const WAITING = { retries: STALE_MS / 50, factor: 1, minTimeout: 100 };

/** A text that differs once the file has been changed or replaced. */
export function versionOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeNs}`;
}

/**
 * Runs `write` under the file's lock if the file is still at `version`, and tells whether it did.
 * The lock is held for no longer, because a timer renews it and a long computation would hold that timer up.
 */
export async function writeIfUnchanged(
  path: string,
  version: string,
  write: () => Promise<void>,
): Promise<boolean> {
  // The library listens for signals from the moment it is loaded, which would delay Ctrl-C during a computation.
  const { lock } = (await import('proper-lockfile')).default;
  let lost: Error | undefined;
  const onCompromised = (error: Error): void => {
    lost = error;
  };
  const release = await lock(path, { stale: STALE_MS, retries: WAITING, onCompromised }).catch((cause) => {
    throw ioError('write', path, cause);
  });
  try {
    if (versionOf(path) !== version) return false;
    await write();
  } finally {
    if (!lost) await release();
  }
  if (lost)
    throw ioError(
      'write',
      path,
      new Error('another process removed its lock, so check whether it has the new rows'),
    );
  return true;
}
