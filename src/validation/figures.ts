// Summaries of figures over folds, splits or shuffles.

/** The members of `T` that are one number each, but for the counts of rows. */
export type Scalars<T> = {
  readonly [K in keyof T as T[K] extends number ? Exclude<K, 'rows' | 'weight'> : never]: number;
};

export function scalarsOf<T extends object>(figures: T): Scalars<T> {
  const entries = Object.entries(figures).filter(
    ([key, value]) => typeof value === 'number' && key !== 'rows' && key !== 'weight',
  );
  return Object.fromEntries(entries) as Scalars<T>;
}

/** The mean and the sample standard deviation of the values that exist. */
export function meanAndSd(all: readonly number[]): { mean: number; sd: number } {
  const values = all.filter((value) => !Number.isNaN(value));
  const mean = values.reduce((total, value) => total + value, 0) / values.length;
  const squares = values.reduce((total, value) => total + (value - mean) ** 2, 0);
  return { mean, sd: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : NaN };
}

/** The mean or standard deviation of each figure, over the results in which it exists. */
export function across<T extends object>(results: readonly T[], statistic: 'mean' | 'sd'): Scalars<T> {
  const entries = Object.keys(scalarsOf(results[0])).map((key) => [
    key,
    meanAndSd(results.map((result) => result[key as keyof T] as number))[statistic],
  ]);
  return Object.fromEntries(entries);
}
