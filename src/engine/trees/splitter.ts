// Chooses the splits of one symmetric tree after another, and sorts the rows into its leaves.
import { permutation, type Random } from '../../core/random.js';
import { roundUp } from '../arena.js';
import type { FoldRows } from './fold-rows.js';

/** The ways in which a feature can be split. */
export interface Candidates {
  readonly bins: number;
  /** Ranges of bins, as start + 256·span. One with a span follows the range that is one bin shorter. */
  readonly ranges: Uint16Array;
  /** Blanks are in bin 0. If training saw none, they go to the same side as this bin. */
  readonly blankBin: number;
}

export interface SplitSettings {
  readonly depth: number;
  /** The features that each tree draws. */
  readonly featuresPerTree: number;
  /** The share of the rows that each tree draws, at most. Rows with large gradients are drawn more often. */
  readonly rowShare: number;
  /** With more outputs than this, splits are chosen on random signed sums of the outputs. */
  readonly outputGroups: number;
  /** Added to the Hessian weight of each side of a split. */
  readonly penalty: number;
  /** The noise added to the square root of a split's gain, in standard errors. */
  readonly noise: number;
  readonly featureNoise: number;
  readonly offset: number;
}

export interface Split {
  readonly feature: number;
  readonly range: number;
}

/** What the integer gradients of all rows may add up to. */
const INTEGER_TOTAL = 2 ** 30;

const largestSum = (values: number[], count: number): number =>
  values
    .sort((a, b) => b - a)
    .slice(0, count)
    .reduce((sum, value) => sum + value, 0);

export class Splitter {
  private readonly rows: FoldRows;
  private readonly features: readonly Candidates[];
  private readonly settings: SplitSettings;
  private readonly random: Random;
  private readonly groups: number;
  private readonly at;
  /** The current tree's features, and the sizes of their histogram and their list of candidates. */
  private drawn: Int32Array = new Int32Array();
  private histogramBytes = 0;
  private candidates = 0;
  /** The current tree's penalty and the standard error of √gain, in the units of the integer sums. */
  private penalty = 0;
  private standardError = 0;

  constructor(rows: FoldRows, features: readonly Candidates[], settings: SplitSettings, random: Random) {
    this.rows = rows;
    this.features = features;
    this.settings = settings;
    this.random = random;
    this.groups = Math.min(rows.shape.outputs, settings.outputGroups);
    const { arena, heldOutStart: count } = rows;
    const { depth, featuresPerTree } = settings;
    const bins =
      largestSum(
        features.map((feature) => feature.bins),
        featuresPerTree,
      ) + 1;
    const candidates =
      largestSum(
        features.map(({ ranges }) => ranges.length),
        featuresPerTree,
      ) + 4;
    this.at = {
      grouped: arena.allocate(this.groups < rows.shape.outputs ? this.groups * count * 8 : 0),
      factors: arena.allocate(count * 4),
      totals: arena.allocate(24),
      sampled: arena.allocate(count),
      pairs: arena.allocate(this.groups * count * 8),
      list: arena.allocate((count + 8) * 4),
      features: arena.allocate((featuresPerTree + 3) * 8),
      candidates: arena.allocate(candidates * 4),
      ids: arena.allocate(candidates * 4),
      gains: arena.allocate(candidates * 4),
      histograms: arena.allocate(bins * 8 * 2 ** Math.max(0, depth - 2)),
      sums: arena.allocate(this.groups * (candidates + 2) * 8 * 2 ** (depth - 1)),
    };
  }

