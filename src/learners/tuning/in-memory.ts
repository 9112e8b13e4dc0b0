import { pickFrom, type Rows } from '../../data/rows.js';
import type { Dataset } from '../../tasks/dataset.js';
import { foldAssigner, rowsIn } from './folds.js';
import { foldByFold, type Setting, type Tunable } from './tune.js';

/** Tuning for a learner that has all the rows at hand. `score` fits on the rows `train` and scores the rows `test`. */
export function tunableInMemory(
  data: Dataset,
  folds: number,
  seed: number,
  variants: number,
  score: (
    setting: Setting,
    train: number[],
    test: number[],
    pause: () => Promise<void>,
  ) => Float64Array | Promise<Float64Array>,
): Tunable {
  const assigned = foldAssigner(data, folds, seed)(data.sample);
  const tests = Array.from({ length: folds }, (_, fold) => rowsIn(assigned, (other) => other === fold));
  return {
    variants,
    rows: tests.map((test): Rows => pickFrom(data.sample, test)),
    heldOut: foldByFold((setting, fold, pause) =>
      score(
        setting,
        rowsIn(assigned, (other) => other !== fold),
        tests[fold],
        pause,
      ),
    ),
  };
}
