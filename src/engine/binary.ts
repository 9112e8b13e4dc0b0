import { fromBase64 } from './base64.js';

/**
 * Kernels as text: base64 or, for scoring, hexadecimal, which is longer but smaller after gzip. Cloudflare's workerd
 * compiles no bytes, so its build imports them as a module.
 */
export type Binary = string | WebAssembly.Module;

const compiled = new Map<string, WebAssembly.Module>();

/** How every binary starts, in hexadecimal. */
const HEX_START = '0061736d';

function decode(text: string): Uint8Array<ArrayBuffer> {
  if (!text.startsWith(HEX_START)) return fromBase64(text);
  return new Uint8Array(text.length / 2).map((_, at) => Number.parseInt(text.slice(2 * at, 2 * at + 2), 16));
}

export function compile(binary: Binary): WebAssembly.Module {
  if (typeof binary !== 'string') return binary;
  const module = compiled.get(binary) ?? new WebAssembly.Module(decode(binary));
  compiled.set(binary, module);
  return module;
}
