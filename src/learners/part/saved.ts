// A decision list as flat arrays, and scoring from them.
import { concatenate } from '../../data/rows.js';
import type { Input } from '../../data/schema.js';
import { sum } from '../../linalg/matrix.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { checkSaved, type Restore, type SavedParts } from '../contract.js';
import type { DecisionRule } from './rules.js';
import { TIE } from './split.js';

/** A condition is saved as its input, cut, branch and share. */
const FIELDS = 4;
/** Stands in for a probability of 0, so that scores are finite. */
const FLOOR = 1e-15;
/** Tiny log-odds that break an even tie in favour of the first class, as a tie among more classes is broken. */
const TIE_LOG_ODDS = 1e-12;

export function saveRules(rules: readonly DecisionRule[]): SavedParts {
  const fields: number[] = [];
  for (const { conditions } of rules)
    for (const { input, cut, branch, share } of conditions) fields.push(input, cut, branch, share);
  const arrays = {
    lengths: Float64Array.from(rules, ({ conditions }) => conditions.length),
    conditions: new Float64Array(fields),
    classWeights: concatenate(rules.map(({ classWeights }) => classWeights)),
  };
  return { state: {}, arrays };
}

const isIndex = (value: number, length: number): boolean =>
  Number.isInteger(value) && value >= 0 && value < length;

function checkConditions(conditions: Float64Array, inputs: readonly Input[]): void {
  for (let at = 0; at < conditions.length; at += FIELDS) {
    const [index, cut, branch, share] = conditions.subarray(at, at + FIELDS);
    checkSaved(isIndex(index, inputs.length) && Number.isFinite(cut) && share >= 0 && share <= 1);
    const input = inputs[index];
    checkSaved(isIndex(branch, input.type === 'category' ? input.levels.length : 2));
  }
}

/** Each rule's class weights as probabilities. */
function normalise(classWeights: Float64Array, classes: number): Float64Array {
  const probabilities = classWeights.slice();
  for (let at = 0; at < probabilities.length; at += classes) {
    const weights = classWeights.subarray(at, at + classes);
    const total = sum(weights);
    checkSaved(total > 0 && total < Infinity && weights.every((weight) => weight >= 0));
    for (let k = 0; k < classes; k++) probabilities[at + k] /= total;
  }
  return probabilities;
}

export const restoreRules: Restore = ({ arrays }, inputs, outcome) => {
  const { lengths, conditions, classWeights } = arrays;
  checkSaved(!!lengths && !!conditions && !!classWeights);
  const { positive, classes: labels } = outcome as ClassOutcome;
  const classes = labels.length;
  checkSaved(
    lengths.at(-1) === 0 &&
      lengths.every((length) => isIndex(length, Infinity)) &&
      conditions.length === sum(lengths) * FIELDS &&
      classWeights.length === lengths.length * classes &&
      (classes !== 2 || isIndex(positive, 2)),
  );
  checkConditions(conditions, inputs);
  const probabilities = normalise(classWeights, classes);
  const isCategory = inputs.map(({ type }) => type === 'category');
  const mixture = new Float64Array(classes);

  /** Each rule takes the part of the row that meets it, and passes on the rest. An unseen level meets no condition. */
  function mix(x: ArrayLike<number>, first: number): void {
    mixture.fill(0);
    for (let rule = 0, at = 0, left = 1; left > TIE; rule++) {
      const end = at + lengths[rule] * FIELDS;
      let covered = 1;
      for (; at < end && covered > 0; at += FIELDS) {
        const input = conditions[at];
        const value = x[first + input];
        if (Number.isNaN(value)) covered *= conditions[at + 3];
        else if ((isCategory[input] ? value : +(value > conditions[at + 1])) !== conditions[at + 2])
          covered = 0;
      }
      at = end;
      if (covered <= TIE) continue;
      for (let k = 0; k < classes; k++) mixture[k] += left * covered * probabilities[rule * classes + k];
      left *= 1 - covered;
    }
  }

  const logOf = (k: number): number => Math.log(Math.max(mixture[k], FLOOR));
  return {
    engine: 'js',
    score(x, rows, out) {
      for (let i = 0; i < rows * inputs.length; i++) if (Math.abs(x[i]) === Infinity) return false;
      for (let row = 0; row < rows; row++) {
        mix(x, row * inputs.length);
        if (classes === 2) {
          const odds = logOf(positive) - logOf(1 - positive);
          out[row] = Math.abs(odds) >= TIE_LOG_ODDS ? odds : positive === 0 ? TIE_LOG_ODDS : -TIE_LOG_ODDS;
        } else for (let k = 0; k < classes; k++) out[row * classes + k] = logOf(k);
      }
      return true;
    },
  };
};
