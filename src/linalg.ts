export type { LuFactors, Matrix } from './engine/dense.js';
export type { HiddenLayer } from './features/given-layer.js';
export { features } from './features/given-layer.js';
export type { MatrixLike } from './linalg/matrix.js';
export { gram, matmul } from './linalg/products.js';
export { cholesky, choleskySolve, lu, luSolve, ridge, solve } from './linalg/solvers.js';
