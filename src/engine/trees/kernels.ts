// The exports of assembly/trees.ts, which documents each. Pointers and strides are in bytes.
import { Arena } from '../arena.js';
import { treesBinary } from '../generated/trees.js';
import type { ArenaKernels } from '../kernels.js';

type Derivatives = [gradients: number, hessians: number];
type Range = [start: number, span: number];
type LossKernel = (
  ...operands: [
    scores: number,
    targets: number,
    weights: number,
    rows: number,
    outputs: number,
    stride: number,
    ...Derivatives,
    causes: number,
  ]
) => void;

/** The losses whose gradients have a kernel. */
export const KERNEL_LOSSES = ['logistic', 'softmax', 'squared', 'poisson', 'hazard'] as const;
export type KernelLoss = (typeof KERNEL_LOSSES)[number];

export interface TreeKernels extends ArenaKernels, Record<`${KernelLoss}Gradients`, LossKernel> {
  addOutput(...operands: [...Derivatives, rows: number, factor: number, ...sums: Derivatives]): void;
  measureGradients(...operands: [...Derivatives, rows: number, sums: number]): void;
  sampleRows(
    gradients: number,
    rows: number,
    floor: number,
    gain: number,
    seed: number,
    factors: number,
    sampled: number,
  ): void;
  quantise(
    ...operands: [...Derivatives, factors: number, rows: number, ...scales: Derivatives, pairs: number]
  ): void;
  countInRange(bins: number, sampled: number, rows: number, ...range: Range): number;
  splitRows(...operands: [bins: number, rows: number, ...Range, bit: number, leaves: number]): void;
  listRows(leaves: number, sampled: number, rows: number, bit: number, list: number): number;
  fillHistograms(
    ...operands: [
      ...rows: [list: number, count: number, pairs: number, leaves: number],
      ...features: [first: number, width: number],
      ...histograms: [first: number, leafBytes: number],
    ]
  ): void;
  sumGains(
    ...operands: [
      ...histograms: [first: number, leafBytes: number, lastBit: number, firstBins: number],
      ...candidates: [runs: number, runCount: number, count: number, penalty: number],
      ...results: [sums: number, unused: number, gains: number],
    ]
  ): void;
  bestCandidate(gains: number, count: number, noise: number, seed: number): number;
  countLeaves(leaves: number, rows: number, counts: number): void;
  sumLeaves(...operands: [leaves: number, ...Derivatives, rows: number, sums: number]): void;
  addLeaves(leaves: number, values: number, rows: number, scores: number): void;
}

export type TreeArena = Arena<TreeKernels>;

/** An arena that dies with its owner. */
export const createTreeArena = (): TreeArena => new Arena<TreeKernels>(treesBinary);

/** A memory cannot shrink, so one that has grown past this is dropped after use. */
const KEPT_BYTES = 16 * 2 ** 20;
let spare: TreeArena | undefined;

/** Lends an empty arena. V8 keeps the code that it compiled for an arena's kernels only if the arena is used again. */
export async function withTreeArena<T>(work: (arena: TreeArena) => Promise<T>): Promise<T> {
  const arena = spare ?? createTreeArena();
  spare = undefined;
  // Work that fails may still be running, so its arena is not lent again.
  const result = await work(arena);
  if (arena.top <= KEPT_BYTES) spare = arena;
  arena.reset();
  return result;
}
