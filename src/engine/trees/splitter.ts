// Chooses the splits of one symmetric tree after another, and sorts the rows into its leaves.

import type { Random } from '../../core/random.js';
import type { Steps } from '../steps.js';
import { FeatureDraw } from './feature-draw.js';
import type { FoldRows } from './fold-rows.js';

/** Candidate splits, one for each of `count` bins from `start`: that bin alone, or if `cumulative` all up to it. */
export interface Run {
  readonly start: number;
  readonly count: number;
  readonly cumulative: boolean;
}

/** The ways in which a feature can be split. */
export interface Candidates {
  readonly bins: number;
  readonly runs: readonly Run[];
  /** Blanks are in bin 0. If training saw none, they go to the same side as this bin. */
  readonly blankBin: number;
}

export interface SplitSettings {
  readonly depth: number;
  /** The share of the features that each tree draws. */
  readonly featureShare: number;
  /** The share of the rows that each tree draws, at most. Rows with large gradients are drawn more often. */
  readonly rowShare: number;
  /** Added to the Hessian weight of each side of a split. */
  readonly penalty: number;
  /** The noise added to the square root of a split's gain, in standard errors. */
  readonly noise: number;
}

export interface TreeSplit {
  readonly feature: number;
  readonly range: number;
}

/** What the integer gradients of all rows may add up to. */
const INTEGER_TOTAL = 2 ** 30;

/** A pass sums four features. Growing a tree yields once its passes have visited about this many rows. */
const UNINTERRUPTED_ROWS = 100_000;

