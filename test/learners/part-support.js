import { openData } from '../../src/data/memory-table.js';
import { createRowReader } from '../../src/data/row-reader.js';
import { part } from '../../src/learners/part/part.js';
import { openFile } from '../../src/node.js';
import { probabilitiesOf } from '../../src/tasks/classification/scoring.ts';
import { assignRoles, surveyData } from '../../src/tasks/dataset.ts';

/** A file's rows as objects, and what it declares of its columns. */
export async function readRows(path) {
  const table = await openFile(path);
  const rows = [];
  for await (const batch of table.batches()) {
    const columns = table.names.map((name, j) => [name, batch.cells(j)]);
    for (let row = 0; row < batch.rows; row++)
      rows.push(Object.fromEntries(columns.map(([name, cells]) => [name, cells[row]])));
  }
  return { rows, declared: table.declared, target: table.defaultTarget };
}

export async function survey(rows, { declared, ...options }) {
  const { table } = await openData(rows);
  const roles = assignRoles({ table: { ...table, declared } }, options);
  return surveyData(roles, options, { seed: 1, warn() {}, async onRows() {} });
}

/** The learner alone, so that its parts and its run can be looked at. */
export async function train(rows, options, run = {}) {
  const data = await survey(rows, options);
  const { inputs, outcome } = data;
  const trained = await part.fit(data, options, { warn() {}, async report() {}, ...run });
  const scorer = part.restore(trained, inputs, outcome);
  const read = createRowReader(inputs);
  function scores(row) {
    const [values, out] = [new Float64Array(inputs.length), new Float64Array(trained.link.length)];
    read(row, values, 0);
    scorer.score(values, 1, out);
    return out;
  }
  const probabilities = (row) => [...probabilitiesOf(trained.link, outcome.positive, scores(row))];
  function predict(row) {
    const all = probabilities(row);
    return outcome.classes[all.indexOf(Math.max(...all))];
  }
  return { rules: trained.details.rules, trained, inputs, outcome, scorer, scores, probabilities, predict };
}

/** Weka's printed list, in our wording. */
export function fromWeka(text) {
  return text
    .split('\n\n')
    .slice(1, -1)
    .map((rule) => {
      const [, tests, label, rows, wrong] = rule.match(/^(.*): (.*) \(([\d.]+)(?:\/([\d.]+))?\)$/s);
      const premise = tests ? `if ${tests.replaceAll(' AND\n', ' and ')} then` : 'otherwise';
      return `${premise} ${label} (${+rows} ${+rows === 1 ? 'row' : 'rows'}${+wrong ? `, ${+wrong} wrong` : ''})`;
    });
}

/** Weka prints cuts to six decimals. */
export const toSixDecimals = (rule) => rule.replace(/(?<=(?:<=|>) )\S+/g, (cut) => +Number(cut).toFixed(6));
