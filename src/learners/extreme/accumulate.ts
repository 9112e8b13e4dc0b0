// The second step of a fit: one pass that sums the Gram matrix of [features, bias, targets] for each fold.
import { designRows } from '../../data/design.js';
import type { Rows } from '../../data/rows.js';
import type { Crew } from '../../engine/crew.js';
import { type GramBlock, gramJob } from '../../engine/gram-job.js';
import { featureCount } from '../../engine/network.js';
import { BLOCK_ROWS, FAST_SCALE, triangleLength } from '../../engine/panel.js';
import { sum } from '../../linalg/matrix.js';
import { forEngine, type Spec } from './spec.js';
import type { Extras } from './targets.js';

/** Lower triangles, laid out as `triangleRow` says. Sums add, so leaving a fold out is a subtraction. */
export interface Sums {
  readonly total: Float64Array;
  readonly folds: readonly Float64Array[];
  /** What a product of 1 counts as: on the fast path the sums are of whole numbers. */
  readonly unit: number;
}

export interface Pass {
  /** Blocks of rows, each with its rows' folds. */
  readonly blocks: AsyncIterable<[Rows, Uint8Array]> | Iterable<[Rows, Uint8Array]>;
  readonly folds: number;
  readonly totalWeight: number;
  onRows(rows: number): Promise<void>;
}

type OpenBlock = { -readonly [Key in keyof GramBlock]: GramBlock[Key] };

/**
 * Sorts rows into full panels by fold and by weight. A row is multiplied by √weight before it is rounded, so
 * to keep its bits it joins the band of the next power of 4, and the whole band is scaled after summing.
 */
async function* panels(spec: Spec, extras: Extras, pass: Pass): AsyncGenerator<GramBlock> {
  const { design } = spec.encoding;
  const { columns } = design;
  // With no band below this one, every sum is a whole number of its counts below 2^53. So sums are exact,
  // and neither the order of the rows nor the number of threads changes a bit.
  const lowestBand = Math.ceil(Math.log2(pass.totalWeight) / 2) - 14;
  const open = new Map<number, OpenBlock>();
  let seen = 0;
  for await (const [rows, folds] of pass.blocks) {
    const x = designRows(design, rows.values, rows.count);
    for (let row = 0; row < rows.count; row++) {
      const weight = rows.weights[row];
      const natural = weight === 1 ? 0 : Math.ceil(Math.log2(weight) / 2);
      const band = spec.precision === 'fast' ? Math.max(lowestBand, natural) : 0;
      const key = band * pass.folds + folds[row];
      const block = open.get(key) ?? {
        fold: folds[row],
        factor: 4 ** band,
        rows: 0,
        x: new Float64Array(BLOCK_ROWS * columns),
        extras: new Float64Array(BLOCK_ROWS * extras.columns),
        scales: new Float64Array(BLOCK_ROWS),
      };
      if (block.rows === 0) open.set(key, block);
      for (let k = 0, to = block.rows * columns; k < columns; k++) block.x[to + k] = x[row * columns + k];
      block.scales[block.rows] = Math.sqrt(weight / block.factor);
      extras.write(rows, row, block.scales[block.rows], block.extras, block.rows * extras.columns);
      if (++block.rows < BLOCK_ROWS) continue;
      open.delete(key);
      yield block;
      await pass.onRows(seen + row + 1);
    }
    seen += rows.count;
  }
  yield* open.values();
  await pass.onRows(seen);
}

function add(triangles: readonly (Float64Array | undefined)[], length: number): Float64Array {
  const present = triangles.filter((triangle) => triangle !== undefined);
  if (present.length === 1) return present[0];
  const total = present.pop()?.slice() ?? new Float64Array(length);
  for (const triangle of present) for (let at = 0; at < length; at++) total[at] += triangle[at];
  return total;
}

export async function accumulate(spec: Spec, extras: Extras, pass: Pass, crew: Crew): Promise<Sums> {
  const { layer, precision } = spec;
  const team = await crew.start(gramJob, { spec: forEngine(spec), extras: extras.columns });
  // Sums of doubles depend on their order, so there each thread gets the same panels on every run.
  for await (const _ of team.map(panels(spec, extras, pass), precision === 'f64'));
  const length = triangleLength(featureCount(layer) + extras.columns);
  const folds: Float64Array[] = [];
  for (let fold = 0; fold < pass.folds; fold++) folds.push(add(await team.all(fold), length));
  return { total: add(folds, length), folds, unit: precision === 'fast' ? FAST_SCALE ** 2 : 1 };
}

/** The sums of rows that are at hand, as one fold. */
export function accumulateRows(spec: Spec, extras: Extras, rows: Rows, crew: Crew): Promise<Sums> {
  const blocks: [Rows, Uint8Array][] = [[rows, new Uint8Array(rows.count)]];
  return accumulate(
    spec,
    extras,
    { blocks, folds: 1, totalWeight: sum(rows.weights), onRows: async () => {} },
    crew,
  );
}
