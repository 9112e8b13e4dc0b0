// Restricted cubic splines: curves that are cubic between knots, and straight before the first and after the last.

/** Where Harrell (Regression Modeling Strategies, section 2.4.6) puts each number of knots. */
export const KNOT_QUANTILES = {
  3: [0.1, 0.5, 0.9],
  4: [0.05, 0.35, 0.65, 0.95],
  5: [0.05, 0.275, 0.5, 0.725, 0.95],
  6: [0.05, 0.23, 0.41, 0.59, 0.77, 0.95],
  7: [0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975],
} as const;

/**
 * Rising knots at Harrell's quantiles of the finite values. Knots that coincide count once. There are none if fewer
 * than three are left, and never more than there are distinct values.
 */
export function splineKnots(values: ArrayLike<number>, count: keyof typeof KNOT_QUANTILES = 4): number[] {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  const distinct = sorted.filter((value, at) => value !== sorted[at - 1]).length;
  if (distinct < 3) return [];
  const knots = KNOT_QUANTILES[Math.min(count, distinct) as typeof count].map((share) => {
    const place = share * (sorted.length - 1);
    const below = Math.floor(place);
    return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
  });
  const apart = [...new Set(knots)];
  return apart.length < 3 ? [] : apart;
}

/** The columns for one value: the value itself, then one in the same units for each knot but the last two. */
export function splineBasis(value: number, knots: readonly number[]): number[] {
  const basis = [value];
  const [inner, last] = [knots[knots.length - 2], knots[knots.length - 1]];
  const span = last - knots[0];
  const cube = (knot: number): number => (value > knot ? span * ((value - knot) / span) ** 3 : 0);
  for (let j = 0; j < knots.length - 2; j++) {
    const tails = (cube(inner) * (last - knots[j]) - cube(last) * (inner - knots[j])) / (last - inner);
    basis.push(cube(knots[j]) - tails);
  }
  return basis;
}
