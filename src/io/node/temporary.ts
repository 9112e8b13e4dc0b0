// Half-written files must not outlive the process. The listeners stay only while there is such a file, since a
// signal that has one waits for the running computation to pause.
import { rmSync } from 'node:fs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const paths = new Set<string>();

function listen(method: 'prependListener' | 'removeListener'): void {
  process[method]('exit', removeAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

function removeAll(): void {
  for (const path of paths) rmSync(path, { force: true });
}

function onSignal(signal: NodeJS.Signals): void {
  // A program that listens too decides for itself whether to end.
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  listen('removeListener');
  process.kill(process.pid, signal);
}

/** Removes the file if the process ends before the returned function is called. */
export function removeIfStopped(path: string): () => void {
  if (paths.size === 0) listen('prependListener');
  paths.add(path);
  return () => {
    paths.delete(path);
    if (paths.size === 0) listen('removeListener');
  };
}