  /** Grows a tree on the rows' current gradients. It yields between passes over the rows, when the arena may grow. */
  *grow(): Generator<void, Split[]> {
    const { rows, at } = this;
    const { kernels } = rows.arena;
    const splits: Split[] = [];
    rows.arena.u8.fill(0, rows.at.leaves, rows.at.leaves + rows.length);
    this.drawFeatures();
    if (this.candidates === 0 || !this.drawRows()) return splits;
    let sampled = 0;
    for (let level = 0; level < this.settings.depth; level++) {
      yield;
      // Only the rows with the last split's bit are summed. The other side's sums follow by subtraction.
      const lastBit = (1 << level) >> 1;
      const listed = kernels.listRows(rows.at.leaves, at.sampled, rows.heldOutStart, lastBit, at.list);
      if (level === 0) sampled = listed;
      rows.arena.u8.fill(0, at.gains, at.gains + this.candidates * 4);
      for (let group = 0; group < this.groups; group++) this.addGains(group, lastBit, listed);
      const { noise, featureNoise, offset } = this.settings;
      const best = kernels.bestCandidate(
        at.gains,
        this.candidates,
        offset * this.standardError ** 2,
        noise * this.standardError,
        this.seed(),
        at.ids,
        featureNoise * this.standardError,
      );
      if (best < 0) break;
      splits.push(this.split(best, level, sampled));
    }
    return splits;
  }

  private seed(): number {
    return this.random.integer(2 ** 32);
  }

  /** Draws the tree's features, and lists their candidates. */
  private drawFeatures(): void {
    const { rows, at } = this;
    const { i32 } = rows.arena;
    this.drawn = permutation(this.features.length, this.random).subarray(0, this.settings.featuresPerTree);
    let [offset, count] = [0, 0];
    for (let i = 0; i < this.drawn.length; i++) {
      const { bins, ranges } = this.features[this.drawn[i]];
      i32[at.features / 4 + i * 2] = rows.at.bins + this.drawn[i] * rows.length;
      i32[at.features / 4 + i * 2 + 1] = offset;
      for (let j = 0, to = (at.candidates >>> 2) + count; j < ranges.length; j++) {
        const span = ranges[j] >> 8;
        i32[to + j] = offset + ((ranges[j] & 255) + span) * 8 + +(span > 0);
      }
      i32.fill(i, at.ids / 4 + count, at.ids / 4 + count + ranges.length);
      offset += bins * 8;
      count += ranges.length;
    }
    // The padding points at a bin that stays empty, so it gains nothing.
    this.candidates = roundUp(count, 4);
    i32.fill(offset, at.candidates / 4 + count, at.candidates / 4 + this.candidates);
    this.histogramBytes = offset + 8;
  }

  /** Where the gradients and the Hessian weights of each group of outputs are. */
  private groupOutputs(): [gradients: number, hessians: number][] {
    const { rows, groups, random } = this;
    const { heldOutStart: count, arena } = rows;
    const { outputs } = rows.shape;
    const ofOutput = (k: number): [number, number] => [
      rows.at.gradients + k * rows.length * 4,
      rows.at.hessians + k * rows.length * 4,
    ];
    const places: [number, number][] = [];
    for (let group = 0, at = this.at.grouped; group < groups; group++, at += count * 8)
      places.push(groups === outputs ? ofOutput(group) : [at, at + count * 4]);
    if (groups === outputs) return places;
    arena.u8.fill(0, this.at.grouped, this.at.grouped + groups * count * 8);
    permutation(outputs, random).forEach((output, i) => {
      arena.kernels.addOutput(...ofOutput(output), count, random.integer(2) * 2 - 1, ...places[i % groups]);
    });
    return places;
  }