/** The kernel takes candidates in pairs, so a run may reach one bin further. Each feature has a spare bin for that. */
const paddedCount = ({ count }: Run): number => count + (count & 1);

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export class TreeSplitter {
  private readonly rows: FoldRows;
  private readonly features: readonly Candidates[];
  private readonly settings: SplitSettings;
  private readonly random: Random;
  private readonly at;
  readonly draw: FeatureDraw;
  /** The current tree's features, the size of their histogram, and their numbers of runs and candidates. */
  private drawn: readonly number[] = [];
  private histogramBytes = 0;
  private runs = 0;
  private candidates = 0;
  /** The current tree's penalty and noise, in the units of the integer sums. */
  private penalty = 0;
  private noise = 0;

  constructor(rows: FoldRows, features: readonly Candidates[], settings: SplitSettings, random: Random) {
    this.rows = rows;
    this.features = features;
    this.settings = settings;
    this.random = random;
    const { arena, heldOutStart: count } = rows;
    const { depth } = settings;
    this.draw = new FeatureDraw(features.length, settings.featureShare, random);
    const featuresPerTree = this.draw.size;
    const mostDrawn = (size: (feature: Candidates) => number): number =>
      sum(
        features
          .map(size)
          .sort((a, b) => b - a)
          .slice(0, featuresPerTree),
      );
    const bins = mostDrawn((feature) => feature.bins + 1) + 2;
    const candidates = mostDrawn(({ runs }) => sum(runs.map(paddedCount))) + 2;
    this.at = {
      combined: arena.allocate(rows.shape.outputs > 1 ? count * 8 : 0),
      factors: arena.allocate(count * 4),
      totals: arena.allocate(24),
      sampled: arena.allocate(count),
      pairs: arena.allocate(count * 8),
      list: arena.allocate((count + 8) * 4),
      features: arena.allocate((featuresPerTree + 3) * 8),
      runs: arena.allocate((mostDrawn(({ runs }) => runs.length) + 1) * 12),
      unusedSums: arena.allocate((candidates + 2) * 8),
      gains: arena.allocate(candidates * 4),
      histograms: arena.allocate(bins * 8 * 2 ** Math.max(0, depth - 2)),
      sums: arena.allocate((candidates + 2) * 8 * 2 ** (depth - 1)),
    };
  }

  /** Grows a tree on the rows' current gradients. The arena may grow whenever it yields. */
  *grow(): Steps<TreeSplit[]> {
    const { rows, at } = this;
    const { kernels } = rows.arena;
    const splits: TreeSplit[] = [];
    rows.arena.u8.fill(0, rows.at.leaves, rows.at.leaves + rows.length);
    this.drawFeatures();
    if (this.candidates === 0 || !this.drawRows()) return splits;
    let sampled = 0;
    for (let level = 0; level < this.settings.depth; level++) {
      // Only the rows with the last split's bit are summed. The other side's sums follow by subtraction.
      const lastBit = (1 << level) >> 1;
      const listed = kernels.listRows(rows.at.leaves, at.sampled, rows.heldOutStart, lastBit, at.list);
      if (level === 0) sampled = listed;
      const step = 4 * Math.ceil(UNINTERRUPTED_ROWS / (listed + 1));
      for (let first = 0; first < this.drawn.length; first += step) {
        if (step < this.drawn.length) yield;
        this.fillHistograms(lastBit, listed, first, step);
      }
      const best = this.bestCandidate(lastBit);
      if (best < 0) break;
      splits.push(this.split(best, level, sampled));
    }
    return splits;
  }

  private seed(): number {
    return this.random.integer(2 ** 32);
  }

  private addRun(first: number, count: number, cumulative: boolean): void {
    const { i32 } = this.rows.arena;
    const to = this.at.runs / 4 + this.runs++ * 3;
    i32[to] = first;
    i32[to + 1] = count;
    i32[to + 2] = cumulative ? -1 : 0;
    this.candidates += count;
  }

  /** Draws the tree's features, and lists their candidates. */
  private drawFeatures(): void {
    const { rows, at } = this;
    const { i32 } = rows.arena;
    this.drawn = this.draw.next();
    let offset = 0;
    this.runs = this.candidates = 0;
    for (let i = 0; i < this.drawn.length; i++) {
      const { bins, runs } = this.features[this.drawn[i]];
      i32[at.features / 4 + i * 2] = rows.at.bins + this.drawn[i] * rows.length;
      i32[at.features / 4 + i * 2 + 1] = offset;
      for (let j = 0; j < runs.length; j++)
        this.addRun(offset + runs[j].start * 8, paddedCount(runs[j]), runs[j].cumulative);
      offset += (bins + 1) * 8;
    }
    // Two bins that stay empty make the number of candidates a multiple of 4.
    this.addRun(offset, this.candidates & 2, false);
    this.histogramBytes = offset + 16;
  }

  /** Where the gradients and Hessian weights are on which the splits are chosen: those of a random sum of the outputs. */
  private combineOutputs(): { gradients: number; hessians: number } {
    const { at, arena, shape, length, heldOutStart: count } = this.rows;
    if (shape.outputs === 1) return { gradients: at.gradients, hessians: at.hessians };
    const gradients = this.at.combined;
    const hessians = gradients + count * 4;
    arena.u8.fill(0, gradients, gradients + count * 8);
    for (let k = 0; k < shape.outputs; k++) {
      const factor = this.random.normal();
      const offset = k * length * 4;
      arena.kernels.addOutput(
        at.gradients + offset,
        at.hessians + offset,
        count,
        factor,
        gradients,
        hessians,
      );
    }
    return { gradients, hessians };
  }

  /** Draws the tree's rows and rounds their gradients to integers. False if there is nothing left to learn. */
  private drawRows(): boolean {
    const { rows, at } = this;
    const { kernels, f64 } = rows.arena;
    const count = rows.heldOutStart;
    const { gradients, hessians } = this.combineOutputs();
    kernels.measureGradients(gradients, hessians, count, at.totals);
    const absolute = f64[at.totals / 8];
    const squares = f64[at.totals / 8 + 1];
    const curvature = f64[at.totals / 8 + 2];
    if (!(absolute > 1e-20 && curvature > 1e-20)) return false;
    // Half of the sample is drawn evenly, and half in proportion to the size of the gradient.
    const { rowShare, penalty, noise } = this.settings;
    const floor = rowShare < 1 ? rowShare / 2 : 1;
    const gain = (floor * rows.shape.trainingRows) / absolute;
    kernels.sampleRows(gradients, count, floor, gain, this.seed(), at.factors, at.sampled);
    // No row's factor is above 1/floor.
    const gradientScale = (INTEGER_TOTAL * floor) / absolute;
    const hessianScale = (INTEGER_TOTAL * floor) / curvature;
    kernels.quantise(gradients, hessians, at.factors, count, gradientScale, hessianScale, at.pairs);
    this.penalty = Math.max(1, penalty * hessianScale);
    this.noise = noise * gradientScale * Math.sqrt(squares / curvature / hessianScale);
    return true;
  }

  /** Sums the listed rows into some features' histograms, one for each new leaf. The first of those has the number `lastBit`. */
  private fillHistograms(lastBit: number, listed: number, first: number, count: number): void {
    const { rows, histogramBytes } = this;
    const { list, pairs, features, histograms } = this.at;
    const { kernels, u8 } = rows.arena;
    if (first === 0) u8.fill(0, histograms, histograms + (lastBit || 1) * histogramBytes);
    const origin = histograms - lastBit * histogramBytes;
    const width = Math.min(count, this.drawn.length - first);
    kernels.fillHistograms(
      list,
      listed,
      pairs,
      rows.at.leaves,
      features + first * 8,
      width,
      origin,
      histogramBytes,
    );
  }

  /** The number of the candidate that gains most over all leaves, or -1 if none gains anything. */
  private bestCandidate(lastBit: number): number {
    const { at, candidates, penalty } = this;
    const { kernels } = this.rows.arena;
    const { bins } = this.features[this.drawn[0]];
    kernels.sumGains(
      at.histograms,
      this.histogramBytes,
      lastBit,
      bins,
      at.runs,
      this.runs,
      candidates,
      penalty,
      at.sums,
      at.unusedSums,
      at.gains,
    );
    return kernels.bestCandidate(at.gains, candidates, this.noise, this.seed());
  }

  /** The split that the candidate with this number stands for. */
  private locate(candidate: number): TreeSplit {
    for (let i = 0, rest = candidate; ; i++) {
      const feature = this.drawn[i];
      const { runs } = this.features[feature];
      for (let j = 0; j < runs.length; rest -= paddedCount(runs[j++]))
        if (rest < paddedCount(runs[j]))
          return { feature, range: runs[j].start + (runs[j].cumulative ? 256 * rest : rest) };
    }
  }

  /** Applies a candidate to all rows. The side with fewer of the sampled rows gets the bit, since it is summed next. */
  private split(candidate: number, level: number, sampled: number): TreeSplit {
    const { rows, features } = this;
    const { kernels } = rows.arena;
    const { feature, range } = this.locate(candidate);
    let start = range & 255;
    let span = range >> 8;
    const bins = rows.at.bins + feature * rows.length;
    this.draw.noteUse(feature);
    const { blankBin } = features[feature];
    if (blankBin > 0 && blankBin <= start + span) {
      span += start;
      start = 0;
    }
    if (kernels.countInRange(bins, this.at.sampled, rows.heldOutStart, start, span) * 2 > sampled) {
      start = (start + span + 1) & 255;
      span = 254 - span;
    }
    kernels.splitRows(bins, rows.length, start, span, 1 << level, rows.at.leaves);
    return { feature, range: start + 256 * span };
  }
}
