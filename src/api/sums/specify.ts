// The first step: all that must be the same for every row, fixed from a sample.

import { ElrError, quote } from '../../core/errors.js';
import { optionName } from '../../core/option-names.js';
import type { OptionValues } from '../../core/options.js';
import { BOOLEAN, OBJECT, option, withDefaults } from '../../core/options.js';
import { type Data, openData } from '../../data/memory-table.js';
import { ROLE_OPTIONS } from '../../data/roles.js';
import { sampleCapacity } from '../../data/survey.js';
import { writeContainer } from '../../io/container.js';
import { hasRepeats } from '../../learners/extreme/distinct.js';
import { targetOffsets, withPresets } from '../../learners/extreme/least-squares.js';
import { pilotRank } from '../../learners/extreme/pilot.js';
import { LAYER_OPTIONS, prepareLayer } from '../../learners/extreme/specify.js';
import { weighHorizons } from '../../learners/horizons/fit.js';
import { reorderLayer, sortInputs } from '../../learners/input-order.js';
import { warnOfRepeats } from '../../learners/tuning/repeats.js';
import { sum } from '../../linalg/matrix.js';
import { DEFAULT_TRUNCATE } from '../../stats/survival/weights.js';
import { assignRoles, type Dataset, surveyData } from '../../tasks/dataset.js';
import { censoringCurve } from '../../tasks/survival/censoring-curve.js';
import type { HorizonWeighting } from '../../tasks/survival/options.js';
import type { DataWithKeys, WithColumns } from '../column-names.js';
import { checkFitOptions, type FitOptions, warnOfData } from '../fit.js';
import type { LearnerName } from '../learners.js';
import { learnersWhere } from '../learners.js';
import { withRun } from '../run.js';
import { Digest } from './digest.js';
import { specContainer, toSpec } from './files.js';
import { setupOf, specArrays } from './setup.js';
import type { Spec, SpecHeader, SpecParts } from './types.js';

/** What `specify` takes beyond the options of `fit`. */
export const SPECIFY_OPTIONS = {
  id: option(
    ROLE_OPTIONS.group,
    "The column that identifies each row. It is not used as an input, and it decides the row's cross-validation fold if there is no group column.",
  ),
  keepRows: option(
    BOOLEAN,
    'Lets sums that are made with this spec keep a sample of rows for calibration. Sums that leave your site should keep none.',
    true,
  ),
};

/** The options of `specify`: those of `fit` for a least-squares learner, and two more. */
export interface SpecifyOptions extends FitOptions, OptionValues<typeof SPECIFY_OPTIONS> {}

/** Each fold has sums of its own, so ten would make the files twice as large. */
const FOLDS = 5;
const MAX_BYTES = 2 ** 30;
/** A regression's later targets may lie this many widths of the sample's range beyond it. They are then summed with 18 bits of precision. */
export const TARGET_HEADROOM = 31;
/** Without rows, the censoring curve is kept only this finely. */
const CURVE_CELLS = 50;

const NOT_ADDITIVE = {
  hidden: 'auto',
  solver: 'dual',
  censoring: 'conditional',
  weighting: 'paper',
  confidenceIntervals: true,
};

function refuseNotAdditive(options: FitOptions & { model: LearnerName }): void {
  const { model } = options;
  const able = learnersWhere(({ leastSquares }) => leastSquares);
  if (!able.includes(model))
    throw new ElrError('BAD_OPTION', `Only ${able.join(' and ')} can be fitted from sums, not ${model}.`);
  for (const [name, value] of Object.entries(NOT_ADDITIVE)) {
    if (options[name as keyof FitOptions] === value)
      throw new ElrError(
        'BAD_OPTION',
        `${optionName(name)} cannot be ${quote(value)} in a spec: that needs all the rows at once.`,
      );
  }
}

