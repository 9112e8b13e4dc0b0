// The "loss" of Olaniyan et al., and their way of choosing a learner by it. It mostly measures how the classes
// fell into the test set, so it is used only when a user asks for it.
import { ElrError, quote, type Warning } from '../core/errors.js';
import { checkOptions, LIST, POSITIVE, rule } from '../core/options.js';
import { sum } from '../linalg/matrix.js';

/** One learner's result under one way of testing. */
export interface PaperCandidate {
  readonly learner: string;
  /** How it was tested, such as `'holdout'`. */
  readonly method?: string;
  /** For each class, its rows that were classified correctly: the confusion matrix's diagonal. */
  readonly correct: readonly number[];
  /** All the rows tested. */
  readonly rows: number;
}

export interface PaperLoss extends PaperCandidate {
  /** For each class, 100 × correct / rows − its share, to two decimals. */
  readonly losses: readonly number[];
  /** The mean of their absolute values. */
  readonly mean: number;
  /** Whether any of the losses is negative. */
  readonly discarded: boolean;
}

/** What `paperChoice` found. */
export interface PaperChoice {
  readonly shares: readonly number[];
  /** The first stage: the two most accurate learners, and any that tie with the second. */
  readonly finalists: readonly string[];
  /** The finalists' results, in the order given. */
  readonly candidates: readonly PaperLoss[];
  /** The second stage: the result with the least mean among those not discarded. A tie goes to the first. */
  readonly winner: PaperLoss;
  /** Whether every candidate was discarded, so that the least mean of them all won. */
  readonly fallback: boolean;
  readonly warnings: readonly Warning[];
}

/** Allows for shares that were rounded to whole percents. */
const SHARE_TOLERANCE = 1;
const ROUNDING = 1e-9;

const TEXT = rule('text', (value) => typeof value === 'string');
const isAmounts = (value: unknown): boolean =>
  LIST.test(value) && Array.from(value as number[]).every((item) => item === 0 || POSITIVE.test(item));

function checkArguments(candidates: readonly PaperCandidate[], shares: readonly number[]): void {
  if (!isAmounts(shares) || Math.abs(sum(shares) - 100) > SHARE_TOLERANCE)
    throw new ElrError('BAD_OPTION', "shares must be each class's percentage of the rows, adding up to 100.");
  if (!Array.isArray(candidates) || candidates.length === 0)
    throw new ElrError('BAD_OPTION', 'candidates must be an array of { learner, correct, rows }.');
  const correct = rule(
    `${shares.length} counts, one for each share`,
    (value) => isAmounts(value) && (value as number[]).length === shares.length,
  );
  for (const [at, candidate] of candidates.entries()) {
    checkOptions(candidate, { learner: TEXT, method: TEXT, correct, rows: POSITIVE }, `candidate ${at}`);
    const absent = ['learner', 'correct', 'rows'].find((key) => candidate[key] === undefined);
    if (absent) throw new ElrError('BAD_OPTION', `Candidate ${at} has no ${quote(absent)}.`);
  }
}

const nameOf = ({ learner, method }: PaperCandidate): string =>
  quote(learner) + (method ? ` (${method})` : '');

/** The learners are ranked by their mean accuracy over the ways of testing. */
function mostAccurate(candidates: readonly PaperCandidate[]): string[] {
  const ranked = [...new Set(candidates.map(({ learner }) => learner))]
    .map((name) => {
      const own = candidates.filter(({ learner }) => learner === name);
      return { name, accuracy: sum(own.map(({ correct, rows }) => sum(correct) / rows)) / own.length };
    })
    .sort((a, b) => b.accuracy - a.accuracy);
  const second = (ranked[1] ?? ranked[0]).accuracy;
  return ranked.filter(({ accuracy }) => accuracy > second - ROUNDING).map(({ name }) => name);
}

function withLosses(candidate: PaperCandidate, shares: readonly number[]): PaperLoss {
  const losses = Array.from(
    candidate.correct,
    (count, k) => Math.round(100 * ((100 * count) / candidate.rows - shares[k])) / 100 || 0,
  );
  const mean = sum(losses.map(Math.abs)) / losses.length;
  return { ...candidate, losses, mean, discarded: losses.some((loss) => loss < 0) };
}

/**
 * The two-stage choice of the CML paper: the two most accurate learners, and then the least loss that is not
 * negative. `shares` are the classes' percentages of the whole cohort.
 */
export function paperChoice(candidates: readonly PaperCandidate[], shares: readonly number[]): PaperChoice {
  checkArguments(candidates, shares);
  const warnings: Warning[] = candidates
    .filter(({ correct, rows }) => sum(correct) > rows * (1 + ROUNDING))
    .map((candidate) => ({
      code: 'counts-exceed-rows',
      message: `For ${nameOf(candidate)}, ${candidate.correct.join(' + ')} exceeds the ${candidate.rows} rows tested, so a count is wrong.`,
    }));
  const finalists = mostAccurate(candidates);
  const scored = candidates
    .filter(({ learner }) => finalists.includes(learner))
    .map((candidate) => withLosses(candidate, shares));
  const kept = scored.filter(({ discarded }) => !discarded);
  const fallback = kept.length === 0;
  if (fallback) {
    const message =
      "Every candidate has a negative loss, so the paper's rule chooses none; the least mean absolute loss decides.";
    warnings.push({ code: 'none-survives', message });
  }
  const standing = fallback ? scored : kept;
  const least = Math.min(...standing.map(({ mean }) => mean));
  const level = standing.filter(({ mean }) => mean < least + ROUNDING);
  if (level.length > 1)
    warnings.push({ code: 'tie', message: `The paper's loss ties ${level.map(nameOf).join(' and ')}.` });
  return { shares: Array.from(shares), finalists, candidates: scored, winner: level[0], fallback, warnings };
}
