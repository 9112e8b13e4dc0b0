/**
 * Metrics whose input is already checked and sorted. Each call evaluates them with the row weights
 * times `multiplicity`, which must hold one count for each row and is not checked.
 */
export type Prepared<T> = (multiplicity?: Float64Array) => T;

/** Makes a function of row weights into a `Prepared` one. */
export function reweighable<T>(weights: Float64Array, evaluate: (weights: Float64Array) => T): Prepared<T> {
  let product: Float64Array | undefined;
  return (multiplicity) => {
    if (multiplicity === undefined) return evaluate(weights);
    product ??= new Float64Array(weights.length);
    for (let i = 0; i < weights.length; i++) product[i] = weights[i] * multiplicity[i];
    return evaluate(product);
  };
}

/** Σwv / Σw, or NaN if no row has weight. */
export function weightedMean(values: Float64Array | Int32Array, weights: Float64Array): number {
  let sum = 0;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    sum += weights[i] * values[i];
    total += weights[i];
  }
  return sum / total;
}
