// The tiny entry: loading and scoring the models of learners/portable.ts, and nothing else.
import { restoreModel, type SavedModel } from './api/model.js';
import type { Model } from './api/types.js';
import { ElrError, quote } from './core/errors.js';
import type { Row } from './data/row-reader.js';
import { isPortable, PORTABLE } from './learners/portable.js';

export type { Classifier, Model, Regressor, SurvivalModel } from './api/types.js';
export type { Row } from './data/row-reader.js';
export type { RowBatch } from './data/row-scorer.js';

/** A default, trees, ELR or ELM model from `model.toBytes()`, or from the parsed JSON of one. */
export function load<In extends Row = Row>(saved: SavedModel): Model<In> {
  return restoreModel(saved, (name) => {
    if (isPortable(name)) return PORTABLE[name];
    const way = "Load it with `import { load } from 'extreme-logistic'`.";
    throw new ElrError('UNSUPPORTED_MODEL', `/score cannot read a ${quote(name)} model. ${way}`);
  });
}
