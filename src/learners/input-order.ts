// Random units and trees are drawn column by column, so the order of a table's columns would change the model.
// The fit therefore sees the inputs sorted by name, and its weights are then moved to the table's order.

import { designWidth } from '../data/design.js';
import type { Input } from '../data/schema.js';
import { withValues } from '../data/survey.js';
import { type Block, featureCount, type Layer, SCALING_FIELDS } from '../engine/network.js';
import type { NamedArrays } from '../features/block.js';
import { restoreLayer, saveLayer } from '../features/layer.js';
import { pickRows } from '../linalg/matrix.js';
import type { Dataset } from '../tasks/dataset.js';
import type { MixtureState } from './auto/restore.js';
import { type Learner, type SavedParts, withHeldOutValues } from './contract.js';
import type { NetworkState } from './extreme/restore.js';

/** The table's inputs, and for each sorted input its place among them. */
export interface InputOrder {
  readonly inputs: readonly Input[];
  readonly places: readonly number[];
}

/** Turns the parts of a fit to sorted inputs into those of the same model on the table's inputs. */
export type Reorder = (parts: SavedParts, order: InputOrder) => SavedParts;

/** Numbers in a name count by their value, so x2 comes before x10. */
const sortKey = (name: string): string =>
  `${name.replace(/\d+/g, (digits) => digits.padStart(16, '0'))}\0${name}`;

/** In each row of `width` values, the last `sources.length` places take the values at those offsets among them. */
function pickColumns(values: Float64Array, sources: readonly number[], width = sources.length): Float64Array {
  const picked = width > sources.length ? values.slice() : new Float64Array(values.length);
  for (let first = width - sources.length; first < values.length; first += width)
    for (let k = 0; k < sources.length; k++) picked[first + k] = values[first + sources[k]];
  return picked;
}

/** The data with its inputs sorted. There is no `order` if they were so already, or if the user's own layer fixes them. */
export function sortInputs<Data extends Dataset>(
  data: Data,
  options: object,
): { sorted: Data; order?: InputOrder } {
  const { inputs, facts } = data;
  const keys = inputs.map(({ name }) => sortKey(name));
  const places = [...keys.keys()].sort((a, b) => (keys[a] < keys[b] ? -1 : 1));
  const hasOwnLayer = 'layer' in options && typeof options.layer === 'object';
  if (hasOwnLayer || places.every((place, j) => place === j)) return { sorted: data };
  const sorted = withValues(data, ({ values }) => pickColumns(values, places));
  return {
    sorted: { ...sorted, inputs: places.map((j) => inputs[j]), facts: places.map((j) => facts[j]) },
    order: { inputs, places },
  };
}

/** For each column of the table's design, its place in the sorted design. The last `extra` columns stay where they are. */
function designSources({ inputs, places }: InputOrder, extra: number): number[] {
  const columnsOf: number[][] = [];
  let column = 0;
  for (const j of places) columnsOf[j] = Array.from({ length: designWidth(inputs[j]) }, () => column++);
  return [...columnsOf.flat(), ...Array.from({ length: extra }, () => column++)];
}

/** Reorders a model's or a spec's hidden layer, with the arrays that have a value for each feature. */
export function reorderLayer(
  arrays: NamedArrays,
  flagged: readonly number[],
  order: InputOrder,
): { arrays: NamedArrays; flagged: number[] } {
  const sources = designSources(order, flagged.length);
  const pick = (values: Float64Array): Float64Array => pickColumns(values, sources);
  const layer = restoreLayer(arrays, sources.length) as Layer;
  const isLinear = ({ kind }: Block): boolean => kind === 'linear';
  const blocks = layer.blocks.map((block) => ({
    ...block,
    weights: pick(block.weights),
    factors: isLinear(block) ? pick(block.factors) : block.factors,
    metric: block.metric && { diagonal: pick(block.metric.diagonal), axes: pick(block.metric.axes) },
  }));
  const moved: NamedArrays = {
    ...saveLayer({ ...layer, blocks }),
    scaling: pickRows(arrays.scaling, SCALING_FIELDS, sources),
  };
  // The linear units are the last features.
  const hasLinear = blocks.some((block) => isLinear(block) && block.factors.length > 0);
  const reordered = Object.entries(arrays).map(([name, values]) =>
    hasLinear && /^(?:coefficients$|penalties\/)/.test(name)
      ? [name, pickColumns(values, sources, featureCount(layer))]
      : [name, moved[name] ?? values],
  );
  return { arrays: Object.fromEntries(reordered), flagged: flagged.map((j) => order.places[j]) };
}

export const reorderNetwork: Reorder = (parts, order) => {
  const state = parts.state as NetworkState;
  const { arrays, flagged } = reorderLayer(parts.arrays, state.flagged, order);
  return { state: { ...state, flagged }, arrays };
};

export const reorderMixture: Reorder = (parts, order) => {
  const state = parts.state as MixtureState;
  const network = state.network && reorderNetwork({ state: state.network, arrays: parts.arrays }, order);
  const arrays = Object.entries((network ?? parts).arrays).map(([name, values]) => [
    name,
    name.endsWith('/columns') ? values.map((j) => order.places[j]) : values,
  ]);
  return { state: { ...state, network: network?.state }, arrays: Object.fromEntries(arrays) };
};

/** The learner, made to fit the same model whatever the order of the columns. */
export const withSortedInputs = <Given extends object>(
  learner: Learner<Given>,
  reorder: Reorder,
): Learner<Given> => ({
  ...learner,
  async fit(data, options, run) {
    const { sorted, order } = sortInputs(data, options);
    const trained = await learner.fit(sorted, options, run);
    if (!order) return trained;
    const ranks = [...order.places.keys()].sort((a, b) => order.places[a] - order.places[b]);
    return withHeldOutValues({ ...trained, ...reorder(trained, order) }, ({ values }) =>
      pickColumns(values, ranks),
    );
  },
});
