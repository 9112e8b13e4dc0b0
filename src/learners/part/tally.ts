// The weight of each class at each level of every category, counted in one pass over a node's rows.
import { type Cases, MISSING } from './cases.js';

export class Tally {
  /** For each category in turn, level by class; its missing values are one more level. */
  readonly table: Float64Array;
  /** Where each input's part of the table starts. */
  readonly starts: number[] = [];
  private readonly cases: Cases;
  private readonly categories: number;
  /** Row by category: the place in the table that the row adds to. */
  private readonly places: Int32Array;

  constructor(cases: Cases) {
    const { columns, labels, classes } = cases;
    const categories = columns.filter(({ levels }) => levels > 0).length;
    const places = new Int32Array(labels.length * categories);
    let start = 0;
    let category = 0;
    for (const { values, levels } of columns) {
      this.starts.push(start);
      if (levels === 0) continue;
      for (let row = 0; row < labels.length; row++) {
        const level = values[row] === MISSING ? levels : values[row];
        places[row * categories + category] = start + level * classes + labels[row];
      }
      start += (levels + 1) * classes;
      category++;
    }
    this.cases = cases;
    this.categories = categories;
    this.places = places;
    this.table = new Float64Array(start);
  }

  /** Fills the table from the first `count` rows. */
  fill(count: number): void {
    const { table, places, categories } = this;
    const { rows, weights } = this.cases;
    table.fill(0);
    for (let i = 0; i < count; i++) {
      const weight = weights[rows[i]];
      const first = rows[i] * categories;
      for (let at = first; at < first + categories; at++) table[places[at]] += weight;
    }
  }
}
