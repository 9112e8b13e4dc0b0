import { describe, expect, test } from 'vitest';
import { auc, averagePrecision, brier, classificationMetrics, logLoss } from '../../src/metrics.js';
import fixture from '../fixtures/metrics.json' with { type: 'json' };
import { referenceWeights } from '../support/shared.js';
import { near } from './support.js';

describe.each(['unweighted', 'weighted'] as const)(`${fixture.tool}, %s, within 1e-12`, (kind) => {
  const weigh = (y: number[]): number[] | undefined =>
    kind === 'weighted' ? referenceWeights(y.length) : undefined;

  test.each(Object.entries(fixture.binary))('two classes: %s', (_, { y, p, ...results }) => {
    const { tp, fp, fn, tn, balanced_accuracy, average_precision, log_loss, ...same } = results[kind];
    const weights = weigh(y);
    const expected = near({
      ...same,
      rows: y.length,
      weight: tp + fp + fn + tn,
      confusion: [
        [tn, fp],
        [fn, tp],
      ],
      balancedAccuracy: balanced_accuracy,
      averagePrecision: average_precision,
      logLoss: log_loss,
    });
    expect(classificationMetrics(y, p, { weights })).toMatchObject(expected);
    expect(
      classificationMetrics(
        y,
        p.flatMap((q) => [1 - q, q]),
        { weights },
      ),
    ).toMatchObject(expected);
    expect([auc, averagePrecision, logLoss, brier].map((metric) => metric(y, p, { weights }))).toEqual(
      near([same.auc, average_precision, log_loss, same.brier]),
    );
  });

  test('three classes', () => {
    const { y, p } = fixture.multiclass;
    const { f1_by_class, auc_one_vs_rest, log_loss, ...same } = fixture.multiclass[kind];
    const weights = weigh(y);
    const mean = ([a, b, c]: number[]): number => (a + b + c) / 3;
    expect(classificationMetrics(y, p.flat(), { classes: 3, weights })).toMatchObject(
      near({
        ...same,
        logLoss: log_loss,
        f1: mean(f1_by_class),
        auc: mean(auc_one_vs_rest),
        byClass: f1_by_class.map((f1, k) => ({ f1, auc: auc_one_vs_rest[k] })),
      }),
    );
    expect([logLoss, brier].map((metric) => metric(y, p.flat(), { weights }))).toEqual(
      near([log_loss, same.brier]),
    );
  });
});