  /** Draws the tree's rows and rounds their gradients to integers. False if there is nothing left to learn. */
  private drawRows(): boolean {
    const { rows, at } = this;
    const { kernels, f64, u8 } = rows.arena;
    const count = rows.heldOutStart;
    const groups = this.groupOutputs();
    u8.fill(0, at.factors, at.factors + count * 4);
    u8.fill(0, at.totals, at.totals + 24);
    for (const [gradients, hessians] of groups)
      kernels.measureGradients(gradients, hessians, count, at.factors, at.totals);
    const [absolute, squares, curvature] = [
      f64[at.totals / 8],
      f64[at.totals / 8 + 1],
      f64[at.totals / 8 + 2],
    ];
    if (!(absolute > 1e-20 && curvature > 1e-20)) return false;
    // Half of the sample is drawn evenly, and half in proportion to the size of the gradient.
    const { rowShare } = this.settings;
    const floor = rowShare < 1 ? rowShare / 2 : 1;
    kernels.sampleRows(
      at.factors,
      count,
      floor,
      (floor * rows.shape.trainingRows) / absolute,
      this.seed(),
      at.sampled,
    );
    // No row's factor is above 1/floor.
    const gradientScale = (INTEGER_TOTAL * floor) / absolute;
    const hessianScale = (INTEGER_TOTAL * floor) / curvature;
    for (let group = 0; group < groups.length; group++) {
      const [gradients, hessians] = groups[group];
      kernels.quantise(
        gradients,
        hessians,
        at.factors,
        count,
        gradientScale,
        hessianScale,
        at.pairs + group * count * 8,
      );
    }
    this.penalty = Math.max(1, this.settings.penalty * hessianScale);
    this.standardError = gradientScale * Math.sqrt(squares / curvature / hessianScale);
    return true;
  }

  /** Sums the listed rows for one group of outputs, and adds what each candidate gains in every leaf. */
  private addGains(group: number, lastBit: number, listed: number): void {
    const { rows, at, drawn, histogramBytes, candidates } = this;
    const { kernels, u8 } = rows.arena;
    const newLeaves = Math.max(1, lastBit);
    const sumBytes = (candidates + 2) * 8;
    const sums = at.sums + group * sumBytes * (1 << (this.settings.depth - 1));
    const pairs = at.pairs + group * rows.heldOutStart * 8;
    u8.fill(0, at.histograms, at.histograms + newLeaves * histogramBytes);
    // The first new leaf has the number `lastBit`.
    const origin = at.histograms - lastBit * histogramBytes;
    for (let i = 0; i < drawn.length; i += 4)
      kernels.fillHistograms(
        at.list,
        listed,
        pairs,
        rows.at.leaves,
        at.features + i * 8,
        drawn.length - i,
        origin,
        histogramBytes,
      );
    const firstBins = this.features[drawn[0]].bins;
    for (let leaf = 0; leaf < newLeaves; leaf++) {
      const child = sums + (lastBit + leaf) * sumBytes;
      const parent = lastBit && sums + leaf * sumBytes;
      kernels.cumulate(
        at.histograms + leaf * histogramBytes,
        firstBins,
        at.candidates,
        candidates,
        child,
        parent,
      );
      kernels.addGains(child, candidates, this.penalty, at.gains);
      if (parent) kernels.addGains(parent, candidates, this.penalty, at.gains);
    }
  }

  /** Applies a candidate to all rows. The side with fewer of the sampled rows gets the bit, since it is summed next. */
  private split(candidate: number, level: number, sampled: number): Split {
    const { rows, drawn, features } = this;
    const { kernels } = rows.arena;
    let [i, rest] = [0, candidate];
    while (rest >= features[drawn[i]].ranges.length) rest -= features[drawn[i++]].ranges.length;
    const feature = drawn[i];
    const bins = rows.at.bins + feature * rows.length;
    let start = features[feature].ranges[rest] & 255;
    let span = features[feature].ranges[rest] >> 8;
    const { blankBin } = features[feature];
    if (blankBin > 0 && blankBin <= start + span) [start, span] = [0, start + span];
    if (kernels.countInRange(bins, this.at.sampled, rows.heldOutStart, start, span) * 2 > sampled)
      [start, span] = [(start + span + 1) & 255, 254 - span];
    kernels.splitRows(bins, rows.length, start, span, 1 << level, rows.at.leaves);
    return { feature, range: start + 256 * span };
  }
}
