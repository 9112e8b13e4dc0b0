import { ElrError } from '../core/errors.js';
import { type Binary, compile } from './binary.js';
import type { ArenaKernels, ScoreKernels } from './kernels.js';

const PAGE_BYTES = 65536;

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

/** An instance of the kernels with a memory of its own, handed out from the bottom up. */
export class BaseArena<Kernels extends ArenaKernels = ScoreKernels> {
  readonly kernels: Kernels;
  // Views of the whole memory. Growth replaces them, so none may be kept across `allocate`.
  f64!: Float64Array;
  f32!: Float32Array;
  i32!: Int32Array;
  u8!: Uint8Array;
  /** The first free byte. */
  top: number;
  private readonly memory: WebAssembly.Memory;
  private readonly base: number;
  /** The first byte that has never been handed out. */
  used = 0;

  constructor(binary: Binary) {
    try {
      const module = compile(binary);
      this.memory = new WebAssembly.Memory({ initial: 1 });
      this.kernels = this.instantiate(module, { memory: this.memory }) as Kernels;
    } catch (cause) {
      throw new ElrError('ENGINE', `WebAssembly with SIMD cannot start here: ${cause}`, { cause });
    }
    this.base = this.top = roundUp(this.kernels.heapBase() + 1, 64);
    this.view();
  }

  /** Starts the binary and returns its exports. */
  protected instantiate(module: WebAssembly.Module, env: { memory: WebAssembly.Memory }): object {
    return new WebAssembly.Instance(module, { env }).exports;
  }

  /** Zeroed bytes on a cache line's edge. */
  allocate(bytes: number): number {
    const start = this.top;
    const end = start + roundUp(bytes, 64);
    this.reserve(end - start);
    // New pages are zero already, and take no real memory until they are touched.
    this.i32.fill(0, start / 4, Math.min(end, this.used) / 4);
    this.used = Math.max(this.used, end);
    this.top = end;
    return start;
  }

  /** Makes room for this many more bytes. Each growth may start a garbage collection, so one large one is best. */
  reserve(bytes: number): void {
    const end = this.top + bytes;
    const held = this.memory.buffer.byteLength;
    if (end <= held) return;
    try {
      this.memory.grow(Math.ceil((end - held) / PAGE_BYTES));
    } catch (cause) {
      const needed = `${Math.ceil(end / 2 ** 20)} MB of WebAssembly memory`;
      throw new ElrError('ENGINE', `This work needs ${needed}, which is not available.`, { cause });
    }
    this.view();
  }

  /** Frees everything. */
  reset(): void {
    this.top = this.base;
  }

  private view(): void {
    const { buffer } = this.memory;
    this.f64 = new Float64Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.i32 = new Int32Array(buffer);
    this.u8 = new Uint8Array(buffer);
  }
}
