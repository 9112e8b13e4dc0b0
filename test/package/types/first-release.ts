// Programs that compiled against the first release, and so must compile against every later one. They are never run.
import {
  accumulate,
  type Classifier,
  type ClassifierPool,
  type CompareOptions,
  type Comparison,
  type CrossValidateOptions,
  compare,
  createPool,
  crossValidate,
  type Data,
  type EvaluateOptions,
  type Evaluation,
  evaluate,
  explain,
  type FitOptions,
  fit,
  importance,
  type Label,
  load,
  type Model,
  merge,
  openTable,
  type Regressor,
  readRows,
  recalibrate,
  type SpecifyOptions,
  type SurvivalModel,
  solve,
  specify,
  type Validation,
} from 'extreme-logistic';
import { loadModel, openFile, saveModel } from 'extreme-logistic/node';
import { load as loadSmall } from 'extreme-logistic/score';

interface Patient {
  age: number;
  stage: 'I' | 'II';
  smoker?: boolean;
  months: number;
  died: 0 | 1;
  clinic: string;
}
declare const rows: Patient[];
declare const column: string;
declare const columns: string[];
declare const bytes: Uint8Array;

export async function namesThatAreNotLiterals(maybe: string | undefined, k: number, flag: boolean) {
  await fit(rows, { target: column });
  await fit(rows, { target: maybe });
  await fit(rows, { target: 'died', features: columns, weights: column });
  await fit(rows, { target: column, features: ['age', column, ...columns] });
  await fit(rows, { target: flag ? 'died' : 'stage', ignore: flag ? [] : ['clinic'] });
  await fit(rows, { target: `died_${k}`, ignore: [`${column}_id`] });
  await fit(rows, { target: 'died', features: Object.keys(rows[0]).filter((name) => name !== 'died') });
  await fit(rows, { target: column as string & { brand: 'column' } });
  await fit(rows, { target: column as keyof Patient });
  await fit(rows, { target: JSON.parse('"died"') });
  await fit(rows, { target: 'died', weights: new Float64Array(9), group: rows.map((row) => row.clinic) });
  await fit(rows, { target: 'died', weights: [1, 2], group: ['not', 'columns', 'but', 'groups'] });
  await crossValidate(rows, { target: column, orderBy: ['2024-01-01', '2024-02-01'] });
  await compare(rows, { target: column, group: column, models: ['logistic', { model: 'elm', hidden: 9 }] });
  await specify(rows, { target: column, id: ['first', 'second'] });
}

enum Outcome {
  Died = 'died',
}

export async function namesThatAreMatchedLoosely(spaced: { 'Blood  pressure ': number; 2024: number }[]) {
  await fit(rows, { target: Outcome.Died });
  await fit(rows, { target: 'Died', features: [' AGE'] });
  await fit(spaced, { target: '2024', features: ['blood pressure'] });
}

class Visit {
  constructor(
    readonly age: number,
    readonly died: boolean,
  ) {}
}

export async function otherRows(
  records: Record<string, unknown>[],
  indexed: { age: number; [name: string]: number }[],
  patterned: { died: number; [name: `gene_${number}`]: number }[],
  objects: readonly object[],
  either: ({ age: number; died: number } | { weight: number; died: number })[],
  twoArrays: { age: number; died: number }[] | { weight: number; died: number }[],
  data: Data,
) {
  await fit(records, { target: 'anything' });
  await fit(indexed, { target: 'anything' });
  await fit(patterned, { target: 'died', features: ['gene_1'] });
  await fit(objects, { target: 'anything' });
  await fit(either, { target: 'died', features: ['age', 'weight'] });
  await fit(twoArrays, { target: 'died', features: ['age', 'weight'] });
  await fit(data, { target: 'anything' });
  await fit([], { target: 'anything' });
  await fit(JSON.parse('[]'), { target: 'anything' });
  await fit([JSON.parse('{}')], { target: 'anything' });
  await fit([...rows, ...records], { target: 'anything' });
  await fit([...rows, ...objects], { target: 'anything' });
  await fit([new Visit(60, true)], { target: 'died' });
  await fit(
    [
      { a: 1, y: 0 },
      { b: 2, y: 1 },
    ],
    { target: 'y', features: ['a', 'b'] },
  );
  await fit([{ a: 1, y: 0 }] as const, { target: 'y' });
  await fit(rows as Partial<Patient>[], { target: 'died', features: ['smoker'] });
  await fit(
    rows.map((row) => ({ ...row, old: row.age > 70 })),
    { target: 'old' },
  );
  await fit(
    rows.map((row) => ({ ...row, [column]: 1 })),
    { target: column },
  );
  await fit(
    rows.map((row) => Object.fromEntries(Object.entries(row))),
    { target: 'anything' },
  );
  await fit(() => rows, { target: 'died' });
  await fit(
    async function* () {
      yield* rows;
    },
    { target: 'died' },
  );
  await fit({ x: [[1, 2]], y: ['a'] }, { categorical: ['x0'] });
  await fit(await openFile('a.csv'), { target: 'anything' });
  await fit(await openTable(bytes));
}

export const anyRows = <Row extends object>(some: Row[]) => fit(some, { target: 'died' });
export const patientRows = <Row extends Patient>(some: Row[]) => fit(some, { target: 'died' });
export const anyKey = <Row extends Patient>(some: Row[], target: keyof Row & string) =>
  fit(some, { target, ignore: ['clinic'] });
export const anyName = <Name extends string>(target: Name, features: Name[]) =>
  fit(rows, { target, features });
