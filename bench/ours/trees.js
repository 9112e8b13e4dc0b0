// The trees at a fixed size. No public option sets that, so this calls a bundle of their source.
import { pathToFileURL } from 'node:url';

export async function fit({ bundle, x, y, probe, trees, depth, bins }) {
  const { fitTrees, treeSettings, createLoss, createTreeScorer } = await import(pathToFileURL(bundle));
  const loss = createLoss({ name: 'logistic', outputs: 1 });
  const fixed = { maxTrees: trees, depth, bins, rowShare: 1, featureShare: 1, firstRate: 0.1, rateStep: 0 };
  const input = {
    rows: { count: x.rows, values: x.data, targets: y, weights: new Float64Array(x.rows).fill(1) },
    levels: new Array(x.cols).fill(0),
    loss,
    settings: { ...treeSettings('normal', x.rows, x.cols, loss), ...fixed },
    seed: 1,
    pause() {},
  };
  function read({ ensemble }) {
    if (ensemble.depths.length !== trees || ensemble.depths.some((own) => own !== depth))
      throw new Error('The trees do not have the size that was asked for.');
    const scores = new Float64Array(probe.rows);
    createTreeScorer(ensemble, x.cols, 1).score(probe.data, probe.rows, scores);
    return scores;
  }
  return { run: () => fitTrees(input), read };
}
