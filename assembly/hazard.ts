// The hazard loss of src/tasks/survival/loss.ts, in f32. The arguments are those of the other losses in tree-losses.ts
// and loss-values.ts, followed by the number of causes.
import { exp2Of32, LOG2_E } from './elementary';
import { clamp, held } from './simd';

/** The places of a row's cause, trend, constant and first exposure among its targets. */
const CAUSE: usize = 2;
const TREND: usize = 3;
const CONSTANT: usize = 4;
const EXPOSURES: usize = 5;
/** The weight of the trend score in the last band, and the largest log hazard ratio. */
const TREND_STEP: f32 = 0.5;
const MAX_SCORE: f32 = 30;

function hazardRatio(score: v128): v128 {
  const bounded = clamp<f32>(score, f32x4.splat(-MAX_SCORE), f32x4.splat(MAX_SCORE));
  return inline.always(exp2Of32(f32x4.mul(bounded, f32x4.splat(LOG2_E))));
}

/** Each cause has a score for its level. If there are twice as many outputs, the others are the causes' trends. */
export function hazardGradients(
  scores: usize,
  targets: usize,
  weights: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  gradients: usize,
  hessians: usize,
  causes: usize,
): void {
  const bands: usize = outputs > causes ? 3 : 1;
  const step = held<f32>(TREND_STEP);
  for (let cause: usize = 0; cause < causes; cause++) {
    const exposures = targets + (EXPOSURES + cause * bands) * stride;
    for (let row: usize = 0; row < rows * 4; row += 16) {
      const at = cause * stride + row;
      const weight = v128.load(weights + row);
      const isEvent = f32x4.eq(v128.load(targets + CAUSE * stride + row), f32x4.splat(<f32>(cause + 1)));
      const ratio = hazardRatio(v128.load(scores + at));
      let expected = f32x4.mul(ratio, v128.load(exposures + row));
      if (bands > 1) {
        const second = at + causes * stride;
        const growth = hazardRatio(f32x4.mul(step, v128.load(scores + second)));
        const early = f32x4.div(expected, growth);
        const late = f32x4.mul(f32x4.mul(ratio, v128.load(exposures + 2 * stride + row)), growth);
        const ends = f32x4.add(early, late);
        const observed = v128.and(isEvent, v128.load(targets + TREND * stride + row));
        expected = f32x4.add(ends, f32x4.mul(ratio, v128.load(exposures + stride + row)));
        v128.store(
          gradients + second,
          f32x4.mul(f32x4.sub(f32x4.mul(step, f32x4.sub(late, early)), observed), weight),
        );
        v128.store(hessians + second, f32x4.mul(f32x4.mul(f32x4.mul(step, step), ends), weight));
      }
      v128.store(gradients + at, f32x4.mul(f32x4.sub(expected, v128.and(isEvent, f32x4.splat(1))), weight));
      v128.store(hessians + at, f32x4.mul(expected, weight));
    }
  }
}

export function hazardLosses(
  scores: usize,
  targets: usize,
  rows: usize,
  outputs: usize,
  stride: usize,
  losses: usize,
  causes: usize,
): void {
  const bands: usize = outputs > causes ? 3 : 1;
  const step = held<f32>(TREND_STEP);
  const most = held<f32>(MAX_SCORE);
  memory.copy(losses, targets + CONSTANT * stride, rows * 4);
  for (let cause: usize = 0; cause < causes; cause++) {
    const exposures = targets + (EXPOSURES + cause * bands) * stride;
    for (let row: usize = 0; row < rows * 4; row += 16) {
      const level = v128.load(scores + cause * stride + row);
      let exposure = v128.load(exposures + row);
      let logRatio = f32x4.pmin(level, most);
      if (bands > 1) {
        const trend = v128.load(scores + (causes + cause) * stride + row);
        const growth = hazardRatio(f32x4.mul(step, trend));
        const ends = f32x4.add(
          f32x4.div(exposure, growth),
          f32x4.mul(v128.load(exposures + 2 * stride + row), growth),
        );
        exposure = f32x4.add(ends, v128.load(exposures + stride + row));
        logRatio = f32x4.add(
          logRatio,
          f32x4.pmin(f32x4.mul(v128.load(targets + TREND * stride + row), trend), most),
        );
      }
      const isEvent = f32x4.eq(v128.load(targets + CAUSE * stride + row), f32x4.splat(<f32>(cause + 1)));
      const own = f32x4.sub(f32x4.mul(hazardRatio(level), exposure), v128.and(isEvent, logRatio));
      v128.store(losses + row, f32x4.add(v128.load(losses + row), own));
    }
  }
}
