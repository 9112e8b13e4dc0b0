export { toOnnx } from './export/onnx.js';
