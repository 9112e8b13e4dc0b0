export type { ReadOptions } from './data/read/index.js';
export { loadModel, openFile, saveModel } from './node/files.js';
