// The name that a user probably meant.
import { quote } from './errors.js';

/** Swapping two neighbours counts as one edit, since it is the commonest slip. */
function editDistance(a: string, b: string): number {
  let earlier: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swap = a[i] === b[j - 1] && a[i - 1] === b[j] ? earlier[j - 1] + 1 : Infinity;
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + +(a[i] !== b[j]), swap));
    }
    [earlier, row] = [row, next];
  }
  return row[b.length];
}

/** ` Did you mean "…"?`, or nothing if no name is near. */
export function suggestion(typed: string, names: readonly string[]): string {
  let best = '';
  let least = Math.min(3, typed.length / 2 + 0.5);
  for (const name of names) {
    if (Math.abs(name.length - typed.length) >= least || name.length > 200) continue;
    const distance = editDistance(typed.toLowerCase(), name.toLowerCase());
    if (distance < least) [best, least] = [` Did you mean ${quote(name)}?`, distance];
  }
  return best;
}
