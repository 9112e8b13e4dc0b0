// Which inputs depend on which: the K2 search of Cooper and Herskovits (1992), starting from naive Bayes.

/** A parent is not considered if the node's table would pass this many cells. */
const MAX_CELLS = 200_000;
/** The Dirichlet prior of the search, on every cell. */
const PRIOR = 0.5;

/** The training rows with every input made discrete. */
export interface DiscreteRows {
  readonly classes: number;
  readonly labels: Int32Array;
  readonly weights: Float64Array;
  /** For each input, how many states it has, and the state of each row. */
  readonly sizes: readonly number[];
  readonly states: readonly Int32Array[];
}

/** log Γ(x) for x > 0: shifted up, then Stirling's series. */
function logGamma(x: number): number {
  let shift = 1;
  for (; x < 12; x++) shift *= x;
  const u = 1 / (x * x);
  const series = (1 / 12 - u * (1 / 360 - u * (1 / 1260 - u / 1680))) / x;
  return (x - 0.5) * Math.log(x) - x + series + Math.log(Math.sqrt(2 * Math.PI) / shift);
}

/** The weight in each cell of a node's table, whose index runs over its parents, its own state and the class. */
export function countCells(
  { classes, labels, weights, sizes, states }: DiscreteRows,
  node: number,
  parents: readonly number[],
): Float64Array {
  const family = [...parents, node];
  const counts = new Float64Array(family.reduce((cells, j) => cells * sizes[j], classes));
  const own = states[node];
  const size = sizes[node];
  for (let row = 0; row < labels.length; row++) {
    let context = 0;
    for (let i = 0; i < parents.length; i++) context = context * sizes[parents[i]] + states[parents[i]][row];
    counts[(context * size + own[row]) * classes + labels[row]] += weights[row];
  }
  return counts;
}

/** The log of the probability of a node's states given its parents', with the table integrated out. */
function bayesScore(cases: DiscreteRows, node: number, parents: readonly number[]): number {
  const { classes } = cases;
  const size = cases.sizes[node];
  const counts = countCells(cases, node, parents);
  const [emptyCell, emptyLine] = [logGamma(PRIOR), logGamma(size * PRIOR)];
  let score = 0;
  for (let first = 0; first < counts.length; first += size * classes) {
    for (let k = 0; k < classes; k++) {
      let total = 0;
      for (let at = first + k; at < first + size * classes; at += classes) {
        if (counts[at] > 0) score += logGamma(counts[at] + PRIOR) - emptyCell;
        total += counts[at];
      }
      if (total > 0) score -= logGamma(total + size * PRIOR) - emptyLine;
    }
  }
  return score;
}

/** Up to `limit` of the inputs before `node`, taken one at a time for as long as each raises the score. */
export function chooseParents(cases: DiscreteRows, node: number, limit: number): number[] {
  const { sizes } = cases;
  const parents: number[] = [];
  if (limit === 0 || sizes[node] === 1) return parents;
  let best = bayesScore(cases, node, parents);
  for (let cells = cases.classes * sizes[node]; parents.length < limit; ) {
    let chosen = -1;
    for (let other = 0; other < node; other++) {
      if (sizes[other] === 1 || cells * sizes[other] > MAX_CELLS || parents.includes(other)) continue;
      const score = bayesScore(cases, node, [...parents, other]);
      if (score > best + 1e-12 * Math.abs(best)) [best, chosen] = [score, other];
    }
    if (chosen < 0) break;
    parents.push(chosen);
    cells *= sizes[chosen];
  }
  return parents;
}
