// PART: a decision list, each rule of which is the best leaf of a partial C4.5 tree on the rows not yet covered.

import { ElrError } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { numberThat, option, wholeNumber, withDefaults } from '../../core/options.js';
import type { Dataset } from '../../tasks/dataset.js';
import { plainLink } from '../../tasks/link.js';
import type { ClassOutcome } from '../../tasks/outcome.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Learner, Run, Trained } from '../contract.js';
import { readCases } from './cases.js';
import { errorLimit } from './error-limit.js';
import { Grower } from './grow.js';
import { type DecisionRule, printRule } from './rules.js';
import { restoreRules, saveRules } from './saved.js';

/** Every rule takes a pass over the rows left, so on noisy data time grows about as their square. */
const MAX_ROWS = 100_000;
/** Rows times inputs. A number takes 24 bytes. */
const MAX_VALUES = 20_000_000;

const PART_OPTIONS = {
  confidence: option(
    numberThat('a number from 0.000001 to 0.5', (level) => level >= 1e-6 && level <= 0.5),
    'The confidence level for pruning. A smaller value prunes more, and gives fewer rules.',
    0.25,
  ),
  minRows: option(
    wholeNumber(1, MAX_ROWS),
    'The minimum number of rows, counted by weight, in each of at least two branches of a split.',
    2,
  ),
};
type PartOptions = OptionValues<typeof PART_OPTIONS>;

function checkRows(rows: number, limit = MAX_ROWS): void {
  if (rows <= limit) return;
  const size = `${limit} rows${limit < MAX_ROWS ? ' with this many inputs' : ''}`;
  const way = `Train on a sample, or use ${optionName('model', 'ls-elr')}, which has no limit.`;
  throw new ElrError('LIMIT', `Model "part" takes at most ${size}, and the data has more. ${way}`);
}

async function fitRules(data: Dataset, options: PartOptions, run: Run): Promise<Trained> {
  const { confidence, minRows } = withDefaults(options, PART_OPTIONS);
  const { inputs, rows } = data;
  const outcome = data.outcome as ClassOutcome;
  checkRows(rows, Math.min(MAX_ROWS, Math.floor(MAX_VALUES / inputs.length)));
  const cases = await readCases(data);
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
  options: PART_OPTIONS,
  tasks: ['classification'],
  checkRows,
  fit: fitRules,
  restore: restoreRules,
};
