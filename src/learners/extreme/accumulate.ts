// The second step of a fit: one pass that sums the Gram matrix of [features, bias, targets] for each fold.
import type { Rows } from '../../data/rows.js';
import { type GramBlock, gramJob } from '../../engine/gram-job.js';
import { pauseIfDue } from '../../engine/host.js';
import { featureCount, type Precision } from '../../engine/network.js';
import { BLOCK_ROWS, FAST_SCALE, triangleLength } from '../../engine/panel.js';
import type { WorkerPool } from '../../engine/worker-pool.js';
import { sum } from '../../linalg/matrix.js';
import type { Extras } from '../../tasks/targets.js';
import { countRepeats } from './distinct.js';
import { type FoldedRows, PanelSorter } from './panels.js';
import { forEngine, type LayerSpec } from './spec.js';

/** Lower triangles, laid out as `triangleRow` says. FoldGrams add, so leaving a fold out is a subtraction. */
export interface FoldGrams {
  readonly total: Float64Array;
  readonly folds: readonly Float64Array[];
  /** What a product of 1 counts as: on the fast path the sums are of whole numbers. */
  readonly unit: number;
}

/** One pass over some rows: a whole table, or one shard of it. */
export interface Pass {
  readonly blocks: AsyncIterable<FoldedRows> | Iterable<FoldedRows>;
  readonly folds: number;
  readonly totalWeight: number;
  /** Whether rows repeat often enough that each distinct one should be summed once, and counted. */
  readonly repeats?: boolean;
  onRows(rows: number): Promise<void>;
}

async function* panels(sorter: PanelSorter, pass: Pass): AsyncGenerator<GramBlock> {
  let seen = 0;
  for await (const assigned of pass.repeats ? countRepeats(pass.blocks) : pass.blocks) {
    const [{ count }, , counts] = assigned;
    for (let first = 0; first < count; first += BLOCK_ROWS) {
      const end = Math.min(first + BLOCK_ROWS, count);
      yield* sorter.add(assigned, first, end);
      seen += counts ? sum(counts.subarray(first, end)) : end - first;
      await pass.onRows(seen);
    }
  }
  for (const block of sorter.rest()) {
    yield block;
    await pass.onRows(seen);
  }
}

export function addTriangles(triangles: readonly (Float64Array | undefined)[], length: number): Float64Array {
  const present = triangles.filter((triangle) => triangle !== undefined);
  if (present.length === 1) return present[0];
  const total = present.pop()?.slice() ?? new Float64Array(length);
  for (const triangle of present) for (let at = 0; at < length; at++) total[at] += triangle[at];
  return total;
}

export const sumsOf = (folds: readonly Float64Array[], precision: Precision): FoldGrams => ({
  total: addTriangles(folds, folds[0].length),
  folds,
  unit: precision === 'fast' ? FAST_SCALE ** 2 : 1,
});

export async function sumPass(
  spec: LayerSpec,
  extras: Extras,
  pass: Pass,
  workers: WorkerPool,
): Promise<FoldGrams> {
  const { layer, precision } = spec;
  const job = await workers.start(gramJob, { spec: forEngine(spec), extras: extras.columns });
  const sorter = new PanelSorter(
    spec.encoding.design,
    extras,
    precision === 'fast' ? pass.totalWeight : undefined,
  );
  // FoldGrams of doubles depend on their order, so there each thread gets the same panels on every run.
  for await (const x of job.map(panels(sorter, pass), precision === 'f64'))
    sorter.spare.push(x as Float64Array);
  const length = triangleLength(featureCount(layer) + extras.columns);
  const folds: Float64Array[] = [];
  for (let fold = 0; fold < pass.folds; fold++) {
    folds.push(addTriangles(await job.all(fold), length));
    await pauseIfDue();
  }
  return sumsOf(folds, precision);
}

/** The sums of rows that are at hand, as one fold. */
export function accumulateRows(
  spec: LayerSpec,
  extras: Extras,
  rows: Rows,
  workers: WorkerPool,
): Promise<FoldGrams> {
  const blocks: FoldedRows[] = [[rows, new Uint8Array(rows.count)]];
  return sumPass(
    spec,
    extras,
    { blocks, folds: 1, totalWeight: sum(rows.weights), onRows: async () => {} },
    workers,
  );
}
