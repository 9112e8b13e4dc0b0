// What the types must refuse, beside the nearest thing that they must allow. This is compiled, and never run.
import {
  accumulate,
  type Classifier,
  type ClassifierEvaluation,
  type ClassifierValidation,
  compare,
  createPool,
  crossValidate,
  effects,
  evaluate,
  explain,
  fit,
  importance,
  load,
  type Model,
  type RankingEvaluation,
  type Regressor,
  type RegressorEvaluation,
  type RegressorValidation,
  type Row,
  type RowBatch,
  recalibrate,
  type SurvivalEvaluation,
  type SurvivalModel,
  type SurvivalValidation,
  specify,
  type Table,
  type ThresholdRule,
} from 'extreme-logistic';
import { loadModel, openFile, saveModel } from 'extreme-logistic/node';
import { load as loadSmall } from 'extreme-logistic/score';

interface Inputs {
  amount: number;
  country: string | null;
}
interface Payment extends Inputs {
  fraud: boolean;
  days: number;
  card?: string;
}
declare const rows: Payment[];
declare const columns: string[];
declare const bytes: Uint8Array;

export async function columnNames(model: Classifier, flag: boolean) {
  // @ts-expect-error
  await fit(rows, { target: 'fruad' });
  // @ts-expect-error: a `string` elsewhere does not switch the check off
  await fit(rows, { features: columns, target: 'fruad' });
  // @ts-expect-error
  await fit(rows, { target: 'fraud', features: ['amount', 'contry'] });
  // @ts-expect-error
  await fit(rows, { target: 'fraud', ignore: ['crad'] });
  // @ts-expect-error
  await fit(rows, { target: flag ? 'fraud' : 'fruad' });
  // @ts-expect-error
  await fit(rows, { target: 'amuont', task: 'regression' });
  // @ts-expect-error
  await fit(rows, { target: ['amount', 'dyas'], task: 'regression' });
  // @ts-expect-error
  await fit(rows, { time: 'dyas', event: 'fraud', horizon: 30 });
  // @ts-expect-error
  await fit(rows, { target: 'fruad', onProgress: ({ stage }) => stage });
  // @ts-expect-error
  await fit(rows, { target: 'fraud', hiden: 5 });
  // @ts-expect-error
  await fit(() => rows, { target: 'fruad' });
  // @ts-expect-error
  await fit([{ amount: 1, fraud: true }], { target: 'fruad' });
  const apart = { target: 'fruad' } as const;
  // @ts-expect-error
  await fit(rows, apart);
  async function* stream() {
    yield* rows;
  }
  // @ts-expect-error
  await fit(stream, { target: 'fruad' });
  // @ts-expect-error
  await crossValidate(rows, { target: 'fraud', group: 'crad' });
  // @ts-expect-error
  await compare(rows, { target: 'fruad' });
  // @ts-expect-error
  await accumulate(await specify(rows, { target: 'fraud' }), rows, { id: 'crad' });
  // @ts-expect-error
  await evaluate(model, rows, { by: 'contry' });
  // @ts-expect-error
  await importance(model, rows, { target: 'fruad' });
  // @ts-expect-error
  await effects(model, rows, { weights: 'amuont' });
  // @ts-expect-error
  await recalibrate(model, rows, { target: 'fruad' });
}

export async function nestedNames(
  nested: { y: number; lab: { ldl: number }; emb: number[]; 'a.b': number }[],
) {
  await fit(nested, { target: 'y', features: ['lab', 'lab.ldl', 'emb', 'emb[0]', 'a', 'a.b'] });
  // @ts-expect-error
  await fit(nested, { target: 'y', features: ['lba.ldl'] });
}

export async function narrowedResults(threshold: ThresholdRule, row: Row, batch: RowBatch) {
  const classifier = await fit(rows, { target: 'fraud', threshold });
  const regressor = await fit(rows, { target: 'amount', task: 'regression' });
  const survival = await fit(rows, { time: 'days', event: 'fraud', horizon: 30 });
  const numbers: number[] = [
    regressor.predict(row),
    survival.risk(row),
    classifier.probabilitiesBatch(batch)[0],
  ];
  // @ts-expect-error
  classifier.risk(row);
  // @ts-expect-error
  regressor.probabilities(row);
  // @ts-expect-error
  survival.predict(row);
  const table: Table = await openFile('a.csv');
  const evaluations: [ClassifierEvaluation, RegressorEvaluation, SurvivalEvaluation] = [
    await evaluate(classifier, table),
    await evaluate(regressor, rows),
    await evaluate(survival, rows),
  ];
  const validations: [ClassifierValidation, RegressorValidation, SurvivalValidation] = [
    await crossValidate(rows, { target: 'fraud' }),
    await crossValidate(rows, { target: 'amount', task: 'regression' }),
    await crossValidate(rows, { time: 'days', event: 'fraud', horizon: 30 }),
  ];
  const alone = await evaluate('amount', rows, { target: 'fraud' });
  const ranking: RankingEvaluation | undefined = alone.kind === 'ranking' ? alone : undefined;
  return [numbers, evaluations, validations, ranking];
}

export async function typedRows() {
  const classifier: Classifier<Inputs> = await fit(rows, { target: 'fraud' });
  const regressor: Regressor<number, Inputs> = await fit(rows, { target: 'days', task: 'regression' });
  const survival: SurvivalModel<Inputs> = await fit(rows, { time: 'days', event: 'fraud', horizon: 30 });
  classifier.predict({ amount: 1, country: null });
  classifier.predictBatch(rows);
  classifier.predictBatch({ data: new Float64Array(2), rows: 1, cols: 2 });
  // @ts-expect-error
  classifier.predict({ amuont: 1 });
  // @ts-expect-error
  classifier.probabilities({ amount: 1 });
  // @ts-expect-error
  classifier.confidenceInterval({ amount: '1', country: null });
  // @ts-expect-error
  classifier.probabilitiesBatch([{ amuont: 1, country: null }]);
  // @ts-expect-error
  regressor.predict({ amuont: 1 });
  // @ts-expect-error
  survival.risk({ amuont: 1 });
  // @ts-expect-error
  explain(classifier, { amuont: 1 });
  // @ts-expect-error
  await createPool(classifier).probabilitiesBatch([{ amuont: 1 }]);
  // @ts-expect-error
  (await recalibrate(classifier, rows)).predict({ amuont: 1 });

  // A typed model is still a model.
  const all: Model[] = [classifier, regressor, survival];
  explain(survival, rows[0]);
  await saveModel(regressor, 'a.elr');
  await createPool(regressor).predictBatch(rows);
  return [all, (await evaluate(classifier, rows)).auc];
}

export async function typedLoading() {
  load<Inputs>(bytes).check(rows[0]);
  // @ts-expect-error
  load<Inputs>(bytes).check({ amuont: 1 });
  // @ts-expect-error
  loadSmall<Inputs>(bytes).check({ amuont: 1 });
  const model = await loadModel<Inputs>('a.elr');
  // @ts-expect-error
  if (model.kind === 'classifier') model.predict({ amuont: 1 });
}
