import { pause, pauseIfDue } from './host.js';
import { type Job, WorkerClient } from './worker-calls.js';

export type { Job };

/** Tasks queued at a worker: enough that it never waits while the calling thread does one itself. */
const QUEUE_DEPTH = 3;
const HANDSHAKE_MS = 10_000;

/** A job, started on every thread of a pool. */
export interface StartedJob<Task, Result> {
  /**
   * Does each task on some thread and yields the results in order, reading ahead only a little. With
   * `fixed`, threads take turns, so that each gets the same tasks on every run.
   */
  map(tasks: AsyncIterable<Task> | Iterable<Task>, fixed?: boolean): AsyncGenerator<Result>;
  /** Does one task on every thread. */
  all(task: Task): Promise<Result[]>;
  /** For each worker, a function that queues a task there. It serves a job that chooses the threads itself. */
  readonly workers: readonly ((task: Task) => Promise<Result>)[];
}

/** A promise whose failure is looked at later, or never. */
export function quietly<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/**
 * Starts tasks as they come, at most `limit` ahead of the consumer, and yields each result as soon as those before
 * it are out: a slow source holds no finished result back.
 */
async function* inOrder<Task, Result>(
  tasks: AsyncIterable<Task> | Iterable<Task>,
  limit: number,
  start: (task: Task) => Promise<Result>,
): AsyncGenerator<Result> {
  const source = (async function* () {
    yield* tasks;
  })();
  const results: Promise<{ result: Result }>[] = [];
  let next: Promise<IteratorResult<Task>> | undefined;
  let more = true;
  try {
    while (more || results.length > 0) {
      if (more && results.length < limit) next ??= quietly(source.next());
      const first = await Promise.race([...results.slice(0, 1), ...(next ? [next] : [])]);
      if ('result' in first) {
        results.shift();
        yield first.result;
        continue;
      }
      [next, more] = [undefined, !first.done];
      if (!first.done) results.push(quietly(start(first.value).then((result) => ({ result }))));
      // The workers' replies arrive only when the event loop turns.
      await (limit > 1 ? pause() : pauseIfDue());
    }
  } finally {
    quietly(source.return());
  }
}

/** The calling thread and `threads` − 1 workers. They share no memory, so a page needs no isolation. */
export class WorkerPool {
  private workers: WorkerClient[] = [];
  private readonly ready: Promise<unknown>;
  private closed = false;
  /** Workers whose script is still being loaded. */
  private loading = 0;

  /** Workers start now and boot while the caller goes on. One that cannot start is left out and reported. */
  constructor(threads: number, onFailure: (reason: unknown) => void) {
    const startWorker = async (): Promise<void> => {
      // The workers' script is large, and most pages never need it.
      this.loading++;
      const { workerSource } = await import('./generated/worker.js').finally(() => this.loading--);
      if (this.closed) return;
      const worker = new WorkerClient(workerSource);
      this.workers.push(worker);
      const timer = setTimeout(() => worker.stop('no answer'), HANDSHAKE_MS);
      try {
        await worker.call({});
      } catch (error) {
        // A pool that was closed meanwhile has nothing to report.
        if (!this.workers.includes(worker)) return;
        this.workers = this.workers.filter((other) => other !== worker);
        throw error;
      } finally {
        clearTimeout(timer);
      }
    };
    this.ready = quietly(
      Promise.allSettled(Array.from({ length: threads - 1 }, startWorker)).then((results) => {
        const failed = results.find((result) => result.status === 'rejected');
        if (failed) onFailure(failed.reason);
      }),
    );
  }

  get threads(): number {
    return this.loading + this.workers.length + 1;
  }

  /** Whether a worker has died since it started. */
  get broken(): boolean {
    return this.workers.some((worker) => worker.failure);
  }

  /** Replaces the pool's earlier job. */
  async start<Setup, Task, Result>(
    job: Job<Setup, Task, Result>,
    setup: Setup,
  ): Promise<StartedJob<Task, Result>> {
    await this.ready;
    const { workers } = this;
    const started = quietly(Promise.all(workers.map((worker) => worker.call({ job: job.name, setup }))));
    const local = job.start(setup);
    await started;
    const send = (worker: WorkerClient, task: Task): Promise<Result> =>
      quietly(worker.call({ task }) as Promise<Result>);
    return {
      map(tasks, fixed = false) {
        let turn = 0;
        const pick = (): WorkerClient | undefined =>
          fixed
            ? workers[turn++ % (workers.length + 1)]
            : workers.find(({ load }) => load < QUEUE_DEPTH && workers.every((other) => other.load >= load));
        return inOrder(tasks, 1 + workers.length * QUEUE_DEPTH * 4, (task) => {
          const worker = pick();
          return worker ? send(worker, task) : Promise.resolve(local(task));
        });
      },
      all: async (task) => Promise.all([...workers.map((worker) => send(worker, task)), local(task)]),
      workers: workers.map((worker) => (task) => send(worker, task)),
    };
  }

  close(): void {
    this.closed = true;
    for (const worker of this.workers.splice(0)) worker.stop('closed');
  }
}
