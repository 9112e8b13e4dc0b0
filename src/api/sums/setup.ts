// What follows from a spec's header and arrays.

import { ElrError } from '../../core/errors.js';
import { createDesign } from '../../data/design.js';
import type { Label } from '../../data/values.js';
import { featureCount } from '../../engine/network.js';
import { triangleLength } from '../../engine/panel.js';
import { saveLayer } from '../../features/layer.js';
import type { LeastSquaresMethod } from '../../learners/contract.js';
import { restoreFeatures } from '../../learners/extreme/restore.js';
import type { LayerSpec } from '../../learners/extreme/spec.js';
import { taskOf, trainingOf } from '../../tasks/index.js';
import type { Outcome, SurvivalOutcome } from '../../tasks/outcome.js';
import { horizonClasses } from '../../tasks/survival/horizon-view.js';
import type { Targets } from '../../tasks/targets.js';
import { LEARNERS } from '../learners.js';
import type { SpecHeader, SpecParts, SumsParts } from './types.js';

export interface Setup {
  readonly spec: LayerSpec;
  readonly method: LeastSquaresMethod;
  /** For follow-up, the horizons. Each is a problem of two classes; any other outcome is one problem. */
  readonly horizons?: readonly number[];
  /** What each problem predicts, and how many problems there are. */
  readonly outcome: Outcome;
  readonly problems: number;
  /** A problem's classes, if it has any. */
  readonly classes?: readonly Label[];
  readonly targets: Targets;
  /** Values in one fold's sums. */
  readonly length: number;
}

export const specArrays = ({ scaling, layer, variants }: LayerSpec): SpecParts['arrays'] => ({
  scaling,
  ...saveLayer(layer),
  ...Object.fromEntries(variants.map(({ penalties }, v) => [`penalties/${v}`, penalties])),
});

export const corruptFile = (kind: string, cause?: unknown): ElrError =>
  new ElrError('BAD_MODEL', `The ${kind} file is corrupt: its parts do not fit together.`, { cause });

function restoreSpec(
  { inputs, flagged, precision, variants }: SpecHeader,
  arrays: SpecParts['arrays'],
): LayerSpec {
  const design = createDesign(inputs, flagged);
  const features = restoreFeatures(arrays, design, precision);
  if (!features) throw corruptFile('spec');
  return {
    ...features,
    encoding: { design, flagged },
    variants: variants.map((first, v) => ({ first, penalties: arrays[`penalties/${v}`] })),
  };
}

export function setupOf({ header, arrays }: SpecParts): Setup {
  const spec = restoreSpec(header, arrays);
  const method = LEARNERS[header.learner].leastSquares as LeastSquaresMethod;
  const followUp = header.censoring && (header.outcome as SurvivalOutcome);
  const outcome = followUp ? horizonClasses(followUp.event) : header.outcome;
  const scale = { size: method.targetSize, ranges: header.targetRanges, offsets: header.offsets };
  const targets = trainingOf(outcome).leastSquaresTargets(scale);
  return {
    spec,
    method,
    horizons: followUp?.horizons,
    outcome,
    problems: followUp?.horizons.length ?? 1,
    classes: taskOf(outcome).classes,
    targets,
    length: triangleLength(featureCount(spec.layer) + targets.columns),
  };
}

/** What the rows count as, which is less than their number once some have faded. */
export const effectiveRowsOf = ({ effectiveRows, rows }: SumsParts): number => effectiveRows ?? rows;
