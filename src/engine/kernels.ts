// The exports of the scoring and training binaries; assembly/ documents each. Pointers and strides are in bytes.

type Features = (layer: number, x: number, rows: number, phi: number, stride: number) => void;
type Readout = (phi: number, rows: number, stride: number, w: number, outputs: number, out: number) => void;
type Gram = (panel: number, steps: number, columns: number, sums: number, factor: number) => void;
type Gradient = (phi: number, stride: number, residuals: number, outputs: number, sums: number) => void;
type Strip = [at: number, stride: number, rows: number];
type LossShape = [rows: number, outputs: number, stride: number];
type LossValues = (
  ...operands: [scores: number, targets: number, ...shape: LossShape, losses: number, causes: number]
) => void;
type LossGradients = (
  ...operands: [
    scores: number,
    targets: number,
    weights: number,
    ...shape: LossShape,
    gradients: number,
    hessians: number,
    causes: number,
  ]
) => void;
type Constant = { readonly value: number };
/** A pointer, then the strides of a row and of a column. */
type Strided = [at: number, row: number, column: number];

/** What an `Arena` needs of a binary. */
export interface ArenaKernels {
  heapBase(): number;
}

export interface ScoreKernels extends ArenaKernels {
  readonly SIGMOID_GAIN: Constant;
  encode(x: number, rows: number, columns: number, scaling: number, fast: boolean): number;
  readonly featuresFast: Features;
  readonly featuresExact: Features;
  readonly readoutFast: Readout;
  readonly readoutExact: Readout;
  scoreTrees(
    ...operands: [
      ...trees: [first: number, end: number, leaves: number, outputs: number],
      ...rows: [bins: number, count: number, sums: number],
    ]
  ): void;
}

export interface TrainKernels extends ScoreKernels {
  readonly PANEL_STEPS: Constant;
  readonly PRODUCT_SCRATCH: Constant;
  panelBytes(bands: number, fast: boolean): number;
  packFast(phi: number, stride: number, bands: number, even: number, odd: number, step: number): void;
  packExact(phi: number, bands: number, scale: number, step: number): void;
  readonly gramFast: Gram;
  readonly gramExact: Gram;
  readonly gradientExact: Gradient;
  narrowFeatures(phi: number, bytes: number, to: number): void;
  readonly STRIP_ROWS: Constant;
  readonly FEATURE_COUNTS: Constant;
  readonly MAX_TOTAL: Constant;
  addScores(
    ...operands: [...phi: Strip, weights: number, units: number, outputs: number, scores: number]
  ): void;
  addGradients(...operands: [...phi: Strip, residuals: number, outputs: number, sums: number]): void;
  addFeatures(phi: number, bytes: number, factor: number, sums: number): void;
  raisePeaks(matrix: number, rows: number, stride: number, peaks: number): void;
  scaleColumns(matrix: number, rows: number, stride: number, gains: number): void;
  readonly logisticGradients: LossGradients;
  readonly softmaxGradients: LossGradients;
  readonly squaredGradients: LossGradients;
  readonly hazardGradients: LossGradients;
  readonly hazardLosses: LossValues;
  readonly logisticLosses: LossValues;
  readonly softmaxLosses: LossValues;
  readonly squaredLosses: LossValues;
  splitWeights(
    weights: number,
    folds: number,
    rows: number,
    fold: number,
    inside: number,
    outside: number,
  ): void;
  weightedSum(values: number, weights: number, rows: number): number;
  multiply(
    rows: number,
    columns: number,
    depth: number,
    factor: number,
    ...operands: [...a: Strided, ...b: Strided, c: number, cRow: number, scratch: number]
  ): void;
  trainPerceptron(
    ...operands: [
      ...visits: [first: number, count: number],
      ...sizes: [inputs: number, hidden: number, outputs: number],
      ...memory: [lower: number, upper: number, scratch: number],
      momentum: number,
    ]
  ): void;
  choleskyScratch(size: number): number;
  cholesky(
    a: number,
    size: number,
    stride: number,
    tolerance: number,
    scratch: number,
    start: number,
    stop: number,
  ): number;
  lu(
    a: number,
    size: number,
    stride: number,
    first: 0,
    width: number,
    swaps: number,
    scratch: number,
  ): number;
  solveTriangular(
    ...operands: [
      ...t: Strided,
      size: number,
      lower: boolean,
      unitDiagonal: boolean,
      b: number,
      bRow: number,
      columns: number,
      scratch: number,
    ]
  ): void;
}
