export type { ReadOptions } from './data/read/index.js';
export { loadModel, openFile, saveModel, saveSums } from './node/files.js';
