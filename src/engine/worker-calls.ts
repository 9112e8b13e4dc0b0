// Calls to a worker thread, and the worker's side of them. Replies come in the order of the calls.
import { ElrError, type ErrorCode } from '../core/errors.js';

import { parentPort, startThread, type Thread } from './host.js';

/** Work that any thread can do: `start` builds its state there and returns the handler of its tasks. */
export interface Job<Setup, Task, Result> {
  readonly name: string;
  start(setup: Setup): (task: Task) => Result;
}

/** An empty request is the handshake. */
type Request = { job: string; setup: unknown } | { task: unknown } | Record<string, never>;
type Reply = { result: unknown } | { code: ErrorCode; message: string };

export class WorkerClient {
  private readonly thread: Thread;
  private readonly waiting: { resolve(result: unknown): void; reject(error: ElrError): void }[] = [];
  /** Why it no longer answers. */
  failure?: ElrError;

  constructor(source: string) {
    this.thread = startThread(source);
    this.thread.listen((reply: Reply) => {
      const call = this.waiting.shift();
      this.thread.hold(this.waiting.length > 0);
      if ('result' in reply) call?.resolve(reply.result);
      else call?.reject(new ElrError(reply.code, reply.message));
    });
    this.thread.onFailure((cause) => this.stop(cause));
  }

  /** Calls that have no reply yet. */
  get load(): number {
    return this.waiting.length;
  }

  call(request: Request): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      this.thread.post(request);
      this.waiting.push({ resolve, reject });
      this.thread.hold(true);
    });
  }

  stop(cause: unknown): void {
    if (this.failure) return;
    this.failure = new ElrError('ENGINE', `A worker thread stopped: ${cause}`, { cause });
    this.thread.stop();
    for (const call of this.waiting.splice(0)) call.reject(this.failure);
  }
}

/** Runs in a worker. A typed array that a task returns is moved, so it must be the task's to give away. */
export function serve(jobs: readonly Job<never, never, unknown>[]): void {
  const port = parentPort();
  let handle: ((task: never) => unknown) | undefined;
  port.listen((request: Request) => {
    try {
      if ('job' in request)
        handle = jobs.find((job) => job.name === request.job)?.start(request.setup as never);
      const result = 'task' in request ? handle?.(request.task as never) : undefined;
      port.post({ result }, ArrayBuffer.isView(result) ? [result.buffer as ArrayBuffer] : []);
    } catch (error) {
      const known = error instanceof ElrError;
      port.post({ code: known ? error.code : 'ENGINE', message: known ? error.message : String(error) });
    }
  });
}
