// The training binary: everything that scoring has, and the linear algebra.
export { cholesky, choleskyScratch } from './cholesky';
export { gradientExact, gradientFast, narrowFeatures, readoutFour, widenFeatures } from './gradient';
export { gramExact, gramFast, PANEL_STEPS, packExact, packFast, panelBytes, STRIP_BYTES } from './gram';
export { lu } from './lu';
export { trainPerceptron } from './perceptron';
export { multiply, PRODUCT_SCRATCH } from './product';
export * from './score';
export { tileExact, tileFast, tileWhole } from './tile';
export { solveTriangular } from './triangular';
