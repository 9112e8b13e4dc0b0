// The arena of the training binaries. It is apart from base-arena.ts so that `/score` does not carry the loader.
import { instantiateSync } from '@assemblyscript/loader';
import { BaseArena } from './base-arena.js';
import type { ArenaKernels, ScoreKernels } from './kernels.js';

export { roundUp } from './base-arena.js';

/** The most that a memory grows beyond what is asked for. */
const MAX_SLACK = 2 ** 26;

/** An arena whose binary is started by AssemblyScript's loader. */
export class Arena<Kernels extends ArenaKernels = ScoreKernels> extends BaseArena<Kernels> {
  /** The memory at least doubles, so that it grows seldom. Pages that are never touched cost nothing. */
  override reserve(bytes: number): void {
    const held = this.u8.length;
    if (this.top + bytes > held) super.reserve(Math.max(bytes, Math.min(held, MAX_SLACK)));
  }

  protected override instantiate(module: WebAssembly.Module, env: { memory: WebAssembly.Memory }): object {
    // The raw exports: the loader's wrappers would allocate on every call.
    return instantiateSync(module, { env }).instance.exports;
  }
}
