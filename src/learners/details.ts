// What learners say of their fits in a model's summary.
import type { Label } from '../data/values.js';
import type { HazardsTest } from '../stats/survival/proportional-hazards.js';
import { trainingOf } from '../tasks/index.js';
import type { Link } from '../tasks/link.js';
import type { LossSpec } from '../tasks/loss.js';
import type { HorizonCounts } from '../tasks/survival/counts.js';
import type { HeldOut, Totals, TuningFigures } from '../tasks/task.js';

/** One term of a logistic regression, in its input's own units. */
export interface Coefficient {
  /** Absent for the intercept. */
  readonly input?: string;
  /** For a category: the level that is compared with its first. */
  readonly level?: Label;
  /** Of more than two classes, the one whose score this adds to. */
  readonly class?: Label;
  readonly estimate: number;
  /** Absent under a penalty, and where there is a `note`. */
  readonly standardError?: number;
  /** e to the estimate, and its 95% Wald interval. */
  readonly oddsRatio?: number;
  readonly interval?: readonly [number, number];
  /** A constant or collinear term is held at 0. A separating one has no finite estimate. */
  readonly note?: 'constant' | 'collinear' | 'separates';
}

/** What naive Bayes learned of a number, or of one level of a category. Each list has an entry for each class. */
export type Distribution =
  | { readonly input: string; readonly mean: readonly number[]; readonly sd: readonly number[] }
  | { readonly input: string; readonly level: Label; readonly share: readonly number[] };

/** An input's place in a Bayesian network. */
export interface NetworkNode {
  readonly input: string;
  /** The target comes first. */
  readonly parents: readonly string[];
  /** For a number, where it is cut into ranges. A value on a cut belongs to the range below. */
  readonly cuts?: readonly number[];
}

/** One term of a Cox model, in its input's own units. */
export interface HazardTerm {
  readonly input: string;
  /** For a category: the level that is compared with its first, or with `reference` if another was chosen. */
  readonly level?: Label;
  readonly reference?: Label;
  /** For a spline: 0 for its straight term, and 1, 2 and so on for its cubic ones. They have no hazard ratios. */
  readonly spline?: number;
  /** With competing causes, the one whose hazard this is a term of. */
  readonly cause?: Label;
  readonly estimate: number;
  /** These three are absent where there is a `note`. The interval is the hazard ratio's, at 95%. */
  readonly standardError?: number;
  readonly hazardRatio?: number;
  readonly interval?: readonly [number, number];
  readonly note?: 'constant' | 'collinear' | 'separating';
}

/** Out-of-fold figures from tuning, on a sample of `rows`. */
export interface Tuning extends TuningFigures {
  readonly folds: number;
  readonly rows: number;
}

/** What follow-up showed at one horizon, and what the learner made of it. */
export interface HorizonSummary extends HorizonCounts, Partial<Details> {}

/** What a learner has to say of its fit. */
export interface Details {
  /** Whether training rows can be read out of the model. */
  readonly holdsRows: boolean;
  /** Hidden units in the model: 0 where the inputs alone did better. */
  readonly hidden?: number;
  readonly gamma?: number;
  /** Each γ that was tried and its out-of-fold loss: log loss, or for a regression 1 − R². */
  readonly gammaPath?: readonly { readonly gamma: number; readonly loss: number }[];
  readonly solver?: 'primal' | 'dual' | 'eq14' | 'conjugate-gradients';
  readonly kernel?: string;
  readonly width?: number;
  /** For an iterative fit. `objective` is |β|²/2 + γ·Σ w·log loss. */
  readonly convergence?: {
    readonly converged: boolean;
    readonly iterations: number;
    readonly objective: number;
  };
  /** For `logistic`. With no penalty, `objective` is Σ w·log loss; under L1, Σ|β| stands for |β|²/2. */
  readonly penalty?: 'none' | 'l2' | 'l1';
  readonly coefficients?: readonly Coefficient[];
  /** The class whose score is 0, if there is one: the others' odds are against it. */
  readonly baseline?: Label;
  /** −2 × the log likelihood of the model, and of the intercepts alone. */
  readonly deviance?: number;
  readonly nullDeviance?: number;
  /** For `naive-bayes`. */
  readonly distributions?: readonly Distribution[];
  /** For `bayes-net`. */
  readonly network?: readonly NetworkNode[];
  /** For `mlp`: passes over the rows. */
  readonly epochs?: number;
  /** For `part`: its decision list, in order. */
  readonly rules?: readonly string[];
  /** For `auto` and `trees`: how many trees the model has, over all its folds. */
  readonly trees?: number;
  /** The loss that its parts minimise. A skewed target that is never negative gets `'poisson'`, which has a logarithmic link. */
  readonly loss?: LossSpec['name'];
  /** Each part's weight in the sum of scores, which is 0 if it was dropped, and its own mean out-of-fold loss. */
  readonly parts?: readonly {
    readonly name: 'trees' | 'hidden' | 'linear';
    readonly weight: number;
    readonly loss: number;
  }[];
  /** The rows that the trees were fitted to, if they were a sample. */
  readonly sampledRows?: number;
  /** For `cox`. */
  readonly hazardRatios?: readonly HazardTerm[];
  readonly splines?: readonly { readonly input: string; readonly knots: readonly number[] }[];
  /** For the event: a test for each input, and then one without `input` for them all. A small p says that a hazard ratio changes with time. */
  readonly proportionalHazards?: readonly (HazardsTest & { readonly input?: string })[];
  /** The event's cumulative hazard at round times, for a row at the mean of every term. */
  readonly baselineHazard?: readonly { readonly time: number; readonly cumulativeHazard: number }[];
  /** For survival: how censoring was allowed for, and each horizon's counts and fit. */
  readonly censoring?: 'marginal' | 'conditional' | 'hazard';
  readonly weighting?: 'ipcw' | 'paper' | 'none';
  /** For a hazard model: whether the effects of the inputs change with time. */
  readonly timeVarying?: boolean;
  readonly byHorizon?: readonly HorizonSummary[];
  /** The same folds chose γ and the calibration, so these flatter a little: validate with `crossValidate`. */
  readonly tuning?: Tuning;
}

export const tuningOf = (
  { outcome }: Totals,
  { link, heldOut }: { link: Link; heldOut?: HeldOut },
): Tuning | undefined =>
  heldOut && {
    folds: heldOut.folds,
    rows: heldOut.rows.count,
    ...trainingOf(outcome).tuningFigures(link, heldOut.scores, heldOut.rows),
  };
