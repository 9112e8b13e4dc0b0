// Features times output weights. Rows of both are `stride` bytes long, a multiple of 64, and the
// weights are padded with zeros.
import { multiplyAdd, total } from './simd';

function readout<T>(phi: usize, rows: i32, stride: usize, weights: usize, outputs: i32, out: usize): void {
  for (let row = 0; row < rows; row++, phi += stride) {
    let w = weights;
    for (let output = 0; output < outputs; output++, out += 8) {
      let c0 = f64x2.splat(0);
      let c1 = c0;
      let c2 = c0;
      let c3 = c0;
      for (let f = phi; f < phi + stride; f += 64, w += 64) {
        c0 = multiplyAdd<T>(c0, v128.load(f), v128.load(w));
        c1 = multiplyAdd<T>(c1, v128.load(f, 16), v128.load(w, 16));
        c2 = multiplyAdd<T>(c2, v128.load(f, 32), v128.load(w, 32));
        c3 = multiplyAdd<T>(c3, v128.load(f, 48), v128.load(w, 48));
      }
      store<f64>(out, total<T>(v128.add<T>(v128.add<T>(c0, c1), v128.add<T>(c2, c3))));
    }
  }
}

/** Writes `rows` × `outputs` f64 scores from f32 features and weights. */
export function readoutFast(phi: usize, rows: i32, stride: usize, w: usize, outputs: i32, out: usize): void {
  readout<f32>(phi, rows, stride, w, outputs, out);
}

export function readoutExact(phi: usize, rows: i32, stride: usize, w: usize, outputs: i32, out: usize): void {
  readout<f64>(phi, rows, stride, w, outputs, out);
}
