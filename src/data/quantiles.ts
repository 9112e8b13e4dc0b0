/** Rearranges `values` from `low` on so that the one at `rank` is where sorting would put it (Hoare's selection). */
function select(values: Float64Array, rank: number, low: number): number {
  let high = values.length - 1;
  while (low < high) {
    const pivot = values[rank];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const kept = values[i];
      values[i++] = values[j];
      values[j--] = kept;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
  return values[rank];
}

/**
 * The values nearest to ascending `shares` of the way through the sorted list, in linear time. They are
 * values that occur, so a column of flags or codes gets one of its own. The list is rearranged.
 */
export function quantiles(values: Float64Array, shares: readonly number[]): number[] {
  let low = 0;
  return shares.map((share) => {
    const rank = Math.round(share * (values.length - 1));
    const value = select(values, rank, low);
    low = rank;
    return value;
  });
}

/** One column of a row-major matrix, without its missing values. */
export function presentValues(data: Float64Array, stride: number, column: number): Float64Array {
  const values = new Float64Array(data.length / stride);
  let count = 0;
  for (let at = column; at < data.length; at += stride)
    if (!Number.isNaN(data[at])) values[count++] = data[at];
  return values.subarray(0, count);
}
