// PART: a decision list, each rule of which is the best leaf of a partial C4.5 tree on the rows not yet covered.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { rule, wholeNumber } from '../../core/options.js';
import type { Dataset } from '../../data/dataset.js';
import { type ClassOutcome, outputCount } from '../../data/schema.js';
import { sum } from '../../linalg/matrix.js';
import type { Learner, Run, Trained } from '../contract.js';
import { plainLink } from '../link.js';
import { readCases } from './cases.js';
import { Grower } from './grow.js';
import { errorLimit } from './pessimism.js';
import { type DecisionRule, printRule } from './rules.js';
import { restoreRules, saveRules } from './saved.js';

/** Every rule takes a pass over the rows left, so on noisy data time grows about as their square. */
const MAX_ROWS = 100_000;
/** Rows times inputs. A number takes 24 bytes. */
const MAX_VALUES = 20_000_000;

export interface PartOptions {
  /** The confidence level of pruning, up to 0.5: 0.25 by default. A smaller one prunes more. */
  readonly confidence?: number;
  /** The fewest rows, by weight, that two branches of a test must each have: 2 by default. */
  readonly minRows?: number;
}

function checkRows(rows: number, limit = MAX_ROWS): void {
  if (rows <= limit) return;
  const size = `${limit} rows${limit < MAX_ROWS ? ' with this many inputs' : ''}`;
  const way = `Train on a sample, or use ${optionName('model', 'ls-elr')}, which has no limit.`;
  throw new ElrError('LIMIT', `Model "part" takes at most ${size}, and the data has more. ${way}`);
}

async function fitRules(data: Dataset, options: PartOptions, run: Run): Promise<Trained> {
  const { confidence = 0.25, minRows = 2 } = options;
  const { inputs, rows } = data;
  const outcome = data.outcome as ClassOutcome;
  checkRows(rows, Math.min(MAX_ROWS, Math.floor(MAX_VALUES / inputs.length)));
  const cases = await readCases(data);
  const meanWeight = sum(cases.weights) / rows;
  if (meanWeight < 0.5) {
    const message =
      `The weights average ${+meanWeight.toPrecision(2)}, and "part" reads a weight as a number of rows, ` +
      'so it will find few rules. Scale them to average 1.';
    run.warn({ code: 'small-weights', value: meanWeight, message });
  }
  const grower = new Grower(cases, minRows, errorLimit(confidence));
  const rules: DecisionRule[] = [];
  do {
    await run.report('training', rows - cases.count, rows);
    rules.push(grower.next());
  } while (rules[rules.length - 1].conditions.length > 0);
  await run.report('training', rows, rows);
  const details = {
    holdsRows: false,
    rules: rules.map((found) => printRule(found, inputs, outcome.classes)),
  };
  return { ...saveRules(rules), link: plainLink(outputCount(outcome), 1), details };
}

export const part: Learner<PartOptions> = {
  rules: {
    confidence: rule('a number from 0.000001 to 0.5', (v) => typeof v === 'number' && v >= 1e-6 && v <= 0.5),
    minRows: wholeNumber(1, MAX_ROWS),
  },
  checkRows,
  fit: fitRules,
  restore: restoreRules,
};