export const anyRecord = <Name extends string>(some: Record<Name, number>[], target: Name) =>
  fit(some, { target });
export const anyData = <Given extends Data>(data: Given) => fit(data, { target: 'died' });
export const anyOptions = <Options extends FitOptions>(options: Options) => fit(rows, options);
export const anyModel = <Kind extends Model>(model: Kind) => explain(model, [1, 2]).baseline;

interface Settings extends FitOptions {
  readonly note?: undefined;
}

export async function optionsBuiltApart(settings: Settings, some: Partial<FitOptions>) {
  const plain = { target: 'died', features: ['age'], hidden: 20 };
  const constant = { time: 'months', event: 'died', horizon: [12, 60], ignore: ['clinic'] } as const;
  const checked = { target: 'age', task: 'regression' } satisfies FitOptions;
  const typed: FitOptions = { target: 'died' };
  const classifier: Classifier = await fit(rows, plain);
  const survival: SurvivalModel = await fit(rows, constant);
  const regressor: Regressor<number> = await fit(rows, checked);
  const unknown: Model[] = [await fit(rows, typed), await fit(rows, settings), await fit(rows, some)];
  await fit(rows, { ...typed, target: 'died', onProgress: ({ stage }) => stage.length });
  await fit(rows, undefined);
  const folds: CrossValidateOptions = { ...plain, folds: 3 };
  const validation: Validation = await crossValidate(rows, folds);
  const auc: number = (await crossValidate(rows, { ...plain, onProgress: ({ fits }) => fits })).mean.auc;
  const learners: CompareOptions = { target: 'died', models: ['logistic'] };
  const compared = await compare(rows, learners);
  const target: string = compared.kind === 'survival' ? compared.time : compared.target;
  const classes: Comparison = await compare(rows, plain);
  const sample: SpecifyOptions = plain;
  const sums = await accumulate(await specify(rows, sample), rows, { id: 'clinic' });
  const solved: Model = await solve(await merge([sums]));
  return [classifier, survival, regressor, unknown, validation, auc, target, classes, solved];
}

export async function modelsTakeAnyRow(other: { weight: number; died: number }[], row: object) {
  let model = await fit(rows, { target: 'died' });
  const labels: Label[] = [
    model.predict(row),
    model.predict([61, 'II']),
    model.predict({ age: '61', id: 7 }),
  ];
  model.probabilitiesBatch([[61, 'II']]);
  model.probabilitiesBatch({ data: new Float32Array(2), rows: 1, cols: 2 }, { out: new Float32Array(2) });
  model.predictBatch(await readRows(model, await openFile('a.csv')));
  model = await fit(other, { target: 'died' });
  model = await recalibrate(model, rows, { target: 'died' });
  model = await recalibrate<Classifier>(model, rows);
  explain(model, { anything: 1 });
  const pool: ClassifierPool = createPool(model);
  await createPool(model).probabilitiesBatch([{ anything: 1 }]);
  await saveModel(model, 'a.elr');
  const one: number = (await fit({ x: [[1]], y: [1] }, { task: 'regression' })).predict([1]);
  const some = (await fit(rows, { target: ['age', 'months'], task: 'regression' })).predict(row);
  return [labels, pool, one, typeof some === 'number' ? some.toFixed() : some.length];
}

export async function loadedModels(options: EvaluateOptions) {
  const models: Model[] = [load(bytes), loadSmall(bytes), await loadModel('a.elr'), ...[bytes].map(load)];
  models.push(...(await Promise.all(['a.elr'].map(loadModel))));
  for (const model of models) {
    if (model.kind === 'classifier') model.probabilities({ anything: 1 });
    else if (model.kind === 'regressor') model.predict({ anything: 1 });
    else model.risk({ anything: 1 }, 12);
    await importance(model, rows, { target: column });
  }
  const classifier = load(bytes) as Classifier;
  const auc: number = (await evaluate(classifier, rows, { by: ['stage'], score: 'age' })).auc;
  const found: Evaluation[] = [
    await evaluate(models[0], rows, options),
    await evaluate('age', rows, options),
  ];
  return [auc, found];
}

export async function derivedTypes(
  options: NonNullable<Parameters<typeof fit>[1]>,
  data: Parameters<typeof fit>[0],
  fitted: Awaited<ReturnType<typeof fit>>,
  loaded: ReturnType<typeof load>,
  row: Parameters<Classifier['predict']>[0],
  all: Parameters<typeof crossValidate>,
) {
  const same: [FitOptions, Data, Model, Model] = [options, data, fitted, loaded];
  const written: Parameters<typeof fit> = [rows, { target: 'anything' }];
  const train: (data: Data, options: FitOptions) => Promise<Model> = fit;
  const bound = fit.bind(null, rows);
  return [
    same,
    train,
    await fit(...written),
    await bound({ target: 'died' }),
    loaded.check(row),
    await crossValidate(...all),
  ];
}

export const wrapped: { specify: typeof specify; importance: typeof importance; load: typeof load } = {
  specify: (data, options) => specify(data, { ...options, hidden: 20 }),
  importance: (model, data, options = {}) => importance(model, data, options),
  load: (saved) => load(saved),
};
const ownSpecify = (data: Data, options?: SpecifyOptions) => specify(data, options);
export const replaced: typeof specify = ownSpecify;
export const replacedLoad: typeof load = (): Model => load(bytes);

export interface NamedClassifier extends Classifier {
  readonly name: string;
}
export const named = (model: Classifier): NamedClassifier => ({ ...model, name: 'a' });
export const mock: Pick<Classifier, 'predict'> = { predict: (row) => Object.keys(row).length };
