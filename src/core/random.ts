/** Mixes two 32-bit integers into a well-spread unsigned one. */
export function mix(a: number, b: number): number {
  let h = (Math.imul(a, 0x9e3779b1) + b + 0x7f4a7c15) | 0;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return (h ^ (h >>> 16)) >>> 0;
}

export function hashText(seed: number, text: string): number {
  let hash = mix(seed, text.length);
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

export interface Random {
  /** Uniform, strictly between 0 and 1. */
  uniform(): number;
  /** A whole number from 0 to `below` - 1. */
  integer(below: number): number;
  /** Standard normal. */
  normal(): number;
}

/**
 * A seeded generator that hashes a counter, so neighbouring seeds give unrelated streams. A caller that keeps the
 * `counter` can save its place in the stream, and go back to it.
 */
export function createRandom(seed: number, counter = { draws: 0 }): Random {
  const key = mix(seed, 0);
  const uniform = (): number => (mix(mix(key, counter.draws++), key) + 0.5) / 2 ** 32;
  return {
    uniform,
    integer: (below) => Math.floor(uniform() * below),
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
  };
}

/** The numbers 0 to `count` - 1 in random order. */
export function permutation(count: number, random: Random): Int32Array {
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const j = random.integer(i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}
