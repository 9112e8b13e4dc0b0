// The scoring binary. It ships in the tiny `/score` entry, so it holds nothing that only training needs.
export { SIGMOID_GAIN } from './activation';
export { encode } from './encode';
export { featuresExact, featuresFast } from './features';
export { readoutExact, readoutFast } from './readout';
export { binRows, scoreTreeGroups, scoreTrees } from './tree-score';

/** The first byte that the host may use. */
export function heapBase(): usize {
  return __heap_base;
}
