// A multilayer perceptron with Weka's defaults: one hidden layer, a sigmoid output for each class, and
// back-propagation of the squared error one row at a time.

import { ElrError } from '../core/errors.js';
import { optionName } from '../core/option-names.js';
import type { OptionValues } from '../core/options.js';
import { either, numberThat, oneOf, option, wholeNumber, withDefaults } from '../core/options.js';
import { createRandom, permutation, type Random } from '../core/random.js';
import { createDesign, designWidth } from '../data/design.js';
import type { Rows } from '../data/rows.js';
import type { Input } from '../data/schema.js';
import type { Matrix } from '../engine/dense.js';
import type { Floats } from '../engine/feature-map.js';
import { Perceptron, type Schedule } from '../engine/perceptron.js';
import { sum } from '../linalg/matrix.js';
import { plainLink, sigmoid } from '../tasks/link.js';
import type { ClassOutcome } from '../tasks/outcome.js';
import { outputCount } from '../tasks/scoring.js';
import { allRows, checkRoom } from './all-rows.js';
import { bounded, classScorer, savedClasses } from './class-scorer.js';
import { checkSaved, type Learner, type Restore } from './contract.js';

const MLP_OPTIONS = {
  hidden: option(
    either(oneOf('auto'), wholeNumber(1, 10_000)),
    'The number of hidden units. auto is the number of input columns plus the number of classes, halved.',
    'auto',
  ),
  epochs: option(wholeNumber(1, 1_000_000), 'The number of passes over the rows.', 500),
  learningRate: option(
    numberThat('a number above 0, up to 1', (rate) => rate > 0 && rate <= 1),
    'The step size of gradient descent.',
    0.3,
  ),
  momentum: option(
    numberThat('a number from 0 to below 1', (share) => share >= 0 && share < 1),
    'The share of each step that is added to the next.',
    0.2,
  ),
};

const MAX_WEIGHTS = 10_000_000;
/** Weight updates between two reports of progress. */
const REPORT_UPDATES = 20_000_000;

/** Reads a row as the network's inputs: every column from −1 to 1 over its training range, a gap as 0, and then a 1. */
function inputReader(inputs: readonly Input[]): { x: Float64Array; read(values: Floats, at: number): void } {
  const design = createDesign(inputs, []);
  const ranges = inputs.flatMap((input) =>
    input.type === 'number'
      ? [input.range]
      : new Array(designWidth(input)).fill([input.levels.length > 1 ? 0 : 1, 1]),
  );
  const centres = Float64Array.from(ranges, ([low, high]) => low / 2 + high / 2);
  const halves = Float64Array.from(ranges, ([low, high]) => high / 2 - low / 2);
  const x = new Float64Array(design.columns + 1).fill(1);
  return {
    x,
    read(values, at) {
      design.expand(values.subarray(at, at + inputs.length), 1, x);
      for (let k = 0; k < halves.length; k++)
        x[k] = halves[k] && (bounded((x[k] - centres[k]) / halves[k]) || 0);
    },
  };
}

/**
 * One shuffle serves every epoch. A weight scales its row's step, but a long step would throw the network off:
 * so weights are taken relative to their mean, and a heavy row is visited several times.
 */
function planVisits(
  { count, targets, weights }: Omit<Rows, 'groups'>,
  rate: number,
  random: Random,
): Schedule {
  const mean = sum(weights) / count;
  const times = weights.map((weight) => Math.max(1, Math.ceil(weight / mean - 1e-9)));
  const visits: number[] = [];
  for (let row = 0; row < count; row++) for (let i = 0; i < times[row]; i++) visits.push(row);
  const rows = permutation(visits.length, random).map((at) => visits[at]);
  return {
    rows,
    labels: rows.map((row) => targets[row]),
    rates: new Float64Array(rows).map((row) => (rate * (weights[row] / mean)) / times[row]),
  };
}

function weighted(weights: Float64Array, unit: number, x: Float64Array): number {
  let z = 0;
  for (let i = 0, at = unit * x.length; i < x.length; i++) z += weights[at + i] * x[i];
  return z;
}

const restore: Restore = ({ arrays: { lower, upper } }, inputs, outcome) => {
  const classes = savedClasses(outcome, lower, upper);
  const { x, read } = inputReader(inputs);
  const hidden = lower.length / x.length;
  checkSaved(Number.isInteger(hidden) && upper.length === classes * (hidden + 1));
  const h = new Float64Array(hidden + 1).fill(1);
  return classScorer(inputs.length, outcome, (values, at, logs) => {
    read(values, at);
    for (let unit = 0; unit < hidden; unit++) h[unit] = sigmoid(weighted(lower, unit, x));
    for (let k = 0; k < classes; k++) {
      // The log of the sigmoid: the link then divides the outputs by their sum.
      const z = weighted(upper, k, h);
      logs[k] = Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
    }
  });
};

export const mlp: Learner<OptionValues<typeof MLP_OPTIONS>> = {
  options: MLP_OPTIONS,
  tasks: ['classification'],
  relativeWeights: true,
  checkRows: (rows) => checkRoom('mlp', rows),
  async fit(data, options, run) {
    const { hidden: asked, epochs, learningRate, momentum } = withDefaults(options, MLP_OPTIONS);
    const classes = (data.outcome as ClassOutcome).classes.length;
    const { x, read } = inputReader(data.inputs);
    const columns = x.length - 1;
    const hidden = asked === 'auto' ? (columns + classes) >> 1 : asked;
    const size = hidden * x.length + classes * (hidden + 1);
    if (size > MAX_WEIGHTS) {
      const found = `${columns} input columns and ${hidden} hidden units make ${size} weights`;
      throw new ElrError(
        'LIMIT',
        `${found}; the limit is ${MAX_WEIGHTS}. Ask for fewer with ${optionName('hidden')}.`,
      );
    }
    checkRoom('mlp', data.rows, columns);
    const rows = await allRows(data, run);
    const random = createRandom(run.seed);
    const draw = (units: number, cols: number): Matrix => ({
      data: new Float64Array(units * cols).map(() => 0.1 * random.uniform() - 0.05),
      rows: units,
      cols,
    });
    const schedule = planVisits(rows, learningRate, random);
    const network = new Perceptron([draw(hidden, x.length), draw(classes, hidden + 1)], rows.count, schedule);
    for (let row = 0; row < rows.count; row++) {
      read(rows.values, row * data.inputs.length);
      network.setRow(row, x);
    }

    const visits = schedule.rows.length;
    const stretch = Math.ceil(REPORT_UPDATES / size);
    for (let done = 0; done < epochs * visits; ) {
      if (done % stretch === 0)
        await run.report('training', Math.floor((rows.count * done) / (epochs * visits)), rows.count);
      const first = done % visits;
      const count = Math.min(visits - first, stretch - (done % stretch));
      network.train(first, first + count, momentum);
      done += count;
    }
    const [lower, upper] = network.weights();
    return {
      state: null,
      arrays: { lower: lower.data, upper: upper.data },
      link: plainLink(outputCount(data.outcome), 1),
      details: { holdsRows: false, hidden, epochs },
    };
  },
  restore,
};
