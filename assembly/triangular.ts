import { addScaled, multiply } from './product';

/**
 * Overwrites B (`size` × `columns`, row-major, both multiples of 8) with T⁻¹B. T is read through two byte
 * strides, so swapping them solves with its transpose. Halving turns nearly all the work into products.
 */
export function solveTriangular(
  t: usize,
  tRow: usize,
  tColumn: usize,
  size: usize,
  lower: bool,
  unitDiagonal: bool,
  b: usize,
  bRow: usize,
  columns: usize,
  scratch: usize,
): void {
  if (size > 8) {
    const half = (size / 16) * 8;
    // The half that is solved first starts at `early`; its solution then updates the other.
    const early: usize = lower ? 0 : half;
    const late: usize = lower ? half : 0;
    const earlySize = lower ? half : size - half;
    const lateSize = size - earlySize;
    const solved = b + early * bRow;
    const rest = b + late * bRow;
    const step = tRow + tColumn;
    solveTriangular(
      t + early * step,
      tRow,
      tColumn,
      earlySize,
      lower,
      unitDiagonal,
      solved,
      bRow,
      columns,
      scratch,
    );
    const between = t + late * tRow + early * tColumn;
    multiply(lateSize, columns, earlySize, -1, between, tRow, tColumn, solved, bRow, 8, rest, bRow, scratch);
    solveTriangular(
      t + late * step,
      tRow,
      tColumn,
      lateSize,
      lower,
      unitDiagonal,
      rest,
      bRow,
      columns,
      scratch,
    );
    return;
  }
  for (let n: usize = 0; n < size; n++) {
    const i = lower ? n : size - 1 - n;
    const row = b + i * bRow;
    for (let m: usize = 0; m < n; m++) {
      const k = lower ? m : size - 1 - m;
      addScaled(row, b + k * bRow, columns, -load<f64>(t + i * tRow + k * tColumn));
    }
    if (unitDiagonal) continue;
    const pivot = v128.load64_splat(t + i * (tRow + tColumn));
    for (let at = row; at < row + columns * 8; at += 16) v128.store(at, f64x2.div(v128.load(at), pivot));
  }
}
