// `auto`, the default learner, and `trees`. Each part is fitted once for every fold, and the parts are mixed and
// calibrated on the scores of the rows that they did not see. docs/explanations/default-model.md has the reasons.

import type { OptionValues } from '../../core/options.js';
import { oneOf, option, withDefaults } from '../../core/options.js';
import { pickFrom } from '../../data/rows.js';
import type { Readout } from '../../engine/network.js';
import { hiddenCount } from '../../engine/network.js';
import { runWithPauses } from '../../engine/steps.js';
import { evenlySpaced, pickRows, sum } from '../../linalg/matrix.js';
import type { Dataset } from '../../tasks/dataset.js';
import { trainingOf } from '../../tasks/index.js';
import type { FittingScale } from '../../tasks/scale.js';
import { outputCount } from '../../tasks/scoring.js';
import type { Learner, Run, Trained } from '../contract.js';
import { withPrefix } from '../contract.js';
import { saveWeights } from '../extreme/save.js';
import { variantSpec } from '../extreme/spec.js';
import { fitTrees, type TreeFit } from '../trees/fit.js';
import { treeSettings } from '../trees/settings.js';
import { warnOfNoSignal } from '../tuning/tune.js';
import { inputImportance, scaleEnsemble } from './ensemble.js';
import { drawLayer } from './layer.js';
import { fitMix, mixScores, totalLoss } from './mix.js';
import type { NetworkPart } from './network.js';
import { finalReadout, fitNetworkPart, heldOutScoresInTurns } from './network.js';
import type { MixtureState } from './restore.js';
import { restoreMixture, TREES } from './restore.js';
import { foldedSample } from './sample.js';

const EFFORT_OPTIONS = {
  effort: option(
    oneOf('normal', 'quick'),
    'How much time to spend on the fit. quick is several times faster, and slightly less accurate.',
    'normal',
  ),
};
type EffortOptions = OptionValues<typeof EFFORT_OPTIONS>;

/** The most rows that are held in memory. Alone, the trees get more, since they are all that learns from them. */
const MAX_ROWS = { auto: 250_000, trees: 1_000_000 };
/** The mix and the calibration use at most this many out-of-fold scores. */
const MIX_SCORES = 100_000;
/** About as many multiplications as a fit takes for each row and output. */
const WORK = { normal: 1e6, quick: 1e5 };

/** A quick fit has a linear part up to this many rows. With more, the part adds half to the time and gains little. */
const QUICK_LINEAR_ROWS = 1000;

type NetworkKind = 'linear' | 'hidden';

/** The weights that the parts get where the rows say nothing. */
const PRIORS = { trees: 0.55, hidden: 0.45, linear: 0 };

/** The weighted sum of the readouts. The first covers every feature, and the others cover only the last features. */
function addReadouts(
  readouts: readonly Readout[],
  weights: readonly number[],
  { units }: FittingScale,
  shift: Float64Array,
): Readout {
  const features = readouts[0].coefficients.length / units.length;
  const coefficients = new Float64Array(readouts[0].coefficients.length);
  const intercepts = shift.slice();
  readouts.forEach((readout, j) => {
    const own = readout.coefficients.length / units.length;
    units.forEach((unit, k) => {
      intercepts[k] += unit * weights[j] * readout.intercepts[k];
      for (let i = 0; i < own; i++)
        coefficients[(k + 1) * features - own + i] += unit * weights[j] * readout.coefficients[k * own + i];
    });
  });
  return { coefficients, intercepts };
}

/** The rows to mix and calibrate on, among those that the trees held out, and the trees' scores of them. */
function rowsToMix(
  { heldOut, scores }: TreeFit,
  outputs: number,
): { places: Int32Array; treeScores: Float64Array } {
  const chosen = evenlySpaced(heldOut.length, Math.ceil(MIX_SCORES / Math.sqrt(outputs)));
  return { places: chosen.map((at) => heldOut[at]), treeScores: pickRows(scores, outputs, chosen) };
}

