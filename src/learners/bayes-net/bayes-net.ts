// A Bayesian network classifier on discretised inputs. The target is a parent of every input.

import type { OptionValues } from '../../core/options.js';
import { option, wholeNumber, withDefaults } from '../../core/options.js';
import { concatenate } from '../../data/rows.js';
import { UNSEEN } from '../../data/schema.js';
import { columnOf } from '../../linalg/matrix.js';
import { plainLink } from '../../tasks/link.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import { allRows, checkRoom } from '../all-rows.js';
import { classScorer, savedClasses } from '../class-scorer.js';
import { checkSaved, type Learner, type Restore } from '../contract.js';
import { NAIVE_BAYES_OPTIONS } from '../naive-bayes.js';
import { Discretiser, rangeOf } from './discretise.js';
import { chooseParents, countCells } from './structure.js';

const BAYES_NET_OPTIONS = {
  smoothing: { ...NAIVE_BAYES_OPTIONS.smoothing, default: 0.5 },
  parents: option(
    wholeNumber(1, 10),
    'The maximum number of parents of each input in the network, counting the target.',
    1,
  ),
};

/** Values handled between two reports of progress. */
const REPORT_VALUES = 500_000;

/** How an input becomes a state. */
interface Coding {
  /** For a number. */
  readonly cuts?: readonly number[];
  readonly size: number;
  /** The state of a blank: the commonest. */
  readonly blank: number;
  /** The state of an unseen level: that of a declared level which never occurred, or else of a blank. */
  readonly unseen: number;
}

interface Node extends Coding {
  /** Inputs, besides the target. */
  readonly parents: readonly number[];
}

/** Writes the state of each row, and returns the rule that gave them. `seen` is how many states occur. */
function encode(
  column: Float64Array,
  cuts: readonly number[] | undefined,
  seen: number,
  declared: number,
  weights: Float64Array,
  states: Int32Array,
): Coding {
  const totals = new Float64Array(seen);
  let blanks = 0;
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    const state = Number.isNaN(value) ? -1 : cuts ? rangeOf(cuts, value) : value | 0;
    states[row] = state;
    if (state < 0) blanks++;
    else totals[state] += weights[row];
  }
  let blank = 0;
  for (let state = 1; state < seen; state++) if (totals[state] > totals[blank]) blank = state;
  for (let row = 0; blanks > 0 && row < column.length; row++) if (states[row] < 0) states[row] = blank;
  const size = cuts ? seen : Math.max(seen, declared);
  return { cuts, size, blank, unseen: size > seen ? seen : blank };
}

/** Turns a node's counts into the log-probability of each of its states. */
function toLogs(counts: Float64Array, size: number, classes: number, smoothing: number): Float64Array {
  for (let first = 0; first < counts.length; first += size * classes) {
    const end = first + size * classes;
    for (let k = 0; k < classes; k++) {
      let total = 0;
      for (let at = first + k; at < end; at += classes) total += counts[at] + smoothing;
      const logTotal = Math.log(total);
      for (let at = first + k; at < end; at += classes)
        counts[at] = Math.log(counts[at] + smoothing) - logTotal;
    }
  }
  return counts;
}

const isBelow = (value: number, limit: number): boolean =>
  Number.isInteger(value) && value >= 0 && value < limit;

const restore: Restore = ({ state, arrays: { priors, tables } }, inputs, outcome) => {
  const classes = savedClasses(outcome, priors, tables);
  // Copies, because frozen arrays are slower to read.
  const nodes = (state as Node[]).map(({ cuts, size, blank, unseen, parents }) => ({
    cuts: cuts && [...cuts],
    size,
    blank,
    unseen,
    parents: [...parents],
  }));
  checkSaved(nodes.length === inputs.length && priors.length === classes);
  const starts = [0];
  nodes.forEach(({ cuts, size, blank, unseen, parents }, j) => {
    const input = inputs[j];
    checkSaved(
      (input.type === 'number'
        ? cuts?.length === size - 1
        : !cuts && isBelow(input.levels.length - 1, size)) &&
        Number.isInteger(size) &&
        isBelow(blank, size) &&
        isBelow(unseen, size) &&
        parents.every((parent) => isBelow(parent, j)),
    );
    starts.push(starts[j] + parents.reduce((cells, parent) => cells * nodes[parent].size, size * classes));
  });
  checkSaved(tables.length === starts[nodes.length]);
  const states = new Int32Array(nodes.length);
  return classScorer(inputs.length, outcome, (values, from, logs) => {
    for (let k = 0; k < classes; k++) logs[k] = priors[k];
    for (let j = 0; j < nodes.length; j++) {
      const { cuts, size, blank, unseen, parents } = nodes[j];
      const value = values[from + j];
      if (Number.isNaN(value)) states[j] = blank;
      else if (cuts) states[j] = rangeOf(cuts, value);
      else states[j] = value === UNSEEN ? unseen : value;
      let context = 0;
      for (let i = 0; i < parents.length; i++)
        context = context * nodes[parents[i]].size + states[parents[i]];
      const at = starts[j] + (context * size + states[j]) * classes;
      for (let k = 0; k < classes; k++) logs[k] += tables[at + k];
    }
  });
};

export const bayesNet: Learner<OptionValues<typeof BAYES_NET_OPTIONS>> = {
  options: BAYES_NET_OPTIONS,
  tasks: ['classification'],
  checkRows: (rows) => checkRoom('bayes-net', rows),
  async fit(data, options, run) {
    const { smoothing, parents: most } = withDefaults(options, BAYES_NET_OPTIONS);
    const { inputs } = data;
    const outcome = data.outcome as ClassOutcome;
    const classes = outcome.classes.length;
    checkRoom('bayes-net', data.rows, inputs.length);
    const { count, values, targets, weights } = await allRows(data, run);
    const [sizes, states]: [number[], Int32Array[]] = [[], []];
    const cases = { classes, labels: new Int32Array(targets), weights, sizes, states };
    const allStates = new Int32Array(count * inputs.length);
    const column = new Float64Array(count);
    const discretiser = new Discretiser(cases.labels, weights, classes);
    const nodes: Node[] = [];
    const tables: Float64Array[] = [];
    let work = REPORT_VALUES;
    for (const [j, input] of inputs.entries()) {
      if (work >= REPORT_VALUES) {
        await run.report('training', Math.floor((count * j) / inputs.length), count);
        work = 0;
      }
      work += count * (1 + j * (most - 1));
      columnOf(values, j, inputs.length, column);
      const cuts = input.type === 'number' ? discretiser.findCuts(column, input.range) : undefined;
      const seen = input.type === 'number' ? (cuts?.length ?? 0) + 1 : input.levels.length;
      states.push(allStates.subarray(j * count, (j + 1) * count));
      const { size, blank, unseen } = encode(
        column,
        cuts,
        seen,
        data.declaredLevels?.[j] ?? 0,
        weights,
        states[j],
      );
      sizes.push(size);
      const parents = chooseParents(cases, j, most - 1);
      nodes.push({ cuts, size, blank, unseen, parents });
      tables.push(toLogs(countCells(cases, j, parents), size, classes, smoothing));
    }
    const network = nodes.map(({ parents, cuts }, j) => ({
      input: inputs[j].name,
      parents: [outcome.target, ...parents.map((parent) => inputs[parent].name)],
      cuts,
    }));
    return {
      state: nodes,
      arrays: {
        priors: Float64Array.from(data.classWeights, (weight) => Math.log(weight + smoothing)),
        tables: concatenate(tables),
      },
      link: plainLink(outputCount(outcome), 1),
      details: { holdsRows: false, network },
    };
  },
  restore,
};
