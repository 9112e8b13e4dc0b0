// Naive Bayes: within a class, numbers are normal, categories are counted, and inputs are independent.
// A blank or an unseen level is skipped, in training and in scoring. One pass over the rows is enough.

import type { OptionValues } from '../core/options.js';
import { option, POSITIVE, withDefaults } from '../core/options.js';
import type { Rows } from '../data/rows.js';
import type { Input, NumberInput } from '../data/schema.js';
import { plainLink } from '../tasks/link.js';
import type { ClassOutcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import { bounded, classScorer, savedClasses } from './class-scorer.js';
import { checkSaved, type Learner, type Restore } from './contract.js';
import type { Distribution } from './details.js';

export const NAIVE_BAYES_OPTIONS = {
  smoothing: option(POSITIVE, 'The number that is added to every count, so that no probability is 0.', 1),
};

/** A class's variance below this share of the column's is rounding: the column is constant in that class. */
const NO_VARIANCE = 1e-20;

// Each input has a few lines of one table, and each line has an entry for each class. A category has a line for
// each level: its weight while counting, and then its log share. A number has three: its weight, mean and summed
// squares while counting, and then −log sd, mean and 1/sd. A number whose lines are all 0 has no effect.
function layOut(inputs: readonly Input[], classes: number) {
  const starts = [0];
  for (const input of inputs)
    starts.push(starts[starts.length - 1] + classes * (input.type === 'number' ? 3 : input.levels.length));
  return {
    starts: Int32Array.from(starts),
    // Numbers are taken about their median and over their range, so that no square overflows or vanishes.
    centres: Float64Array.from(inputs, (input) => (input.type === 'number' ? input.fill : NaN)),
    units: Float64Array.from(inputs, (input) => (input.type === 'number' ? unitOf(input) : 0)),
  };
}

const unitOf = ({ range }: NumberInput): number => range[1] / 2 - range[0] / 2 || 1;

function count(
  table: Float64Array,
  { starts, centres, units }: ReturnType<typeof layOut>,
  classes: number,
  rows: Rows,
): void {
  const { values, targets, weights } = rows;
  for (let row = 0, from = 0; row < rows.count; row++) {
    const weight = weights[row];
    const label = targets[row] | 0;
    for (let j = 0; j < units.length; j++) {
      const value = values[from++];
      const at = starts[j] + label;
      if (units[j] === 0) {
        if (value >= 0) table[at + (value | 0) * classes] += weight;
      } else if (!Number.isNaN(value)) {
        // West's update of a weighted mean and variance.
        const gap = (value - centres[j]) / units[j] - table[at + classes];
        const before = table[at];
        table[at] += weight;
        const move = gap * (weight / table[at]);
        table[at + classes] += move;
        table[at + 2 * classes] += before * gap * move;
      }
    }
  }
}

/** Turns a number's sums into its final lines. Returns each class's mean and sd, unless the number is constant. */
function finishNumber(lines: Float64Array, classes: number): { mean: number[]; sd: number[] } | undefined {
  const [weights, means, squares] = [0, 1, 2].map((line) =>
    Array.from(lines.subarray(line * classes, (line + 1) * classes)),
  );
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const centre = means.reduce((sum, mean, k) => sum + mean * (weights[k] / total), 0);
  const spread =
    squares.reduce((sum, own, k) => sum + own + weights[k] * (means[k] - centre) ** 2, 0) / total;
  lines.fill(0);
  if (!(spread > NO_VARIANCE * centre * centre)) return undefined;
  const mean = means.map((own, k) => (weights[k] > 0 ? own : centre));
  const sd = weights.map((weight, k) => {
    // Weights are frequencies, so the divisor is n − 1 for as long as that makes sense.
    const variance = squares[k] / Math.max(weight - 1, weight / 2);
    // A class that shows no spread of its own is pilotGroups one row's worth of the column's.
    return Math.sqrt(variance > NO_VARIANCE * spread ? variance : spread / (weight + 1));
  });
  lines.set([...sd.map((value) => -Math.log(value)), ...mean, ...sd.map((value) => 1 / value)]);
  return { mean, sd };
}

/** Turns a category's counts into log shares. Returns the shares, level by level. */
function finishCategory(lines: Float64Array, classes: number, smoothing: number): number[][] {
  const shares = Array.from({ length: lines.length / classes }, (): number[] => []);
  for (let k = 0; k < classes; k++) {
    let total = 0;
    for (let at = k; at < lines.length; at += classes) total += lines[at] + smoothing;
    for (let level = 0, at = k; at < lines.length; level++, at += classes) {
      shares[level].push((lines[at] + smoothing) / total);
      lines[at] = Math.log(lines[at] + smoothing) - Math.log(total);
    }
  }
  return shares;
}

const restore: Restore = ({ arrays: { priors, table } }, inputs, outcome) => {
  const classes = savedClasses(outcome, priors, table);
  const { starts, centres, units } = layOut(inputs, classes);
  checkSaved(priors.length === classes && table.length === starts[inputs.length]);
  return classScorer(inputs.length, outcome, (values, from, logs) => {
    for (let k = 0; k < classes; k++) logs[k] = priors[k];
    for (let j = 0; j < units.length; j++) {
      const value = values[from + j];
      const at = starts[j];
      if (units[j] === 0) {
        if (value >= 0) for (let k = 0; k < classes; k++) logs[k] += table[at + value * classes + k];
      } else if (!Number.isNaN(value)) {
        const x = bounded((value - centres[j]) / units[j]);
        for (let k = 0; k < classes; k++) {
          const z = (x - table[at + classes + k]) * table[at + 2 * classes + k];
          logs[k] += table[at + k] - (z * z) / 2;
        }
      }
    }
  });
};

export const naiveBayes: Learner<OptionValues<typeof NAIVE_BAYES_OPTIONS>> = {
  options: NAIVE_BAYES_OPTIONS,
  tasks: ['classification'],
  async fit(data, options, run) {
    const { smoothing } = withDefaults(options, NAIVE_BAYES_OPTIONS);
    const { inputs } = data;
    const classes = (data.outcome as ClassOutcome).classes.length;
    const layout = layOut(inputs, classes);
    const { starts, centres, units } = layout;
    const table = new Float64Array(starts[inputs.length]);
    let seen = 0;
    for await (const block of data.blocks()) {
      count(table, layout, classes, block);
      seen += block.count;
      await run.report('training', seen, data.rows);
    }
    const distributions = inputs.flatMap((input, j): Distribution[] => {
      const lines = table.subarray(starts[j], starts[j + 1]);
      if (input.type === 'category') {
        return finishCategory(lines, classes, smoothing).map((share, at) => ({
          input: input.name,
          level: input.levels[at],
          share,
        }));
      }
      const found = finishNumber(lines, classes);
      if (!found) return [];
      const mean = found.mean.map((value) => centres[j] + value * units[j]);
      return [{ input: input.name, mean, sd: found.sd.map((value) => value * units[j]) }];
    });
    return {
      state: null,
      arrays: { priors: Float64Array.from(data.classWeights, Math.log), table },
      link: plainLink(outputCount(data.outcome), 1),
      details: { holdsRows: false, distributions },
    };
  },
  restore,
};
