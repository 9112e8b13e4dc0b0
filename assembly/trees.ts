// The binary that grows boosted trees. docs/explanations/trees.md describes the method.
// Arrays over rows are padded to a multiple of 16 rows, and the padding has no weight.

export { hazardGradients } from './hazard';
export { addGains, bestCandidate, cumulate, fillFour, fillHistograms, sumGains } from './tree-histograms';
export { logisticGradients, poissonGradients, softmaxGradients, squaredGradients } from './tree-losses';
export { addLeaves, countInRange, countLeaves, listRows, splitRows, sumLeaves } from './tree-rows';
export { addOutput, measureGradients, quantise, sampleRows } from './tree-sample';

/** The first byte that the host may use. */
export function heapBase(): usize {
  return __heap_base;
}
