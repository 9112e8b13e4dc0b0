import { describe, expect, test } from 'vitest';
import * as metrics from '../../src/metrics.js';
import { bootstrap } from '../../src/stats/bootstrap.js';
import { refusal } from './support.js';

const { paperChoice: _takesCounts, ...functions } = metrics;
const { classificationMetrics } = functions;
const y = [0, 1, 1];
const p = [0.2, 0.9, 0.4];

describe.each(Object.entries(functions))('%s', (_name, metric) => {
  test.each([
    ['BAD_DATA', 'actual is empty', [], []],
    ['BAD_DATA', 'actual must be an array', null, p],
    ['BAD_DATA', 'has length 2', y, [0.1, 0.2]],
    ['BAD_VALUE', 'actual[1]', [0, '1', 1], p],
    ['BAD_VALUE', '[2] must be', y, [0.1, 0.2, NaN]],
    ['BAD_VALUE', 'not null', y, [0.1, null, 0.3]],
    ['BAD_VALUE', 'weights[1]', y, p, [1, -1, 1]],
    ['BAD_DATA', 'weights has length 1', y, p, [1]],
    ['BAD_DATA', 'Every weight is 0', y, p, [0, 0, 0]],
    ['BAD_DATA', 'too large', y, p, [1e308, 1e308, 1]],
  ])('refuses with %s: %s', (code, words, actual, scores, weights = undefined) => {
    expect(() => metric(actual, scores, { weights })).toThrow(refusal(code, words));
  });
});

const { regressionMetrics: _takesNumbers, ...ofClasses } = functions;

describe.each(Object.entries(ofClasses))('%s', (_name, metric) => {
  test.each([2, -1, 0.5])('refuses the class %d', (k) => {
    expect(() => metric([0, 1, k], p)).toThrow(refusal('BAD_VALUE', `actual[2] must be 0 or 1, not ${k}.`));
  });
});

test('probabilities must lie in 0..1 and add up to 1', () => {
  expect(() => classificationMetrics(y, [0.2, 1.1, 0])).toThrow(refusal('BAD_VALUE', 'probabilities[1]'));
  expect(() => classificationMetrics(y, [0.5, 0.5, 0.25, 0.25, 0, 1])).toThrow(
    refusal('BAD_VALUE', 'row 1 add up to 0.5'),
  );
});

test.each([
  [{ classes: 1 }, '`classes` must be'],
  [{ positive: 2 }, '`positive` must be 0 or 1'],
  [{ threshold: NaN }, '`threshold` must be'],
  [{ prevalence: 24 }, '`prevalence` must be'],
  [{ weight: [1, 1, 1] }, 'no option "weight"'],
  [[1, 1, 1], 'must be an object'],
])('classificationMetrics refuses the options %j', (options: object, words) => {
  expect(() => classificationMetrics(y, p, options)).toThrow(refusal('BAD_OPTION', words));
});

test.each([
  [{ resamples: 0 }, 'BAD_OPTION', '`resamples` must be'],
  [{ level: 95 }, 'BAD_OPTION', '`level` must be'],
  [{ seed: 0.5 }, 'BAD_OPTION', '`seed` must be'],
  [{ groups: [1, 2] }, 'BAD_DATA', 'groups has length 2'],
])('bootstrap refuses the options %j', (options, code, words) => {
  expect(() => bootstrap(3, () => ({}), { resamples: 5, seed: 1, ...options })).toThrow(refusal(code, words));
});
