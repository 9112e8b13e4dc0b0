export { loadModel, openFile, saveModel, saveSums } from './api/node.js';
export type { ReadOptions } from './io/index.js';