function withHeadroom(ranges: Dataset['targetRanges']): Dataset['targetRanges'] {
  return ranges.map(([low, high]) => {
    const room = TARGET_HEADROOM * (high - low || 1);
    return [low - room, high + room];
  });
}

function withFingerprint(parts: SpecParts): Spec {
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
  return toSpec({ ...parts, header: { ...parts.header, fingerprint: String(digest) } });
}

/** Rounded up, so that it is not the hash of anyone's id. */
const pilotRankLimit = (pilotGroups: ReadonlySet<number>, seed: number): number =>
  (Math.max(...Array.from(pilotGroups, (key) => pilotRank(seed, key))) | (2 ** 22 - 1)) >>> 0;

export const savedColumn = (given: unknown): string | true | undefined =>
  typeof given === 'string' || given === undefined ? given : true;

/** Fixes the encoding and the hidden layer from a table, which may be a sample of the rows to come. */
export function specify<Key extends PropertyKey, Name extends string>(
  data: DataWithKeys<Key>,
  options?: WithColumns<SpecifyOptions, Key, Name>,
): Promise<Spec>;
export async function specify(data: Data, given: SpecifyOptions = {}): Promise<Spec> {
  const checked: SpecifyOptions & { model: LearnerName } = checkFitOptions(
    OBJECT.test(given) ? { ...given, model: given.model ?? 'ls-elr' } : given,
    SPECIFY_OPTIONS,
  );
  refuseNotAdditive(checked);
  const {
    model: learner,
    id,
    group,
    weights,
    keepRows,
    gamma,
    threshold,
  } = withDefaults(checked, SPECIFY_OPTIONS);
  return withRun(checked, false, async (run, warnings) => {
    const roles = assignRoles(await openData(data), { ...checked, group: group ?? id });
    const ignore = [...(checked.ignore ?? []), ...(typeof id === 'string' ? [id] : [])];
    const onRows = (rows: number): Promise<void> => run.report('reading', rows);
    const dataset = await surveyData(roles, { ...checked, ignore }, { ...run, onRows, hashGroups: true });
    const { inputs, outcome, followUp } = dataset;
    warnOfData(dataset, learner, run);

    const horizons = followUp && (await weighHorizons(dataset, checked as HorizonWeighting, run));
    const view = horizons ? horizons.view(horizons.order[0]) : dataset;
    warnOfRepeats(view, run);
    const options = withPresets(checked, dataset);
    const { sorted, order } = sortInputs(view, options);
    const { draw, pilotGroups } = await prepareLayer(sorted, { ...options, openEnded: true }, run);
    const spec = draw(Number(options.hidden ?? LAYER_OPTIONS.hidden.default));
    const drawn = { arrays: specArrays(spec), flagged: spec.encoding.flagged };
    const { arrays, flagged } = order ? reorderLayer(drawn.arrays, drawn.flagged, order) : drawn;
    const classes = view.classRows.length;
    const header: SpecHeader = {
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
      columns: { weights: savedColumn(weights), group: savedColumn(group), id: savedColumn(id) },
      flagged,
      variants: spec.variants.map(({ first }) => first),
      classFactors: dataset.classFactors,
      meanWeight: sum(dataset.classWeights) / dataset.rows,
      targetRanges: withHeadroom(dataset.targetRanges),
      offsets: targetOffsets(dataset, options),
      censoring:
        followUp && horizons
          ? censoringCurve(
              followUp,
              horizons.counts.map(({ horizon }) => horizon),
              options.truncate ?? DEFAULT_TRUNCATE,
              keepRows ? undefined : CURVE_CELLS,
            )
          : undefined,
      pilotRankLimit: pilotGroups && pilotRankLimit(pilotGroups, run.seed),
      repeats: hasRepeats(view.sample),
      choices: { gamma, calibration: options.calibration, threshold },
      warnings: warnings.filter(({ code }) => code !== 'missing-target'),
    };
    return withFingerprint({ header, arrays });
  });
}
