// What follows from a spec's header and arrays.
import { createDesign } from '../../data/design.js';
import { horizonClasses } from '../../data/horizon-view.js';
import type { ClassOutcome, NumberOutcome } from '../../data/schema.js';
import { featureCount } from '../../engine/network.js';
import { triangleLength } from '../../engine/panel.js';
import { METHODS } from '../../learners/extreme/least-squares.js';
import type { Spec } from '../../learners/extreme/spec.js';
import { classTargets, numberTargets, type Targets } from '../../learners/extreme/targets.js';
import type { Plan, SpecParts } from './types.js';

export interface Setup {
  readonly spec: Spec;
  /** What each problem predicts, and how many problems there are. */
  readonly outcome: ClassOutcome | NumberOutcome;
  readonly problems: number;
  readonly classes: number;
  readonly targets: Targets;
  /** Values in one fold's sums. */
  readonly length: number;
}

export const specArrays = ({ scaling, layer, variants }: Spec): SpecParts['arrays'] => ({
  scaling,
  ...layer,
  ...Object.fromEntries(variants.map(({ penalties }, v) => [`penalties/${v}`, penalties])),
});

function specOf({ inputs, flagged, precision, variants }: Plan, arrays: SpecParts['arrays']): Spec {
  const { scaling, weights, biases, falloffs, diagonal, axes, linearGains } = arrays;
  return {
    encoding: { design: createDesign(inputs, flagged), flagged },
    scaling,
    layer: { weights, biases, falloffs, diagonal, axes, linearGains },
    precision,
    variants: variants.map((first, v) => ({ first, penalties: arrays[`penalties/${v}`] })),
  };
}

export function setupOf({ plan, arrays }: SpecParts): Setup {
  const spec = specOf(plan, arrays);
  const whole = plan.outcome;
  const outcome = whole.kind === 'survival' ? horizonClasses(whole.event) : whole;
  const targets =
    outcome.kind === 'classifier'
      ? classTargets(outcome, METHODS[plan.learner].targetSize)
      : numberTargets(plan.targetRanges, plan.offsets);
  return {
    spec,
    outcome,
    problems: whole.kind === 'survival' ? whole.horizons.length : 1,
    classes: outcome.kind === 'classifier' ? outcome.classes.length : 1,
    targets,
    length: triangleLength(featureCount(spec.layer) + targets.columns),
  };
}
