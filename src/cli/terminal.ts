// Progress and warnings, which go to stderr.
import type { Progress } from '../api/run.js';
import type { Warning } from '../core/errors.js';
import { count } from '../report/format.js';
import { withFlags } from './spelling.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
let drawnAt: number | undefined;

/** Users' text must not steer the terminal. */
export const printable = (text: string): string => text.replace(/(?!\n)\p{Cc}/gu, '?');

export function clearProgress(): void {
  if (drawnAt !== undefined) process.stderr.write('\r\x1b[K');
  drawnAt = undefined;
}

export function showProgress({
  stage,
  done,
  total,
}: Pick<Progress, 'done' | 'total'> & { readonly stage: string }): void {
  if (!process.stderr.isTTY || performance.now() - (drawnAt ?? -Infinity) < REDRAW_MS) return;
  const bar = (share: number): string =>
    `[${'#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH, '.')}] ${Math.floor(100 * share)}%`;
  const text = total
    ? bar(Math.min(1, done / total))
    : `${count(done)} ${stage === 'reading' ? 'rows' : 'tried'}`;
  process.stderr.write(`\r\x1b[K${stage} ${text}`);
  drawnAt = performance.now();
}

export function showWarning({ message }: Warning): void {
  clearProgress();
  process.stderr.write(`warning: ${printable(withFlags(message))}\n`);
}

/** The progress of work that is no stage of a fit, such as "resampling". */
export const showSteps =
  (stage: string) =>
  ({ done, total }: { done: number; total: number }): void =>
    showProgress({ stage, done, total });

/** The progress of many fits. Before the first, `fit` is 0 and the table is being read. */
export const showFits =
  (stage: string) =>
  ({ fit, fits, ...progress }: Progress & { fit: number; fits: number }): void =>
    showProgress(fit ? { stage, done: fit - 1, total: fits } : progress);

/** On a terminal, a line that is redrawn. Elsewhere, with `logs`, a line for each stage, so that a log shows life. */
export function showStages({
  logs,
}: {
  logs: boolean;
}): (stage: string, done: number, total?: number) => void {
  let current: string | undefined;
  return (stage, done, total) => {
    if (logs && !process.stderr.isTTY && stage !== current) process.stderr.write(`${printable(stage)}\n`);
    current = stage;
    showProgress(total ? { stage, done, total } : { stage: 'reading', done });
  };
}
