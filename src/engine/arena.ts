// The arena of the training binaries. It is apart from base-arena.ts so that `/score` does not carry the loader.
import { instantiateSync } from '@assemblyscript/loader';
import { BaseArena } from './base-arena.js';
import type { ArenaKernels, ScoreKernels } from './kernels.js';

export { roundUp } from './base-arena.js';

/** An arena whose binary is started by AssemblyScript's loader. */
export class Arena<Kernels extends ArenaKernels = ScoreKernels> extends BaseArena<Kernels> {
  protected override instantiate(module: WebAssembly.Module, env: { memory: WebAssembly.Memory }): object {
    // The raw exports: the loader's wrappers would allocate on every call.
    return instantiateSync(module, { env }).instance.exports;
  }
}