async function fitMixture(
  data: Dataset,
  effort: 'normal' | 'quick',
  kinds: readonly NetworkKind[],
  maxRows: number,
  run: Run,
): Promise<Trained> {
  const pool = run.workers(data.rows * outputCount(data.outcome) * WORK[effort]);
  const sample = await foldedSample(data, maxRows, run);
  const { rows, folds, scale } = sample;
  const { loss, units, offsets, logarithmic } = scale;

  const levels = data.inputs.map((input) => (input.type === 'category' ? input.levels.length : 0));
  const settings = treeSettings(effort, rows.count, levels.length, loss);
  const pause = (done: number): Promise<void> => run.report('training', done);
  const trees = await fitTrees({ rows, levels, loss, settings, seed: run.seed, folds, pool, pause });

  const networks: NetworkPart[] = [];
  if (kinds.length > 0) {
    await run.report('drawing', 0);
    const importance = kinds.includes('hidden') ? inputImportance(trees.ensemble, levels.length) : undefined;
    const layer = await runWithPauses(drawLayer(data, importance, run));
    await run.report('drawing', 0);
    // Only the folds that the trees held out are mixed on. Two models see all the rows between them.
    const models = Math.max(2, trees.models);
    for (const kind of kinds)
      networks.push(
        await fitNetworkPart(variantSpec(layer, kind === 'hidden' ? 0 : 1), kind, sample, run, models),
      );
  }

  const { places, treeScores } = rowsToMix(trees, loss.outputs);
  const mixRows = places.length < rows.count ? pickFrom(rows, places) : rows;
  const names = ['trees', ...kinds] as const;
  const partScores = [treeScores];
  for (const part of networks) partScores.push(await heldOutScoresInTurns(part, sample, places, run));
  const mix = await fitMix(
    loss,
    mixRows,
    partScores,
    names.map((name) => PRIORS[name]),
    () => run.report('tuning', 0),
  );
  const [treeWeight, ...networkWeights] = mix.weights;

  const mixed = mixScores(partScores, mix);
  const scores = mixed.map((score, at) => {
    const raw = units[at % units.length] * score + offsets[at % units.length];
    return logarithmic ? Math.exp(raw) : raw;
  });
  const heldOutRows = {
    ...mixRows,
    targets: pickRows(sample.targets, sample.targets.length / rows.count, places),
  };
  // The mix has set the scale and the level of the scores, which calibrates them.
  const link = trainingOf(data.outcome).rawLink(1);
  if (!mix.weights.some(Boolean)) warnOfNoSignal(run);

  const shift = offsets.map((offset, k) => offset + units[k] * mix.intercepts[k]);
  const kept = networks.filter((_, j) => networkWeights[j] > 0);
  const readouts: Readout[] = [];
  for (const part of kept) readouts.push(await finalReadout(part, data, sample, run));
  const network =
    kept[0] &&
    saveWeights(
      data,
      kept[0].spec,
      addReadouts(readouts, networkWeights.filter(Boolean), scale, shift),
      logarithmic ? undefined : link,
    );
  const keepsTrees = treeWeight > 0 || !network;
  const ensemble = scaleEnsemble(
    trees.ensemble,
    units.map((unit) => unit * treeWeight),
    network ? undefined : shift,
  );

  const tuned = kept[0] ?? networks[0];
  const state: MixtureState = { network: network?.state, logarithmic };
  return {
    state,
    arrays: { ...network?.arrays, ...(keepsTrees && withPrefix(TREES, ensemble)) },
    link,
    heldOut: { rows: heldOutRows, scores, folds: sample.foldCount },
    details: {
      holdsRows: false,
      ...(tuned && {
        hidden: kept[0] ? hiddenCount(kept[0].spec.layer) : 0,
        gamma: Number((1 / tuned.ridge).toPrecision(3)),
        gammaPath: tuned.path,
        solver: 'primal',
      }),
      trees: keepsTrees ? trees.ensemble.depths.length : 0,
      loss: loss.name,
      sampledRows: rows.count < data.rows ? rows.count : undefined,
      parts: names.map((name, j) => ({
        name,
        weight: mix.weights[j],
        loss: totalLoss(loss, mixRows, partScores[j].slice()) / sum(mixRows.weights),
      })),
    },
  };
}

const mixtureLearner = (
  maxRows: number,
  kindsFor: (effort: 'normal' | 'quick', rows: number) => readonly NetworkKind[],
): Learner<EffortOptions> => ({
  options: EFFORT_OPTIONS,
  tasks: ['classification', 'regression'],
  fit(data, options, run) {
    const { effort } = withDefaults(options, EFFORT_OPTIONS);
    return fitMixture(data, effort, kindsFor(effort, data.rows), maxRows, run);
  },
  restore: restoreMixture,
});

export const auto = mixtureLearner(MAX_ROWS.auto, (effort, rows) => {
  if (effort === 'normal') return ['hidden', 'linear'];
  return rows <= QUICK_LINEAR_ROWS ? ['linear'] : [];
});
export const trees = mixtureLearner(MAX_ROWS.trees, () => []);
