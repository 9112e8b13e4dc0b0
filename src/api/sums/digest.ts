import { mix } from '../../core/random.js';

/** A 64-bit hash of some 32-bit words, as two halves. It tells tables apart; it does not resist forgery. */
export class Digest {
  low = 0;
  high = 0;

  start(seed: number): void {
    this.low = seed | 0;
    this.high = ~seed;
  }

  add(words: ArrayLike<number>, first: number, count: number): void {
    let { low, high } = this;
    for (let at = first; at < first + count; at++) {
      low = Math.imul(low ^ words[at], 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul((high + words[at]) | 0, 0x85ebca6b);
      high ^= high >>> 13;
    }
    this.low = low;
    this.high = high;
  }

  finish(): void {
    const low = mix(this.low, this.high);
    this.high = mix(this.high, low) | 0;
    this.low = low | 0;
  }

  toString(): string {
    return [this.high, this.low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
  }
}
