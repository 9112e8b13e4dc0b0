// The row labels of a data frame. They follow the order of the rows, so in sorted data they give the outcome away.

/** Whether this is a name that pandas, readr or jsonlite makes up for row labels, and that no one else would choose. */
export const isIndexName = (name: string): boolean => /^(?:__index_level_\d+__|Unnamed: 0|_row)$/.test(name);

/** What this package, pandas and readr call a column that has no name in its file. */
const MADE_UP_NAME = /^(?:column|Unnamed: |\.\.\.)\d+$/;

/** Whether a column holds row labels. One called `index`, or one with no name among named ones, does only if its `values` number the rows. */
export function isIndexColumn(name: string, values: Float64Array, names: readonly string[]): boolean {
  if (isIndexName(name)) return true;
  const isUnnamed =
    MADE_UP_NAME.test(name) &&
    values.length >= 10 &&
    2 * names.filter((other) => MADE_UP_NAME.test(other)).length < names.length;
  if (!(isUnnamed || /^(?:index|level_0)$/.test(name)) || values.length === 0) return false;
  if (!values.every((value) => Number.isInteger(value) && value >= 0)) return false;
  const distinct = new Set(values).size;
  // Frames that were joined each count from 0.
  const isJoined = distinct >= Math.max(20, values.length / 4) && values.every((value) => value < distinct);
  return distinct >= (isUnnamed ? 1 : 0.9) * values.length || isJoined;
}
