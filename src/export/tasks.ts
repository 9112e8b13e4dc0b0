// From raw scores to a graph's outputs. Each entry of the table is the counterpart of that task's scoring.ts.
import { type Link, MAX_LOGIT } from '../tasks/link.js';
import type { ClassOutcome, Hazards, NumberOutcome, Outcome, SurvivalOutcome } from '../tasks/outcome.js';
import { EVERYONE, MAX_LOG_RATIO } from '../tasks/survival/scoring.js';
import type { Graph, Tensor } from './graph.js';

export interface Output {
  readonly name: string;
  /** The axes that follow the rows. */
  readonly shape: readonly number[];
  /** It has the output's axes in reverse order, so its rows are last. */
  readonly tensor: Tensor;
}

interface TaskGraph<Own> {
  /** Every name that its outputs can have. */
  readonly names: readonly string[];
  /** The model's properties that the file's metadata repeats. */
  readonly metadata: readonly string[];
  outputs(g: Graph, scores: Tensor, outcome: Own, link: Link): Output[];
}

/** The counterpart of `logitOf`, for every score. */
function logits(g: Graph, scores: Tensor, link: Link): Tensor {
  const [knot, level, below, above] = [0, 1, 2, 3].map((at) => g.vector(link.map((curve) => curve[at])));
  const past = g.sub(scores, knot);
  return g.add(level, g.mul(past, g.where(g.op('Less', [past, 0]), below, above)));
}

/** The counterpart of `probabilityOf`. It avoids `Sigmoid`, which onnxruntime computes with too few digits near 0. */
function probabilities(g: Graph, scores: Tensor, link: Link): Tensor {
  const odds = g.op('Exp', [g.clamp(logits(g, scores, link), -MAX_LOGIT, MAX_LOGIT)]);
  return g.div(odds, g.add(odds, 1));
}

function classProbabilities(g: Graph, scores: Tensor, { positive }: ClassOutcome, link: Link): Tensor {
  if (link.length > 1) return g.op('Softmax', [logits(g, scores, link)], { axis: 0 });
  const yes = probabilities(g, scores, link);
  const no = g.sub(1, yes);
  return g.concat(positive === 1 ? [no, yes] : [yes, no]);
}

const classifier: TaskGraph<ClassOutcome> = {
  names: ['probabilities'],
  metadata: ['target', 'classes', 'positive', 'threshold'],
  outputs: (g, scores, outcome, link) => [
    {
      name: 'probabilities',
      shape: [outcome.classes.length],
      tensor: classProbabilities(g, scores, outcome, link),
    },
  ],
};

const regressor: TaskGraph<NumberOutcome> = {
  names: ['predictions'],
  metadata: ['targets'],
  outputs(g, scores, { targets, limits }) {
    const end = (at: number): Tensor => g.vector(limits?.map((range) => range[at]) ?? []);
    const tensor = limits ? g.clamp(scores, end(0), end(1)) : scores;
    return [{ name: 'predictions', shape: [targets.length], tensor }];
  },
};

/** The counterpart of `writeIncidences`: for each cause, its cumulative incidences as [horizons, rows]. */
function incidences(g: Graph, logRatios: Tensor, hazards: Hazards, horizons: readonly number[]): Tensor[] {
  const { times, baselines, trend } = hazards;
  const pieces = Math.max(1, times.filter((time) => time < Math.max(...horizons)).length);
  // Each cause's hazard over each whole piece of time, as [pieces, rows].
  const byCause = baselines.map((baseline, c) => {
    const level = g.pick(logRatios, c);
    const logRatio = trend
      ? g.add(level, g.mul(g.vector(trend.slice(0, pieces)), g.pick(logRatios, baselines.length + c)))
      : level;
    return g.mul(g.op('Exp', [g.op('Min', [logRatio, MAX_LOG_RATIO])]), g.vector(baseline.slice(0, pieces)));
  });
  const total = g.add(...byCause);
  // The share of each piece that lies before each horizon.
  const shares = horizons.flatMap((horizon) =>
    times
      .slice(0, pieces)
      .map((time, j) => Math.max(0, Math.min(1, (horizon - time) / (times[j + 1] - time)))),
  );
  const ending = (hazard: Tensor): Tensor => g.mul(g.expm1(g.op('Neg', [hazard])), -EVERYONE);
  if (byCause.length === 1) return [ending(g.matMul(g.matrix(shares, pieces), total))];

  const before = g.op('CumSum', [total, g.constant([0], [], 'int64')], { exclusive: 1 });
  const within = g.mul(total, g.constant(shares, [horizons.length, pieces, 1]));
  const ended = g.mul(g.op('Exp', [g.op('Neg', [before])]), ending(within));
  const divisor = g.where(g.op('Equal', [total, 0]), 1, total);
  return byCause.map((own) =>
    g.op('ReduceSum', [g.mul(ended, g.div(own, divisor)), g.integers(1)], { keepdims: 0 }),
  );
}

/** Horizons that were fitted apart may give risks that cross, so each row's risks are sorted. */
function sortedRisks(g: Graph, scores: Tensor, link: Link): Tensor {
  const operands = [probabilities(g, scores, link), g.integers(link.length)];
  return g.op('TopK', operands, { axis: 0, largest: 0 }, [g.newName('sorted'), g.newName('order')]);
}

const survival: TaskGraph<SurvivalOutcome> = {
  names: ['risks', 'risks_by_cause'],
  metadata: ['horizons', 'causes'],
  outputs(g, scores, { hazards, horizons }, link) {
    const byCause = hazards
      ? incidences(g, logits(g, scores, link), hazards, horizons)
      : [sortedRisks(g, scores, link)];
    const risks = { name: 'risks', shape: [horizons.length], tensor: byCause[0] };
    if (byCause.length === 1) return [risks];
    const tensor = g.concat(byCause.map((own) => g.op('Unsqueeze', [own, g.integers(0)])));
    return [risks, { name: 'risks_by_cause', shape: [horizons.length, byCause.length], tensor }];
  },
};

const TASK_GRAPHS = { classifier, regressor, survival };

export const taskGraphOf = (outcome: Outcome): TaskGraph<Outcome> => TASK_GRAPHS[outcome.kind];
