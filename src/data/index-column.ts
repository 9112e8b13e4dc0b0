// The row labels of a data frame. They follow the order of the rows, so in sorted data they give the outcome away.

/** Whether this is a name that pandas, readr or jsonlite makes up for row labels, and that no one else would choose. */
export const isIndexName = (name: string): boolean => /^(?:__index_level_\d+__|Unnamed: 0|_row)$/.test(name);

/** Whether a column holds row labels. A column called `index` does only if its `values` number the rows. */
export function isIndexColumn(name: string, values: Float64Array): boolean {
  if (isIndexName(name)) return true;
  if (!/^(?:index|level_0)$/.test(name) || values.length === 0) return false;
  if (!values.every((value) => Number.isInteger(value) && value >= 0)) return false;
  const distinct = new Set(values).size;
  // Frames that were joined each count from 0.
  const isJoined = distinct >= Math.max(20, values.length / 4) && values.every((value) => value < distinct);
  return distinct >= 0.9 * values.length || isJoined;
}
