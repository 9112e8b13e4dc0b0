// Reading when follow-up began and ended: as lengths of time, or as dates that are counted from an origin.

import { optionName } from '../../core/option-names.js';
import { cellError, readNumbers } from '../../data/columns.js';
import type { Roles } from '../../data/roles.js';
import type { Batch } from '../../data/table.js';

const DATE = /^\d+[-/]\w+[-/]\d+|^\d\d?\.\d\d?\.\d{4}$/;
/** A row that leaves when it enters is at risk for this share of its time, or of the horizon if that is longer. */
const INSTANT = 1e-5;

/** The column that has this role, if any does. */
export const columnWith = ({ targets, targetRoles }: Roles, role: 'entry' | 'origin'): number | undefined =>
  targets[targetRoles.indexOf(role)];

/**
 * Each row's time, and its time of entry if there is such a column. `horizon` gives the scale of the times.
 * `dated` says whether they were dates, and `expectsDates` that they were in training.
 */
export function readTimes(
  roles: Roles,
  batch: Batch,
  horizon: number,
  expectsDates?: boolean,
): { time: Float64Array; entry?: Float64Array; dated: boolean } {
  const { names } = roles.table;
  const [entryColumn, originColumn] = [columnWith(roles, 'entry'), columnWith(roles, 'origin')];
  const isDated = (column: number): boolean => DATE.test(String(batch.cells(column)[0]));
  function refuse(column: number, row: number, rule: string): void {
    if (row >= 0) throw cellError(batch, column, names[column], row, `but ${rule}.`);
  }
  function numbersIn(column: number): Float64Array {
    const values = new Float64Array(batch.rows);
    readNumbers(batch, column, names[column], values);
    return values;
  }
  function elapsedIn(column: number): Float64Array {
    // A date would be read as days since 1970.
    if (originColumn === undefined && isDated(column))
      refuse(
        column,
        0,
        `follow-up is a length of time, not a date. Name the column of starting dates in ${optionName('origin')}`,
      );
    if (originColumn !== undefined && isDated(column) !== isDated(originColumn))
      refuse(column, 0, `it and the origin must both be dates, or both be numbers`);
    const origins = originColumn === undefined ? undefined : numbersIn(originColumn);
    const values = numbersIn(column).map((value, row) => value - (origins?.[row] ?? 0));
    const negative = values.findIndex((value) => !(value >= 0));
    refuse(column, negative, origins ? 'that is before the origin' : 'follow-up cannot be negative');
    return values;
  }

  const dated = originColumn !== undefined && isDated(originColumn);
  if (expectsDates && !dated)
    refuse(roles.targets[0], 0, 'in training follow-up was given as dates. Write them like 2024-12-31');
  const time = elapsedIn(roles.targets[0]);
  if (entryColumn === undefined) return { time, dated };
  const entry = elapsedIn(entryColumn);
  const instant = (row: number): number => INSTANT * Math.max(time[row], horizon);
  const late = entry.findIndex((at, row) => at > time[row] + instant(row));
  refuse(
    entryColumn,
    late,
    `follow-up ends before this entry time. Give the entry and the time on one scale, such as age`,
  );
  return { time: time.map((at, row) => Math.max(at, entry[row] + instant(row))), entry, dated };
}
