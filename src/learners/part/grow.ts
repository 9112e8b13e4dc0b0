// One rule from one partial tree (Frank and Witten 1998, "Generating accurate rule sets without global optimization").
// A node's branches are expanded from the purest on, for as long as each ends as a leaf. If all do, the node may be
// pruned to a leaf itself; once one is not, growth stops, and the path to the heaviest leaf is the rule.
import { sum } from '../../linalg/matrix.js';
import { type Cases, MISSING } from './cases.js';
import type { ErrorLimit } from './error-limit.js';
import { type Condition, type DecisionRule, majority } from './rules.js';
import { information, type NodeTest, Splitter, TIE } from './split.js';

/** A subtree must save this many estimated errors to be kept. */
const PRUNING_MARGIN = 0.1;
/** Keeps the recursion within the stack. */
const MAX_CONDITIONS = 1000;

interface Branch {
  readonly classWeights: Float64Array;
  readonly total: number;
  /** Its share of the rows whose value is known, and so of each row whose value is not. */
  readonly share: number;
  readonly entropy: number;
  /** Once it is expanded, the path from it to its heaviest leaf. */
  rule?: DecisionRule;
}

const branchOf = (value: number, levels: number, cut: number): number =>
  levels > 0 ? value | 0 : value > cut ? 1 : 0;

export class Grower {
  private readonly cases: Cases;
  private readonly splitter: Splitter;
  private readonly minRows: number;
  private readonly limit: ErrorLimit;

  constructor(cases: Cases, minRows: number, limit: ErrorLimit) {
    this.cases = cases;
    this.splitter = new Splitter(cases, minRows);
    this.minRows = minRows;
    this.limit = limit;
  }

  /** Finds the next rule and takes away what it covers. A rule with no conditions covers all that is left. */
  next(): DecisionRule {
    const { rows, count, labels, weights, classes } = this.cases;
    const classWeights = new Float64Array(classes);
    for (let i = 0; i < count; i++) classWeights[labels[rows[i]]] += weights[rows[i]];
    const rule = this.isSettled(classWeights)
      ? { conditions: [], classWeights }
      : this.expand(count, classWeights, 0);
    this.cover(rule.conditions);
    return rule;
  }

  private cover(conditions: readonly Condition[]): void {
    const { rows, count, weights, marks, columns } = this.cases;
    for (let i = 0; i < count; i++) {
      const row = rows[i];
      let covered = 1;
      for (let c = 0; c < conditions.length && covered > 0; c++) {
        const { input, cut, branch, share } = conditions[c];
        const { values, levels } = columns[input];
        if (values[row] === MISSING) covered *= share;
        else if (branchOf(values[row], levels, cut) !== branch) covered = 0;
      }
      weights[row] *= 1 - covered;
      marks[row] = covered < 1 - TIE ? 1 : 0;
    }
    this.cases.retain();
  }

  /** Whether a node is too small or too pure to split. */
  private isSettled(classWeights: Float64Array): boolean {
    const total = sum(classWeights);
    return total < 2 * this.minRows - TIE || total - classWeights[majority(classWeights)] < TIE;
  }

  private errors(classWeights: Float64Array): number {
    const total = sum(classWeights);
    return total < TIE ? 0 : this.limit(total, total - classWeights[majority(classWeights)]);
  }

  /** The best rule below the node of the first `count` rows. It has no conditions if the node ends as a leaf. */
  private expand(count: number, classWeights: Float64Array, depth: number): DecisionRule {
    const leaf = { conditions: [], classWeights };
    const split = depth < MAX_CONDITIONS && this.splitter.choose(count, classWeights, sum(classWeights));
    if (!split) return leaf;
    const branches = this.branches(split, count);
    for (let at = this.purest(branches); at >= 0; at = this.purest(branches)) {
      const branch = branches[at];
      branch.rule = this.isSettled(branch.classWeights)
        ? { conditions: [], classWeights: branch.classWeights }
        : this.descend(split, at, branch, count, depth);
      if (branch.rule.conditions.length > 0) return heaviest(split, branches);
    }
    const errors = branches.reduce((all, branch) => all + this.errors(branch.classWeights), 0);
    return this.errors(classWeights) < errors + PRUNING_MARGIN + TIE ? leaf : heaviest(split, branches);
  }

  private branches({ input, cut }: NodeTest, count: number): Branch[] {
    const { rows, labels, weights, classes, columns } = this.cases;
    const { values, levels } = columns[input];
    const known: Float64Array[] = [];
    while (known.length < (levels || 2)) known.push(new Float64Array(classes));
    const missing = new Float64Array(classes);
    for (let i = 0; i < count; i++) {
      const row = rows[i];
      const to = values[row] === MISSING ? missing : known[branchOf(values[row], levels, cut)];
      to[labels[row]] += weights[row];
    }
    const knownTotal = known.reduce((all, branch) => all + sum(branch), 0);
    return known.map((classWeights) => {
      const share = sum(classWeights) / knownTotal;
      for (let k = 0; k < classes; k++) classWeights[k] += share * missing[k];
      const total = sum(classWeights);
      return { classWeights, total, share, entropy: information(classWeights) / total, rule: undefined };
    });
  }

  /** The branch to expand next, or -1. One that is too small to give a rule is never expanded. */
  private purest(branches: readonly Branch[]): number {
    let best = -1;
    for (let at = 0; at < branches.length; at++) {
      const { rule, total, entropy } = branches[at];
      if (rule || total < this.minRows - TIE) continue;
      if (entropy < TIE) return at;
      if (best < 0 || entropy < branches[best].entropy - TIE) best = at;
    }
    return best;
  }

  /** Expands a branch on its own rows and its share of those whose value is missing. */
  private descend(
    { input, cut }: NodeTest,
    at: number,
    branch: Branch,
    count: number,
    depth: number,
  ): DecisionRule {
    const { cases } = this;
    const { rows, weights, marks } = cases;
    const { values, levels } = cases.columns[input];
    const shared: number[] = [];
    const wholeWeights: number[] = [];
    for (let i = 0; i < count; i++) {
      const row = rows[i];
      marks[row] = values[row] === MISSING || branchOf(values[row], levels, cut) === at ? 1 : 0;
      if (values[row] !== MISSING) continue;
      shared.push(row);
      wholeWeights.push(weights[row]);
      weights[row] *= branch.share;
    }
    const kept = cases.narrow(count);
    const rule = this.expand(kept, branch.classWeights, depth + 1);
    // If the branch did not end as a leaf, the tree stops growing, so the order of the rows need not be restored.
    if (rule.conditions.length === 0) cases.widen(kept, count);
    for (let i = 0; i < shared.length; i++) weights[shared[i]] = wholeWeights[i];
    return rule;
  }
}

/** The rule of the heaviest leaf found under a split's branches, with that split's condition in front. */
function heaviest({ input, cut }: NodeTest, branches: readonly Branch[]): DecisionRule {
  let branch = 0;
  let most = -1;
  for (let at = 0; at < branches.length; at++) {
    const { rule } = branches[at];
    const weight = rule ? sum(rule.classWeights) : -1;
    if (weight <= most + TIE) continue;
    branch = at;
    most = weight;
  }
  const { rule, share } = branches[branch];
  const { conditions, classWeights } = rule as DecisionRule;
  return { conditions: [{ input, cut, branch, share }, ...conditions], classWeights };
}
