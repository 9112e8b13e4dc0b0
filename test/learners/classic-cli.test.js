import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { elr, scratchFolder } from '../support/process.js';

const inScratch = scratchFolder();
const [data, model] = ['visits.csv', 'model.elr'].map((name) => inScratch(name));
const counts = [
  ['no', 'lived', 30],
  ['no', 'died', 10],
  ['yes', 'lived', 10],
  ['yes', 'died', 20],
];
const lines = counts.flatMap(([smokes, outcome, n]) => Array(n).fill(`${smokes},${outcome}`));

function train(rows, ...flags) {
  writeFileSync(data, ['smokes,outcome', ...rows].join('\n'));
  const { stdout, stderr } = elr([
    'train',
    data,
    '--target',
    'outcome',
    '--positive',
    'died',
    '--out',
    model,
    ...flags,
  ]);
  expect(stderr).toBe('');
  return stdout;
}

test('train and inspect show the odds ratios', () => {
  const shown =
    /Log-odds of died against lived\n[\s\S]*smokes = yes \(vs no\) +1\.7918 +0\.53229 +6 +2\.1138 to 17\.031/;
  expect(train(lines, '--model', 'logistic')).toMatch(shown);
  expect(elr(['inspect', model]).stdout).toMatch(shown);
  expect(JSON.parse(elr(['inspect', model, '--json']).stdout).coefficients[1].oddsRatio).toBeCloseTo(6, 6);
});

test.each([
  ['logistic --penalty l1 --gamma 1 --clip', /The L1 penalty/],
  ['naive-bayes --smoothing 5', /1 of 71 cells, skipped[\s\S]*smokes = yes +62\.5% +30\.0%/],
  ['bayes-net --parents 2', /Network +input +parents\n +smokes +outcome/],
  ['part --confidence 0.1 --min-rows 3', /1\. if smokes = no then lived/],
  ['mlp --hidden 3 --epochs 5 --learning-rate 0.1 --momentum 0', /mlp, 3 hidden units/],
])('train --model %s', (flags, shown) => {
  expect(train([...lines, ',died'], '--model', ...flags.split(' '))).toMatch(shown);
});
