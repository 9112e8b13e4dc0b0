import { fromBase64 } from './base64.js';

/** Kernels in base64. Cloudflare's workerd compiles no bytes, so its build imports them as a module. */
export type Binary = string | WebAssembly.Module;

const compiled = new Map<string, WebAssembly.Module>();

export function compile(binary: Binary): WebAssembly.Module {
  if (typeof binary !== 'string') return binary;
  const module = compiled.get(binary) ?? new WebAssembly.Module(fromBase64(binary));
  compiled.set(binary, module);
  return module;
}
