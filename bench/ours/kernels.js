// The kernels alone. This is the one file that goes behind the public exports, to build/train.wasm.
import { readFileSync } from 'node:fs';

/** The sums lie in bands of this many rows, as assembly/gram.ts has them. */
const BAND = 16;

const instantiate = (bytes, imports) =>
  new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports;

function start() {
  const memory = new WebAssembly.Memory({ initial: 1024 });
  const kernels = instantiate(readFileSync(new URL('../../build/train.wasm', import.meta.url)), {
    env: { memory },
  });
  let top = kernels.heapBase();
  /** A zeroed typed array in the kernels' memory; its `byteOffset` is its address. */
  function allocate(Type, length) {
    const at = Math.ceil((top + 1) / 64) * 64;
    top = at + length * Type.BYTES_PER_ELEMENT;
    return new Type(memory.buffer, at, length);
  }
  return { kernels, allocate };
}

const startPeak = (binary, tile = () => {}) => instantiate(Buffer.from(binary, 'base64'), { peak: { tile } });

export function peak({ binary, fast, steps, factor }) {
  const loop = startPeak(binary)[fast ? 'peakFast' : 'peakExact'];
  return { run: () => [loop(steps, factor, 1)] };
}

/** A panel for φ, whose values are whole numbers of 12 bits, and the function that packs φ into it. */
function preparePanel({ kernels, allocate }, { data, rows, cols }, fast) {
  const bands = Math.ceil(cols / BAND);
  const phi = allocate(fast ? Float32Array : Float64Array, rows * bands * BAND);
  for (let i = 0; i < rows; i++) phi.set(data.subarray(i * cols, (i + 1) * cols), i * bands * BAND);
  const stride = bands * BAND * phi.BYTES_PER_ELEMENT;
  const steps = fast ? rows / 2 : rows;
  if (steps !== kernels.PANEL_STEPS.value) throw new Error('The case does not fill one panel.');
  const panel = allocate(Uint8Array, kernels.panelBytes(bands, fast)).byteOffset;
  function pack() {
    for (let step = 0; step < steps; step++) {
      if (fast) kernels.packFast(phi.byteOffset + 2 * step * stride, stride, bands, 1, 1, panel + step * 32);
      else kernels.packExact(phi.byteOffset + step * stride, bands, 1, panel + step * 32);
    }
  }
  return { panel, bands, steps, pack };
}

/** One tile, on strips that stay in the first cache. It gives the first column's product with the ninth. */
export function tile({ binary, fast, phi, times }) {
  const arena = start();
  const { kernels } = arena;
  const { panel, steps, pack } = preparePanel(arena, phi, fast);
  const { repeatTile } = startPeak(binary, fast ? kernels.tileFast : kernels.tileExact);
  const c = arena.allocate(Float64Array, 32);
  const left = panel + (fast ? 1 : 2) * kernels.STRIP_BYTES.value;
  const right = left + kernels.STRIP_BYTES.value;
  pack();
  function run() {
    repeatTile(times, panel, left, right, steps, c.fill(0).byteOffset);
    return [c[0] / times];
  }
  return { run };
}

/** Packs one panel and adds its Gram matrix to the sums, as a fit does. It gives the last row. */
export function gram({ fast, phi }) {
  const arena = start();
  const { panel, bands, steps, pack } = preparePanel(arena, phi, fast);
  const sums = arena.allocate(Float64Array, (BAND * BAND * bands * (bands + 1)) / 2);
  const lastRow = sums.length - (bands * BAND - phi.cols + 1) * bands * BAND;
  const add = fast ? arena.kernels.gramFast : arena.kernels.gramExact;
  let calls = 0;
  function run() {
    pack();
    add(panel, steps, phi.cols, sums.byteOffset, 1);
    calls++;
  }
  return { run, read: () => sums.slice(lastRow, lastRow + phi.cols).map((sum) => sum / calls) };
}

/** Factorises a fresh copy in place. It gives the diagonal. */
const factorWith = (prepare) => (input) => {
  const arena = start();
  const { data, rows } = input.a;
  const a = arena.allocate(Float64Array, data.length);
  const factor = prepare(arena, a.byteOffset, rows);
  function run() {
    a.set(data);
    factor();
  }
  return { run, read: () => a.filter((_, at) => at % (rows + 1) === 0) };
};

export const cholesky = factorWith(({ kernels, allocate }, a, size) => {
  const scratch = allocate(Uint8Array, kernels.choleskyScratch(size)).byteOffset;
  return () => kernels.cholesky(a, size, size * 8, 0, scratch, 0, size);
});

export const lu = factorWith(({ kernels, allocate }, a, size) => {
  const swaps = allocate(Int32Array, size).byteOffset;
  const scratch = allocate(Uint8Array, kernels.PRODUCT_SCRATCH.value).byteOffset;
  return () => kernels.lu(a, size, size * 8, 0, size, swaps, scratch);
});
