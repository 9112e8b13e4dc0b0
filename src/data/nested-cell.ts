// Finding an input in a row that is an object, where `lab.ldl` and `emb[0]` may lie inside its members.
import { isList } from '../linalg/matrix.js';

/** What every object inherits, such as `constructor`, is no cell. */
const has = (record: object, key: string): boolean =>
  key in {} ? Object.hasOwn(record, key) : key in record;

/**
 * Finds the object or list that holds a named cell, and the cell's key there. The result is undefined if the row
 * lacks the cell. If a record or list on the way is null, the result leads to that null.
 */
export function cellLocator(name: string): (row: object) => [Record<string, unknown>, string] | undefined {
  const parts = name.split(/(?=[.[])/);
  const keys = parts.map((part) => part.replace(/^\.|^\[(\d+)]$/, '$1'));
  return (row) => {
    let holder = row as Record<string, unknown>;
    if (has(holder, name)) return [holder, name];
    // A key may itself hold a point, so parts are joined until they name a member.
    for (let at = 0, key = ''; at < parts.length; at++) {
      key += key ? parts[at] : keys[at];
      // A list that is too short is still the holder, so that the caller can say what is wrong with it.
      if (!has(holder, key) && !(isList(holder) && parts[at][0] === '[')) continue;
      const member = holder[key];
      if (at === parts.length - 1 || member === null || member === undefined) return [holder, key];
      if (typeof member === 'object') [holder, key] = [member as typeof holder, ''];
    }
    return undefined;
  };
}
