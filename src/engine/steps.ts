// Long work on the calling thread is written as a generator, which yields wherever it can be interrupted.
import { pauseIfDue } from './host.js';

export type Steps<Result> = Generator<void, Result>;

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets the event loop turn between the steps, so that a page stays responsive. */
export async function runWithPauses<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await pauseIfDue();
    const step = steps.next();
    if (step.done) return step.value;
  }
}
