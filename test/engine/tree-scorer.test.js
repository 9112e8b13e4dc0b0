import { expect, test } from 'vitest';
import { createRandom } from '../../src/core/random.ts';
import { inRange, numberBin } from '../../src/engine/trees/ensemble.ts';
import { createTreeScorer } from '../../src/engine/trees/scorer.ts';
import { range } from '../support/plain.js';

const draw = (length, value) => Float64Array.from({ length }, (_, at) => value(at));

test.each([
  [1, 1, 1],
  [16, 16, 2],
  [17, 33, 5],
  [256, 47, 1],
  [257, 20, 3],
])(
  'a row has the same scores alone and in a batch: %i features, %i trees, %i outputs',
  (features, trees, outputs) => {
    const random = createRandom(features);
    const tableLengths = draw(features, (feature) => (254 + feature * 37) % 255);
    const cuts = [...tableLengths].map((length) => Float64Array.from(range(length)));
    const depths = draw(trees, (tree) => (8 + tree) % 9);
    const splits = [...depths].map((depth) =>
      range(depth).map((level) => ({
        feature: level === 0 ? features - 1 : random.integer(features),
        range: random.integer(255 * 256),
      })),
    );
    const leaves = [...depths].map((depth) => draw(outputs << depth, () => random.integer(2001) - 1000));
    const ensemble = {
      columns: draw(features, (feature) => feature),
      categorical: new Float64Array(features),
      tableLengths,
      tables: Float64Array.from(cuts.flatMap((table) => [...table])),
      depths,
      splitFeatures: Float64Array.from(splits.flat(), (split) => split.feature),
      splitRanges: Float64Array.from(splits.flat(), (split) => split.range),
      leaves: Float64Array.from(leaves.flatMap((values) => [...values])),
      intercepts: new Float64Array(outputs),
      scales: new Float64Array(outputs).fill(1),
    };
    const rows = range(35).map(() =>
      draw(features, () => (random.integer(10) === 0 ? Number.NaN : random.integer(520) / 2 - 2)),
    );
    const expected = rows.flatMap((row) => {
      const bins = cuts.map((table, feature) => numberBin(row[feature], table, 0, table.length));
      const leafOf = (tree) =>
        tree.reduce((leaf, split, level) => leaf + (inRange(bins[split.feature], split.range) << level), 0);
      return range(outputs).map((k) =>
        splits.reduce((sum, tree, at) => sum + leaves[at][leafOf(tree) * outputs + k], 0),
      );
    });

    const scorer = createTreeScorer(ensemble, features, outputs);
    const score = (x) => {
      const out = new Float64Array((x.length / features) * outputs);
      scorer.score(x, x.length / features, out);
      return [...out];
    };
    expect(scorer.engine).toBe('wasm');
    expect(rows.flatMap(score)).toEqual(expected);
    expect(score(Float64Array.from(rows.flatMap((row) => [...row])))).toEqual(expected);
  },
);
