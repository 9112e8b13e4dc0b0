import type { Meta } from '../api/model.js';

interface Flags {
  readonly flagged?: readonly number[];
  readonly network?: Flags;
}

/** Whether a blank in input `j` has an effect of its own, through a column that flags it or through the trees. */
export function learnedFromBlanks({ inputs, state, summary }: Meta, j: number): boolean {
  if (summary.trees && inputs[j].missing > 0) return true;
  // A survival model may have a state for each horizon.
  const states = [state].flat() as (Flags | null)[];
  return states.some((own) => (own?.network ?? own)?.flagged?.includes(j));
}
