// Which labels of the event column are the event, which are competing causes, and which mean censored.

import { ElrError, quote, type Warning } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import { type Label, levelFinder } from '../../data/values.js';
import type { SurvivalOutcome } from '../outcome.js';

export type EventLabels = Pick<SurvivalOutcome, 'labels' | 'codes' | 'causes'>;

export interface NamedLabels {
  readonly positive?: Label | readonly Label[];
  readonly competing?: readonly Label[];
}

const listed = (labels: readonly Label[]): string => labels.map(quote).join(', ');

/** The number of each label's cause: 1 for the event, more for a competing cause, and 0 for censoring. */
export const codesOf = ({ labels = [], codes }: EventLabels): readonly number[] =>
  codes ?? labels.map((_, at) => Number(at === 0));

/** The labels whose code passes the test. */
export function labelsWhere(coding: EventLabels, test: (code: number) => boolean): Label[] {
  const codes = codesOf(coding);
  return (coding.labels ?? []).filter((_, at) => test(codes[at]));
}

/** Sorts the labels that column `name` holds into the event's, the competing causes and the rest. */
export function codeLabels(
  name: string,
  seen: readonly Label[],
  { positive = 1, competing = [] }: NamedLabels,
  warn: (warning: Warning) => void,
): Required<Pick<EventLabels, 'labels'>> & EventLabels {
  const find = levelFinder(seen);
  const holds = `${quote(name)} holds ${listed(seen)}`;
  const known = (labels: readonly Label[]): Label[] => [
    ...new Set(labels.flatMap((label) => seen[find(label)] ?? [])),
  ];
  // A command line gives several labels as one text, with commas between them.
  const isList = typeof positive === 'string' && find(positive) < 0;
  const wanted = isList ? positive.split(',').map((label) => label.trim()) : [positive].flat();
  const events = known(wanted);
  if (events.length === 0)
    throw new ElrError('BAD_DATA', `No row has the event ${listed(wanted)} (positive): ${holds}.`);
  const unused = wanted.filter((label) => find(label) < 0);
  if (unused.length > 0)
    warn({
      code: 'unused-label',
      column: name,
      message: `No row has the event ${listed(unused)}: ${holds}.`,
    });

  const absent = competing.filter((label) => find(label) < 0);
  if (absent.length > 0)
    throw new ElrError('BAD_DATA', `No row has the competing cause ${listed(absent)}: ${holds}.`);
  const others = known(competing);
  const both = others.filter((label) => events.includes(label));
  if (both.length > 0)
    throw new ElrError(
      'BAD_OPTION',
      `${listed(both)} is the event, so it cannot be in ${optionName('competing')}.`,
    );

  const censored = seen.filter((label) => !events.includes(label) && !others.includes(label));
  if (censored.length > 1) {
    const message =
      `In ${quote(name)}, all of ${listed(censored)} count as censored. If one of them rules out the event, as death ` +
      `from another cause does, name it in ${optionName('competing')}; otherwise the risks are too high.`;
    warn({ code: 'several-censored-labels', column: name, message });
  }
  const labels = [...events, ...others, ...censored];
  if (events.length + others.length === 1) return { labels };
  return {
    labels,
    codes: [...events.map(() => 1), ...others.map((_, at) => at + 2), ...censored.map(() => 0)],
    causes: [events.length > 1 ? events.join(' or ') : events[0], ...others],
  };
}
