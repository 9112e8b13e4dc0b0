// A comparison as CSV records, around the figures that its task gives.
import type { Cell } from '../data/table.js';
import type { AnyComparison } from '../validation/compare/compare.js';
import type { LossRanking } from '../validation/compare/ranking.js';

interface Columns<Learner> {
  /** The columns before the risks. `figures` gives their cells in each of a learner's records. */
  readonly head: readonly string[];
  figures(learner: Learner): Cell[][];
  /** Any columns after `p`. `lead` is the best learner's lead over this one. */
  readonly tail?: readonly string[];
  tailCells?(learner: Learner, lead?: LossRanking['rivals'][number]): Cell[];
}

/** The first record is the head. `p` is that of the best learner's lead, under the first loss. */
export function learnerRecords<Result extends AnyComparison>(
  { learners, failed, verdicts, best }: Result,
  { head, figures, tail = [], tailCells }: Columns<Result['learners'][number]>,
): Cell[][] {
  const names = [
    'learner',
    'model',
    ...head,
    ...verdicts.map(({ loss }) => `risk_${loss}`),
    'best',
    'p',
    ...tail,
    'error',
  ];
  const finished = learners.flatMap((learner) => {
    const lead = best.rivals.find((rival) => rival.learner === learner.name);
    const ranking = [...verdicts.map(({ loss }) => learner.risk[loss]), !lead?.difference, lead?.p ?? null];
    const rest = [...ranking, ...(tailCells?.(learner, lead) ?? []), null];
    return figures(learner).map((cells) => [learner.name, learner.model, ...cells, ...rest]);
  });
  const blanks = Array<Cell>(names.length - 3).fill(null);
  return [names, ...finished, ...failed.map(({ name, model, message }) => [name, model, ...blanks, message])];
}
