// Every case, by the name that a filter matches. A case is a function from the host to a contest:
// its contestants, each with a check, and the rows that compare them.
import * as arena from './arena.js';
import * as files from './files.js';
import * as kernels from './kernels.js';
import * as plainFit from './plain-fit.js';
import * as scoring from './scoring.js';
import * as solves from './solves.js';
import * as training from './training.js';

export const CASES = {
  'arena-bagged': arena.besideBagged,
  'arena-catboost': arena.besideCatBoost,
  'arena-quick': arena.quickFit,
  'fit-trees': training.trees,
  'fit-default-threads': training.defaultOnTwoThreads,
  'fit-numpy': plainFit.besideNumpy,
  'fit-wasm': plainFit.besideWasm,
  'fit-ml-matrix': plainFit.besideMlMatrix,
  'fit-plain-threads': training.plainOnTwoThreads,
  'fit-sparse': training.sparseRows,
  'kernel-fast': kernels.integers,
  'kernel-f64': kernels.doubles,
  'solve-cholesky': solves.cholesky,
  'solve-lu': solves.lu,
  'score-d2': scoring.batch(2, { withNumpy: true }),
  'score-d36': scoring.batch(36, { withNumpy: true }),
  'score-wide': scoring.batch(236, { withNumpy: true }),
  'score-flags': scoring.flags,
  'score-row': scoring.oneRow,
  'score-default-batch': scoring.defaultBatch,
  'score-default-row': scoring.defaultRow,
  'score-allocation': scoring.allocation,
  'score-pool': scoring.pool,
  'file-predict': files.predict,
  'file-quoted': files.quoted,
  'file-explain': files.explain,
  'file-train': files.train,
};
