// The first step: all that must be the same for every row, fixed from a sample.

import { ElrError, quote } from '../../core/errors.js';
import { BOOLEAN } from '../../core/options.js';
import { type Dataset, sampleCapacity, surveyData } from '../../data/dataset.js';
import { type Data, openData } from '../../data/memory-table.js';
import { assignRoles, type RoleOptions } from '../../data/roles.js';
import { lendingRank } from '../../features/pilot.js';
import { writeContainer } from '../../io/container.js';
import { hasRepeats } from '../../learners/extreme/distinct.js';
import { targetOffsets, withPresets } from '../../learners/extreme/least-squares.js';
import { DEFAULT_HIDDEN, prepareLayer } from '../../learners/extreme/specify.js';
import { warnOfRepeats } from '../../learners/tuning/repeats.js';
import { sum } from '../../linalg/matrix.js';
import { censoringCurve } from '../../stats/survival/marginal.js';
import { DEFAULT_TRUNCATE } from '../../stats/survival/weights.js';
import { checkFitOptions, checkTwoClasses, type FitOptions, ROLE_RULES } from '../fit.js';
import { withRun } from '../run.js';
import { weighHorizons } from '../survival.js';
import { Digest } from './digest.js';
import { specContainer, toSpec } from './files.js';
import { setupOf, specArrays } from './plan.js';
import type { Plan, Spec, SpecParts } from './types.js';

/** The options of `specify`: those of `fit` for `ls-elr` or `elm`, and two more. */
export interface SpecifyOptions extends FitOptions {
  /** A column, or an array, that names each row. It is no input; it deals the rows to folds, unless `group` does. */
  readonly id?: RoleOptions['group'];
  /** `false` keeps rows out of all sums under this spec, so that sites can pool them. */
  readonly keepRows?: boolean;
}

export const SHARD_RULES = { id: ROLE_RULES.group, keepRows: BOOLEAN };

/** Each fold has sums of its own, so ten would make the files twice as large. */
const FOLDS = 5;
const MAX_BYTES = 2 ** 30;
/** A regression's later targets may lie this many widths of the sample's range beyond it. They then keep 18 bits. */
export const TARGET_HEADROOM = 31;
/** Without rows, the censoring curve is kept only this finely. */
const CURVE_CELLS = 50;

const NOT_ADDITIVE = { hidden: 'auto', solver: 'dual', censoring: 'conditional', weighting: 'paper' };

function refuseNotAdditive(options: FitOptions & { model: string }): Plan['learner'] {
  const { model } = options;
  if (model !== 'ls-elr' && model !== 'elm')
    throw new ElrError('BAD_OPTION', `Only ls-elr and elm can be fitted from sums, not ${model}.`);
  for (const [name, value] of Object.entries(NOT_ADDITIVE)) {
    if (options[name as keyof FitOptions] === value)
      throw new ElrError(
        'BAD_OPTION',
        `${name} cannot be ${quote(value)} in a spec: that needs all the rows at once.`,
      );
  }
  return model;
}

function withHeadroom(ranges: Dataset['targetRanges']): Dataset['targetRanges'] {
  return ranges.map(([low, high]) => {
    const room = TARGET_HEADROOM * (high - low || 1);
    return [low - room, high + room];
  });
}

function seal(parts: SpecParts): Spec {
  const { length, problems } = setupOf(parts);
  const size = 8 * length * FOLDS * problems;
  if (size > MAX_BYTES) {
    const found = `The sums would take ${Math.round(size / 2 ** 20)} MB, and the limit is ${MAX_BYTES / 2 ** 20}`;
    throw new ElrError('LIMIT', `${found}. Use fewer hidden units, inputs or horizons.`);
  }
  const bytes = writeContainer(specContainer(parts));
  const digest = new Digest();
  digest.add(bytes, 0, bytes.length);
  digest.finish();
  return toSpec({ ...parts, plan: { ...parts.plan, fingerprint: String(digest) } });
}

/** Rounded up, so that it is not the hash of anyone's id. */
const lentBound = (lent: ReadonlySet<number>, seed: number): number =>
  (Math.max(...Array.from(lent, (key) => lendingRank(seed, key))) | (2 ** 22 - 1)) >>> 0;

export const columnOf = (given: unknown): string | true | undefined =>
  typeof given === 'string' || given === undefined ? given : true;

/** Fixes the encoding and the hidden layer from a table, which may be a sample of the rows to come. */
export async function specify(data: Data, given: SpecifyOptions = {}): Promise<Spec> {
  const checked: SpecifyOptions & { model: string } = checkFitOptions(given, SHARD_RULES);
  const learner = refuseNotAdditive(checked);
  const { id, group, weights, keepRows = true, gamma, threshold } = checked;
  return withRun(checked, false, async (run, warnings) => {
    const roles = assignRoles(await openData(data), { ...checked, group: group ?? id });
    const ignore = [...(checked.ignore ?? []), ...(typeof id === 'string' ? [id] : [])];
    const onRows = (rows: number): Promise<void> => run.report('reading', rows);
    const whole = await surveyData(roles, { ...checked, ignore }, { ...run, onRows, hashGroups: true });
    const { inputs, outcome, followUp } = whole;
    if (outcome.kind === 'classifier') checkTwoClasses(outcome, threshold);
    const horizons = followUp && (await weighHorizons(whole, checked, run));
    const view = horizons ? horizons.view(horizons.order[0]) : whole;
    warnOfRepeats(view, run);
    const options = withPresets(checked, outcome);
    const { draw, lent } = await prepareLayer(view, { ...options, openEnded: true }, run);
    const spec = draw(Number(options.hidden ?? DEFAULT_HIDDEN));
    const classes = view.classRows.length;
    const plan: Plan = {
      fingerprint: '',
      learner,
      eq14: options.solver === 'eq14',
      inputs,
      outcome,
      seed: run.seed,
      precision: run.precision,
      folds: FOLDS,
      keepRows,
      quota: Math.ceil(sampleCapacity(inputs.length) / classes),
      columns: { weights: columnOf(weights), group: columnOf(group), id: columnOf(id) },
      flagged: spec.encoding.flagged,
      variants: spec.variants.map(({ first }) => first),
      classFactors: whole.classFactors,
      meanWeight: sum(whole.classWeights) / whole.rows,
      targetRanges: withHeadroom(whole.targetRanges),
      offsets: targetOffsets(whole, options),
      censoring:
        followUp && outcome.kind === 'survival'
          ? censoringCurve(
              followUp,
              outcome.horizons,
              options.truncate ?? DEFAULT_TRUNCATE,
              keepRows ? undefined : CURVE_CELLS,
            )
          : undefined,
      lent: lent && lentBound(lent, run.seed),
      repeats: hasRepeats(view.sample),
      choices: { gamma, calibration: options.calibration, threshold },
      warnings: warnings.filter(({ code }) => code !== 'missing-target'),
    };
    return seal({ plan, arrays: specArrays(spec) });
  });
}
