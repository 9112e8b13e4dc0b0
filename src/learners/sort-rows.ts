// Ordering rows by one column, with hardly a comparison: each goes to a bucket by its value, one bucket a row.

/** Up to this many rows are sorted by insertion. */
const FEW = 16;
/** Values that still crowd one bucket after this many rounds are left to the engine's sort. */
const ROUNDS = 8;

function insert(keys: Float64Array, order: Int32Array, first: number, end: number): void {
  for (let i = first + 1; i < end; i++) {
    const row = order[i];
    const key = keys[row];
    let to = i;
    for (; to > first && keys[order[to - 1]] > key; to--) order[to] = order[to - 1];
    order[to] = row;
  }
}

/** Leaves each row within a few places of its own. `spare` has room for two numbers a row. */
function scatter(
  keys: Float64Array,
  order: Int32Array,
  spare: Int32Array,
  first: number,
  end: number,
  round: number,
): void {
  let low = Infinity;
  let high = -Infinity;
  for (let i = first; i < end; i++) {
    const key = keys[order[i]];
    if (key < low) low = key;
    if (key > high) high = key;
  }
  if (low === high) return;
  const gain = (end - first - 1) / (high - low);
  if (round === ROUNDS || !(gain > 0 && gain < Infinity)) {
    order.subarray(first, end).sort((a, b) => keys[a] - keys[b] || a - b);
    return;
  }
  const ends = keys.length + first;
  spare.fill(0, ends, keys.length + end);
  for (let i = first; i < end; i++) {
    spare[i] = order[i];
    spare[ends + (((keys[order[i]] - low) * gain) | 0)]++;
  }
  const crowded: number[] = [];
  for (let at = ends, start = first; start < end; at++) {
    const size = spare[at];
    if (size > FEW) crowded.push(start, start + size);
    spare[at] = start;
    start += size;
  }
  for (let i = first; i < end; i++) order[spare[ends + (((keys[spare[i]] - low) * gain) | 0)]++] = spare[i];
  for (let at = 0; at < crowded.length; at += 2)
    scatter(keys, order, spare, crowded[at], crowded[at + 1], round + 1);
}

/** Sorts the first `count` rows of `order` by their finite keys; equal ones keep their order. `spare` is twice as long as `keys`. */
export function sortRows(keys: Float64Array, order: Int32Array, count: number, spare: Int32Array): void {
  if (count > FEW) scatter(keys, order, spare, 0, count, 0);
  insert(keys, order, 0, count);
}
