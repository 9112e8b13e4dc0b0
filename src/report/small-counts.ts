// Medicare's rule: no count from 1 to 10 may be shown, or follow from what is shown. A count of zero may be shown.

export const SMALLEST_COUNT = 11;

/** The figures of fewer rows than this show those rows, so no page has them, whether or not it hides small counts. */
export const FEWEST_ROWS = 3;

export const isSmall = (count: number): boolean => count > 0 && count < SMALLEST_COUNT;

/** Some rows: how many there are of each outcome, and which of the original parts they came from. */
export interface Merged {
  readonly counts: number[];
  readonly parts: number[];
}

function absorb(into: Merged, { counts, parts }: Merged): void {
  for (const [k, count] of counts.entries()) into.counts[k] += count;
  for (const part of parts) into.parts.push(part);
}

const isSafe = ({ counts }: Merged): boolean => !counts.some(isSmall);

/** Joins consecutive parts until no count is small. Nothing is left if the totals themselves are. */
export function mergeNeighbours(parts: readonly (readonly number[])[]): Merged[] {
  const merged: Merged[] = [];
  parts.forEach((counts, at) => {
    const [last, next] = [merged.at(-1), { counts: [...counts], parts: [at] }];
    if (last && !isSafe(last)) absorb(last, next);
    else merged.push(next);
  });
  while (merged.length > 0 && !isSafe(merged[merged.length - 1])) {
    const last = merged.pop() as Merged;
    if (merged.length > 0) absorb(merged[merged.length - 1], last);
  }
  return merged;
}
