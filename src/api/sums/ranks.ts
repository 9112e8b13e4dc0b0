// Each row has a rank, made of hashes. It names the row's fold, and the rows of least rank are the sample to
// calibrate on: whatever the shards and the order of merging, they are the same rows.
import { mix } from '../../core/random.js';
import { hashRow, joinRows, pickFrom, type Rows, wordsOf } from '../../data/rows.js';
import { pilotRank } from '../../learners/extreme/pilot.js';
import type { Digest } from './digest.js';
import type { SpecHeader } from './types.js';

/**
 * The number of hash values. Adding it to the hash of a row that the pilot used ranks that row last, which keeps
 * it out of the sample.
 */
export const LEVELS = 2 ** 48;

/**
 * The fold follows from `key` alone, which stands for the row's id or position. `content`, a hash of the row's
 * values, gives different ranks to rows that share an id.
 */
export function rankOf(
  { seed, folds }: SpecHeader,
  key: number,
  content: Digest,
  pilotRankLimit = -1,
): number {
  const level = mix(mix(seed, key), content.low) * 2 ** 16 + (mix(key, content.high) >>> 16);
  return (level + (pilotRank(seed, key) <= pilotRankLimit ? LEVELS : 0)) * folds + (mix(key, ~seed) % folds);
}

export const foldsOf = ({ groups }: Rows, { folds }: SpecHeader): Uint8Array =>
  Uint8Array.from(groups, (rank) => rank % folds);

const EMPTY = new Float64Array(0);
export const NO_ROWS: Rows = { count: 0, values: EMPTY, targets: EMPTY, weights: EMPTY, groups: EMPTY };

/** Keeps the rows of least rank in each class, so that a rare class keeps all of its own. */
export class RankedSample {
  private parts: Rows[] = [];
  private held = 0;
  /** For each class, the rank above which no row can be kept any more. */
  private readonly rankLimits: number[];

  constructor(
    private readonly header: SpecHeader,
    classes: number,
  ) {
    this.rankLimits = new Array(classes).fill(LEVELS * header.folds - 1);
  }

  private classOf({ targets }: Rows, row: number): number {
    return this.rankLimits.length > 1 ? targets[row] : 0;
  }

  offer(rows: Rows): void {
    const chosen = [...rows.groups.keys()].filter(
      (row) => rows.groups[row] <= this.rankLimits[this.classOf(rows, row)],
    );
    if (chosen.length === 0) return;
    this.parts.push(pickFrom(rows, chosen));
    this.held += chosen.length;
    if (this.held > 2 * this.header.quota * this.rankLimits.length) this.take();
  }

  /** The sample so far, in order of rank. */
  take(): Rows {
    const all = joinRows(this.parts);
    const words = wordsOf(all.values);
    const tieBreak = (row: number): number => hashRow(words, row, this.header.inputs.length);
    const counts = this.rankLimits.map(() => 0);
    const kept = [...all.groups.keys()]
      .sort((a, b) => all.groups[a] - all.groups[b] || tieBreak(a) - tieBreak(b))
      .filter((row) => {
        const label = this.classOf(all, row);
        if (++counts[label] === this.header.quota) this.rankLimits[label] = all.groups[row];
        return counts[label] <= this.header.quota;
      });
    this.parts = [pickFrom(all, kept)];
    this.held = kept.length;
    return this.parts[0];
  }
}
