// What differs between Node and a browser. Node's modules are fetched at run time, so bundlers see none.

/** The other end of a worker's channel. */
export interface Port {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  listen(receive: (message: never) => void): void;
}

export interface Thread extends Port {
  onFailure(handle: (reason: unknown) => void): void;
  /** Whether the thread keeps Node's process alive. */
  hold(held: boolean): void;
  stop(): void;
}

const nodeThreads = () => globalThis.process?.getBuiltinModule?.('node:worker_threads');

export function coreCount(): number {
  const os = globalThis.process?.getBuiltinModule?.('node:os');
  return os?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
}

/**
 * The standard stream refuses a gzip file of several members, as `cat` and bgzip make them. Node's own decoder takes
 * it, but ends silently at zeros between two members. So a new decoder is started after such padding.
 */
export function gzipDecoder(): ReadableWritablePair<Uint8Array, Uint8Array<ArrayBuffer>> {
  const zlib = globalThis.process?.getBuiltinModule?.('node:zlib');
  if (!zlib) return new DecompressionStream('gzip');
  const { finished } = process.getBuiltinModule('node:stream/promises');
  let decoder: ReturnType<typeof zlib.createGunzip> | undefined;
  // Output waits here, because the stream throws if it is given any after its reader has cancelled.
  const unpacked: Uint8Array[] = [];
  async function endDecoder(): Promise<void> {
    if (decoder) await finished(decoder.end());
    decoder = undefined;
  }
  return new TransformStream({
    async transform(chunk, output) {
      for (let rest = chunk; rest.length > 0; ) {
        const start = decoder ? 0 : rest.findIndex((byte) => byte !== 0);
        if (start < 0) break;
        decoder ??= zlib.createGunzip().on('data', (bytes) => unpacked.push(bytes));
        const active = decoder;
        const before = active.bytesWritten;
        await new Promise((resolve, reject) => {
          active.removeAllListeners('error').on('error', reject).write(rest.subarray(start), resolve);
        });
        rest = rest.subarray(start + active.bytesWritten - before);
        if (rest.length > 0) await endDecoder();
      }
      for (const bytes of unpacked.splice(0)) output.enqueue(bytes);
    },
    async flush(output) {
      await endDecoder();
      for (const bytes of unpacked) output.enqueue(bytes);
    },
  });
}

function webPort(end: Worker): Port {
  return {
    post: (message, transfer = []) => end.postMessage(message, transfer),
    listen: (receive) => end.addEventListener('message', (event) => receive(event.data as never)),
  };
}

/** Starts a thread from source text, which needs no second file and so survives any bundler. */
export function startThread(source: string): Thread {
  const node = nodeThreads();
  if (node) {
    const worker = new node.Worker(source, { eval: true, execArgv: [] });
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      listen: (receive) => worker.on('message', (message) => receive(message as never)),
      onFailure: (handle) => worker.on('error', handle).on('exit', (code) => handle(`exit code ${code}`)),
      hold: (held) => (held ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    };
  }
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  const worker = new Worker(url);
  return {
    ...webPort(worker),
    onFailure: (handle) => worker.addEventListener('error', (event) => handle(event.message ?? 'blocked')),
    hold: () => {},
    stop() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}

/** Inside a worker: the channel to whoever started it. */
export function parentPort(): Port {
  const port = nodeThreads()?.parentPort;
  if (!port) return webPort(globalThis as never);
  return {
    post: (message, transfer) => port.postMessage(message, transfer),
    listen: (receive) => port.on('message', (message) => receive(message as never)),
  };
}

/** Lets the event loop turn, so that messages arrive and an abort can fire. A bare `await` does not. */
export function pause(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === 'function') setImmediate(resolve);
    else if (typeof MessageChannel !== 'function') setTimeout(resolve);
    else {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.close();
        resolve();
      };
      port2.postMessage(0);
    }
  });
}

/** In a browser a turn of the event loop is slow, so work goes on for this long between two, counted over all fits. */
const WORK_MS = 8;
let pausedAt = -Infinity;

/** Pauses unless the event loop has turned lately. */
export async function pauseIfDue(): Promise<void> {
  if (performance.now() - pausedAt < WORK_MS) return;
  await pause();
  pausedAt = performance.now();
}
