// The training binary: everything that scoring has, and the linear algebra.
export { cholesky, choleskyScratch } from './cholesky';
export * from './gradient';
export { gramExact, gramFast, PANEL_STEPS, packExact, packFast, panelBytes, STRIP_BYTES } from './gram';
export * from './hazard';
export * from './loss-values';
export { lu } from './lu';
export { trainPerceptron } from './perceptron';
export { multiply, PRODUCT_SCRATCH } from './product';
export * from './score';
export { tileExact, tileFast, tileWhole } from './tile';
export { logisticGradients, softmaxGradients, squaredGradients } from './tree-losses';
export { solveTriangular } from './triangular';
