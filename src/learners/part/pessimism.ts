// C4.5's pessimistic estimate of a leaf's errors (Quinlan 1993, chapter 4).

/** The z that a standard normal exceeds with probability `tail`, from 1e-6 to 0.5, by Newton's method on its series. */
function normalDeviate(tail: number): number {
  let z = 0;
  for (let step = 0; step < 30; step++) {
    let series = 0;
    for (let term = z, k = 3; series + term !== series; term *= (z * z) / k, k += 2) series += term;
    z += (0.5 - tail) * Math.sqrt(2 * Math.PI) * Math.exp((z * z) / 2) - series;
  }
  return z;
}

/** The upper confidence limit on the errors of a leaf that gets `wrong` of its `total` weight wrong. */
export type ErrorLimit = (total: number, wrong: number) => number;

export function errorLimit(confidence: number): ErrorLimit {
  const z = normalDeviate(confidence);
  return function limit(total, wrong): number {
    // The binomial limit is exact for no errors. Wilson's, corrected for continuity, serves from one error on.
    if (wrong < 1) return (1 - wrong) * total * (1 - confidence ** (1 / total)) + wrong * limit(total, 1);
    const corrected = wrong + 0.5;
    if (corrected >= total) return Math.max(total, wrong);
    const margin = z * Math.sqrt(corrected * (1 - corrected / total) + (z * z) / 4);
    return (total * (corrected + (z * z) / 2 + margin)) / (total + z * z);
  };
}
