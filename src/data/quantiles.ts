/** Moves the values below `pivot`, or with `orEqual` up to it, to the front of a stretch, and returns where they end. It has no branch to mispredict. */
function partition(values: Float64Array, low: number, end: number, pivot: number, orEqual: boolean): number {
  let front = low;
  for (let i = low; i < end; i++) {
    const value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += orEqual ? +(value <= pivot) : +(value < pivot);
  }
  return front;
}

/** Rearranges `values` from `low` on so that the one at `rank` is where sorting would put it. */
function select(values: Float64Array, rank: number, low: number): number {
  for (let end = values.length; end - low > 1; ) {
    const a = values[low + ((end - low) >> 2)];
    const b = values[(low + end) >> 1];
    const c = values[end - 1 - ((end - low) >> 2)];
    const pivot = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
    const below = partition(values, low, end, pivot, false);
    if (rank < below) end = below;
    else if (below > low) low = below;
    else {
      low = partition(values, low, end, pivot, true);
      if (rank < low) break;
    }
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

/** The middle value, or of an even count the mean of the middle two. The list is rearranged. */
export function median(values: Float64Array): number {
  const lower = (values.length - 1) >> 1;
  return select(values, lower, 0) / 2 + select(values, values.length >> 1, lower) / 2;
}

/** One column of a row-major matrix, without its missing values. */
export function presentValues(data: Float64Array, stride: number, column: number): Float64Array {
  const values = new Float64Array(data.length / stride);
  let count = 0;
  for (let at = column; at < data.length; at += stride)
    if (!Number.isNaN(data[at])) values[count++] = data[at];
  return values.subarray(0, count);
}
