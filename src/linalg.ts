export type { LuFactors, Matrix } from './engine/dense.js';
export type { HiddenLayer } from './linalg/hidden-layer.js';
export type { MatrixLike } from './linalg/matrix.js';
export { features, gram, matmul } from './linalg/products.js';
export { cholesky, choleskySolve, lu, luSolve, ridge, solve } from './linalg/solvers.js';
