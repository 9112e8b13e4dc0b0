// Preloaded with `node --import`: prints the process's peak resident memory as it exits.
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

// On Linux, maxRSS starts from the parent's size. VmHWM does not.
const STATUS = '/proc/self/status';
const kilobytes = () =>
  existsSync(STATUS)
    ? readFileSync(STATUS, 'utf8').match(/VmHWM:\s*(\d+)/)[1]
    : process.resourceUsage().maxRSS;

if (isMainThread) process.on('exit', () => writeSync(1, `\npeak kB: ${kilobytes()}\n`));
